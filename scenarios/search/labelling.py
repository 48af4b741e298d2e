"""From a compiled search's answers about single moves to the label of a position."""

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from scenarios.game import Game, cells_of
from scenarios.search import Label, gravity, threats
from scenarios.search.threats import Masks


class Search:
    """A position is two masks: `own`, of the side to move, and `other`.

    No answer depends on what was asked before, not even whether it fits in its budget of nodes.
    """

    def __init__(self, game: Game) -> None:
        assert game.line_value == 1, "the pruning is wrong in misère"
        self._game = game
        self._method: Any = gravity if game.gravity else threats
        self._work = self._method.Workspace.of(game)

    def label(self, own: int, other: int, budget: int) -> Label | None:
        """None if that takes more than `budget` nodes."""
        position = self._begin(own, other)
        moves = _masks(cells_of(self._game.legal(own | other)))
        gaps = {line & ~own for line in self._game.line_masks}
        wins_now = np.array([move in gaps for move in moves.tolist()])
        values = np.where(wins_now, 1, -1)
        if not self._method.settle_values(*position, moves, values, budget):
            return None
        winning, drawing, losing = (moves[values == value] for value in (1, 0, -1))
        masks = int(winning.sum()), int(drawing.sum())
        if values.min() == values.max():
            return Label(0, *masks)
        if wins_now.any():
            return Label(1, *masks)
        # Look ever further, until a move is seen to win, or every worse one to lose. A draw is
        # never seen to be worse than a win until the win is.
        shows_losses = not (len(winning) and len(drawing))
        for plies in count(2, 1) if shows_losses else count(3, 2):
            moves = winning if plies % 2 else losing
            place = self._method.first_good(*position, moves, plies, budget)
            if place < 0 or (place < len(moves) if plies % 2 else place == len(moves)):
                break
        return Label(plies, *masks) if place >= 0 else None

    def first_good(
        self, own: int, other: int, cells: Sequence[int], plies: int, budget: int
    ) -> int | None:
        """The place of the first move that wins within odd `plies`, or survives even ones.

        It is past the end if there is none, and None if the budget runs out. `plies` counts the
        move itself, and is at least 2. No move may hold a line at once.
        """
        place = self._method.first_good(*self._begin(own, other), _masks(cells), plies, budget)
        return int(place) if place >= 0 else None

    def loses_within(self, own: int, other: int, cell: int, plies: int, budget: int) -> bool:
        """Whether the budget is enough to show that this move loses within even `plies`."""
        return self.first_good(own, other, [cell], plies, budget) == 1

    def _begin(self, own: int, other: int) -> tuple[Any, np.uint64, np.uint64]:
        """Restart the count of nodes, and void the table by giving the position a new number."""
        self._work.counts[0] = 0
        self._work.counts[1] += 1
        return self._work, np.uint64(own), np.uint64(other)


def _masks(cells: Sequence[int]) -> Masks:
    return np.array([1 << cell for cell in cells], np.uint64)


@cache
def search_of(game: Game) -> Search:
    """One for each game, since its table is large."""
    return Search(game)
