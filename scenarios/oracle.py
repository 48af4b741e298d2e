"""The truth about positions, from a table of the whole game or from a list of searched boards.

id     a position as a number, which means something only to the oracle that gave it
value  1, 0 or −1: what the side to move gets under perfect play
depth  the fewest plies of lookahead at which only optimal moves score best
class  a board with its images under every symmetry of the lines (see `classes`)
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from scenarios import solution
from scenarios.board import EMPTY, Board
from scenarios.classes import canonical_board, canonical_codes
from scenarios.errors import InputError
from scenarios.game import MAX_SOLVED_CELLS, Game, mask_of
from scenarios.search import BUDGET, Label
from scenarios.solution import Solution, solve
from scenarios.tactics import Masks

Ids = NDArray[np.int32]
Numbers = NDArray[np.int8]


class Oracle(ABC):
    """Answers for arrays of positions of one game."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @property
    def whole(self) -> Solution | None:
        """For what needs every position of the game. None if it is too large to solve."""
        return None

    @property
    @abstractmethod
    def count(self) -> int:
        """How many positions it knows."""

    @abstractmethod
    def ids(self, boards: Sequence[str]) -> Ids:
        """Raises `InputError` for a board that is not a position which this oracle knows."""

    @abstractmethod
    def boards(self, ids: Ids) -> list[str]:
        """Each position as text."""

    @abstractmethod
    def marked(self, ids: Ids, mark: str) -> Masks:
        """The cells that hold `x`, `o` or `.` on each board."""

    @abstractmethod
    def depths(self, ids: Ids) -> Numbers:
        """0 if no move is wrong; 1 to take a win; 2 to block; 3 to fork."""

    @abstractmethod
    def moves_worth(self, ids: Ids) -> dict[int, Masks]:
        """For each of the values 1, 0 and −1, the legal moves that have it."""

    @abstractmethod
    def digest(self, ids: Ids) -> str:
        """Identifies the positions and their order, in any oracle of this game."""

    def canonical_boards(self, ids: Ids) -> list[str]:
        """The board that names each position's class."""
        return [canonical_board(cells, self.game) for cells in self.boards(ids)]

    def classes(self, ids: Ids) -> NDArray[np.integer]:
        """Numbers that are equal for those of these positions that are of one class."""
        return np.unique(self.canonical_boards(ids), return_inverse=True)[1]

    def legal(self, ids: Ids) -> Masks:
        """The legal moves on each board."""
        return self.game.legal(~self.marked(ids, EMPTY))

    def plies(self, ids: Ids) -> Numbers:
        return (self.game.size - np.bitwise_count(self.marked(ids, EMPTY))).astype(np.int8)

    def sides(self, ids: Ids) -> tuple[Masks, Masks]:
        """The cells of the side to move, and those of its opponent."""
        xs, os = self.marked(ids, "x"), self.marked(ids, "o")
        x_moves = np.bitwise_count(xs) == np.bitwise_count(os)
        return np.where(x_moves, xs, os), np.where(x_moves, os, xs)

    def values(self, ids: Ids) -> Numbers:
        worth = self.moves_worth(ids)
        return np.select([worth[1] != 0, worth[0] != 0], [1, 0], -1).astype(np.int8)

    def optimal_moves(self, ids: Ids) -> Masks:
        worth = self.moves_worth(ids)
        return np.where(worth[1], worth[1], np.where(worth[0], worth[0], worth[-1]))

    def chances(self, ids: Ids) -> NDArray[np.float64]:
        """What a uniformly random legal move scores."""
        optimal = np.bitwise_count(self.optimal_moves(ids)).astype(float)
        return np.asarray(optimal / np.bitwise_count(self.legal(ids)))

    def labels(self, ids: Ids) -> dict[str, Label]:
        """By board."""
        worth = self.moves_worth(ids)
        found = map(Label, self.depths(ids).tolist(), worth[1].tolist(), worth[0].tolist())
        return dict(zip(self.boards(ids), found, strict=True))


class TableOracle(Oracle):
    """Knows every position, by solving the game when it is first asked. An id is in base 3."""

    @property
    def whole(self) -> Solution:
        return solve(self.game)

    @property
    def count(self) -> int:
        return len(self.whole.positions)

    def ids(self, boards: Sequence[str]) -> Ids:
        try:
            return solution.encode_positions(boards, self.game)
        except (ValueError, TypeError):
            for cells in boards:  # slowly, for the message
                Board(str(cells), self.game).require_playable()
            raise

    def boards(self, ids: Ids) -> list[str]:
        return solution.decode_all(ids, self.game)

    def marked(self, ids: Ids, mark: str) -> Masks:
        return solution.marked(ids, self.game, mark).astype(np.uint64)

    def depths(self, ids: Ids) -> Numbers:
        return self.whole.depths[ids]

    def values(self, ids: Ids) -> Numbers:
        return np.asarray(np.sign(self.whole.scores[ids]))

    def moves_worth(self, ids: Ids) -> dict[int, Masks]:
        return self.whole.moves_worth(ids)

    def canonical_boards(self, ids: Ids) -> list[str]:
        return self.boards(self.classes(ids))

    def classes(self, ids: Ids) -> Ids:
        return canonical_codes(ids, self.game)

    def digest(self, ids: Ids) -> str:
        return sha256(np.ascontiguousarray(ids, "<i4").data).hexdigest()


