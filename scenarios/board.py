"""Games and boards: the only part of `scenarios` that an engine may import.

game      rows, columns, and the length of line that wins
cell      a number from 0, row by row from the top left
board     the cells as text in `x`, `o` and `.`, such as `o...x.x..`; x moves first
ply       the number of marks on a board
symmetry  a rotation or reflection, as the cell that each cell takes its mark from
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_

EMPTY = "."
MAX_CELLS = 16  # the oracle keeps a byte for each of 3**cells boards

Line = tuple[int, ...]
Symmetry = tuple[int, ...]


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, and needs no traceback."""


@dataclass(frozen=True)
class Game:
    """An m,n,k-game: the first player with `k` marks in a straight line wins."""

    rows: int = 3
    columns: int = 3
    k: int = 3

    def __post_init__(self) -> None:
        if min(self.rows, self.columns) < 1 or self.k < 2:
            raise InputError(f"Game {self} needs a row, a column and a line of at least 2.")
        if self.size > MAX_CELLS:
            raise InputError(f"Game {self} has {self.size} cells. The limit is {MAX_CELLS}.")
        if self.k > max(self.rows, self.columns):
            raise InputError(f"Game {self} cannot be won: a line of {self.k} does not fit.")

    @classmethod
    def parse(cls, text: str) -> Game:
        try:
            rows, columns, k = map(int, text.split(","))
        except ValueError:
            raise InputError(
                f'"{text}" is not a game. Write ROWS,COLUMNS,K, as in 3,3,3.'
            ) from None
        return cls(rows, columns, k)

    def __str__(self) -> str:
        return f"{self.rows},{self.columns},{self.k}"

    @cached_property
    def size(self) -> int:
        """The number of cells."""
        return self.rows * self.columns

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """Every winning line: along rows, then down columns, then the two diagonal directions."""
        reach = self.k - 1
        return tuple(
            tuple((row + i * down) * self.columns + column + i * across for i in range(self.k))
            for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
            for row in range(self.rows)
            for column in range(self.columns)
            if row + reach * down < self.rows and 0 <= column + reach * across < self.columns
        )

    @cached_property
    def line_masks(self) -> tuple[int, ...]:
        """The lines as integers, with bit n set for cell n."""
        return tuple(sum(1 << cell for cell in line) for line in self.lines)

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The rotations and reflections that map the grid onto itself, the identity first."""
        grid = [tuple(range(r * self.columns, (r + 1) * self.columns)) for r in range(self.rows)]
        grids = [grid, list(zip(*grid, strict=True))] if self.rows == self.columns else [grid]
        images = (
            tuple(cell for row in image[::down] for cell in row[::across])
            for image in grids
            for down in (1, -1)
            for across in (1, -1)
        )
        return tuple(dict.fromkeys(images))


STANDARD = Game()
_BITS = {"x": str.maketrans("xo.", "100"), "o": str.maketrans("xo.", "010")}


@dataclass(frozen=True, slots=True)
class Board:
    """A position that can arise in play. Index it, or iterate over it, like its text."""

    cells: str
    game: Game = STANDARD

    def __post_init__(self) -> None:
        if len(self.cells) != self.game.size or self.cells.strip("xo."):
            shown = self.cells if len(self.cells) <= 40 else self.cells[:40] + "…"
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
        return self.opponent if self._lines_held(self.opponent) else None

    @property
    def is_finished(self) -> bool:
        return EMPTY not in self.cells or self.winner is not None

    @property
    def legal_moves(self) -> tuple[int, ...]:
        """The empty cells, or none once the game is won."""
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

    def _lines_held(self, mark: str) -> list[int]:
        held = int(self.cells.translate(_BITS[mark])[::-1], 2)
        return [line for line in self.game.line_masks if line & held == line]

    def _flaw(self) -> str | None:
        xs, os = self.cells.count("x"), self.cells.count("o")
        if xs - os not in (0, 1):
            return f"x has {xs} marks and o has {os}, but they take turns and x starts"
        mover, last = ("x", "o") if xs == os else ("o", "x")
        if self._lines_held(mover):
            return f"{last} moved after {mover} had won"
        won = self._lines_held(last)
        if won and not reduce(and_, won):
            return f"{last} has lines that no single move completes"
        return None
