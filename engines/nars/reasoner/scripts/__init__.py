"""Scripts in the formats of OpenNARS and of OpenNARS for Applications."""
