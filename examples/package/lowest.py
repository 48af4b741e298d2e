from noughts import Board


def choose(board: Board) -> int:
    """Take the lowest free cell."""
    return board.legal_moves[0]
