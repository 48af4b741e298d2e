"""From proofs about single moves to the label of a position."""

from functools import cache
from itertools import count

import numpy as np

from scenarios.errors import InputError
from scenarios.game import Game, cells_of, mask_of
from scenarios.search import Label, proofs
from scenarios.search.proofs import NO, YES, Threats, Workspace


class Search:
    """A position is two masks: `own`, of the side to move, and `other`."""

    def __init__(self, game: Game) -> None:
        assert game.line_value == 1, "the pruning is wrong in misère"
        if game.gravity:
            raise InputError(f"Game {game} cannot be searched yet.")
        self._work = Workspace.of(game)
        self._all_cells = mask_of(range(game.size))

    def free_cells(self, own: int, other: int) -> list[int]:
        return cells_of(self._all_cells & ~own & ~other)

    def threats(self, own: int, other: int) -> Threats:
        sides = np.uint64(own), np.uint64(other)
        found: Threats = proofs.find_threats(self._work.lines, *sides, 2, self._work.gaps[0])
        return found

    def label(self, own: int, other: int, budget: int) -> Label | None:
        """None if that takes more than `budget` nodes."""
        self._work.counts[:] = 0, self._work.counts[1] + 1
        moves = np.array([1 << cell for cell in self.free_cells(own, other)], np.uint64)
        wins_now = moves & np.uint64(self.threats(own, other).wins) != 0
        values = np.where(wins_now, 1, -1)
        position = self._work, np.uint64(own), np.uint64(other)
        if not proofs.settle_values(*position, moves, values, budget):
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
        for plies in count(2):
            if plies % 2 or shows_losses:
                seen = proofs.sees(*position, winning if plies % 2 else losing, plies, budget)
                if seen != NO:
                    break
        return Label(plies, *masks) if seen == YES else None


@cache
def search_of(game: Game) -> Search:
    """One for each game, since its table is large."""
    return Search(game)
