"""Exports: one row for each decision of a run, for other tools, the gate and joined reports."""

from typing import Any

import pandas as pd


def frame(results: Any) -> Any:
    """For `api.export`, until it uses `analysis.export_rows`."""
    from harness.analysis.export_rows import export_frame

    return export_frame(results)


def with_lists(rows: pd.DataFrame) -> pd.DataFrame:
    return rows
