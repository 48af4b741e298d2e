"""What the page adds to a table: keys to sort by, and a matrix for pairs of engines."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from harness.analysis.estimates import Estimate
from harness.analysis.scoring import ROUNDING
from harness.reporting.table import Cell, Qualified, Row, Table, as_estimate, is_missing


class Square(NamedTuple):
    """One engine against another."""

    figures: list[tuple[str, Cell]]  # each with its name
    lead: float  # above 0 if the row's engine does better


class Matrix(NamedTuple):
    """A table of pairs, with one engine to a row and the other to a column."""

    row_role: str
    column_role: str
    caption: str
    squares: Mapping[tuple[str, str], Square]


def sort_key(value: Any) -> str:
    """A cell's figure or text. One that has none sorts last in both directions."""
    if isinstance(value, Qualified):
        return "-Infinity" if value.value is None else repr(float(value.value))
    if is_missing(value):
        return ""
    return value if isinstance(value, str) else repr(float(as_estimate(value).mean))


def matrix(table: Table) -> Matrix:
    return _head_to_head(table) if table.name == "head_to_head" else _side_by_side(table)


def _head_to_head(table: Table) -> Matrix:
    squares = {}
    for row in table.rows:
        figures = [(column.title, table.cell(row, column)) for column in table.columns[2:]]
        lead = as_estimate(row["win"]).mean - as_estimate(row["loss"]).mean
        squares[row["engine"], row["other"]] = Square(figures, round(lead, 9))
    return Matrix("As X", "As O", "", squares)


def _side_by_side(table: Table) -> Matrix:
    """The table has each pair once, and the matrix has it from both sides."""
    titles = {
        "difference": "Difference",
        "only_engine_right": "Only row",
        "only_other_right": "Only column",
        "shared": "Shared",
        "p_value": "p",
    }
    columns = {column.key: column for column in table.columns}
    shown = [(title, columns[key]) for key, title in titles.items() if key in columns]
    squares = {}
    for row in table.rows:
        for side in (row, _reversed(row)):
            mean, low, high = side["difference"]
            lead = 0 if low <= 0 <= high or abs(mean) < ROUNDING else mean
            figures = [(title, table.cell(side, column)) for title, column in shown]
            squares[side["engine"], side["other"]] = Square(figures, lead)
    caption = (
        "Difference is the row's accuracy less the column's. Shared counts the positions that both "
        'have answered; "Only row" and "Only column" count those that only the one has right. A '
        "square whose interval includes 0 has no colour."
    )
    return Matrix("Row", "Column", caption, squares)


def _reversed(pair: Row) -> Row:
    mean, low, high = pair["difference"]
    return {
        **pair,
        "engine": pair["other"],
        "other": pair["engine"],
        "only_engine_right": pair["only_other_right"],
        "only_other_right": pair["only_engine_right"],
        "difference": Estimate(-mean, -high, -low),
    }
