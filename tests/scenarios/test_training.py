from pathlib import Path

import pytest

import noughts
from engines.greedy import Greedy
from scenarios.classes import canonical_board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite, training_suite
from tests.harness.stored_runs import answer, store
from tests.scenarios import guessers
from tests.truth import optimal_moves

LARGE = Game(5, 5, 4)
DISGUISE = Game.parse(str(Path(__file__).parents[2] / "examples" / "disguise.toml"))


def classes(suite):
    return {canonical_board(board.cells, suite.game) for board in suite}


@pytest.mark.parametrize(
    ("game", "name"), [(STANDARD, "test"), (STANDARD, "graded:3"), (LARGE, "problems:20")], ids=str
)
def test_examples_are_decisive_nested_and_apart_from_the_run(game, name):
    tested = Suite.named(name, game)
    few, many, other = (
        training_suite(game, n, seed, tested) for n, seed in [(10, 0), (60, 0), (10, 1)]
    )
    assert list(few) == list(many)[:10] != list(other)
    assert len(set(many)) == 60
    assert many.oracle.depths(many.ids).min() >= 1
    assert not classes(many) & classes(tested)
    if game == STANDARD:
        assert set(many) <= set(Suite.named("train"))


@pytest.mark.parametrize(
    "name", ["3,3,3", "cubes,misere", pytest.param("connect4", marks=pytest.mark.slow)]
)
def test_examples_are_the_same_beside_any_ladder_and_meet_none(name):
    game = Game.parse(name)
    examples = training_suite(game, 200, 0, None)
    for size, seed in [("ladder:1", 0), ("ladder:2", 0), ("ladder:1", 1)]:
        ladder = Suite.named(size, game, seed)
        assert training_suite(game, 200, 0, ladder).digest == examples.digest
        assert not classes(examples) & classes(ladder)


def test_the_whole_game_leaves_no_examples_of_its_own():
    with pytest.raises(InputError, match="--suite test"):
        training_suite(STANDARD, 1, 0, Suite.named("all"))
    assert len(training_suite(Game(3, 4, 3), 5, 0, Suite.named("all"))) == 5


@pytest.mark.slow
def test_a_lookup_table_gains_nothing_on_test(tmp_path):
    """The table is told every twin of its examples."""
    game = Game.parse("cubes")
    examples = training_suite(game, 10_000, 0, Suite.named("test", game))
    known = classes(examples)

    def look_up(board, _):
        is_known = canonical_board(board.cells, game) in known
        return answer(optimal_moves(board) if is_known else board.legal_moves)

    store(tmp_path / "test", {"table": look_up}, "test", game=game)
    store(tmp_path / "seen", {"table": look_up}, "graded:20", game=game)
    reach = {name: noughts.report(tmp_path / name)["reach"].item() for name in ("test", "seen")}
    assert reach["test"] == 0
    assert reach["seen"] > 3


def test_an_engine_that_uses_only_the_lines_scores_the_same_in_disguise(tmp_path):
    engines = {
        "greedy": lambda board, _: answer(Greedy().decide(board).candidates),
        "own lines": lambda board, _: answer(guessers.own_lines(board)),
    }
    plain, disguised = (
        noughts.report(store(tmp_path / str(place), engines, "deep", game=game))[
            "accuracy"
        ].tolist()
        for place, game in enumerate((STANDARD, DISGUISE))
    )
    assert plain == pytest.approx(disguised)
    assert all(0.5 < accuracy < 1 for accuracy in plain)
