"""Boards: the positions of a game.

board  the cells as text in `x`, `o` and `.`, such as `o...x.x..`; x moves first
ply    the number of marks on a board
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_

from scenarios.errors import InputError
from scenarios.game import STANDARD, Game, Symmetry

EMPTY = "."

_BITS = {
    "x": str.maketrans("xo.", "100"),
    "o": str.maketrans("xo.", "010"),
    EMPTY: str.maketrans("xo.", "001"),
}


@dataclass(frozen=True, slots=True)
class Board:
    """A position that can arise in play. Index it, or iterate over it, like its text."""

    cells: str
    game: Game = STANDARD

    def __post_init__(self) -> None:
        if len(self.cells) != self.game.size or self.cells.strip("xo."):
            shown = self.cells if len(self.cells) <= 70 else self.cells[:70] + "…"
            raise InputError(
                f'"{shown}" is not a board of game {self.game}: '
                f'it needs {self.game.size} cells, each "x", "o" or ".".'
            )
        if flaw := self._flaw():
            raise InputError(f'"{self}" cannot arise in play: {flaw}.')

    @classmethod
    def empty(cls, game: Game = STANDARD) -> Board:
        return cls(EMPTY * game.size, game)

    def __str__(self) -> str:
        return self.cells

    def __repr__(self) -> str:
        game = "" if self.game == STANDARD else f", {self.game!r}"
        return f"Board({self.cells!r}{game})"

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __getitem__(self, cell: int | slice) -> str:
        return self.cells[cell]

    @property
    def ply(self) -> int:
        return len(self.cells) - self.cells.count(EMPTY)

    @property
    def to_move(self) -> str:
        return "xo"[self.ply % 2]

    @property
    def opponent(self) -> str:
        return "ox"[self.ply % 2]

    @property
    def winner(self) -> str | None:
        if not self._lines_held(self.opponent):
            return None
        return self.opponent if self.game.line_value == 1 else self.to_move

    @property
    def is_finished(self) -> bool:
        return EMPTY not in self.cells or self.winner is not None

    @property
    def legal_moves(self) -> tuple[int, ...]:
        """The empty cells, or none once a line is held."""
        if self.winner:
            return ()
        return tuple([cell for cell, mark in enumerate(self.cells) if mark == EMPTY])

    def require_playable(self) -> None:
        """Refuse a board on which there is no move to make."""
        if self.is_finished:
            ending = f"{self.winner} has won" if self.winner else "the board is full"
            raise InputError(f'"{self}" is finished: {ending}.')

    def play(self, cell: int) -> Board:
        """The board after the side to move takes `cell`."""
        if cell not in self.legal_moves:
            self.require_playable()
            raise InputError(f'{cell} is not an empty cell of "{self}".')
        return Board(self.cells[:cell] + self.to_move + self.cells[cell + 1 :], self.game)

    def transformed(self, symmetry: Symmetry) -> Board:
        return Board("".join(self.cells[cell] for cell in symmetry), self.game)

    def mask(self, mark: str) -> int:
        """The cells that hold `x`, `o` or `.`, as an integer with bit n set for cell n."""
        return int(self.cells.translate(_BITS[mark])[::-1], 2)

    def _lines_held(self, mark: str) -> list[int]:
        held = self.mask(mark)
        return [line for line in self.game.line_masks if line & held == line]

    def _flaw(self) -> str | None:
        xs, os = self.cells.count("x"), self.cells.count("o")
        if xs - os not in (0, 1):
            return f"x has {xs} marks and o has {os}, but they take turns and x starts"
        mover, last = ("x", "o") if xs == os else ("o", "x")
        if self._lines_held(mover):
            result = "won" if self.game.line_value == 1 else "lost"
            return f"{last} moved after {mover} had {result}"
        won = self._lines_held(last)
        if won and not reduce(and_, won):
            return f"{last} has lines that no single move completes"
        return None
