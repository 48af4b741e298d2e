"""What a position demands of the side to move."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.storage.decisions import CHUNK
from scenarios.game import Game
from scenarios.oracle import Ids, Oracle
from scenarios.tactics import Masks, completing_cells

DEMANDS = {
    "take_win": "Take a win",
    "block": "Block",
    "make_fork": "Make a fork",
    "keep_out": "Keep out of a column",  # only under gravity
    "stop_fork": "Stop a fork",
    "deeper": "Deeper",
}


def demands(ids: Ids, oracle: Oracle) -> "pd.Categorical[str]":
    """The first of `DEMANDS` that applies to each position.

    There is a fork to stop if the opponent could make one, were it the opponent's turn.
    """
    chunks = np.split(ids, range(CHUNK, len(ids), CHUNK))
    firsts = [_first_demand(*oracle.sides(chunk), oracle.game) for chunk in chunks]
    return pd.Categorical.from_codes(np.concatenate(firsts), pd.Index(DEMANDS))


def _first_demand(own: Masks, other: Masks, game: Game) -> NDArray[np.int8]:
    legal, threats = game.legal(own | other), completing_cells(other, own, game)
    can_win, must_block = completing_cells(own, other, game) & legal != 0, threats & legal != 0
    openings = np.where(can_win | must_block, 0, legal)
    conditions = [
        can_win,
        must_block,
        _can_fork(own, other, openings, game),
        threats & game.legal(own | other | legal) != 0,
        _can_fork(other, own, openings, game),
    ]
    return np.select(conditions, range(len(conditions)), len(conditions)).astype(np.int8)


def _can_fork(own: Masks, other: Masks, moves: Masks, game: Game) -> NDArray[np.bool_]:
    """Whether one of the moves leaves `own` two cells to win on, and the other side none.

    Under gravity, the second may be the cell that blocking the first would make playable.
    """
    forks = np.zeros(len(own), bool)
    for cell in np.uint64(1) << np.arange(game.size, dtype=np.uint64):
        at = np.flatnonzero(moves & cell)
        mover, waiter = own[at] | cell, other[at]
        legal, threats = game.legal(mover | waiter), completing_cells(mover, waiter, game)
        wins = threats & (legal | game.legal(mover | waiter | threats & legal))
        is_safe = completing_cells(waiter, mover, game) & legal == 0
        forks[at] |= (np.bitwise_count(wins) > 1) & is_safe
    return forks
