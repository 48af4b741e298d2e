"""The truth about one board, in the forms in which tests ask for it."""

from scenarios.oracle import label


def value(board):
    """Of any board, finished or not."""
    if board.is_finished:
        return {board.to_move: 1, board.opponent: -1}.get(board.winner or "", 0)
    return max(move_values(board).values())


def move_values(board):
    """The value of each legal move, for the side that makes it."""
    return {} if board.is_finished else label(board).move_values(board)


def optimal_moves(board):
    """The moves that keep the value."""
    worth = move_values(board)
    return tuple(cell for cell in worth if worth[cell] == max(worth.values()))


def depth(board):
    return label(board).depth
