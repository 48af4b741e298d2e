"""How a file writes its boards: from fields to signs, and from signs to marks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self

from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.files.rows import quoted
from scenarios.files.signs import EMPTY_SIGNS, Signs, board_signs, plain, plane_bits, sign
from scenarios.game import Game

_LETTERS = {"x": "x", "o": "o"}
_NUMBERS = {"1": "x", "-1": "o", "2": "o"}
_SWAP = str.maketrans("xo", "ox")


class Marks(NamedTuple):
    """The signs for x, o and an empty cell."""

    x: str
    o: str
    empty: str

    @classmethod
    def parse(cls, text: str) -> Self:
        signs = [sign(part) for part in text.split(",")]
        if len(signs) != 3 or len(set(signs)) != 3 or "" in signs[:2]:
            raise InputError(
                f"--marks needs three different signs, for x, o and an empty cell, as in 1,0,-1. "
                f"It was given {quoted(text)}."
            )
        return cls(*signs)


@dataclass(frozen=True, slots=True)
class Planes:
    """One-hot planes. A cell's sign is the number of the plane that has its 1, or 0 if none has."""

    count: int  # 2 or 3
    interleaved: bool  # written cell by cell, and not plane by plane
    last_is_turn: bool = False  # the third plane is all 0 or all 1, and holds no cells

    def split(self, items: Sequence[str]) -> list[Sequence[str]]:
        """The items of each plane."""
        if self.interleaved:
            return [items[plane :: self.count] for plane in range(self.count)]
        size = len(items) // self.count
        return [items[plane * size : (plane + 1) * size] for plane in range(self.count)]

    def signs(self, bits: str) -> Signs | None:
        planes = self.split(bits)
        if self.last_is_turn and len(set(planes.pop())) > 1:
            return None
        by_cell = ["".join(cell) for cell in zip(*planes, strict=True)]
        if any(cell.count("1") > 1 for cell in by_cell):
            return None
        return tuple(str(cell.find("1") + 1) for cell in by_cell)


class Notation:
    """The way in which a file writes its boards."""

    def __init__(
        self,
        game: Game,
        marks: Marks | None = None,  # None for the usual signs, which each board makes plain
        planes: Planes | None = None,
        is_played: bool = False,  # a board is the columns played, as in 4453
    ) -> None:
        self.game, self.marks, self.planes, self.is_played = game, marks, planes, is_played
        self.signs = cache(self._signs)

    def _signs(self, fields: tuple[str, ...]) -> Signs | None:
        """The signs of the board in these fields, or None if they hold no board."""
        if self.is_played:
            with suppress(InputError):
                return tuple(self.played(fields[0]))
        if self.planes:
            bits = plane_bits(fields, self.game)
            is_whole = len(bits) == self.planes.count * self.game.size
            return self.planes.signs(bits) if is_whole else None
        signs = board_signs(fields, self.game)
        return signs if signs and all(map(self.is_sign, set(signs))) else None

    def played(self, field: str) -> Board:
        """The board after the columns in a field. A data frame may have made them a float."""
        columns = plain(field).strip().removesuffix(".0")
        return Board.parse(columns, self.game) if sign(columns) else Board.empty(self.game)

    def is_sign(self, text: str) -> bool:
        highest = 2 if self.game.gravity else self.game.size  # an empty cell may show its number
        is_number = len(text) <= 2 and text.isdecimal() and int(text) <= highest
        return is_number or text in EMPTY_SIGNS or text in ("x", "o", "-1", *(self.marks or ()))

    def is_board(self, text: str) -> bool:
        """Whether a field holds a board in any notation, planes included."""
        return bool(self.signs((text,)) or plane_bits([text], self.game))

    def cells(self, signs: Signs) -> str | None:
        """The cells in `x`, `o` and `.`, or None if the signs do not belong together."""
        if not self.marks:
            return _usual_cells(signs)
        meaning = dict(zip(self.marks, f"xo{EMPTY}", strict=True))
        return "".join(meaning[each] for each in signs) if meaning.keys() >= set(signs) else None

    def board_in(self, fields: tuple[str, ...]) -> str | None:
        signs = self.signs(fields)
        return self.cells(signs) if signs else None

    @property
    def sides(self) -> dict[str, str]:
        """The side, x or o, that each sign names in a column of movers."""
        if not self.marks:
            return _LETTERS | _NUMBERS
        if self.planes:  # a player's number has nothing to do with a plane's
            return _LETTERS
        return _LETTERS | {self.marks.x: "x", self.marks.o: "o"}


@lru_cache(maxsize=2**16)
def _usual_cells(signs: Signs) -> str | None:
    """Two signs for empty on one board are refused: in `x0.......`, the zero may be an o."""
    used = set(signs)
    if numbering(signs) is not None:
        meaning = _LETTERS
    else:
        meaning = _LETTERS if used & _LETTERS.keys() else _NUMBERS
        empties = used - meaning.keys()
        if len(empties) > 1 or not empties <= EMPTY_SIGNS | {"0"} or {"-1", "2"} <= used:
            return None
    return "".join([meaning.get(each, EMPTY) for each in signs])


def numbering(signs: Signs) -> int | None:
    """0 or 1, if the empty cells show their own numbers, counted from there."""
    if not all(each in _LETTERS or (each.isdecimal() and len(each) <= 2) for each in signs):
        return None
    offsets = {int(each) - cell for cell, each in enumerate(signs) if each.isdecimal()}
    return offsets.pop() if offsets in ({0}, {1}) else None


def swapped(cells: str) -> str:
    return cells.translate(_SWAP)


def lead(cells: str) -> int:
    """How many more marks x has than o."""
    return cells.count("x") - cells.count("o")


@lru_cache(maxsize=2**17)
def started_by(side: str, cells: str, game: Game) -> Board | None:
    """The board, in colours that make x the starter. None if play by `side` cannot reach it."""
    try:
        return Board(cells if side == "x" else swapped(cells), game)
    except InputError:
        return None


def reachable(cells: str | None, game: Game) -> Board | None:
    """The board, if play can reach it when either side starts."""
    return (started_by("x", cells, game) or started_by("o", cells, game)) if cells else None
