"""Players that take a win, a block or a fork, and otherwise only weigh each cell's lines.

They share no code with the guesser against which ladders are drawn.
"""

from collections import Counter

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from engines.lookahead import Lookahead


def gaps(board, mark):
    """The empty cells of each line that `mark` could still hold."""
    lines = [line for line in board.game.lines if all(board[c] in (mark, ".") for c in line)]
    return [[cell for cell in line if board[cell] == "."] for line in lines]


def lookahead(board, plies):
    engine = Lookahead(plies)
    engine.setup(board.game, 0)
    return list(engine.decide(board).candidates)


def plain_moves(board):
    """The wins, blocks or forks; and if there is none, the moves that do not lose at once."""
    safe = lookahead(board, 2)
    if board.game.gravity or len(safe) < len(board.legal_moves):
        return lookahead(board, 3) if board.game.gravity else safe
    pairs = {tuple(gap) for gap in gaps(board, board.to_move) if len(gap) == 2}
    threats = Counter(cell for pair in pairs for cell in pair)
    return [cell for cell in safe if threats[cell] > 1] or safe


def best(cells, score):
    scores = {cell: score(cell) for cell in cells}
    return [cell for cell in cells if scores[cell] == max(scores.values())]


def heaviest(cells, lines):
    return best(cells, lambda cell: sum(0.5 ** len(gap) for gap in lines if cell in gap))


def own_lines(board):
    return heaviest(plain_moves(board), gaps(board, board.to_move))


def their_lines(board):
    return heaviest(plain_moves(board), gaps(board, board.opponent))


def second_choice(board):
    """It passes over the cells that `greedy` would take."""
    cells, lines = plain_moves(board), gaps(board, "x") + gaps(board, "o")
    first = heaviest(cells, lines)
    return heaviest([cell for cell in cells if cell not in first] or first, lines)


def line_counts(board):
    """By cell, each side's open lines by their gaps; under gravity also those of the cell above."""
    game = board.game
    counts = np.zeros((game.size, 2, game.k))
    for side, mark in enumerate((board.to_move, board.opponent)):
        for gap in gaps(board, mark):
            counts[gap, side, len(gap) - 1] += 1
    counts = counts.reshape(game.size, -1)
    above = np.vstack([np.zeros_like(counts[: game.columns]), counts[: -game.columns]])
    return np.hstack([counts, above]) if game.gravity else counts


def line_thresholds(board):
    counts = line_counts(board)
    return np.hstack([counts, counts > 0, counts > 1])


def fitted(see, solved):
    """A linear player over what `see` gives, by softmax regression on boards and optimal moves."""
    seen = np.array([see(board) for board in solved])
    cells = range(seen.shape[1])
    is_allowed = np.array([np.isin(cells, lookahead(board, 2)) for board in solved])
    is_optimal = np.array([np.isin(cells, moves) for moves in solved.values()])

    def loss(weights):
        chances, if_right = (
            softmax(np.where(among, seen @ weights, -np.inf), axis=1)
            for among in (is_allowed, is_optimal)
        )
        slope = np.einsum("bc,bcf->f", chances - if_right, seen) + weights
        return weights @ weights / 2 - np.log((chances * is_optimal).sum(axis=1)).sum(), slope

    weights = minimize(loss, np.zeros(seen.shape[2]), jac=True, method="L-BFGS-B").x
    return lambda board: best(plain_moves(board), (see(board) @ weights).round(9).__getitem__)
