"""What the tables with one row for each engine have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from harness.analysis.results import Results
from harness.reporting.table import ENGINE, Column, Table

RUNS_ON = Column("runs_on", "Runs on", "text")

Row = Mapping[str, Any]


def per_engine(
    results: Results,
    name: str,
    title: str,
    caption: str,
    columns: Iterable[Column],
    row: Callable[[str], Row],
    is_sparse: bool = False,
) -> Table:
    """`row` gives an engine's figures from its label."""
    rows = [{"engine": label, **row(label)} for label in results.labels]
    return Table(name, title, caption, [ENGINE, *columns], rows, results.incomplete, is_sparse)


def column(key: str, kind: Any) -> Column:
    """A column whose title is its key in words."""
    return Column(key, key.replace("_", " ").capitalize(), kind)
