import logging
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.classes import canonical_board, is_reserved
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.oracle import label
from scenarios.playouts import batches
from scenarios.problems import problems
from scenarios.suites import Suite

LARGE, CONNECT4 = Game(5, 5, 4), Game.parse("connect4")


def classes(suite):
    return set(suite.oracle.canonical_boards(suite.ids))


@pytest.mark.parametrize("game", [Game.parse("cubes"), LARGE, CONNECT4], ids=str)
def test_problems_are_true_even_distinct_and_nested(game):
    few, many, other = (list(problems(game, n, seed=s)) for n, s in [(11, 0), (40, 0), (11, 1)])
    assert few == many[:11] != other
    assert [truth.depth for _, truth in many] == 5 * list(range(1, 9))
    assert all(label(Board(cells, game)) == truth for cells, truth in many)
    assert len({canonical_board(cells, game) for cells, _ in many}) == 40


def test_the_depths_can_be_chosen():
    suite = Suite.problems(CONNECT4, 5, depths=[11, 3, 3])
    assert (suite.oracle.depths(suite.ids).tolist(), suite.note) == ([3, 11, 3, 11, 3], "")


def test_a_depth_that_runs_out_is_named_and_leaves_its_turns_to_the_others():
    suite = Suite.named("problems:80")
    counts = Counter(suite.oracle.depths(suite.ids).tolist())
    assert counts == {1: 17, 2: 17, 3: 16, 4: 16, 5: 8, 6: 6}
    assert "8 of depth 5, 6 of depth 6, 0 of depth 7, 0 of depth 8." in suite.note
    assert (suite.name, suite.drawing[:2], suite.is_sample) == (
        "problems:80",
        ("problems", 80),
        True,
    )


def test_a_small_game_gives_all_that_it_has():
    suite, train = Suite.named("problems:1000"), Suite.named("train")
    assert classes(suite) == classes(train) & classes(Suite.named("decisive"))
    assert f"{len(suite)} of the 1,000 problems" in suite.note


@pytest.mark.slow
def test_a_depth_that_playouts_never_give_runs_out():
    suite = Suite.problems(CONNECT4, 4, depths=[1, 60])
    assert (len(suite), "0 of depth 60" in suite.note) == (4, True)


@pytest.mark.parametrize("name", ["3,3,3", "cubes,misere", "3,4,3"])
def test_no_ladder_of_a_solved_game_can_hold_a_problem_or_a_board_of_train(name):
    game = Game.parse(name)
    every_ladder = classes(Suite.named("ladder:100000", game))
    assert not every_ladder & classes(Suite.named("problems:5000", game, seed=3))
    assert not every_ladder & classes(Suite.named("train", game))


@pytest.mark.parametrize("game", [LARGE, CONNECT4], ids=str)
def test_a_large_game_keeps_ladders_and_problems_in_different_halves(game):
    for name, reserved in (("ladder:1", True), ("problems:40", False)):
        suite = Suite.named(name, game)
        assert set(is_reserved(*suite.oracle.sides(suite.ids), game)) == {reserved}


@pytest.mark.parametrize("name", ["5,5,4", "connect4", "qubic"])
def test_the_halves_are_about_equal_and_never_part_a_class(name):
    game = Game.parse(name)
    kept, rest = (next(batches(game, "any", reserved)) for reserved in (True, False))
    assert 0.8 < len(kept.own) / len(rest.own) < 1.25
    for sides in islice(zip(kept.own.tolist(), kept.other.tolist(), strict=True), 100):
        cells = "".join(
            ".xo"[(sides[0] >> c & 1) + 2 * (sides[1] >> c & 1)] for c in range(game.size)
        )
        twin = canonical_board(cells, game)
        masks = [[sum(1 << c for c in range(game.size) if twin[c] == mark)] for mark in "xo"]
        assert is_reserved(*np.array(masks, np.uint64), game).all()


def test_problems_stream_with_their_progress(caplog):
    with caplog.at_level(logging.INFO, "scenarios.problems"):
        assert len(list(islice(problems(CONNECT4, 100_000, depths=[2]), 200))) == 200
    assert [record.progress for record in caplog.records] == [0.001, 0.002]


@pytest.mark.parametrize(
    ("count", "depths", "cause"),
    [
        (0, [1], "1 to 100,000"),
        (100_001, [1], "1 to 100,000"),
        (5, [], "one or more depths"),
        (5, [0, 1], "from 1 to 64"),
        (5, "34", "whole number"),
    ],
)
def test_a_bad_request_is_refused_at_once(count, depths, cause):
    with pytest.raises(InputError, match=cause):
        problems(STANDARD, count, depths)
