"""Tables for a paper: floats that fit one or two columns, or bare tabulars."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from harness.reporting.formats import escaping
from harness.reporting.formats.tabular import (
    COLUMN_WIDTH,
    GAP,
    PAGE_WIDTH,
    Tabular,
    best_arrangement,
    line_count,
)
from harness.reporting.tables.table import Table, labels_in, legends

_MOST_LINES = 52  # of 10 pt in one float, its caption included
_CAPTION_SCALE = 1.25  # a caption's type against a table's


class Float(NamedTuple):
    """A table, or a part of its rows, ready for the template."""

    label: str
    caption: str
    spans_columns: bool
    is_wider_than_page: bool  # of an article in one column
    tabulars: list[Tabular]
    height: int  # lines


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
        half_gap=GAP // 2,
    )


def bare_tabulars(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    """Bare tabulars, for floats of the author's own. Captions and notes become comments."""
    labels, captioned = labels_in(tables), zip(tables, legends(tables), strict=True)
    return _template("tabulars.tex").render(
        tables=[_float(table, labels, legend) for table, legend in captioned],
        notes=map(escaping.latex, [scope, *notes]),
    )


def _parts(table: Table, labels: Sequence[str], legend: str, scope: str) -> list[Float]:
    """One float, or several where the table is too tall for a page. The first has the legend."""
    parts = [_float(table, labels, f"{legend} {scope}")]
    size = len(table.rows)
    while size > 1 and (tallest := max(part.height for part in parts)) > _MOST_LINES:
        size = max(1, size * _MOST_LINES // tallest)
        first, *rest = _pieces(table, size)
        parts = [_float(first, labels, f"{legend} {scope}")]
        parts += [_float(piece, labels, scope) for piece in rest]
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


def _float(table: Table, labels: Sequence[str], legend: str) -> Float:
    arrangement, fitted = best_arrangement(table, labels)
    title = table.title if table.title.endswith("?") else f"{table.title}."
    caption = f"{title} {legend}"
    caption_lines = line_count(caption, min(arrangement.room, PAGE_WIDTH) / _CAPTION_SCALE)
    tabulars = arrangement.tabulars(fitted) if fitted.blocks else []
    return Float(
        label=_label(table.name),
        caption=escaping.latex_prose(caption),
        spans_columns=arrangement.room > COLUMN_WIDTH,
        is_wider_than_page=arrangement.room > PAGE_WIDTH,
        tabulars=tabulars,
        height=sum(each.height for each in tabulars) + math.ceil(_CAPTION_SCALE * caption_lines),
    )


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
