"""Tables for a paper: floats that fit one or two columns, or bare tabulars."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from harness.reporting.formats import escaping
from harness.reporting.formats.fitting import fit, width
from harness.reporting.formats.labels import key_lines
from harness.reporting.table import Block, Cell, Column, Table, labels_in, legends

# In points.
_COLUMN_WIDTH = 215  # a column of a two-column article
_PAGE_WIDTH = 345  # the text of a one-column article
_SPANNING_WIDTH = 450  # both columns of a two-column article
_GAP = 8  # between a table's columns
_WIDEST_CELL = 250  # longer text becomes a paragraph
_NARROWEST_KEY = 180
_RULES = 2  # lines that a tabular's rules, and the space after it, take up
_MOST_LINES = 52  # of 10 pt in one float, its caption included
_CAPTION_SCALE = 1.25  # a caption's type against a table's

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


class Arrangement(NamedTuple):
    """One way to set a table."""

    room: int  # points
    stacks_intervals: bool  # whether an interval goes under its figure, and not beside it

    def lines(self, row: Sequence[Cell]) -> list[list[str]]:
        if self.stacks_intervals and any(cell.interval for cell in row):
            return [[cell.text for cell in row], [cell.interval for cell in row]]
        return [[str(cell) for cell in row]]

    def measure(self, column: Column, cells: Sequence[Cell]) -> float:
        texts = {line[0] for cell in cells for line in self.lines([cell])}
        widest = max(map(_points, [*texts, *_title_lines(column, cells)]))
        return min(widest, _WIDEST_CELL) + _GAP


_ARRANGEMENTS = [
    Arrangement(_COLUMN_WIDTH, stacks_intervals=False),
    Arrangement(_PAGE_WIDTH, stacks_intervals=False),
    Arrangement(_PAGE_WIDTH, stacks_intervals=True),
    Arrangement(_SPANNING_WIDTH, stacks_intervals=False),
    Arrangement(_SPANNING_WIDTH, stacks_intervals=True),
]


class Tabular:
    """A block, ready for the template. All its text is LaTeX, and its height is in lines."""

    def __init__(self, block: Block, key: list[str], arrangement: Arrangement) -> None:
        titles = list(map(_title_lines, block.columns, zip(*block.rows, strict=True)))
        rows = [line for row in block.rows for line in arrangement.lines(row)]
        self.alignment = "".join("l" if column.is_text else "r" for column in block.columns)
        self.head = list(map(_head, titles, self.alignment))
        self.rows = [[_cell(text) for text in row] for row in rows]
        self.key = [escaping.latex_prose(line) for line in key]
        self.key_width = max(_NARROWEST_KEY, int(width(block, arrangement.measure)) - _GAP)
        self.height = max(map(len, titles)) + _RULES
        self.height += sum(max(_line_count(text, _WIDEST_CELL) for text in row) for row in rows)
        self.height += sum(_line_count(line, self.key_width) for line in key)


class Float:
    """A table, or a part of its rows, ready for the template.

    It takes the first arrangement that has the fewest blocks, and then the fewest shortened labels.
    """

    def __init__(self, table: Table, labels: Sequence[str], legend: str) -> None:
        fits = {each: fit(table, labels, each.room + _GAP, each.measure) for each in _ARRANGEMENTS}
        best = min(fits, key=lambda a: (fits[a].overflows, len(fits[a].blocks), len(fits[a].key)))
        blocks, key = fits[best].blocks, key_lines(fits[best].key)
        self.tabulars = [Tabular(each, key if each is blocks[-1] else [], best) for each in blocks]
        caption = f"{table.title}{'' if table.title.endswith('?') else '.'} {legend}"
        self.label, self.caption = _label(table.name), escaping.latex_prose(caption)
        self.spans_columns = best.room > _COLUMN_WIDTH
        self.is_wider_than_page = best.room > _PAGE_WIDTH  # of an article in one column
        lines = _CAPTION_SCALE * _line_count(caption, min(best.room, _PAGE_WIDTH) / _CAPTION_SCALE)
        self.height = sum(each.height for each in self.tabulars) + math.ceil(lines)


def floats(
    scope: str, remarks: str, tables: Sequence[Table], notes: Sequence[str], run_name: str = ""
) -> str:
    """Floats to `\\input`, labelled `tab:RUN-TABLE`. Only the first caption has the remarks."""
    labels, run_name = labels_in(tables), run_name or "noughts"
    parts: list[Float] = []
    for table, legend in zip(tables, legends(tables), strict=True):
        whole = replace(table, name=f"{run_name}-{table.name}")
        parts += _parts(whole, labels, legend if parts else f"{legend} {remarks}", scope)
    return _template("floats.tex").render(
        floats=parts,
        notes=list(map(escaping.latex_prose, notes)),
        notes_label=_label(f"{run_name}-notes"),
        scope=escaping.latex_prose(scope),
        half_gap=_GAP // 2,
    )


def bare_tabulars(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    """Bare tabulars, for floats of the author's own. Captions and notes become comments."""
    labels, captioned = labels_in(tables), zip(tables, legends(tables), strict=True)
    return _template("tabulars.tex").render(
        tables=[Float(table, labels, legend) for table, legend in captioned],
        notes=map(escaping.latex, [scope, *notes]),
    )


def _parts(table: Table, labels: Sequence[str], legend: str, scope: str) -> list[Float]:
    """One float, or several where the table is too tall for a page. The first has the legend."""
    parts = [Float(table, labels, f"{legend} {scope}")]
    size = len(table.rows)
    while size > 1 and (tallest := max(part.height for part in parts)) > _MOST_LINES:
        size = max(1, size * _MOST_LINES // tallest)
        first, *rest = _pieces(table, size)
        parts = [Float(first, labels, f"{legend} {scope}")]
        parts += [Float(piece, labels, scope) for piece in rest]
    return parts


def _pieces(table: Table, most_rows: int) -> list[Table]:
    """Even shares of the rows. The first keeps the table's name, so that references hold."""
    rows = [row for group in table.groups().values() for row in group]
    count = math.ceil(len(rows) / most_rows)
    return [
        replace(
            table,
            name=f"{table.name}-{index + 1}" if index else table.name,
            title=f"{table.title} ({index + 1} of {count})",
            rows=rows[len(rows) * index // count : len(rows) * (index + 1) // count],
        )
        for index in range(count)
    ]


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
    if _points(text) <= _WIDEST_CELL:
        return escaping.latex(text)
    return rf"\parbox[t]{{{_WIDEST_CELL}pt}}{{\raggedright {escaping.latex_prose(text)}\strut}}"


def _line_count(text: str, room: float) -> int:
    length = _points(text)
    return 1 if length <= room else math.ceil(1.15 * length / room)  # lines end ragged


@lru_cache(maxsize=10_000)  # fitting a table measures each cell many times
def _points(text: str) -> float:
    """How wide text is in 8 pt Computer Modern, erring on the wide side. Times is narrower."""
    return _EM * sum(_EMS.get(character, _OTHER_EMS) for character in escaping.as_typeset(text))


def _label(name: str) -> str:
    return "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")


def _template(name: str) -> Template:
    # Jinja's usual braces and percent signs mean something to LaTeX.
    environment = Environment(
        loader=PackageLoader("harness.reporting.formats"),
        undefined=StrictUndefined,
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name)
