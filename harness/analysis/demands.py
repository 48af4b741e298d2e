"""What a position demands of the side to move."""

from __future__ import annotations

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.storage.decisions import CHUNK
from scenarios.game import Game
from scenarios.solution import Codes, Masks, marked, plies_of

DEMANDS = {
    "take_win": "Take a win",
    "block": "Block",
    "make_fork": "Make a fork",
    "stop_fork": "Stop a fork",
    "deeper": "Deeper",
}


def demands(codes: Codes, game: Game) -> pd.Categorical[str]:
    """The first of `DEMANDS` that applies to each position.

    A fork is a move that leaves two cells to win on. There is one to stop if the opponent could
    make it, were it the opponent's turn.
    """
    firsts = np.empty(len(codes), np.int8)
    for start in range(0, len(codes), CHUNK):
        firsts[start : start + CHUNK] = _first_demand(codes[start : start + CHUNK], game)
    return pd.Categorical.from_codes(firsts, pd.Index(DEMANDS))


def _first_demand(codes: Codes, game: Game) -> NDArray[np.intp]:
    xs, os, empty = (marked(codes, game, mark) for mark in "xo.")
    x_moves = plies_of(codes, game) % 2 == 0
    own, other = np.where(x_moves, xs, os), np.where(x_moves, os, xs)
    completing = _completing_cells(game)

    def can_fork(held: Masks) -> NDArray[np.bool_]:
        forks = [
            (empty & bit != 0) & (np.bitwise_count(completing[held | bit] & empty & ~bit) > 1)
            for bit in (1 << cell for cell in range(game.size))
        ]
        return np.asarray(np.any(forks, axis=0))

    can_win, must_block = (completing[held] & empty != 0 for held in (own, other))
    conditions = [can_win, must_block, can_fork(own), can_fork(other)]
    return np.select(conditions, range(len(conditions)), default=len(conditions))


@cache
def _completing_cells(game: Game) -> Masks:
    """For every set of cells that a player may hold, the cells that would complete a line."""
    held = np.arange(1 << game.size, dtype=np.int32)
    cells = np.zeros_like(held)
    for line in game.line_masks:
        gap = line & ~held
        cells |= np.where(np.bitwise_count(gap) == 1, gap, 0)
    return cells