class ListOracle(Oracle):
    """Knows the boards whose labels it has been given. An id is a place in their list."""

    _FACTS = np.dtype(
        [("depth", "i1"), *((name, "u8") for name in ("winning", "drawing", "x", "o", EMPTY))]
    )

    def __init__(self, game: Game, labels: Mapping[str, Label] | None = None) -> None:
        super().__init__(game)
        self._ids: dict[str, int] = {}
        self._boards: list[str] = []
        self._facts = np.zeros(0, self._FACTS)
        self.add(labels or {})

    def add(self, labels: Mapping[str, Label]) -> None:
        """Raises `InputError` for a label that cannot be true, or that contradicts a known one."""
        known = self.labels(self.ids([cells for cells in labels if cells in self._ids]))
        for cells, label in known.items():
            if label != labels[cells]:
                raise InputError(f'"{cells}" is given two different sets of true values.')
        new = {cells: label for cells, label in labels.items() if cells not in known}
        facts = [_facts(Board(cells, self.game), label) for cells, label in new.items()]
        self._facts = np.concatenate([self._facts, np.array(facts, self._FACTS)])
        self._ids |= {cells: place for place, cells in enumerate(new, len(self._boards))}
        self._boards += new

    @property
    def count(self) -> int:
        return len(self._boards)

    def ids(self, boards: Sequence[str]) -> Ids:
        try:
            return np.array([self._ids[cells] for cells in boards], np.int32)
        except KeyError as error:
            raise InputError(f'The true values of "{error.args[0]}" are not recorded.') from None

    def boards(self, ids: Ids) -> list[str]:
        return [self._boards[place] for place in ids.tolist()]

    def marked(self, ids: Ids, mark: str) -> Masks:
        return self._facts[mark][ids]

    def depths(self, ids: Ids) -> Numbers:
        return self._facts["depth"][ids]

    def moves_worth(self, ids: Ids) -> dict[int, Masks]:
        winning, drawing = self._facts["winning"][ids], self._facts["drawing"][ids]
        return {1: winning, 0: drawing, -1: self.legal(ids) & ~winning & ~drawing}

    def digest(self, ids: Ids) -> str:
        return sha256(" ".join(self.boards(ids)).encode()).hexdigest()


def is_solvable(game: Game) -> bool:
    """Whether the game is small enough to be solved whole."""
    return game.size <= MAX_SOLVED_CELLS


def oracle_for(game: Game, labels: Mapping[str, Label] | None = None) -> Oracle:
    """The labels serve only a game that is too large to be solved whole."""
    return TableOracle(game) if is_solvable(game) else ListOracle(game, labels)


def _facts(board: Board, label: Label) -> tuple[int, ...]:
    board.require_playable()
    free = board.mask(EMPTY)
    legal = board.game.legal(~free)
    depth, winning, drawing = label
    is_decisive = (winning or drawing or legal) != legal
    if winning & drawing or (winning | drawing) & ~legal:
        raise InputError(f'The moves that win or draw on "{board}" are not its legal moves.')
    if not is_decisive <= depth <= is_decisive * free.bit_count():
        raise InputError(f'"{board}" cannot have depth {depth}.')
    return *label, board.mask("x"), board.mask("o"), free


class Unsettled(InputError):
    """The search ran out of nodes, so the truth about a board is not known."""


def label(board: Board, budget: int = BUDGET) -> Label:
    """The truth about one position. In a large game, that may take `budget` nodes."""
    board.require_playable()
    own, other = board.mask(board.to_move), board.mask(board.opponent)
    if is_solvable(board.game):
        solved = solve(board.game)
        scores = solved.move_scores(own, other)
        winning = mask_of(cell for cell in scores if scores[cell] > 0)
        drawing = mask_of(cell for cell in scores if scores[cell] == 0)
        return Label(solved.depths.item(solved.code(own, other)), winning, drawing)
    from scenarios.search.labelling import search_of

    if (found := search_of(board.game).label(own, other, budget)) is None:
        raise Unsettled(
            f'"{board}" was not settled in {budget:,} nodes. --search-budget allows more.'
        )
    return found
