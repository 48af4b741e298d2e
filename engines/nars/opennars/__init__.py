"""The NARS rule sets on OpenNARS 3.0, the Java system that their paper used."""

from engines.nars.opennars.engine import OpenNarsFile, OpenNarsV1, OpenNarsV2

__all__ = ["OpenNarsFile", "OpenNarsV1", "OpenNarsV2"]
