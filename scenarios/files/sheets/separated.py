"""From separated values to rows: finds the separator, and splits the lines at it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from scenarios.files import names
from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, Row, Sheet
from scenarios.files.sheets.headings import HEAD_ROWS, cells_found

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SEPARATORS |= {":": "colons"}


def separated_sheet(text: str, notation: Notation) -> Sheet:
    """All the rows, with any titles and header still among them."""
    lines = text.split("\n")
    head = [line[:10_000] for line in islice(filter(None, lines), 10 * HEAD_ROWS)]
    separator = max(_SEPARATORS, key=lambda each: _merit(head, each, notation))
    rows = list(_split(lines, separator))
    if any(len(row.fields) > 1 for row in rows):
        return Sheet(f"values separated by {_SEPARATORS[separator]}", [], rows)
    return Sheet("one value on each line", [], rows)


def _merit(lines: list[str], separator: str, notation: Notation) -> tuple[int, ...]:
    """How well a separator explains the head of the file. The first figure weighs most."""
    rows: list[Row] = []
    with suppress(FileError):
        filled = (row for row in _split(lines, separator) if not row.is_blank)
        for row in islice(filled, HEAD_ROWS):
            rows.append(row)  # one by one, to keep those before a fault
    if not rows or (separator == " " and _overflows_header(rows)):
        return 0, 0, 0, 0, 0
    cells = cells_found(rows, notation)
    # `x;o;...` is also one field that holds a board. It is columns unless a header says otherwise.
    named = [row for row in rows if names.find(row.fields, names.BOARD | names.SEQUENCE)]
    is_cell_columns = len(rows[-1].fields) == notation.game.size and not named
    known_names = max(len(names.find(row.fields, names.KNOWN | names.SEQUENCE)) for row in rows)
    # Games and planes show no cells, so there the rows must agree in width.
    widths = [len(row.fields) for row in rows]
    is_one_column = widths[-1] == 1 or any(len(row.fields) == 1 for row in named)
    even_rows = 0 if cells or is_one_column else widths.count(widths[-1])
    return names.is_own(rows[0].fields), cells, is_cell_columns, known_names, even_rows


def _overflows_header(rows: list[Row]) -> bool:
    """Whether rows are wider than their header, as when a field's own spaces are split at."""
    is_header = bool(names.find(rows[0].fields, names.SEQUENCE))
    return is_header and any(len(row.fields) > len(rows[0].fields) + 1 for row in rows)


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    def source(start: int, stop: int) -> Iterator[str]:
        for line in map(lines.__getitem__, range(start, stop)):
            yield (" ".join(line.split()) if separator == " " else line) + "\n"

    reader = csv.reader(source(0, len(lines)), delimiter=separator)
    done = 0
    try:
        for fields in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow the rows below it
                list(csv.reader(source(done, reader.line_num), delimiter=separator, strict=True))
            if fields:
                yield Row(done + 1, _with_lists_whole(fields, separator))
            done = reader.line_num
    except csv.Error:
        cause = "a quotation mark is never closed, or a field is far too long."
        raise FileError(cause, Row(done + 1, [])) from None


def _with_lists_whole(fields: list[str], separator: str) -> list[str]:
    """Rejoin a list that was written without quotes, and so was cut at its commas."""
    if not re.search(r"[\[(]", "".join(fields)):
        return fields
    whole: list[str] = []
    pieces: list[str] = []
    depth = 0
    for field in fields:
        if pieces or field.lstrip(' "').startswith(("[", "(")):
            depth += field.count("[") + field.count("(") - field.count("]") - field.count(")")
            pieces.append(field)
            if depth <= 0:
                whole.append(separator.join(pieces))
                pieces, depth = [], 0
        else:
            whole.append(field)
    return whole + pieces
