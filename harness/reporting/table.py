"""A table, apart from any format."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from harness.analysis.estimates import Estimate
from harness.analysis.results import Results

MISSING = "–"
FOOTNOTE_MARK = "†"
_ROUNDING_ERROR = 1e-12  # a sum of chances may miss 0 or 1 by this much
_WRITERS: dict[str, Callable[[float], str]] = {
    "share": lambda share: f"{100 * share:.2f}",
    "points": lambda share: f"{100 * share:+z.2f}",
    "count": "{:,.0f}".format,
}


class Term(NamedTuple):
    """A definition. Its two parts make one sentence."""

    name: str
    meaning: str

    def __str__(self) -> str:
        return f"{self.name} {self.meaning}"


@dataclass(frozen=True)
class Column:
    """What one column of a table holds."""

    key: str  # its name in CSV, JSON and data frames
    title: str
    kind: Literal["engine", "text", "count", "share", "points", "number"] = "number"
    terms: tuple[Term, ...] = ()  # those that a reader needs to understand it
    caveats: tuple[str, ...] = ()  # sentences on why this run's figures in it may mislead

    @property
    def is_text(self) -> bool:
        return self.kind in ("engine", "text")


ENGINE = Column("engine", "Engine", "engine")
OTHER = Column("other", "Other", "engine")
RUNS_ON = Column("runs_on", "Runs on", "text")

Row = Mapping[str, Any]


class Qualified(NamedTuple):
    """A figure that needs words of its own, such as a horizon that is only a bound."""

    value: float | None  # what it sorts by, and its value in records
    text: str  # what a cell shows, such as "≤ 2" or "none"
    qualifier: str | None  # `KEY_qualifier` in records
    interval: str = ""  # as in `Cell`
    bounds: tuple[float, float] = (math.nan, math.nan)  # `KEY_low` and `KEY_high` in records


class Cell(NamedTuple):
    """One value of a table, written out."""

    text: str
    interval: str = ""  # such as "(0 to 62,222)"; empty for an exact figure

    def __str__(self) -> str:
        return f"{self.text} {self.interval}" if self.interval else self.text


class Block(NamedTuple):
    """A rectangle of cells: a whole table, or a part that is set on its own."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Table:
    """Rows of values, with what a reader needs to understand them."""

    name: str
    title: str
    description: str  # what it holds, with no definitions
    columns: Sequence[Column]  # those that identify a row come first
    rows: Sequence[Row]  # a figure may be an `Estimate`, `Qualified` or missing
    incomplete: frozenset[str] = frozenset()  # engines to mark as such
    is_sparse: bool = False  # engines fill different columns, so show like with like
    footnotes: Mapping[str, str] = field(default_factory=dict)  # by engine
    footer: Sequence[Row] = ()  # rows to read the others by; records have their figures as keys
    hidden: frozenset[str] = frozenset()  # the keys of columns that only records have

    def about(self, results: Results) -> Self:
        """With the marks that a run's engines must carry in every table."""
        return replace(self, incomplete=results.incomplete, footnotes=results.footnotes)

    def hiding(self, keys: Iterable[str]) -> Self:
        return replace(self, hidden=self.hidden.union(keys))

    def hiding_zeros(self, keys: Iterable[str]) -> Self:
        """Hide those of these columns in which no row has anything but 0."""
        records = self.records
        return self.hiding(key for key in keys if not any(row.get(key) for row in records))

    @property
    def visible(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.key not in self.hidden)

    @property
    def caption(self) -> str:
        """The description, and the caveats of the columns that are shown."""
        caveats = dict.fromkeys(text for column in self.visible for text in column.caveats)
        return " ".join([self.description, *caveats])

    @property
    def keys(self) -> Sequence[Column]:
        """The columns that identify a row."""
        engines = takewhile(lambda column: column.kind == "engine", self.columns)
        return list(engines) or list(self.columns[:1])

    @property
    def labels(self) -> list[str]:
        """The engines that the table names, in order."""
        keys = [column.key for column in self.columns if column.kind == "engine"]
        return list(dict.fromkeys(row[key] for row in self.rows for key in keys))

    @property
    def records(self) -> list[dict[str, Any]]:
        """Plain values. An interval is in `KEY_low` and `KEY_high`; what is missing is None."""
        records = [dict(_flatten(self.columns, row)) for row in self.rows]
        if self.footnotes.keys() & set(self.labels) and self.keys[0] == ENGINE:
            return [row | {"footnote": self.footnotes.get(row["engine"])} for row in records]
        return records

    @property
    def frame(self) -> pd.DataFrame:
        if not self.rows:
            return pd.DataFrame(columns=[column.key for column in self.columns])
        return pd.DataFrame(self.records)

    def groups(self) -> dict[tuple[Column, ...], list[Row]]:
        """The rows that are shown together: all or, if sparse, those that fill the same columns."""
        groups: dict[tuple[Column, ...], list[Row]] = {}
        visible = self.visible
        for row in self.rows:
            columns = visible
            if self.is_sparse:
                columns = tuple(column for column in columns if not is_missing(row.get(column.key)))
            if len(columns) > len(self.keys):
                groups.setdefault(columns, []).append(row)
        return groups

    def blocks(self, shown: Callable[[str], str] = str) -> list[Block]:
        """Each group of rows, written out. `shown` gives the text that stands for a label."""
        return [
            Block(
                columns,
                [[self.cell(row, c, shown) for c in columns] for row in (*rows, *self.footer)],
            )
            for columns, rows in self.groups().items()
        ]

    def mark(self, label: str) -> str:
        """What follows an engine's label."""
        footnote = f" {FOOTNOTE_MARK}" if label in self.footnotes else ""
        return f"{footnote} (incomplete)" if label in self.incomplete else footnote

    def cell(self, row: Row, column: Column, shown: Callable[[str], str] = str) -> Cell:
        value = row.get(column.key)
        if is_missing(value):
            return Cell(MISSING)
        if column.kind == "engine":
            return Cell(shown(str(value)) + self.mark(str(value)))
        if isinstance(value, Qualified):
            return Cell(value.text, value.interval)
        if column.kind == "text":
            return Cell(str(value))
        return write_figure(value, column.kind)


