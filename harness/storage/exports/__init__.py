"""Exports: one row for each decision of a run, for other tools, the gate and joined reports.

`parsing` gives chunks of rows, `rows` checks them, and `reader` makes a run of them. `record` is
the cell that describes the run. `harness.reporting.export` writes them.
"""
