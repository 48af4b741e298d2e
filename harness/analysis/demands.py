"""What a position demands of the side to move."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.storage.decisions import CHUNK
from scenarios.oracle import Ids, Oracle
from scenarios.tactics import can_fork, completing_cells

DEMANDS = {
    "take_win": "Take a win",
    "block": "Block",
    "make_fork": "Make a fork",
    "stop_fork": "Stop a fork",
    "deeper": "Deeper",
}


def demands(ids: Ids, oracle: Oracle) -> pd.Categorical[str]:
    """The first of `DEMANDS` that applies to each position.

    A fork is a move that leaves two cells to win on. There is one to stop if the opponent could
    make it, were it the opponent's turn.
    """
    firsts = np.empty(len(ids), np.int8)
    for start in range(0, len(ids), CHUNK):
        firsts[start : start + CHUNK] = _first_demand(ids[start : start + CHUNK], oracle)
    return pd.Categorical.from_codes(firsts, pd.Index(DEMANDS))


def _first_demand(ids: Ids, oracle: Oracle) -> NDArray[np.intp]:
    own, other = oracle.sides(ids)
    conditions = [
        completing_cells(own, other, oracle.game) != 0,
        completing_cells(other, own, oracle.game) != 0,
        can_fork(own, other, oracle.game),
        can_fork(other, own, oracle.game),
    ]
    return np.select(conditions, range(len(conditions)), default=len(conditions))
