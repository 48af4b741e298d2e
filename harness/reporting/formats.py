"""Tables as terminal text, Markdown, LaTeX and CSV."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Sequence

import pandas as pd
from tabulate import tabulate

from harness.reporting import escaping
from harness.reporting.table import Column, Table

TERMINAL_WIDTH = 100
_PAGE_WIDTH, _PAGE_HEIGHT = 88, 40  # characters and rows of a small table on a LaTeX page

Panel = tuple[Sequence[Column], Sequence[Sequence[str]]]


def terminal(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    parts = [_wrap(scope)]
    for table in tables:
        parts.append(_wrap(f"{table.title.upper()}  {table.caption}"))
        for columns, rows in table.panels():
            short = [[shorten(cell) for cell in row] for row in rows]
            panels = _narrowed((columns, short), len(table.keys), TERMINAL_WIDTH)
            parts += [_lay_out(panel, "simple") for panel in panels]
    return "\n\n".join([*parts, *map(_wrap, notes)]) + "\n"


def markdown(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    parts = [escaping.markdown(scope)]
    for table in tables:
        parts += [f"## {table.title}", table.caption]
        parts += [_lay_out(panel, "pipe", escaping.markdown) for panel in table.panels()]
    return "\n\n".join([*parts, *(f"Note: {escaping.markdown(note)}" for note in notes)]) + "\n"


def latex(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    """Floats to `\\input` into a paper. A table too large for a page is split."""
    parts = ["% Needs \\usepackage{booktabs}."]
    for table in tables:
        caption = escaping.latex(f"{table.title.rstrip('?')}. {table.caption} {scope}")
        for whole in table.panels():
            for columns, rows in _narrowed(whole, len(table.keys), _PAGE_WIDTH):
                for start in range(0, len(rows), _PAGE_HEIGHT):
                    body = _booktabs((columns, rows[start : start + _PAGE_HEIGHT]))
                    parts.append(
                        "\\begin{table}[!htbp]\n\\centering\\footnotesize\\tabcolsep=3pt\n"
                        f"\\caption{{{caption}}}\n{body}\n\\end{{table}}"
                    )
                    if len(parts) % 12 == 0:
                        parts.append("\\clearpage % LaTeX holds only so many waiting floats")
    return "\n\n".join([*parts, *map(escaping.latex, notes)]) + "\n"


def csv(frame: pd.DataFrame) -> str:
    texts = [column for column in frame.columns if not pd.api.types.is_numeric_dtype(frame[column])]
    safe = frame.assign(**{column: frame[column].map(escaping.csv_field) for column in texts})
    return safe.to_csv(index=False, lineterminator="\n")


def shorten(text: str, most: int = 60) -> str:
    """A long label loses its middle, since its name and options are at its ends."""
    head = most // 4
    return text if len(text) <= most else f"{text[:head]}…{text[head + 1 - most :]}"


def _lay_out(panel: Panel, style: str, escape: Callable[[str], str] = str) -> str:
    columns, rows = panel
    return tabulate(
        [[escape(cell) for cell in row] for row in rows],
        headers=[escape(column.title) for column in columns],
        tablefmt=style,
        colalign=["left" if column.is_text else "right" for column in columns],
        disable_numparse=True,
    )


def _booktabs(panel: Panel) -> str:
    # tabulate's own booktabs style escapes too little, and cannot be told to escape nothing.
    text = _lay_out(panel, "latex_raw", escaping.latex)
    for rule in ("toprule", "midrule", "bottomrule"):
        text = text.replace("\\hline", "\\" + rule, 1)
    return text


def _narrowed(panel: Panel, keys: int, width: int) -> Iterator[Panel]:
    """A panel as several that fit the width, each with the `keys` columns that name a row."""
    columns, rows = panel
    widths = [
        2 + max(len(column.title) + 2, *(len(row[at]) for row in rows))
        for at, column in enumerate(columns)
    ]
    groups = [list(range(keys))]
    for at in range(keys, len(columns)):
        if len(groups[-1]) > keys and sum(widths[n] for n in [*groups[-1], at]) - 2 > width:
            groups.append(list(range(keys)))
        groups[-1].append(at)
    for group in groups:
        yield [columns[at] for at in group], [[row[at] for at in group] for row in rows]


def _wrap(text: str) -> str:
    return textwrap.fill(text, TERMINAL_WIDTH, break_on_hyphens=False)
