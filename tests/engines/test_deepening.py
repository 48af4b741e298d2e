"""The two deepening searches, against `lookahead` and the oracle."""

from contextlib import closing

import pytest

from engines.deepening import Deepening
from engines.prolog.engine import PrologDeepening
from scenarios.board import Board
from scenarios.game import NAMED_GAMES, Game
from tests.truth import optimal_moves

SEARCHES = {
    "nodes": lambda budget: Deepening(nodes=budget),
    "inferences": lambda budget: PrologDeepening(inferences=budget),
}
BUDGETS = {"nodes": (1, 12, 40, 150, 600, 2500), "inferences": (1, 900, 2000, 5000, 12_000, 40_000)}
both = pytest.mark.parametrize("unit", SEARCHES)


def ready(engine, game):
    engine.check(game)
    engine.setup(game, 0)
    return closing(engine)


@both
@pytest.mark.parametrize(
    ("name", "most_empty"),
    [
        ("3,3,3", 6),
        ("3,3,3,misere", 6),
        ("4,4,3,gravity", 12),
        ("3,4,3,gravity,misere", 8),
        pytest.param("cubes", 7, marks=pytest.mark.slow),
        pytest.param("5,5,4", 7, marks=pytest.mark.slow),
        pytest.param("connect4", 10, marks=pytest.mark.slow),
        pytest.param("8,8,6,gravity", 7, marks=pytest.mark.slow),
    ],
)
def test_the_candidates_are_lookaheads_at_the_depth_that_was_finished(
    unit, name, most_empty, careful_games, lookahead
):
    game, depths = Game.parse(name), set()
    boards = [board for board in careful_games(game, 12) if board.cells.count(".") <= most_empty]
    for budget in BUDGETS[unit]:
        with ready(SEARCHES[unit](budget), game) as engine:
            for board in boards:
                decision = engine.decide(board)
                expected = lookahead(board, decision.costs["plies"]).decision
                assert decision.candidates == expected.candidates, board
                assert decision.costs[unit] <= budget or (unit, budget) == ("inferences", 1)
                depths.add(decision.costs["plies"])
    assert depths >= {0, 1, 2, 3, 4}


@both
@pytest.mark.parametrize("name", ["3,3,3", "3,3,3,misere", "3,4,3,gravity"])
def test_with_budget_enough_every_candidate_is_optimal(unit, name, careful_games):
    game = Game.parse(name)
    with ready(SEARCHES[unit](10**9), game) as engine:
        for board in careful_games(game, 12):
            assert set(engine.decide(board).candidates) <= set(optimal_moves(board)), board


@pytest.mark.parametrize("kind", [Deepening, PrologDeepening])
@pytest.mark.parametrize("name", [*NAMED_GAMES, "8,8,3"])
def test_the_default_budget_finishes_two_plies_where_there_are_most_moves(kind, name):
    game = Game.parse(name)
    with ready(kind(), game) as engine:
        assert engine.decide(Board.empty(game)).costs["plies"] >= 2


@both
def test_it_stops_at_a_win_and_says_how_far_it_looked(unit):
    with ready(SEARCHES[unit](10**6), Game()) as engine:
        explanation = engine.explain(Board("xo..x...o"))
        assert engine.traits.counters[0].name == unit
    assert explanation.decision.candidates == (3, 6)
    assert "looked 3 plies ahead" in explanation.evidence


@both
def test_a_budget_must_be_positive(unit):
    with pytest.raises(ValueError, match=f"{unit} must be"):
        SEARCHES[unit](0)
