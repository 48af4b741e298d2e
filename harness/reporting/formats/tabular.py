"""A table's blocks as LaTeX tabulars, in the narrowest arrangement that keeps them whole."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from harness.reporting.formats import escaping
from harness.reporting.formats.fitting import Fitted, fit, width
from harness.reporting.formats.labels import key_lines
from harness.reporting.tables.table import Block, Cell, Column, Table

# In points.
COLUMN_WIDTH = 215  # a column of a two-column article
PAGE_WIDTH = 345  # the text of a one-column article
SPANNING_WIDTH = 450  # both columns of a two-column article
GAP = 8  # between a table's columns
_WIDEST_CELL = 250  # longer text becomes a paragraph
_NARROWEST_KEY = 180
_RULES = 2  # lines that a tabular's rules, and the space after it, take up

_EM = 8.5  # points
_EMS_BY_GROUP = {
    "il.,:;!'[]|": 0.28,
    " -fj": 0.34,
    "()rstI": 0.40,
    "cez?": 0.48,
    "0123456789ago/*$–": 0.50,
    "bdhknpquvxy": 0.56,
    "m%#": 0.84,
    "MW": 1.03,
    "…": 1.34,
}
_EMS = {character: ems for group, ems in _EMS_BY_GROUP.items() for character in group}
_OTHER_EMS = 0.79  # capitals and signs


class Tabular(NamedTuple):
    """A block, ready for the template. All its text is LaTeX."""

    alignment: str
    head: list[str]
    rows: list[list[str]]
    key: list[str]
    key_width: int  # points
    height: int  # lines


@dataclass(frozen=True)
class Arrangement:
    """One way to set a table."""

    room: int  # points
    stacks_intervals: bool  # whether an interval goes under its figure, and not beside it

    def fit(self, table: Table, labels: Sequence[str]) -> Fitted:
        return fit(table, labels, self.room + GAP, self._column_width)

    def tabulars(self, fitted: Fitted) -> list[Tabular]:
        """The key goes under the last."""
        *others, last = fitted.blocks
        return [
            *(self._tabular(block, []) for block in others),
            self._tabular(last, key_lines(fitted.key)),
        ]

    def _tabular(self, block: Block, key: list[str]) -> Tabular:
        titles = list(map(_title_lines, block.columns, zip(*block.rows, strict=True)))
        rows = [line for row in block.rows for line in self._lines(row)]
        key_width = max(_NARROWEST_KEY, int(width(block, self._column_width)) - GAP)
        height = (
            max(map(len, titles))
            + sum(max(line_count(text, _WIDEST_CELL) for text in row) for row in rows)
            + sum(line_count(line, key_width) for line in key)
            + _RULES
        )
        alignment = ["l" if column.is_text else "r" for column in block.columns]
        return Tabular(
            alignment="".join(alignment),
            head=list(map(_head, titles, alignment)),
            rows=[[_cell(text) for text in row] for row in rows],
            key=[escaping.latex_prose(line) for line in key],
            key_width=key_width,
            height=height,
        )

    def _lines(self, row: Sequence[Cell]) -> list[list[str]]:
        if self.stacks_intervals and any(cell.interval for cell in row):
            return [[cell.text for cell in row], [cell.interval for cell in row]]
        return [[str(cell) for cell in row]]

    def _column_width(self, column: Column, cells: Sequence[Cell]) -> float:
        texts = {line[0] for cell in cells for line in self._lines([cell])}
        widest = max(map(points, [*texts, *_title_lines(column, cells)]))
        return min(widest, _WIDEST_CELL) + GAP


_ARRANGEMENTS = [
    Arrangement(COLUMN_WIDTH, stacks_intervals=False),
    Arrangement(PAGE_WIDTH, stacks_intervals=False),
    Arrangement(PAGE_WIDTH, stacks_intervals=True),
    Arrangement(SPANNING_WIDTH, stacks_intervals=False),
    Arrangement(SPANNING_WIDTH, stacks_intervals=True),
]


def best_arrangement(table: Table, labels: Sequence[str]) -> tuple[Arrangement, Fitted]:
    """Fewest blocks first, then fewest shortened labels, then the order of `_ARRANGEMENTS`."""

    def drawbacks(choice: tuple[Arrangement, Fitted]) -> tuple[bool, int, int]:
        _, fitted = choice
        return fitted.overflows, len(fitted.blocks), len(fitted.key)

    return min(
        ((arrangement, arrangement.fit(table, labels)) for arrangement in _ARRANGEMENTS),
        key=drawbacks,
    )


def _title_lines(column: Column, cells: Sequence[Cell]) -> list[str]:
    """A title is wrapped to about the length of its figures."""
    longest_word = max(map(len, column.title.split()), default=0)
    longest_cell = max(len(cell.text) for cell in cells)
    length = min(max(11, longest_word, longest_cell), 20)
    return textwrap.wrap(column.title, length, break_on_hyphens=False) or [""]


def _head(lines: Sequence[str], alignment: str) -> str:
    if len(lines) == 1:
        return escaping.latex(lines[0])
    stacked = r"\\".join(map(escaping.latex, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{stacked}\end{{tabular}}"


def _cell(text: str) -> str:
    if points(text) <= _WIDEST_CELL:
        return escaping.latex(text)
    return rf"\parbox[t]{{{_WIDEST_CELL}pt}}{{\raggedright {escaping.latex_prose(text)}\strut}}"


def line_count(text: str, room: float) -> int:
    length = points(text)
    return 1 if length <= room else math.ceil(1.15 * length / room)  # lines end ragged


@lru_cache(maxsize=10_000)  # fitting a table measures each cell many times
def points(text: str) -> float:
    """How wide text is in 8 pt Computer Modern, erring on the wide side. Times is narrower."""
    return _EM * sum(_EMS.get(character, _OTHER_EMS) for character in escaping.as_typeset(text))
