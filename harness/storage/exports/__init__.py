"""Exports: one row for each decision of a run, for other tools, the gate and joined reports.

Out: `analysis.export_rows` makes the rows, `record` describes the run, and `encoding` makes bytes.
In:  `parsing` gives chunks of rows, `rows` checks them, and `reader` makes a run of them.
"""
