"""Q-tables whose keys join a state to an action, as a Python dictionary's tuples do."""

import re
from dataclasses import replace

from scenarios.files.notation import Notation
from scenarios.files.rows import Sheet

_ACTION = r"(\d{1,2}|[(\[]\d, ?\d[)\]])"
_IN_BRACKETS = re.compile(rf"[(\[](.+?), ?{_ACTION}[)\]]", re.DOTALL)
_JOINED = re.compile(rf"(.+?)[,:;|_-]{_ACTION}", re.DOTALL)


def split_key(key: str, notation: Notation) -> tuple[str, str] | None:
    """The state and the action in a key such as `('x........', 4)` or `x........:4`."""
    if len(key) > 1000 or notation.is_board(key):
        return None
    for pattern in (_IN_BRACKETS, _JOINED):
        if (match := pattern.fullmatch(key)) and notation.is_board(match[1]):
            return match[1], match[2]
    return None


def with_keys_split(sheet: Sheet, notation: Notation) -> Sheet | None:
    """The sheet in three columns, if its rows, but for a header, are such keys and their values."""
    rows = []
    for number, row in enumerate(row for row in sheet.rows if not row.is_blank):
        if len(row.fields) == 2 and (parts := split_key(row[0], notation)):
            rows.append(replace(row, fields=[*parts, row[1]]))
        elif number > 0 or re.search(r"\d", row[1]):
            return None
    return Sheet(sheet.form, ["state", "action", "q"], rows) if rows else None
