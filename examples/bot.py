"""An engine as a function: noughts run -e examples/bot.py:choose"""

from noughts import Board


def choose(board: Board) -> list[int]:
    """Take a win if there is one, and otherwise anything."""
    wins = [cell for cell in board.legal_moves if board.play(cell).winner == board.to_move]
    return wins or list(board.legal_moves)
