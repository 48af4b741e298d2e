"""What can be seen on a board with no search, for arrays of boards. None of it needs the oracle.

Each board is given as two masks: `own`, of the side that is to move, and `other`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenarios.game import Game

Masks = NDArray[np.uint64]


def bits(masks: Masks, game: Game) -> NDArray[np.bool_]:
    """By mask and cell, whether the mask has that cell."""
    return np.asarray(masks[:, None] & _cell_masks(game) != 0)


def completing_cells(own: Masks, other: Masks, game: Game) -> Masks:
    """The empty cells on which `own` would hold a line. Under gravity, not all may be played."""
    return np.asarray(np.bitwise_or.reduce(_gaps(own, other, game, size=1), axis=1))


def forking_cells(own: Masks, other: Masks, game: Game) -> Masks:
    """The empty cells on which `own` would leave two lines one short."""
    pairs = _gaps(own, other, game, size=2)
    earlier = np.bitwise_or.accumulate(pairs, axis=1)[:, :-1]
    return np.asarray(np.bitwise_or.reduce(pairs[:, 1:] & earlier, axis=1))


def cell_weights(own: Masks, other: Masks, game: Game) -> NDArray[np.float64]:
    """By board and cell: for each line through it and side that could hold it, 2^−(empty cells)."""
    lines = np.array(game.line_masks, np.uint64)
    open_sides = (lines & own[:, None] == 0).astype(int) + (lines & other[:, None] == 0)
    empty_cells = np.bitwise_count(lines & ~(own | other)[:, None])
    return np.asarray((open_sides * 0.5**empty_cells) @ bits(lines, game))


def two_ply_moves(own: Masks, other: Masks, game: Game) -> Masks:
    """The legal moves that a lookahead of two plies scores best: it wins, or does not lose."""
    replies = game.legal((own | other)[:, None] | _cell_masks(game))
    their_lines = completing_cells(other, own, game)[:, None]
    # The opponent takes the better of the kinds of reply that it has: a line, or no line.
    has_line, has_other = replies & their_lines != 0, replies & ~their_lines != 0
    reply = np.select([has_line & has_other, has_line], [max(game.line_value, 0), game.line_value])
    scores = np.where(bits(completing_cells(own, other, game), game), game.line_value, -reply)
    return best_cells(scores, game.legal(own | other), game)


def greedy_moves(own: Masks, other: Masks, game: Game) -> Masks:
    """Of the `two_ply_moves`, the heaviest cells; in misère, the lightest."""
    weights = game.line_value * cell_weights(own, other, game)
    return best_cells(weights, two_ply_moves(own, other, game), game)


def best_cells(scores: NDArray[Any], among: Masks, game: Game) -> Masks:
    """From scores by board and cell, the cells of `among` that have the highest."""
    is_allowed = bits(among, game)
    best = scores.max(axis=1, keepdims=True, where=is_allowed, initial=scores.min(initial=0))
    return np.asarray((is_allowed & (scores == best)) @ _cell_masks(game))


def _gaps(own: Masks, other: Masks, game: Game, size: int) -> Masks:
    """By board and line: the cells that `own` lacks, if they are `size` free ones; otherwise 0."""
    gaps = np.array(game.line_masks, np.uint64) & ~own[:, None]
    return np.where((np.bitwise_count(gaps) == size) & (gaps & other[:, None] == 0), gaps, 0)


def _cell_masks(game: Game) -> Masks:
    return np.uint64(1) << np.arange(game.size, dtype=np.uint64)
