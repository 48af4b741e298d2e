"""A table, apart from any format."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from harness.analysis.estimates import Estimate


@dataclass(frozen=True)
class Column:
    key: str  # its name in CSV, JSON and data frames
    title: str
    kind: Literal["engine", "text", "count", "share", "number"] = "number"

    @property
    def is_text(self) -> bool:
        return self.kind in ("engine", "text")


ENGINE = Column("engine", "Engine", "engine")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    columns: Sequence[Column]  # those of kind "engine" come first
    rows: Sequence[Mapping[str, Any]]  # a figure may be an `Estimate`, or be missing
    incomplete: frozenset[str] = field(default_factory=frozenset)  # engines to mark as such
    is_sparse: bool = False  # engines fill different columns, so show like with like

    @property
    def keys(self) -> Sequence[Column]:
        """The columns that identify a row."""
        return [column for column in self.columns if column.kind == "engine"] or self.columns[:1]

    @property
    def records(self) -> list[dict[str, Any]]:
        """Plain values. An interval is in `KEY_low` and `KEY_high`; what is missing is None."""
        return [dict(_flatten(self.columns, row)) for row in self.rows]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.records, columns=None if self.rows else [c.key for c in self.columns]
        )

    def panels(self) -> list[tuple[list[Column], list[list[str]]]]:
        """The table as text, in one panel or, if sparse, one for each set of filled columns."""
        groups: dict[tuple[Column, ...], list[list[str]]] = {}
        for row in self.rows:
            columns = [
                c for c in self.columns if not (self.is_sparse and _is_missing(row.get(c.key)))
            ]
            if len(columns) > len(self.keys):
                groups.setdefault(tuple(columns), []).append([self._cell(row, c) for c in columns])
        return [(list(columns), cells) for columns, cells in groups.items()]

    def _cell(self, row: Mapping[str, Any], column: Column) -> str:
        value = row.get(column.key)
        if _is_missing(value):
            return "–"
        if column.is_text:
            is_marked = column.kind == "engine" and value in self.incomplete
            return f"{value} (incomplete)" if is_marked else str(value)
        mean, low, high = value if isinstance(value, Estimate) else Estimate(float(value or 0))
        show = _SHOWN[column.kind]
        text = show(mean) + "%" * (column.kind == "share")
        if math.isnan(low) or (column.kind == "number" and show(low) == show(high)):
            return text  # exact, or a cost that does not vary
        return f"{text} [{show(low)}, {show(high)}]"


def number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    if value == round(value) or abs(value) >= 99.95:
        return f"{value:,.0f}"
    if abs(value) < 1e-4:
        return f"{value:.1e}"
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}"


_SHOWN: dict[str, Callable[[float], str]] = {
    "share": lambda share: f"{100 * share:.2f}",
    "count": "{:,.0f}".format,
    "number": number,
}


def _is_missing(value: Any) -> bool:
    return value == "" or bool(pd.isna(value.mean if isinstance(value, Estimate) else value))


def _flatten(columns: Sequence[Column], row: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    for column in columns:
        value = row.get(column.key)
        if _is_missing(value):
            yield column.key, None
        elif not isinstance(value, Estimate):
            yield column.key, value.item() if isinstance(value, np.generic) else value
        else:
            yield column.key, value.mean
            if not math.isnan(value.low):
                yield from ((f"{column.key}_low", value.low), (f"{column.key}_high", value.high))
