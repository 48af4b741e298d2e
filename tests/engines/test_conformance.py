"""What every engine in the registry must do."""

from contextlib import closing

import pytest
from hypothesis import given

from engines import Unavailable, UnsupportedGame
from engines.registry import BUILT_IN, DEFAULT, load
from engines.spec import Spec
from harness.execution.session import started
from harness.execution.workers.messages import Launch
from harness.testing import finished_boards
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite


@pytest.fixture(params=BUILT_IN, scope="module")
def name(request):
    try:
        load(Spec(request.param)).engine.check(STANDARD)
    except Unavailable as error:
        if request.param in DEFAULT:
            raise
        pytest.skip(str(error))
    return request.param


@pytest.fixture(scope="module")
def engine(name):
    with closing(load(Spec(name)).engine) as loaded:
        loaded.setup(STANDARD, seed=0)
        yield loaded


def examples(name):
    return 60 if name in DEFAULT else 8  # the others take up to a second for a board


def test_every_cost_is_declared(engine):
    costs = engine.decide(Board("o...x.x..")).costs
    assert set(costs) <= {counter.name for counter in engine.traits.counters}


@pytest.mark.slow
def test_moves_are_legal(name, noughts):
    noughts.assert_legal(name, examples=examples(name))


@pytest.mark.slow
def test_answers_are_the_same_on_a_repeat_and_in_any_order(name, noughts):
    noughts.assert_repeatable(name, examples=examples(name) // 2)


@pytest.mark.slow
def test_answers_and_costs_are_the_same_alone_and_in_a_batch(name):
    boards = [board.cells for board in Suite.named("sample:6")]
    with started(Launch(Spec(name))) as engine:
        alone = [engine.ask(board)._replace(seconds=None) for board in boards]
        batch = [outcome._replace(seconds=None) for outcome in engine.ask_many(boards[::-1])]
    assert alone == batch[::-1]


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["gravity", "misere"])
def test_another_rule_is_either_refused_or_played_legally(name, rule, careful_games):
    game = Game.parse(f"3,3,3,{rule}")
    with closing(load(Spec(name)).engine) as engine:
        try:
            engine.check(game)
        except UnsupportedGame:
            assert name not in ("random", "lookahead", "deepening")
            assert not name.startswith("prolog")
            return
        engine.setup(game, seed=0)
        for board in careful_games(game, 1):
            assert set() < set(engine.decide(board).candidates) <= set(board.legal_moves), board


@given(board=finished_boards())
def test_a_finished_board_is_refused(engine, board):
    with pytest.raises(InputError, match="is finished"):
        engine.decide(board)
