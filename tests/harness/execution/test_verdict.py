from collections import Counter

import numpy as np
import pytest

from engines import Decision, EngineError
from harness.execution.verdict import judge
from scenarios.board import Board

BOARD = Board("o...x.x..")


@pytest.mark.parametrize(
    ("answer", "status", "candidates"),
    [
        (2, "ok", "2"),
        (np.int64(2), "ok", "2"),
        (np.array(2), "ok", "2"),
        (np.array([3, 2]), "ok", "2 3"),
        ({2, 3}, "ok", "2 3"),
        ([2, 2], "ok", "2"),
        (Decision([8]), "ok", "8"),
        (None, "no_move", ""),
        ([], "no_move", ""),
        (4, "illegal", "4"),
        (-1, "illegal", "-1"),
        (9, "illegal", "9"),
        ([2, 4], "illegal", "2 4"),
        (2.0, "illegal", ""),
        ("2", "illegal", ""),
        (True, "illegal", ""),
        ([[2]], "illegal", ""),
        (10**30, "illegal", ""),
    ],
)
def test_what_an_answer_amounts_to(answer, status, candidates):
    outcome = judge(answer, BOARD, seed=0)
    assert (outcome.status, outcome.candidates) == (status, tuple(map(int, candidates.split())))


def test_ties_are_broken_evenly_by_the_seed():
    moves = Counter(judge([1, 2, 3], BOARD, seed).move for seed in range(600))
    assert set(moves) == {1, 2, 3}
    assert all(160 <= count <= 240 for count in moves.values())


def test_costs_are_kept_when_the_move_fails():
    assert judge(Decision([], {"steps": np.int32(7)}), BOARD, 0).costs == {"steps": 7}


@pytest.mark.parametrize("costs", [{"steps": "many"}, {"steps": float("nan")}, {1: 1}, [1]])
def test_costs_that_are_not_numbers_are_an_error(costs):
    with pytest.raises(EngineError, match="finite numbers"):
        judge(Decision([2], costs), BOARD, 0)
