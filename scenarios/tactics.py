"""What can be seen on a board with no search, for arrays of boards. None of it needs the oracle.

Each board is given as two masks: `own`, of the side that is to move, and `other`.
"""

import numpy as np
from numpy.typing import NDArray

from scenarios.game import Game

DEEP = 3  # the least depth of a deep position: "win or block" no longer finds the move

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


def cell_weights(own: Masks, other: Masks, game: Game) -> NDArray[np.float64]:
    """By board and cell: for each line through it and side that could hold it, 2^−(empty cells)."""
    lines = np.array(game.line_masks, np.uint64)
    open_sides = (lines & own[:, None] == 0).astype(int) + (lines & other[:, None] == 0)
    empty_cells = np.bitwise_count(lines & ~(own | other)[:, None])
    return np.asarray((open_sides * 0.5**empty_cells) @ bits(lines, game))


def greedy_moves(own: Masks, other: Masks, game: Game) -> Masks:
    """Of the candidates of a 2-ply lookahead, the heaviest cells; in misère, the lightest."""
    cells, free = _cell_masks(game), _free(own, other, game)
    replies, their_lines = free[:, None] & ~cells, completing_cells(other, own, game)[:, None]
    # The opponent takes the better of the kinds of reply that it has: a line, or no line.
    has_line, has_other = replies & their_lines != 0, replies & ~their_lines != 0
    reply = np.select([has_line & has_other, has_line], [max(game.line_value, 0), game.line_value])
    scores = np.where(bits(completing_cells(own, other, game), game), game.line_value, -reply)
    is_chosen = bits(free, game)
    for merit in (scores, game.line_value * cell_weights(own, other, game)):
        merit = np.where(is_chosen, merit, -np.inf)
        is_chosen = merit == merit.max(axis=1, keepdims=True)
    return np.asarray(np.where(is_chosen, cells, 0).sum(axis=1))


def suits_ladder(
    own: Masks, other: Masks, depths: NDArray[np.integer], optimal: Masks, game: Game
) -> NDArray[np.bool_]:
    """Whether each position is shallow, or a trap: one where `greedy` does not beat chance."""
    greedy, free = greedy_moves(own, other, game), _free(own, other, game)
    hits, tries, good, legal = np.bitwise_count([greedy & optimal, greedy, optimal, free]).astype(
        int
    )
    return np.asarray((depths < DEEP) | (hits * legal <= good * tries))


def _free(own: Masks, other: Masks, game: Game) -> Masks:
    return np.uint64(2**game.size - 1) & ~(own | other)


def _gaps(own: Masks, other: Masks, game: Game, size: int) -> Masks:
    """By board and line: the cells that `own` lacks, if they are `size` free ones; otherwise 0."""
    gaps = np.array(game.line_masks, np.uint64) & ~own[:, None]
    return np.where((np.bitwise_count(gaps) == size) & (gaps & other[:, None] == 0), gaps, 0)


def _cell_masks(game: Game) -> Masks:
    return np.uint64(1) << np.arange(game.size, dtype=np.uint64)
