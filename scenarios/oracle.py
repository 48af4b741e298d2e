"""Exact play, for one board at a time. `scenarios.solution` answers for arrays of boards."""

from scenarios.board import Board
from scenarios.solution import encode, solve


def value(board: Board) -> int:
    """1, 0 or −1: what the side to move gets under perfect play."""
    return int(solve(board.game).values[encode(board.cells)])


def move_values(board: Board) -> dict[int, int]:
    """The value of each legal move, for the side that makes it."""
    return {cell: -value(board.play(cell)) for cell in board.legal_moves}


def optimal_moves(board: Board) -> tuple[int, ...]:
    """The moves that keep the value."""
    best = value(board)
    return tuple(cell for cell, worth in move_values(board).items() if worth == best)


def depth(board: Board) -> int:
    """The fewest plies of lookahead at which only optimal moves score best.

    0 means that no move is wrong; 1, take a win; 2, block; 3, fork.
    """
    board.require_playable()
    return int(solve(board.game).depths[encode(board.cells)])
