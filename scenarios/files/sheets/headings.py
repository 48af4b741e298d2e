"""Sets a sheet's titles, comments and header apart from its data, or gives it a header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from scenarios.errors import counted
from scenarios.files import names
from scenarios.files.moves import game_moves
from scenarios.files.notation import Notation, numbering
from scenarios.files.rows import FileError, Row, Sheet, quoted, runs
from scenarios.files.signs import plain, sign
from scenarios.game import Game

HEAD_ROWS = 100  # the data must begin within these

_ACTION = r"(\d{1,2}|[(\[]\d{1,2}, ?\d{1,2}[)\]])"
_MOVER = r"""['"]?([xXoO]|-?1|2)['"]?"""
_KEYS = [
    re.compile(pattern, re.DOTALL)
    for tail in ([_ACTION], [_MOVER, _ACTION], [_MOVER])
    for pattern in (rf"[(\[](.+?), ?{', ?'.join(tail)}[)\]]", "[,:;|_-]".join(["(.+?)", *tail]))
]


def cells_found(rows: Sequence[Row], notation: Notation) -> int:
    """The most cells, blanks aside, that any choice of columns reads as parts of boards."""
    game = notation.game
    width = max((len(row.fields) for row in rows), default=0)
    most = 0
    for run in runs(width, [1, game.rows, game.size]):
        boards = [notation.signs(row.at(run)) for row in rows if len(row.fields) > run[-1]]
        most = max(most, sum(len(signs) - signs.count("") for signs in boards if signs))
    return most


def split_key(key: str, notation: Notation) -> tuple[str, ...]:
    """The board and what follows it, in a key such as `('x........', 4)` or `x........|o-4`."""
    if len(key) > 1000 or notation.is_board(key):
        return ()
    matches = filter(None, (pattern.fullmatch(key) for pattern in _KEYS))
    return next((match.groups() for match in matches if notation.is_board(match[1])), ())


def with_keys_split(sheet: Sheet, notation: Notation) -> Sheet | None:
    """The sheet in named columns, if its rows, but for a header, are such keys and their values."""
    rows: list[Row] = []
    for number, row in enumerate(row for row in sheet.rows if not row.is_blank):
        parts = split_key(row[0], notation) if len(row.fields) == 2 else ()
        if parts and (not rows or len(parts) + 1 == len(rows[0].fields)):
            rows.append(replace(row, fields=[*parts, row[1]]))
        elif number > 0 or re.search(r"\d", row[1]):
            return None
    if not rows:
        return None
    _, *tail, value = rows[0].fields
    if len(tail) == 1 and (tail[0].isalpha() or value.startswith(("{", "["))):
        return Sheet(sheet.form, ["state", "to_move", "move"], rows)
    return Sheet(sheet.form, ["state", *["to_move", "action"][-len(tail) :], "q"], rows)


def headed(sheet: Sheet, notation: Notation, has_replies: bool) -> Sheet:
    """The sheet with its header in place, and with nothing but data in its rows."""
    rows: list[Row] = []
    comments: list[Row] = []
    for row in sheet.rows:
        # A reply in the first column may begin with a Markdown heading.
        is_reply = has_replies and any(map(notation.is_board, row.fields))
        (comments if _is_comment(row) and not is_reply else rows).append(row)
    end, has_header = _end_of_heading(rows, notation)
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
    return replace(sheet, header=_aligned(header, body), rows=body, notes=notes)


def _end_of_heading(rows: list[Row], notation: Notation) -> tuple[int, bool]:
    """How many rows the titles and header take up, and whether the last of them is a header."""
    game = notation.game
    head = rows[:HEAD_ROWS]
    first = next((i for i, row in enumerate(head) if _is_data(row, notation)), None)
    if first is not None and _is_numbered_header(rows[first], rows[first + 1 : first + 20], game):
        return first + 1, True
    above = [(i, row) for i, row in enumerate(head[:first]) if not row.is_blank]
    width = max(map(_filled_width, head[first:]), default=0)
    for i, row in reversed(above):
        if names.find(row.fields, names.KNOWN | names.SEQUENCE) or names.cell_groups(
            row.fields, game.size
        ):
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


def _is_data(row: Row, notation: Notation) -> bool:
    """Whether a row holds a board or a game, or so nearly that it must not pass for a title."""
    game = notation.game
    if row.is_blank:
        return False
    if any(notation.is_board(field) for field in row.fields if field.strip()):
        return True
    if names.find(row.fields, names.KNOWN):
        return False
    if game.gravity and any(field.strip().isdecimal() for field in row.fields):
        return True  # the columns played
    are_signs = [notation.is_sign(each) for each in map(sign, row.fields) if each]
    if len(row.fields) >= game.size - 2 and 2 * sum(are_signs) >= len(are_signs[: game.size]) > 0:
        return True
    is_nearly_board = any(_is_nearly_board(field, game) for field in row.fields)
    return is_nearly_board or cells_found([row], notation) > 0 or _holds_game(row, game)


def _holds_game(row: Row, game: Game) -> bool:
    """Whether a row or a field lists cells. `0,1,2` and `x1,o1` more likely name columns."""
    if re.search(r"\d{4}[-/.]\d|\d[-/.]\d{4}|\d:\d\d", row[0]) and _filled_width(row) == 1:
        return False  # a date or a time, as a title
    numbers = ["" if re.match(r"\s*[xXoO]\w*\s*$", field) else field for field in row.fields]
    for fields in (numbers, *([field] for field in numbers if not field.isdecimal())):
        cells = [cell for move in game_moves(fields, game) for cell in move.numbers(0, game)]
        cells = [cell for cell in cells if 0 <= cell <= game.size]
        least = 2 if len(fields) == len(row.fields) and not _is_text(row) else 3
        if len(cells) >= least and any(after != cell + 1 for cell, after in pairwise(cells)):
            return True
    return False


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
            boards = (tuple(map(sign, other.fields[window])) for other in below)
            return not any(large & set(each) and numbering(each) is not None for each in boards)
    return False