def per_engine(
    results: Results,
    name: str,
    title: str,
    description: str,
    columns: Iterable[Column],
    row: Callable[[str], Row],
) -> Table:
    """`row` gives an engine's figures from its label."""
    rows = [{"engine": label, **row(label)} for label in results.labels]
    return Table(name, title, description, [ENGINE, *columns], rows).about(results)


def column(key: str, kind: Any, *terms: Term) -> Column:
    """A column whose title is its key in words."""
    return Column(key, key.replace("_", " ").capitalize(), kind, terms)


def footnote_lines(footnotes: Mapping[str, str], labels: Iterable[str]) -> list[str]:
    """A sentence for each footnote that any of these engines has."""
    labels_by_note: dict[str, list[str]] = {}
    for label in filter(footnotes.__contains__, labels):
        labels_by_note.setdefault(footnotes[label].rstrip("."), []).append(label)
    return [f"{FOOTNOTE_MARK} {'; '.join(own)}: {note}." for note, own in labels_by_note.items()]


def terms_in(tables: Iterable[Table]) -> list[Term]:
    """Those of the columns that are shown, each once."""
    return list(dict.fromkeys(term for t in tables for each in t.visible for term in each.terms))


def legends(tables: Sequence[Table]) -> Iterator[str]:
    """Each table's caption, with the definitions and footnotes that no earlier table needed."""
    for at, table in enumerate(tables):
        said = {*terms_in(tables[:at]), *labels_in(tables[:at])}
        terms = [str(term) for term in terms_in([table]) if term not in said]
        labels = [label for label in table.labels if label not in said]
        yield " ".join([table.caption, *terms, *footnote_lines(table.footnotes, labels)])


def labels_in(tables: Iterable[Table]) -> list[str]:
    return list(dict.fromkeys(label for table in tables for label in table.labels))


def write_figure(value: Any, kind: str) -> Cell:
    """A share, count or number, with its interval if it is an `Estimate` that has one."""
    mean, low, high = as_estimate(value)
    write = _WRITERS.get(kind, number)
    text = percentage(mean) if kind == "share" else write(mean)
    is_exact = not math.isfinite(high - low) or write(low) == write(high)
    return Cell(text, "" if is_exact else f"({write(low)} to {write(high)})")


def as_estimate(value: Any) -> Estimate:
    return value if isinstance(value, Estimate) else Estimate(float(value))


def number(value: float) -> str:
    """Three significant digits, or all those before the point up to a million million."""
    if not math.isfinite(value):
        return str(value)
    if abs(value) >= 1e12:
        return f"{value:.2e}"
    if value == round(value) or abs(value) >= 99.95:
        return f"{value:,.0f}"
    if abs(value) < 1e-4:
        return f"{value:.1e}"
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}"


def percentage(share: float, decimals: int = 2) -> str:
    """Only all is 100%, and only none is 0%: a share that would round to either says so."""
    step = 10.0**-decimals
    rounded = round(100 * share, decimals)
    if rounded == 100 and share < 1 - _ROUNDING_ERROR:
        return f">{100 - step:.{decimals}f}%"
    if rounded == 0 and share > _ROUNDING_ERROR:
        return f"<{step:.{decimals}f}%"
    return f"{rounded:z.{decimals}f}%"


def is_missing(value: Any) -> bool:
    if isinstance(value, Qualified):
        return value.text == MISSING
    return value == "" or bool(pd.isna(value.mean if isinstance(value, Estimate) else value))


def _flatten(columns: Sequence[Column], row: Row) -> Iterable[tuple[str, Any]]:
    for column in columns:
        value = row.get(column.key)
        figure = value.value if isinstance(value, Qualified) else value
        mean, low, high = figure if isinstance(figure, Estimate) else (figure, math.nan, math.nan)
        plain = mean.item() if isinstance(mean, np.generic) else mean
        yield column.key, None if is_missing(plain) else plain
        if isinstance(value, Qualified):
            yield f"{column.key}_qualifier", value.qualifier
            low, high = value.bounds
        if math.isfinite(high - low):
            yield from {f"{column.key}_low": low, f"{column.key}_high": high}.items()
