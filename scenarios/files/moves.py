"""From fields to moves, in each of the ways in which a move is written."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scenarios.files.signs import BITS, NOTHING, list_items, plain, sign
from scenarios.game import Game

_NO_VALUE = NOTHING | {"-"}
_MAP_ENTRY = re.compile(r"""\s*("[^"]*"|'[^']*'|\([^()]*\)|[^:,]+)\s*:([^,]+)(?:,|$)""")
_GAME_SEPARATORS = (";", "|", "->", ">", "→", ", ", " ", ",", "-")  # the first one present counts
_PADDING = NOTHING | {"?", "-", "--", "---", "_", ".", "-1"}
_RESULT = re.compile(r"[xo]|([xo] )?(wins?|won|loss|lose|lost)|draw|tie")


class Move(NamedTuple):
    """A move as it is written. With no actions and no text, it is a missing one."""

    actions: tuple[int | tuple[int, int], ...] = ()  # each a number, or a row and a column
    values: tuple[float, ...] | None = None  # in a Q-table, one for each action
    unit: str | None = None  # "cells" or "columns", if its form shows that, and counts from 0
    unreadable: str | None = None  # the text, if that is no move

    def numbers(self, base: int, game: Game) -> list[int]:
        """The actions, counted from 0. A row and a column give their cell, or −1."""
        numbers = []
        for action in self.actions:
            if isinstance(action, int):
                numbers.append(action if self.unit else action - base)
            else:
                row, column = action[0] - base, action[1] - base
                is_on_board = 0 <= row < game.rows and 0 <= column < game.columns
                numbers.append(row * game.columns + column if is_on_board else -1)
        return numbers


def list_units(game: Game) -> dict[int, str]:
    """By its length, what a list such as a mask has an item for."""
    return {game.columns: "columns", game.size: "cells"} if game.gravity else {game.size: "cells"}


def listed_move(fields: Sequence[str], game: Game) -> Move:
    """A number, tied numbers, or a mask, which may have a field for each of its bits."""
    text = " ".join(plain(field).strip() for field in fields)
    if text in _NO_VALUE or text == "[]":
        return Move()
    items = fields if len(fields) > 1 else list(text) if text.isdecimal() else list_items(text)
    bits = [BITS.get(sign(item) or "0") for item in items]
    if (unit := list_units(game).get(len(bits))) and None not in bits:
        return Move(tuple(place for place, bit in enumerate(bits) if bit == "1"), unit=unit)
    if len(fields) == 1 and (numbers := whole_numbers(text)):
        return Move(tuple(dict.fromkeys(numbers)))
    return Move(unreadable=" ".join(fields).strip())


@lru_cache(maxsize=4096)
def single_move(fields: tuple[str, ...]) -> Move:
    """One number, or a row and a column: `4`, `(1, 1)`, `1-1` or `x:4`."""
    if not (text := " ".join(map(sign, fields)).strip()):
        return Move()
    match whole_numbers(re.sub(r"^[xo][:@-]?|(?<=\d)[-_](?=\d)", " ", text)):
        case [number] if len(fields) == 1:
            return Move((number,))
        case [row, column]:
            return Move(((row, column),))
    return Move(unreadable=" ".join(fields).strip())


def valued_move(fields: Sequence[str], game: Game) -> Move:
    """A value for each cell, in fields or in a list; or a map from actions to their values."""
    text = " ".join(fields).strip()
    if sign(text) in ("", "{}", "[]"):
        return Move(values=() if sign(text) else None)
    if text.startswith("{") and (entries := _MAP_ENTRY.findall(plain(text)[1:-1])):
        return with_values([(single_move((action,)), value) for action, value in entries])
    values = fields if len(fields) > 1 else list_items(plain(text))
    if not (unit := list_units(game).get(len(values))):
        return Move(unreadable=text)
    return with_values([(Move((n,)), value) for n, value in enumerate(values)])._replace(unit=unit)


def with_values(entries: Sequence[tuple[Move, str]]) -> Move:
    """Actions and their values as one move, less those that have no value."""
    values = {}
    for action, text in entries:
        if action.unreadable:
            return action
        if action.actions and sign(text) not in _NO_VALUE:
            if (value := real_number(text)) is None:
                return Move(unreadable=text.strip())
            values[action.actions[0]] = value
    return Move(tuple(values), tuple(values.values()))


def game_moves(fields: Sequence[str], game: Game) -> tuple[Move, ...]:
    """The moves of a game, from one field or from one each, less the padding after the last."""
    items = _game_items(plain(fields[0]).strip(), game) if len(fields) == 1 else list(fields)
    while items and (sign(items[-1]) in _PADDING or _RESULT.fullmatch(sign(items[-1]))):
        items.pop()
    return tuple(single_move((item,)) for item in items)


def _game_items(text: str, game: Game) -> list[str]:
    if text.isdecimal() and min(list_units(game)) <= 9:
        return list(text)
    if len(pairs := re.findall(r"[\[(][^\[\]()]*[\])]", text)) > 1:
        return pairs
    text = " ".join(text.strip("[]()").split())
    return text.split(next((each for each in _GAME_SEPARATORS if each in text), " "))


def could_be_place(numbers: Sequence[int], game: Game) -> bool:
    """Whether numbers are small enough for a row and a column, or a layer and those."""
    if len(numbers) == 3 and game.rows > game.columns and not game.has_straight_lines:
        return max(numbers) <= game.columns
    short, long = sorted((game.rows, game.columns))
    return len(numbers) == 2 and 0 <= min(numbers) <= short and max(numbers) <= long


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
