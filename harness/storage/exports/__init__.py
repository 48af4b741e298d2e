"""Exports: one row for each decision of a run, for other tools, the gate and joined reports."""
