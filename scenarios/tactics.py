"""What can be seen on a board with no search, for arrays of boards. None of it needs the oracle.

Each board is given as two masks: `own`, of the side that is to move, and `other`.
"""

import numpy as np
from numpy.typing import NDArray

from scenarios.game import Game

Masks = NDArray[np.uint64]


def bits(masks: Masks, game: Game) -> NDArray[np.bool_]:
    """By mask and cell, whether the mask has that cell."""
    return np.asarray(masks[:, None] & _cell_masks(game) != 0)


def completing_cells(own: Masks, other: Masks, game: Game) -> Masks:
    """The free cells on which `own` would hold a line."""
    return np.asarray(np.bitwise_or.reduce(_gaps(own, other, game, size=1), axis=1))


def can_fork(own: Masks, other: Masks, game: Game) -> NDArray[np.bool_]:
    """Whether a move of `own` would leave it two new cells on which to hold a line."""
    pairs = _gaps(own, other, game, size=2)
    forks = np.zeros(len(own), bool)
    for cell in _cell_masks(game):
        through = pairs[:, np.array(game.line_masks, np.uint64) & cell != 0]
        cells = np.bitwise_or.reduce(np.where(through & cell, through, 0), axis=1)
        forks |= np.bitwise_count(cells) > 2
    return forks


def _gaps(own: Masks, other: Masks, game: Game, size: int) -> Masks:
    """By board and line: the cells that `own` lacks, if they are `size` free ones; otherwise 0."""
    gaps = np.array(game.line_masks, np.uint64) & ~own[:, None]
    return np.where((np.bitwise_count(gaps) == size) & (gaps & other[:, None] == 0), gaps, 0)


def _cell_masks(game: Game) -> Masks:
    return np.uint64(1) << np.arange(game.size, dtype=np.uint64)
