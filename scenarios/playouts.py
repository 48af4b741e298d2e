"""Labelled positions of a large game, taken from seeded random games, which are called playouts.

They are no uniform sample of the game: a budget of nodes favours crowded boards. Published ladders
rest on every constant here, and on the order of the search.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenarios.cache import Cached
from scenarios.classes import is_reserved
from scenarios.game import Game, cells_of
from scenarios.search import Label
from scenarios.tactics import Masks, bits, completing_cells, forking_cells, two_ply_moves

if TYPE_CHECKING:
    from scenarios.search.labelling import Search

BUDGET = 2_000  # nodes for a position
_VIGILANCE = 0.9  # the chance that a threat or a coming fork is met, which makes games last
BATCH = 128  # playouts that are played side by side

_FOLDER = Path(__file__).parent
_MODULES = ("classes", "guesser", "ladder", "playouts", "problems", "tactics")
_SOURCES = [*(_FOLDER / f"{name}.py" for name in _MODULES), *sorted(_FOLDER.glob("search/*.py"))]


class Position(NamedTuple):
    """A board as the masks of the side to move and of the other, with the truth about it."""

    own: int
    other: int
    label: Label

    @property
    def optimal(self) -> int:
        """The mask of the optimal moves, if any move is wrong."""
        return self.label.winning or self.label.drawing

    def board(self, game: Game) -> str:
        ours, theirs = "xo" if self.own.bit_count() == self.other.bit_count() else "ox"
        marks = dict.fromkeys(cells_of(self.own), ours)
        marks |= dict.fromkeys(cells_of(self.other), theirs)
        return "".join(marks.get(cell, ".") for cell in range(game.size))


class Batch(NamedTuple):
    """The positions of some playouts. Those of each are together, and its last comes first."""

    own: Masks
    other: Masks
    playout: NDArray[np.intp]  # the number of each position's playout, within the batch

    def where(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Batch":
        return Batch(self.own[chosen], self.other[chosen], self.playout[chosen])


def cached(kind: str, key: object, draw: Callable[[], dict[str, Label]]) -> dict[str, Label]:
    """The labelled boards that `draw` takes from playouts, kept in the user's cache."""
    entry = Cached(kind, key, *_SOURCES)
    if arrays := entry.load():
        labels = (Label(*row) for row in arrays["labels"].tolist())
        return dict(zip(arrays["boards"].tolist(), labels, strict=True))
    found = draw()
    boards, facts = np.array(list(found), str), np.array(list(found.values()), np.uint64)
    entry.save({"boards": boards, "labels": facts})
    return found


def batches(game: Game, stream: str, reserved: bool) -> Iterator[Batch]:
    """Without end, the positions that are reserved, or those that are not. `stream` is a seed."""
    generator = Random(stream)
    while True:
        plies = reversed(list(_play(game, generator)))
        batch = Batch(*map(np.concatenate, zip(*plies, strict=True)))
        batch = batch.where(batch.playout.argsort(kind="stable"))
        yield batch.where(is_reserved(batch.own, batch.other, game) == reserved)


def labelled(batch: Batch, game: Game) -> Iterator[Position]:
    """Of each playout, the earliest position of each depth that the budget settles."""
    search = searcher(game)
    for playout in range(BATCH):
        by_depth, (owns, others, _) = {}, batch.where(batch.playout == playout)
        for own, other in zip(owns.tolist(), others.tolist(), strict=True):
            if (label := search.label(own, other, BUDGET)) is None:
                break  # earlier positions are harder still
            by_depth[label.depth] = Position(own, other, label)
        yield from by_depth.values()


def searcher(game: Game) -> "Search":
    from scenarios.search.labelling import search_of  # it loads numba

    return search_of(game)


def _play(game: Game, generator: Random) -> Iterator[Batch]:
    """Ply by ply, the positions of the playouts. Each ends when the side to move can win."""
    own, other = np.zeros((2, BATCH), np.uint64)
    playout = np.arange(BATCH)
    for _ in range(game.size):
        yield Batch(own, other, playout)
        goes_on = completing_cells(own, other, game) & game.legal(own | other) == 0
        own, other, playout = own[goes_on], other[goes_on], playout[goes_on]
        # Python promises the same sequence in every version for `random()` alone.
        heed, luck = (np.array([generator.random() for _ in playout]) for _ in range(2))
        safe = two_ply_moves(own, other, game)
        parries = safe & forking_cells(other, own, game)
        careful = np.where(parries, parries, safe)
        ranks = bits(np.where(heed < _VIGILANCE, careful, game.legal(own | other)), game).cumsum(1)
        cells = (ranks > (luck * ranks[:, -1])[:, None]).argmax(axis=1)
        own, other = other, own | 1 << cells.astype(np.uint64)
