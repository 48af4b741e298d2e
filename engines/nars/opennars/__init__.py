"""The NARS rule sets on OpenNARS 3.0, the Java system that their paper used."""
