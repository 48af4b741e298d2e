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
