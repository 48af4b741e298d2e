from statistics import mean

import pytest

from engines.lookahead import Lookahead
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import depth, optimal_moves


def ready(plies, game=STANDARD):
    engine = Lookahead(plies)
    engine.setup(game, 0)
    return engine


def score(engine, board):
    optimal = optimal_moves(board)
    return mean(cell in optimal for cell in engine.decide(board).candidates)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plies", "known"), [(0, 41.47), (2, 41.47), (3, 68.90), (4, 86.78), (5, 95.72), (6, 100)]
)
def test_known_accuracies_on_deep_positions(plies, known):
    engine = ready(plies)
    assert round(100 * mean(score(engine, board) for board in Suite.named("deep")), 2) == known


@pytest.mark.parametrize(
    "game", [Game(3, 4, 3), Game(2, 6, 3), Game(4, 4, 3, gravity=True)], ids=str
)
def test_it_is_right_from_a_positions_depth_on_and_not_before(game):
    for board in Suite.named("graded:2", game):
        if (needed := depth(board)) <= 6:
            assert score(ready(needed - 1, game), board) < score(ready(needed, game), board) == 1


@pytest.mark.slow
def test_nodes_are_the_moves_tried_and_start_afresh_on_each_board():
    engine = ready(2)
    assert [engine.decide(Board.empty()).costs["nodes"] for _ in range(2)] == [9 + 9 * 8] * 2
    assert ready(9).decide(Board.empty()).costs["nodes"] == 549_946 - 1  # the tree less its root


def test_it_explains_with_each_moves_score():
    assert ready(2).explain(Board("xx.oo....")).scores == {2: 1, 5: 0, 6: -1, 7: -1, 8: -1}


def test_negative_plies_are_refused():
    with pytest.raises(ValueError, match="0 or more"):
        Lookahead(-1)
