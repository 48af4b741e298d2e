"""From text to a table: finds the format, the separator, the titles and the header."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from scenarios.board import Game
from scenarios.files import names
from scenarios.files.cells import board_signs, is_sign, plain, sign
from scenarios.files.columns import best_fit
from scenarios.files.json_rows import NotJsonError, json_table
from scenarios.files.rows import FileError, Row, Table, counted, quoted

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SEPARATORS |= {":": "colons"}
_TRIAL_ROWS = 100  # read with each separator, to see which finds the boards


def read_table(text: str, suffix: str, game: Game) -> Table:
    # A Markdown fence, and remarks above JSON, are blanked so that line numbers hold.
    text = re.sub(r"(?m)^```\w*$", "", text)
    if remarks := re.match(r"(?:[ \t]*(?:(?:#|//).*)?\n){1,100}(?=[ \t]*(?:\{|\[\s*\{))", text):
        text = "\n" * remarks[0].count("\n") + text[remarks.end() :]
    start = text.lstrip()[:1]
    if not start:
        raise FileError("the file is empty.")
    is_json = start == "{" or (start in '["' and suffix.lower() in (".json", ".jsonl", ".ndjson"))
    # A line such as `[1, 0, ...], 4` is separated values, and only parses as JSON by accident.
    if is_json or (start == "[" and not re.search(r"\]\s*,\s*[^\s\[]", text.split("\n", 1)[0])):
        try:
            table = json_table(text, game)
            return table if table.header else _headed(table, game)
        except NotJsonError:
            if is_json:
                raise
    lines = text.split("\n")
    head = [line[:10_000] for line in islice(filter(None, lines), 10 * _TRIAL_ROWS)]
    separator = max(_SEPARATORS, key=lambda each: _merit(head, each, game))
    rows = list(_split(lines, separator))
    several = any(len(row.fields) > 1 for row in rows)
    form = f"values separated by {_SEPARATORS[separator]}" if several else "one value on each line"
    return _headed(Table(form, [], rows), game)


def _merit(lines: list[str], separator: str, game: Game) -> tuple[int, bool, int]:
    """How well a separator explains the head of the file: by boards, shape, then known names."""
    rows: list[Row] = []
    with suppress(FileError):
        filled = (row for row in _split(lines, separator) if not row.is_blank)
        for row in islice(filled, _TRIAL_ROWS):
            rows.append(row)  # one by one, to keep those before a fault
    known = max((len(names.find(row.fields, names.KNOWN)) for row in rows), default=0)
    # `x;o;...` is also one field that holds a board. It is columns unless a header says otherwise.
    in_columns = bool(rows) and len(rows[-1].fields) == game.size
    named = any(names.find(row.fields, names.BOARD) for row in rows)
    return best_fit(rows, game), in_columns and not named, known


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


def _headed(table: Table, game: Game) -> Table:
    """Set apart the titles and the header."""
    rows: list[Row] = []
    comments: list[Row] = []
    for row in table.rows:
        (comments if _is_comment(row) else rows).append(row)
    end, has_header = _end_of_heading(rows, game)
    above = [row for row in rows[:end] if not row.is_blank]
    header = [name.strip() for name in above[-1].fields] if has_header else []
    # Joined files repeat their titles and header.
    repeats = {tuple(row.fields) for row in above if _is_text(row)}
    body = [row for row in rows[end:] if tuple(row.fields) not in repeats]
    notes = []
    if remarks := [row for row in comments if row[0]]:
        notes.append(f"skipped {counted(len(remarks), 'comment')}, from {remarks[0].place}.")
    if titles := above[:-1] if has_header else above:
        first = " ".join(titles[0].fields).strip()
        notes.append(f"skipped {counted(len(titles), 'title line')}, from {quoted(first)}.")
    return replace(table, header=_aligned(header, body), rows=body, notes=notes)


def _end_of_heading(rows: list[Row], game: Game) -> tuple[int, bool]:
    """How many rows the titles and header take up, and whether the last of them is a header."""
    head = rows[:_TRIAL_ROWS]
    first = next((i for i, row in enumerate(head) if _is_data(row, game)), None)
    if first is not None and _is_numbered_header(rows[first], rows[first + 1 : first + 20], game):
        return first + 1, True
    above = [(i, row) for i, row in enumerate(head[:first]) if not row.is_blank]
    width = max(map(_filled_width, head[first:]), default=0)
    for i, row in reversed(above):
        if names.find(row.fields, names.KNOWN) or names.cell_groups(row.fields, game):
            return i + 1, True
    if first is None or not above:
        return 0, False
    # A title is told from a header of unknown names by leaving columns without a name.
    last, row = above[-1]
    return last + 1, sum(bool(name.strip()) for name in row.fields) >= max(width - 1, min(width, 2))


def _aligned(header: list[str], body: list[Row]) -> list[str]:
    """The header, once every field is known to lie under its name."""
    if header[:1] == ["#"] and all(len(row.fields) < len(header) for row in body):
        header = header[1:]  # NumPy writes the header as a comment
    filled = [row for row in body if not row.is_blank]
    long = [row for row in filled if 0 < len(header) < len(row.fields)]
    long = [row for row in long if _filled_width(row) > len(header)]
    if not long:
        return header
    if all(len(row.fields) == len(header) + 1 and row[0].strip().isdecimal() for row in filled):
        return ["", *header]  # R leaves the row numbers without a name
    raise FileError(
        f"the row has {_filled_width(long[0])} fields, but the header has {len(header)}. "
        "Name every column, and put quotes around a field that holds the separator.",
        long[0],
    )


def _filled_width(row: Row) -> int:
    return next((i for i in range(len(row.fields), 0, -1) if row.fields[i - 1].strip()), 0)


def _is_text(row: Row) -> bool:
    return any(re.search(r"[^\W\d_]{2}|[^\W\d_xobe]", field.lower()) for field in row.fields)


def _is_comment(row: Row) -> bool:
    """A remark that is no header or record, or the rule under a Markdown table's header."""
    if len(row.fields) > 3 and row[0] == row.fields[-1] == "":
        inner = row.fields[1:-1]
        return all(re.fullmatch(r" *:?-{2,}:? *", field) for field in inner)
    # `#12` is a record's number, and `#N/A` and `#REF!` are a spreadsheet's errors.
    return bool(re.match(r"\s*(#(?![0-9]|n/a|\S+[!?]$)|//)", row[0].lower())) and not (
        names.find(row.fields[:2], names.BOARD) or (row[0] == "#" and len(row.fields) > 9)
    )


