"""Boards: the positions of a game.

board  the cells as text in `x`, `o` and `.`, such as `o...x.x..`; x moves first
ply    the number of marks on a board
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_

from scenarios.errors import InputError, shortened
from scenarios.game import STANDARD, Game, Symmetry, cells_of

EMPTY = "."

_MAX_DEAD_ENDS = 500_000  # in the search for an order of moves; a grid of 6 by 7 has fewer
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
            raise InputError(
                f'"{shortened(self.cells)}" is not a board of game {self.game}: '
                f'it needs {self.game.size} cells, each "x", "o" or ".".'
            )
        if flaw := self._flaw():
            raise InputError(f'"{self}" cannot arise in play: {flaw}.')
        if self.game.gravity:
            self.history()  # which refuses a board that has none

    @classmethod
    def empty(cls, game: Game = STANDARD) -> "Board":
        return cls(EMPTY * game.size, game)

    @classmethod
    def parse(cls, text: str, game: Game = STANDARD) -> "Board":
        """The cells, in either case and with any `/` between rows; or the columns played.

        Columns count from 1, as in `4453`. Past nine columns, commas or spaces must part them.
        """
        if not (game.gravity and re.fullmatch(r"[0-9][0-9,\s]*", text.strip())):
            return cls(text.strip().lower().replace("/", ""), game)
        board = cls.empty(game)
        columns = {game.move_name(column): column for column in range(game.columns)}
        for name in re.findall(r"\d" if game.columns <= 9 else r"\d+", text):
            if board.is_finished:
                flaw = "comes after the end of the game"
            elif name not in columns:
                flaw = f"is in column {shortened(name)}, but columns go from 1 to {game.columns}"
            elif (cell := board.landing(columns[name])) is None:
                flaw = f"is in column {name}, which is full"
            else:
                board = board.play(cell)
                continue
            raise InputError(f'"{shortened(text)}" cannot be played: move {board.ply + 1} {flaw}.')
        return board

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
        """The cells on which a mark may be put, or none once a line is held."""
        if self.winner:
            return ()
        return tuple(cells_of(self.game.legal(~self.mask(EMPTY))))

    def landing(self, column: int) -> int | None:
        """The lowest free cell of a column, counted from 0. None if it is full or off the board."""
        free = cells_of(self.mask(EMPTY))
        return max((cell for cell in free if cell % self.game.columns == column), default=None)

    def history(self) -> tuple[int, ...]:
        """One legal order of moves that gives this board."""
        marks, dead_ends = (self.mask("o"), self.mask("x")), set[int]()

        def moves_to(occupied: int, candidates: int) -> tuple[int, ...] | None:
            """Take marks back in turn. Under gravity only a top one can go, so it may get stuck."""
            if not occupied:
                return ()
            if occupied not in dead_ends and len(dead_ends) < _MAX_DEAD_ENDS:
                covered = occupied << self.game.columns if self.game.gravity else 0
                for cell in cells_of(candidates & marks[occupied.bit_count() % 2] & ~covered):
                    before = occupied ^ (1 << cell)
                    if (moves := moves_to(before, before)) is not None:
                        return *moves, cell
                dead_ends.add(occupied)
            return None

        occupied, won = marks[0] | marks[1], self._lines_held(self.opponent)
        if (moves := moves_to(occupied, reduce(and_, won, occupied))) is not None:
            return moves
        if len(dead_ends) >= _MAX_DEAD_ENDS:
            raise InputError(f'No way to play "{self}" was found in {_MAX_DEAD_ENDS:,} tries.')
        raise InputError(
            f'"{self}" cannot arise in play: no order of moves stacks the marks so, if the sides '
            f"take turns{' and the last move makes the line' if won else ''}."
        )

    def require_playable(self) -> None:
        """Refuse a board on which there is no move to make."""
        if self.is_finished:
            ending = f"{self.winner} has won" if self.winner else "the board is full"
            raise InputError(f'"{self}" is finished: {ending}.')

    def play(self, cell: int) -> "Board":
        """The board after the side to move takes `cell`."""
        if cell not in self.legal_moves:
            self.require_playable()
            kind = "the lowest free cell of a column" if self.game.gravity else "an empty cell"
            raise InputError(f'{cell} is not {kind} of "{self}".')
        # A legal move gives a possible board, so the slow checks of `__post_init__` are skipped.
        cells, after = self[:cell] + self.to_move + self[cell + 1 :], object.__new__(Board)
        object.__setattr__(after, "cells", cells)
        object.__setattr__(after, "game", self.game)
        return after

    def transformed(self, symmetry: Symmetry) -> "Board":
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
        free = self.mask(EMPTY)
        if self.game.gravity and (floating := cells_of(~free & (free >> self.game.columns))):
            return f"a mark in column {self.game.move_name(floating[0])} floats above an empty cell"
        return None
