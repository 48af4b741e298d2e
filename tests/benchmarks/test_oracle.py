"""Enumerating and solving whole games, with no cached table."""

import tracemalloc
from time import perf_counter

import pytest

from scenarios.game import Game
from scenarios.solution import UNREACHABLE, compute

pytestmark = pytest.mark.benchmark(group="oracle")


def test_solving_against_openspiels_enumeration(benchmark, ratio):
    pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")
    from open_spiel.python.algorithms.get_all_states import get_all_states

    began = perf_counter()
    states = get_all_states(pyspiel.load_game("mnk", {"m": 4, "n": 3, "k": 3}), to_string=str)
    theirs = perf_counter() - began
    solution = benchmark(compute, Game(3, 4, 3))
    assert (solution.scores != UNREACHABLE).sum() == len(states)
    ratio(
        "OpenSpiel enumerating 3,4,3 over us solving it", theirs / benchmark.stats["median"], "≥ 10"
    )


def test_a_solved_game_against_the_release(ratio, measure, released, tmp_path):
    words = ("positions", "--game", "4,4,4", "--suite", "graded:1000")
    before = measure(*words, XDG_CACHE_HOME=str(tmp_path / "old"), PYTHONPATH=str(released))
    after = measure(*words, XDG_CACHE_HOME=str(tmp_path / "new"))
    for old, new in zip(before.out.splitlines(), after.out.splitlines(), strict=True):
        assert new.split(",")[:7] == old.split(",")[:7]  # up to the class, which has been corrected
    ratio(
        "time to solve 4,4,4 and list a suite, over the release's",
        after.seconds / before.seconds,
        "≤ 1",
    )


def test_solving_the_largest_game(benchmark, ratio):
    tracemalloc.start()
    solution = benchmark.pedantic(compute, (Game(4, 4, 4),))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(solution.positions) == 9_062_619
    ratio("seconds to solve 4,4,4", benchmark.stats["median"], target="< 15")
    ratio("GB at the peak, solving 4,4,4", peak / 1e9, target="< 2")