def _is_data(row: Row, game: Game) -> bool:
    """Whether a row holds a board, or so nearly one that it must not pass for a title."""
    if row.is_blank:
        return False
    if any(board_signs([field], game) for field in row.fields if field.strip()):
        return True
    if names.find(row.fields, names.KNOWN):
        return False
    signs = [sign(field) for field in row.fields]
    for start in range(max(1, len(signs) - game.size + 1)):
        cells = [is_sign(each, game) for each in signs[start : start + game.size] if each]
        if len(signs) >= game.size - 2 and any(cells) and cells.count(False) <= sum(cells):
            return True
    return best_fit([row], game) > 0 or any(_is_nearly_board(f, game) for f in row.fields)


def _is_nearly_board(field: str, game: Game) -> bool:
    text = plain(field)
    cells = re.sub(r"""[\[\](),'"/|]|(?<=,) |-(?=1)""", "", text)
    strays = re.sub(r"[xobe._\-\d\s]", "", cells)
    marked = re.search(r"[xo]|^[.\s012]+$|^\[", text)
    return bool(marked and text.strip()) and len(strays) <= 1 and len(cells) >= game.size - 3


def _is_numbered_header(row: Row, below: list[Row], game: Game) -> bool:
    """`0,1,2,...` names the columns, unless the rows below also number their empty cells."""
    signs = [sign(field) for field in row.fields]
    for start in range(len(signs) - game.size + 1):
        window = slice(start, start + game.size)
        if any(signs[window] == [str(n + base) for n in range(game.size)] for base in (0, 1)):
            large = set(signs[window]) - {"0", "1", "2"}
            return not any(large & set(map(sign, other.fields[window])) for other in below)
    return False
