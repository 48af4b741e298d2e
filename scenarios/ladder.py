"""Ladders: positions of each depth, of which the deep ones defeat a rule of thumb.

A ladder lists first what `ladder:1` holds, then what `ladder:2` adds, and so on. So under one seed
a shorter ladder is the start of a longer one, and a run can grow.
"""

from __future__ import annotations

import logging
from collections import Counter
from contextlib import closing
from itertools import islice
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.oracle import Ids, ListOracle, Oracle, TableOracle, canonical_board
from scenarios.playouts import DEEPEST, playouts
from scenarios.search import Label
from scenarios.shuffling import shuffled
from scenarios.tactics import suits_ladder

logger = logging.getLogger(__name__)

PLAYOUTS_PER_RUNG = 100  # the effort for `ladder:N` is N times this
MAX_RUNGS = 1000  # where a ladder comes from playouts
_BLOCK = 4096  # positions that are tested at a time


def may_hold(ids: Ids, oracle: Oracle) -> NDArray[np.bool_]:
    """Whether a ladder may hold each position."""
    truth = oracle.depths(ids), oracle.optimal_moves(ids)
    return suits_ladder(*oracle.sides(ids), *truth, oracle.game)


def solved_ladder(oracle: TableOracle, count: int, seed: int) -> Ids:
    """Drawn from all the positions of a game. Where a depth has fewer, it has them all."""
    positions = oracle.whole.positions
    depths = oracle.depths(positions)
    by_depth = [
        _first_traps(shuffled(positions[depths == depth], seed), count, oracle)
        for depth in range(1, int(depths.max()) + 1)
    ]
    rungs = np.concatenate([np.zeros(0, int), *(np.arange(len(ids)) for ids in by_depth)])
    return np.concatenate([positions[:0], *by_depth])[rungs.argsort(kind="stable")]


def searched_ladder(game: Game, count: int, seed: int) -> tuple[ListOracle, str]:
    """The positions in their order, and a sentence on the depths that gave too few."""
    if count > MAX_RUNGS:
        raise InputError(f"On a game of {game.size} cells, the limit is ladder:{MAX_RUNGS}.")
    found: dict[str, tuple[int, str, Label]] = {}  # by class: the rung, the board and its label
    counts: Counter[int] = Counter()
    effort, wanted, shown = count * PLAYOUTS_PER_RUNG, count * DEEPEST, monotonic()
    with closing(playouts(game, seed, only_traps=True)) as games:
        for played, labels in enumerate(islice(games, effort)):
            for board, label in labels.items():
                if counts[label.depth] < count and canonical_board(board, game) not in found:
                    rung = max(counts[label.depth], played // PLAYOUTS_PER_RUNG)
                    found[canonical_board(board, game)] = rung, board, label
                    counts[label.depth] += 1
            if len(found) == wanted:
                break
            if monotonic() - shown > 0.2:
                shown = monotonic()
                progress = f"Drawing ladder:{count}: {len(found):,} of {wanted:,} positions"
                logger.info(progress, extra={"progress": max(len(found) / wanted, played / effort)})
    in_order = sorted(found.values(), key=lambda each: (each[0], each[2].depth))
    oracle = ListOracle(game, {board: label for _, board, label in in_order})
    short = [f"{counts[d]} of depth {d}" for d in range(1, DEEPEST + 1) if counts[d] < count]
    note = f"ladder:{count} has too few positions: {effort:,} playouts gave {', '.join(short)}."
    return oracle, note if short else ""


def _first_traps(ids: Ids, count: int, oracle: Oracle) -> Ids:
    """The first of each class."""
    by_class: dict[int, int] = {}
    for block in np.split(ids, range(_BLOCK, len(ids), _BLOCK)):
        traps = block[may_hold(block, oracle)]
        for position, its_class in zip(traps.tolist(), oracle.classes(traps).tolist(), strict=True):
            by_class.setdefault(its_class, position)
        if len(by_class) >= count:
            break
    return np.array(list(by_class.values())[:count], np.int32)
