from collections import Counter

import numpy as np
import pytest

from engines import Decision, EngineError
from harness.execution.verdict import hint, judge
from harness.model.outcome import LONGEST_TRANSCRIPT, shortened
from scenarios.board import Board
from scenarios.game import Game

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


@pytest.mark.parametrize(
    ("answer", "status", "weights"),
    [
        ({3: 0.25, 2: 0.75}, "ok", {2: 0.75, 3: 0.25}),
        ({np.int64(2): np.float32(3), 3: 1, 5: 0}, "ok", {2: 0.75, 3: 0.25}),
        ({2: 0.5, 4: 0.5}, "ok", {2: 0.5, 4: 0.5}),
        (Decision([2], weights={2: 1, None: 3}), "ok", {2: 0.25}),
        (Decision([3, 2, 3], weights=np.array([1, 2, 1])), "ok", {2: 0.5, 3: 0.5}),
        ({4: 0.5, 9: 0.5}, "illegal", {4: 0.5, 9: 0.5}),
        ({2: 0}, "no_move", {}),
        ({}, "no_move", {}),
    ],
)
def test_weights_become_probabilities(answer, status, weights):
    outcome = judge(answer, BOARD, seed=0)
    assert outcome.status == status
    assert dict(zip(outcome.candidates, outcome.weights or (), strict=True)) == weights


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({2: -0.1, 3: 1.1}, "gave cell 2 the weight -0.1"),
        ({2: float("nan")}, "gave cell 2 the weight nan"),
        ({2: "0.5"}, "must be a finite number"),
        ({2: 1e308, 3: 1e308}, "too large"),
        ({"2": 1}, "which is not a cell"),
        (Decision([2, 3], weights=[1]), "1 weights for 2 candidates"),
        (np.full(9, 1 / 9), "dict(enumerate(vector))"),
        (np.full((3, 3), 1 / 9), "policy vector"),
        (np.full((1, 9), 1 / 9), "policy vector"),
    ],
)
def test_bad_weights_are_illegal_and_say_why(answer, cause):
    outcome = judge(answer, BOARD, seed=0)
    assert outcome.status == "illegal"
    assert cause in outcome.message


def test_the_move_follows_the_weights_and_an_illegal_draw_is_not_replaced():
    answer = {2: 0.6, 3: 0.1, 4: 0.3}
    moves = Counter(judge(answer, BOARD, seed).move for seed in range(2000))
    shares = {move: count / 2000 for move, count in moves.items()}
    assert shares == pytest.approx({2: 0.6, 3: 0.1, None: 0.3}, abs=0.03)


def test_a_long_transcript_keeps_both_ends():
    transcript = judge(Decision([2], transcript=f"Q{'.' * 10**6}A\ud800"), BOARD, 0).transcript
    assert len(transcript) <= LONGEST_TRANSCRIPT
    assert (transcript[0], transcript[-2:]) == ("Q", "A?")
    assert "900,045 characters are left out" in transcript


def test_each_long_reply_keeps_its_heading_and_its_last_line():
    replies = [f"[reply {n} of 3: cell {n}]\n{'So. ' * 900}\nAnswer: {n}" for n in (1, 2, 3)]
    cut = shortened("\n\n".join(["[prompt]\nYour move.", *replies]), 6000)
    ends = [(lines[0], lines[-1]) for lines in map(str.splitlines, cut.split("\n\n"))]
    assert ends[1:] == [(f"[reply {n} of 3: cell {n}]", f"Answer: {n}") for n in (1, 2, 3)]
    assert len(cut) <= 6000


@pytest.mark.parametrize(
    ("answer", "status", "move", "message"),
    [
        (36, "ok", 36, None),
        (0, "illegal", None, "column 1 is full"),
        ({0: 1}, "illegal", None, "column 1 is full"),
        (
            Decision([-1], message="no column 9"),
            "illegal",
            None,
            "the move is off the board; no column 9",
        ),
        (3, "illegal", 3, "a mark in column 4 lands on cell 38, not on cell 3"),
    ],
)
def test_under_gravity_a_move_is_the_cell_on_which_the_mark_lands(answer, status, move, message):
    outcome = judge(answer, Board.parse("111111", Game.parse("connect4")), seed=0)
    assert (outcome.status, outcome.move, outcome.message) == (status, move, message)


def test_an_engine_that_answers_with_columns_gets_a_hint():
    boards = [Board.parse(columns, Game.parse("connect4")) for columns in "12345"]
    assert "look like columns" in hint({board: judge(3, board, 0) for board in boards})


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


@pytest.mark.parametrize(
    ("weights", "status", "message"),
    [
        ({2: 1, 0: 1, None: 1}, "ok", "cut off"),
        ({0: 1, None: 2}, "illegal", "cell 0 is taken; cut off"),
        ({0: 1}, "illegal", "cell 0 is taken"),
        ({1: 1, 2: 1, 3: 1}, "ok", None),
    ],
)
def test_a_share_for_no_move_keeps_its_reason(weights, status, message):
    outcome = judge(Decision([], weights=weights, message="cut off"), BOARD, 0)
    assert (outcome.status, outcome.message) == (status, message)
