"""From separated values to rows: finds the separator, and splits the lines at it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice

from scenarios.files import names
from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, Row, Sheet
from scenarios.files.sheets.headings import HEAD_ROWS, cells_found

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SEPARATORS |= {":": "colons"}
_LONGEST_FIELD = 1 << 28  # characters: the size of a file is the only limit


def separated_sheet(text: str, notation: Notation, has_replies: bool) -> Sheet:
    """All the rows, with any titles and header still among them."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    lines = re.findall(r"[^\r\n]*(?:\r\r?\n|\r|\n)|[^\r\n]+", text)
    filled = (line[:10_000] for line in lines if line.strip("\r\n"))
    # The first reply may be any number of lines long, and cannot be cut: it would lose its quote.
    head = lines if has_replies else list(islice(filled, 10 * HEAD_ROWS))
    separator = max(_SEPARATORS, key=lambda each: _merit(head, each, notation, has_replies))
    rows = list(_split(lines, separator, has_replies))
    if any(len(row.fields) > 1 for row in rows):
        return Sheet(f"values separated by {_SEPARATORS[separator]}", [], rows)
    return Sheet("one value on each line", [], rows)


def _merit(
    lines: list[str], separator: str, notation: Notation, has_replies: bool
) -> tuple[int, ...]:
    """How well a separator explains the head of the file. The first figure weighs most."""
    rows: list[Row] = []
    with suppress(FileError):
        filled = (row for row in _split(lines, separator, has_replies) if not row.is_blank)
        rows.extend(islice(filled, HEAD_ROWS))  # which keeps those before a fault
    widths = [len(row.fields) for row in rows]
    # Under a header such as `moves`, a game's own spaces would make rows wider than the header.
    is_of_games = separator == " " and rows and names.find(rows[0].fields, names.SEQUENCE)
    if not rows or (is_of_games and max(widths) > widths[0] + 1):
        return 0, 0, 0, 0, 0
    cells = cells_found(rows, notation)
    # `x;o;...` is also one field that holds a board. It is columns unless a header says otherwise.
    named = [row for row in rows if names.find(row.fields, names.BOARD | names.SEQUENCE)]
    is_cell_columns = len(rows[-1].fields) == notation.game.size and not named
    known_names = max(len(names.find(row.fields, names.KNOWN | names.SEQUENCE)) for row in rows)
    # Games and planes show no cells, so there the rows must agree in width.
    is_one_column = widths[-1] == 1 or any(len(row.fields) == 1 for row in named)
    even_rows = 0 if cells or is_one_column else widths.count(widths[-1])
    # Under another separator, the boards that are drawn in prompts and replies may show more cells.
    is_table = cells > 0 and widths[-1] > 1 and _is_even_from_header(rows)
    # The boards of a file that names its game may not be those of the game that is being tried.
    is_ours = names.is_export(rows[0].fields) or {"board", "game"} <= {*rows[0].fields}
    return is_ours or is_table, cells, is_cell_columns, known_names, even_rows


def _is_even_from_header(rows: list[Row]) -> bool:
    """Whether some row has a known name, and all below the first such are as wide as it."""
    table = dropwhile(lambda row: not names.find(row.fields, names.KNOWN | names.TEXT), rows)
    widths = [len(row.fields) for row in table]
    return len(widths) > 1 and len(set(widths)) == 1


def _split(lines: list[str], separator: str, has_replies: bool) -> Iterator[Row]:
    def source(start: int, stop: int) -> Iterator[str]:
        for line in map(lines.__getitem__, range(start, stop)):
            yield " ".join(line.split()) + "\n" if separator == " " else line

    reader = csv.reader(source(0, len(lines)), delimiter=separator)
    done = width = 0
    try:
        for fields in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow the rows below it
                list(csv.reader(source(done, reader.line_num), delimiter=separator, strict=True))
            if fields and not (len(fields) == 1 and re.fullmatch(r"```\w*", fields[0])):
                row = Row(done + 1, fields)
                if has_replies and not width and names.find(fields, names.KNOWN | names.TEXT):
                    width = len(fields)
                # A reply may open a bracket and never close it.
                yield row if len(fields) == width else _with_lists_whole(row, separator)
            done = reader.line_num
    except csv.Error:
        cause = "a quotation mark is never closed."
        raise FileError(cause, Row(done + 1, [])) from None


def _with_lists_whole(row: Row, separator: str) -> Row:
    """Rejoin a list that was written without quotes, and so was cut at its commas."""
    whole, pieces, depth = list[str](), list[str](), 0
    for field in row.fields:
        pieces.append(field)
        if depth or field.lstrip(' "').startswith(("[", "(")):
            depth += field.count("[") + field.count("(") - field.count("]") - field.count(")")
        if depth <= 0:
            whole.append(separator.join(pieces))
            pieces, depth = [], 0
    return Row(row.line, whole + pieces)
