from functools import cache
from random import Random

import pytest

from engines.lookahead import Lookahead
from scenarios.board import Board


@pytest.fixture(scope="session")
def lookahead():
    """Each move's score in a plain search of so many plies, and its candidates."""

    @cache
    def search(board, plies):
        engine = Lookahead(plies)
        engine.setup(board.game, 0)
        return engine.explain(board)

    return search


@pytest.fixture(scope="session")
def careful_games(lookahead):
    """The boards of random games in which neither side wins, or allows a win, if it can help it."""

    @cache
    def play(game, count):
        random, boards = Random(0), []
        for _ in range(count):
            board = Board.empty(game)
            while not board.is_finished:
                boards.append(board)
                quiet = [cell for cell, score in lookahead(board, 2).scores.items() if not score]
                board = board.play(random.choice(quiet or board.legal_moves))
        return list(dict.fromkeys(boards))

    return play
