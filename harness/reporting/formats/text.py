"""Tables as terminal text and as Markdown."""

import textwrap
from collections.abc import Callable, Sequence
from functools import partial

from rich.cells import cell_len
from tabulate import tabulate

from harness.reporting.formats import escaping
from harness.reporting.formats.fitting import LONGEST_LABEL, fit
from harness.reporting.formats.labels import ShortLabels, key_lines
from harness.reporting.table import (
    Block,
    Cell,
    Column,
    Table,
    footnote_lines,
    labels_in,
    legends,
    terms_in,
)

TERMINAL_WIDTH = 100
_LONGEST_LINE = 70  # of one cell in a terminal; longer text is wrapped
_GAP = 2  # between columns
_DEFINITIONS = "For definitions, see docs/metrics.md, or the report with --format markdown or html."


def terminal(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    wrap = partial(_wrap, width=TERMINAL_WIDTH)
    parts = [wrap(scope.strip())]
    labels = labels_in(tables)
    key: dict[int, str] = {}
    for table in tables:
        # Intervals go under their figures, if that keeps the table in fewer parts.
        fitted, write = min(
            (
                (fit(table, labels, TERMINAL_WIDTH + _GAP, partial(_width, write)), write)
                for write in (_beside, _stacked)
            ),
            key=lambda choice: len(choice[0].blocks),
        )
        parts.append(wrap(f"{table.title.upper()}  {table.caption}"))
        parts += [_terminal_block(block, write) for block in fitted.blocks]
        key |= fitted.key
    if key:
        parts.append("\n".join(map(wrap, key_lines(key))))
    footnotes = {label: note for table in tables for label, note in table.footnotes.items()}
    parts += map(wrap, [*footnote_lines(footnotes, labels), *notes])
    if terms_in(tables):
        parts.append(_DEFINITIONS)
    return "\n\n".join(parts) + "\n"


def markdown(scope: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    parts = [escaping.markdown(scope)]
    short = ShortLabels(labels_in(tables), LONGEST_LABEL)
    for table, legend in zip(tables, legends(tables), strict=True):
        parts += [f"## {escaping.markdown(table.title)}", escaping.markdown(legend)]
        parts += map(_markdown_block, table.blocks(short))
        if key := key_lines(short.key(table.labels)):
            parts.append("\n".join(f"- {escaping.markdown(line)}" for line in key))
    parts += [f"Note: {escaping.markdown(note)}" for note in notes]
    return "\n\n".join(parts) + "\n"


def _markdown_block(block: Block) -> str:
    return tabulate(
        [[escaping.markdown(str(cell)) for cell in row] for row in block.rows],
        headers=[escaping.markdown(column.title) for column in block.columns],
        tablefmt="pipe",
        colalign=_alignments(block),
        disable_numparse=True,
    )


def _terminal_block(block: Block, write: Callable[[Cell], str]) -> str:
    # The head is given as rows, since tabulate would pad each title with room that labels need.
    titles = [_wrap(column.title) for column in block.columns]
    rows = [[write(cell) for cell in row] for row in block.rows]
    rules = ["-" * max(map(_length, texts)) for texts in zip(titles, *rows, strict=True)]
    return tabulate(
        [titles, rules, *rows], tablefmt="plain", colalign=_alignments(block), disable_numparse=True
    )


def _alignments(block: Block) -> list[str]:
    return ["left" if column.is_text else "right" for column in block.columns]


def _beside(cell: Cell) -> str:
    return _wrap(str(cell))


def _stacked(cell: Cell) -> str:
    return f"{cell.text}\n{cell.interval}" if cell.interval else _wrap(cell.text)


def _width(write: Callable[[Cell], str], column: Column, cells: Sequence[Cell]) -> float:
    return max(map(_length, [_wrap(column.title), *map(write, cells)])) + _GAP


def _length(text: str) -> int:
    """Of its longest line. A Chinese character or an emoji takes two places in a terminal."""
    return max(map(cell_len, text.split("\n")))


def _wrap(text: str, width: int = _LONGEST_LINE) -> str:
    return text if len(text) <= width else textwrap.fill(text, width, break_on_hyphens=False)
