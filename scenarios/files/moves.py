"""From fields to moves, in each of the ways in which a move is written."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from scenarios.board import EMPTY, Board
from scenarios.files.cells import BITS, NOTHING, list_items, plain, sign
from scenarios.game import Game

_NO_VALUE = NOTHING | {"-"}
_MAP_ENTRY = re.compile(r"""\s*("[^"]*"|'[^']*'|\([^()]*\)|[^:,]+)\s*:([^,]+)(?:,|$)""")
_GAME_SEPARATORS = (";", "|", "->", ">", "→", ", ", " ", ",", "-")  # the first one present counts
_PADDING = NOTHING | {"?", "-", "--", "---", "_", ".", "-1"}
_RESULT = re.compile(r"[xo]|([xo] )?(wins?|won|loss|lose|lost)|draw|tie")


@dataclass(frozen=True, slots=True)
class Move:
    """A recorded move. With no cells and no text, it is a missing one."""

    cells: tuple[int, ...] = ()  # counted from 0; maybe occupied or off the board
    values: tuple[float, ...] = ()  # in a Q-table, one for each of the cells
    unreadable: str | None = None  # the text, if it names no cell

    def is_on(self, board: Board) -> bool:
        return all(0 <= cell < len(board) for cell in self.cells)

    def is_legal(self, board: Board) -> bool:
        return bool(self.cells) and self.is_on(board) and all(board[c] == EMPTY for c in self.cells)


NO_MOVE = Move()


def listed_move(field: str, base: int, game: Game) -> Move:
    """A cell, tied cells, or a mask."""
    text = plain(field).strip()
    if text in _NO_VALUE or text == "[]":
        return NO_MOVE
    items = list(text) if text.isdecimal() else list_items(text)
    if len(items) == game.size and not (mask := masked_move(items)).unreadable:
        return mask
    if numbers := whole_numbers(text):
        return Move(tuple(number - base for number in dict.fromkeys(numbers)))
    return Move(unreadable=field.strip())


def masked_move(fields: Sequence[str]) -> Move:
    """A 1 for each chosen cell, and a 0 or a blank for the rest."""
    bits = [BITS.get(sign(field) or "0") for field in fields]
    if None in bits:
        return Move(unreadable=" ".join(fields))
    return Move(tuple(cell for cell, bit in enumerate(bits) if bit == "1"))


@lru_cache(maxsize=4096)
def single_move(fields: tuple[str, ...], base: int, game: Game) -> Move:
    """One cell, by its number or by its row and column: `4`, `(1, 1)`, `1-1` or `x:4`."""
    text = " ".join(plain(field).strip() for field in fields).strip()
    if not any(map(sign, fields)):
        return NO_MOVE
    if len(fields) > 1:
        text = " ".join(map(sign, fields))
    match whole_numbers(re.sub(r"^[xo][:@-]?|(?<=\d)[-_](?=\d)", " ", text)):
        case [number] if len(fields) == 1:
            return Move((number - base,))
        case [row, column]:
            on_board = 0 <= row - base < game.rows and 0 <= column - base < game.columns
            return Move(((row - base) * game.columns + column - base if on_board else -1,))
    return Move(unreadable=" ".join(fields).strip())


def valued_move(fields: Sequence[str], base: int, game: Game) -> Move:
    """A value for each cell, in columns or in a list; or a map from actions to their values."""
    text = " ".join(fields).strip()
    if sign(text) in ("", "{}", "[]"):
        return NO_MOVE
    unreadable = Move(unreadable=text)
    text = plain(text) if len(fields) == 1 else text
    if text.startswith("{"):
        entries = _MAP_ENTRY.findall(text[1:-1])
        actions = [single_move((action,), base, game) for action, _ in entries]
        values = [value for _, value in entries]
    else:
        actions = [Move((cell,)) for cell in range(game.size)]
        values = list(fields) if len(fields) > 1 else list_items(text)
    if not values or len(values) != len(actions):
        return unreadable
    move = with_values(actions, values)
    return unreadable if move.unreadable else move


def with_values(actions: Sequence[Move], values: Sequence[str]) -> Move:
    """The actions as one move, less those that have no value."""
    cells, numbers = [], []
    for action, value in zip(actions, values, strict=True):
        if action.unreadable:
            return action
        if action.cells and sign(value) not in _NO_VALUE:
            if (number := real_number(value)) is None:
                return Move(unreadable=value.strip())
            cells.append(action.cells[0])
            numbers.append(number)
    return Move(tuple(cells), tuple(numbers))


def changed_cell(before: str, after: str | None, text: str) -> Move:
    """The one cell that has gained a mark. `after` is the board in `text`, if it holds one."""
    if after == before or not sign(text):
        return NO_MOVE
    changed = [cell for cell, mark in enumerate(after or "") if mark != before[cell]]
    if after and len(changed) == 1 and after[changed[0]] != EMPTY:
        return Move((changed[0],))
    return Move(unreadable=text.strip())


def could_be_place(numbers: Sequence[int], game: Game) -> bool:
    """Whether numbers are small enough for a row and a column, or a layer and those."""
    if len(numbers) == 3 and game.rows > game.columns and not game.has_straight_lines:
        return max(numbers) <= game.columns
    short, long = sorted((game.rows, game.columns))
    return len(numbers) == 2 and min(numbers) <= short and max(numbers) <= long


def game_moves(fields: Sequence[str], base: int, game: Game) -> list[Move]:
    """The moves of a game, from one field or from one each, less the padding after the last."""
    items = _game_items(plain(fields[0]).strip(), game) if len(fields) == 1 else list(fields)
    while items and _is_padding(sign(items[-1]), base):
        items.pop()
    return [single_move((item,), base, game) for item in items]


def _game_items(text: str, game: Game) -> list[str]:
    if text.isdecimal() and game.size <= 9:
        return list(text)
    if len(pairs := re.findall(r"[\[(][^\[\]()]*[\])]", text)) > 1:
        return pairs
    text = " ".join(text.strip("[]()").split())
    separator = next((each for each in _GAME_SEPARATORS if each in text), " ")
    return text.split(separator)


def _is_padding(text: str, base: int) -> bool:
    return text in _PADDING or (base == 1 and text == "0") or bool(_RESULT.fullmatch(text))


def whole_numbers(text: str) -> list[int] | None:
    signs = [sign(item) for item in re.findall(r"[^\s,;|/\[\](){}]+", text)]
    are_whole = all(re.fullmatch(r"-?[0-9]{1,9}", each) for each in signs)
    return [int(each) for each in signs] if are_whole else None


def real_number(field: str) -> float | None:
    """The number in a field, with a decimal point or a decimal comma."""
    try:
        number = float(plain(field).replace(",", "."))
    except ValueError:
        return None
    return None if math.isnan(number) else number
