"""From a field to the signs of a board's cells."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from scenarios.game import Game

Signs = tuple[str, ...]

EMPTY_SIGNS = frozenset(["", ".", "_", "-", "*", "·", "b", "e", "blank", "empty"])
NOTHING = frozenset(["", "none", "null", "nan", "na", "n/a", "#n/a", "<na>"])
BITS = {"0": "0", "false": "0", "1": "1", "true": "1"}

_LONGEST_CELL = 40  # characters, with its share of brackets and spaces
_LONGEST_FIELD = 10_000  # characters: three planes of the largest game fit
_LOOKALIKES = str.maketrans("\u2212\u2013\u2018\u2019\u201c\u201d×✕✗❌○◯⭕", "--''\"\"xxxxooo")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,9})(?:\.0*|,0+)?(?:e\+?0+)?")
_QUOTED_OR_BARE = re.compile(r"""'[^']*'|"[^"]*"|[^\s'"]+""")


def plain(field: str) -> str:
    """Undo what editors do to text: no-break spaces, `…` for three dots, typographic dashes."""
    if len(field) > _LONGEST_FIELD:  # it is no board or move, and would be slow to take apart
        return "too long"
    if not field.isascii():
        field = unicodedata.normalize("NFKC", field).translate(_LOOKALIKES)
        field = re.sub("[\u200b\ufe0f]", "", field)
    field = field.lower()
    # Quotes that the CSV reader or Python left, and the ways to mark a spreadsheet's field as text.
    if wrapped := re.fullmatch(r"""\s*=?"([^"]*)"\s*|\s*b?'([^']*)'\s*|'([^']*)""", field):
        return wrapped[wrapped.lastindex or 0]
    return field


@lru_cache(maxsize=4096)
def sign(field: str) -> str:
    text = plain(field).strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return str(int(number[1]))
    return "" if text in NOTHING else text


def board_signs(fields: Sequence[str], game: Game) -> Signs | None:
    """The signs of a board held in one field, one field for each row, or one for each cell."""
    if len(fields) == 1:
        return _whole_board(plain(fields[0]), game)
    if len(fields) == game.size:
        return tuple(map(sign, fields))
    return _from_rows([plain(field) for field in fields], game)


def plane_bits(fields: Sequence[str], game: Game) -> str:
    """The 0s and 1s of two or three planes, however they are nested; or the empty string."""
    size = game.size
    bits = "".join([_bits(field, size) for field in fields])
    return bits if "?" not in bits and len(bits) in (2 * size, 3 * size) else ""


@lru_cache(maxsize=256)
def _bits(field: str, size: int) -> str:
    """With a `?` for anything else."""
    text = plain(field).strip()
    is_run = text.isdecimal() and len(text) >= size
    return "".join(BITS.get(sign(item), "?") for item in (text if is_run else list_items(text)))


def list_items(text: str) -> list[str]:
    """The items of a list, flat or nested, as JSON, Python or NumPy writes it."""
    inside = re.sub(r"[\[\](){}]", " ", text)
    return inside.split(",") if "," in inside else _QUOTED_OR_BARE.findall(inside)


def _whole_board(text: str, game: Game) -> Signs | None:
    if len(text) > _LONGEST_CELL * game.size:
        return None
    if text.lstrip().startswith(("[", "(")):
        rows = re.findall(r"[\[(][^\[\]()]*[\])]", text)
        parts = rows if len(rows) > 1 else [plain(item) for item in list_items(text)]
        return _from_parts(parts, game) if text.rstrip().endswith(("]", ")")) else None
    if signs := _run_of_cells(text, game.size):
        return signs
    lines = text.strip("\n").split("\n")
    if len(lines) == 2 * game.rows - 1 and not "".join(lines[1::2]).strip("-+=| "):
        lines = lines[::2]  # a drawn grid, with rules between its rows
    splits = [lines, *(text.split(separator) for separator in "/|;,"), text.split()]
    if not game.has_straight_lines:  # its rows may be grouped in layers
        splits.append(re.findall(r"[^\s/|;]+", text))
    return next(filter(None, (_from_parts(parts, game) for parts in splits)), None)


def _from_parts(parts: list[str], game: Game) -> Signs | None:
    return tuple(map(sign, parts)) if len(parts) == game.size else _from_rows(parts, game)


def _from_rows(rows: list[str], game: Game) -> Signs | None:
    if len(rows) != game.rows:
        return None
    signs: Signs = ()
    for row in rows:
        lists = (items for items in (row.split("|"), list_items(row)) if len(items) == game.columns)
        cells = _run_of_cells(row, game.columns) or tuple(map(sign, next(lists, [])))
        if not cells:
            return None
        signs += cells
    return signs


def _run_of_cells(text: str, count: int) -> Signs | None:
    """One character for each cell. Spaces around them are padding only if there is no room."""
    run = text if len(text) == count else text.strip()
    if (
        len(run) != count
        or (len(run) != len(text) and " " in run)
        or not set(run).isdisjoint("[]|/,")
    ):
        return None
    return tuple(map(sign, run))
