"""Proofs: the forced line that shows why a move is wrong.

In a proof the winner hurries and the loser delays, so it is never longer than the position's depth.
A position is two masks here: `own`, of the side to move, and `other`.
"""

from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from scenarios.board import Board
from scenarios.game import Game, Line, cells_of
from scenarios.oracle import is_solvable
from scenarios.search import BUDGET, Label
from scenarios.solution import solve

_BUDGET = 100 * BUDGET  # nodes for one question; only a false label should need so many


class Proof(NamedTuple):
    """Best play from a board to a held line."""

    moves: tuple[int, ...]  # cells, of which the first is for the side to move
    line: Line  # the one that is held after the last move
    winner: str


def prove(board: Board, move: int | None, label: Label) -> Proof | None:
    """The win that `move` misses, if one fits the depth; otherwise how `move` loses.

    None if the move is optimal, or if there is neither such a win nor a legal move to refute.
    """
    optimal = label.winning or label.drawing
    if not label.depth or move in cells_of(optimal):
        return None
    # The mover's own line takes an odd number of plies, and the opponent's an even number.
    if label.depth % 2 != board.game.misere:
        return _best_play(board, optimal, label.depth)
    return _best_play(board, 1 << move, label.depth) if move in board.legal_moves else None


@lru_cache(maxsize=4096)  # engines make many of the same mistakes
def _best_play(board: Board, choices: int, plies: int) -> Proof | None:
    """It begins with the best of a mask of moves, which decides the game within `plies`."""
    game, own, other = board.game, board.mask(board.to_move), board.mask(board.opponent)
    moves: list[int] = []
    while choices and len(moves) < plies:
        if (move := _best_move(game, own, other, choices, plies - len(moves))) is None:
            break
        moves.append(move)
        own, other = other, own | 1 << move
        choices = game.legal(own | other)
        if held := [line for line in game.line_masks if line & other == line]:
            winner = board.to_move if len(moves) % 2 != game.misere else board.opponent
            return Proof(tuple(moves), tuple(cells_of(held[0])), winner)
    return None


def _best_move(game: Game, own: int, other: int, choices: int, plies: int) -> int | None:
    """Of moves that are as good as each other, the first that looks like an attack or a defence."""
    is_holder = plies % 2 == 1
    urgent = _wanted(game, own, other) if is_holder else _wanted(game, other, own)
    cells = cells_of(choices & urgent) + cells_of(choices & ~urgent)
    if is_solvable(game):
        return max(cells, key=solve(game).move_scores(own, other).__getitem__)
    from scenarios.search.labelling import search_of

    if is_holder and any(line & ~own == 1 << cells[0] for line in game.line_masks):
        return cells[0]
    # The winner looks for the quickest win, and the loser for the slowest loss.
    for horizon in range(3, plies + 1, 2) if is_holder else range(plies - 2, 0, -2):
        place = search_of(game).first_good(own, other, cells, horizon, _BUDGET)
        if place != len(cells):
            return None if place is None else cells[place]
    return None if is_holder else cells[0]


def _wanted(game: Game, own: int, other: int) -> int:
    """The free cells of the lines that `own` is nearest to holding."""
    gaps = [line & ~own for line in game.line_masks if not line & other]
    fewest = min(map(int.bit_count, gaps), default=0)
    return reduce(or_, (gap for gap in gaps if gap.bit_count() == fewest), 0)
