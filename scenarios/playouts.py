"""Labelled positions of a large game, taken from seeded random games.

They are no uniform sample of the game: a budget of nodes favours crowded boards.
"""

from __future__ import annotations

import json
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from scenarios.cache import Cached
from scenarios.game import Game, cells_of
from scenarios.search import Label
from scenarios.tactics import suits_ladder

if TYPE_CHECKING:
    from scenarios.search.labelling import Search

DEEPEST = 9
# Published ladders rest on these two, and on the order of the search. None may change.
_BUDGET = 5_000  # nodes for a position
_VIGILANCE = 0.9  # the chance that a threat or a coming fork is met, which makes games last

_FOLDER = Path(__file__).parent
_SOURCES = [Path(__file__), _FOLDER / "tactics.py", *sorted(_FOLDER.glob("search/*.py"))]

Position = tuple[int, int]  # the masks of the side to move, and of the other
Item = TypeVar("Item")


def playouts(game: Game, seed: int, only_traps: bool) -> Generator[dict[str, Label]]:
    """Without end: for each game, at most one position of each depth from 1 to `DEEPEST`.

    With `only_traps`, the games are other ones, and every deep position is a trap.
    """
    cached = Cached("playouts", (game.size, game.lines, seed, only_traps), *_SOURCES)
    known = json.loads(arrays["json"].item()) if (arrays := cached.load()) else []
    for labels in known:
        yield {board: Label(*label) for board, label in labels.items()}

    from scenarios.search.labelling import search_of

    try:
        while True:
            generator = Random(f"{'ladder' if only_traps else 'examples'} {seed} {len(known)}")
            known.append(_positions_of_one_game(game, search_of(game), generator, only_traps))
            yield known[-1]
    finally:
        cached.save({"json": np.array(json.dumps(known).encode())})


def _positions_of_one_game(
    game: Game, search: Search, generator: Random, only_traps: bool
) -> dict[str, Label]:
    """Labelled from the end backwards, as far as the budget allows."""
    labels: dict[Position, Label] = {}
    for position in reversed(list(_play(search, generator))):
        if (label := search.label(*position, _BUDGET)) is None:
            break
        if 1 <= label.depth <= DEEPEST:
            labels[position] = label
    if only_traps and labels:
        facts = [(*at, label.depth, label.winning or label.drawing) for at, label in labels.items()]
        own, other, depths, optimal = np.array(facts, np.uint64).T
        is_kept = suits_ladder(own, other, depths, optimal, game)
        labels = {at: labels[at] for at, kept in zip(labels, is_kept, strict=True) if kept}
    chosen = [
        _pick([at for at in labels if labels[at].depth == depth], generator)
        for depth in sorted({label.depth for label in labels.values()})
    ]
    return {_board(at, game): labels[at] for at in chosen}


def _play(search: Search, generator: Random) -> Iterator[Position]:
    own = other = 0
    while free := search.free_cells(own, other):
        yield own, other
        ours, theirs = search.threats(own, other), search.threats(other, own)
        if ours.wins:
            return
        urgent = theirs.wins or (theirs.forks and (theirs.parries or ours.threats))
        choices = cells_of(urgent) if urgent and generator.random() < _VIGILANCE else free
        own, other = other, own | 1 << _pick(choices, generator)


def _pick(items: Sequence[Item], generator: Random) -> Item:
    # Python promises the same sequence in every version for `random()` alone.
    return items[int(generator.random() * len(items))]


def _board(position: Position, game: Game) -> str:
    own, other = position
    xs, os = (own, other) if own.bit_count() == other.bit_count() else (other, own)
    marks = dict.fromkeys(cells_of(xs), "x") | dict.fromkeys(cells_of(os), "o")
    return "".join(marks.get(cell, ".") for cell in range(game.size))
