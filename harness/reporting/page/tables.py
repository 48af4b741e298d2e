"""What the page adds to a table: keys to sort by, and a matrix for pairs of engines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from harness.reporting.tables.table import Cell, Qualified, Table, as_estimate, is_missing


class Square(NamedTuple):
    """One engine against another."""

    figures: list[tuple[str, Cell]]  # each with its name
    lead: float  # above 0 if the row's engine does better


class Matrix(NamedTuple):
    """A table of pairs, with one engine to a row and the other to a column."""

    row_role: str
    column_role: str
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
    return Matrix("As X", "As O", squares)


def _side_by_side(table: Table) -> Matrix:
    """The table has each pair once, and the matrix has it from both sides."""
    columns = {column.key: column for column in table.columns}
    squares = {}
    for row in table.rows:
        for own, rival in (("engine", "other"), ("other", "engine")):
            wins, losses = f"only_{own}_right", f"only_{rival}_right"
            keys = {"Only row": wins, "Only column": losses, "Shared": "shared", "p": "p_value"}
            figures = [
                (name, table.cell(row, columns[key]))
                for name, key in keys.items()
                if key in columns
            ]
            squares[row[own], row[rival]] = Square(figures, row[wins] - row[losses])
    return Matrix("Row", "Column", squares)
