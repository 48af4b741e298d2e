"""Labelling positions one by one, exactly, in games that are too large to be solved whole.

The other modules here load numba, so they are imported only when there is a board to search.
"""

from typing import NamedTuple

from scenarios.board import Board
from scenarios.game import cells_of

BUDGET = 1_000_000  # nodes for a board of the user's, unless the user allows more


class Label(NamedTuple):
    """The truth about one position. The legal moves in neither mask lose."""

    depth: int
    winning: int
    drawing: int

    def move_values(self, board: Board) -> dict[int, int]:
        """The value of each legal move, for the side that makes it."""
        worth = dict.fromkeys(cells_of(self.winning), 1) | dict.fromkeys(cells_of(self.drawing), 0)
        return {cell: worth.get(cell, -1) for cell in board.legal_moves}
