"""`nars-learner`, taught by examples from the oracle."""

import random
from functools import cache
from statistics import mean

import pytest

from engines import Example
from engines.nars import learner
from engines.nars.learner import NarsLearner
from engines.nars.reasoner.scripts.script import Script
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import depth, optimal_moves, value

MISERE = Game(misere=True)


def example(board):
    return Example(board, optimal_moves(board), value(board))


def taught(examples, game=STANDARD):
    engine = NarsLearner()
    engine.setup(game, 0)
    engine.fit(examples)
    return engine


@cache
def trained(game):
    boards = [board for board in Suite.named("train", game) if depth(board)]
    return taught([example(board) for board in random.Random(0).sample(boards, 200)], game)


def score(engine, board):
    optimal = optimal_moves(board)
    return mean(cell in optimal for cell in engine.decide(board).candidates)


@pytest.mark.parametrize("engine", [NarsLearner, lambda: taught([])], ids=["no fit", "none"])
def test_without_examples_every_free_cell_ties(engine):
    engine = engine()
    for board in [Board("xx.oo...."), Board("xo..x...o"), Board("xx.oo....", MISERE)]:
        assert engine.decide(board).candidates == board.legal_moves
    assert "Beliefs: none" in engine.explain(Board.empty()).evidence
    assert engine.traits.note == ""


def test_it_is_not_told_whether_a_line_wins_or_loses():
    rule_set = NarsLearner().rule_set()
    assert rule_set.rules(STANDARD) == rule_set.rules(MISERE)


@pytest.mark.slow
@pytest.mark.parametrize("game", [STANDARD, MISERE], ids=str)
@pytest.mark.parametrize("plies", [1, 2, 3])
def test_it_learns_to_play_positions_that_it_has_not_seen(game, plies):
    boards = [board for board in Suite.named("test", game) if depth(board) == plies]
    sample = random.Random(0).sample(boards, min(40, len(boards)))
    assert mean(score(trained(game), board) for board in sample) >= 0.8


def test_a_belief_weighs_each_cell_that_has_the_property_as_one_piece_of_evidence():
    # Cell 5 blocks on the first two boards, and cell 2 on the last. Only there is blocking right.
    boards = [Board("xx.oo...."), Board("...oo.xx."), Board("xx..o....")]
    beliefs = dict(taught([Example(b, (8 if b[6] == "x" else 2,), 1) for b in boards]).beliefs)
    assert beliefs["<blocks --> good>"] == pytest.approx((1 / 3, 3 / 4), abs=1e-3)
    assert beliefs["<blocks --> bad>"] == pytest.approx((2 / 3, 3 / 4), abs=1e-3)
    assert beliefs["<completes --> good>"] == pytest.approx((1, 2 / 3), abs=1e-3)


def test_a_lesson_is_answered_by_the_rule_of_induction(monkeypatch):
    questions = []
    ask = learner.Reasoner.ask
    monkeypatch.setattr(
        learner.Reasoner, "ask", lambda *given: questions.append(ask(*given)) or questions[-1]
    )
    learner._induced.cache_clear()
    taught([example(Board("xx.oo...."))])
    lessons = [question for question in questions if not question.term.variables]
    assert {question.answer.rule for question in lessons} == {"induction"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "game", "candidates"),
    [
        ("xxx.ooo.........", "4,4,4", (3,)),
        ("xo." + "x.." + ".o." + "xo.", "cubes", (6,)),
        ("o..x...", "1,7,3", (2, 4)),  # a fork whose threats share a mark
    ],
)
def test_what_it_learned_in_one_game_serves_in_another(cells, game, candidates):
    engine = taught([], Game.parse(game))
    engine.fit([example(board) for board in Suite.named("decisive:200")])
    assert engine.decide(Board(cells, Game.parse(game))).candidates == candidates


@pytest.mark.slow
def test_explain_shows_the_beliefs_and_which_decided():
    board = Board("xx.oo....")
    for game, verdict in ((STANDARD, "good"), (MISERE, "bad")):
        explanation = trained(game).explain(Board(board.cells, game))
        assert explanation.decision == trained(game).decide(Board(board.cells, game))
        assert "\n  <stops-fork --> good>. %0." in explanation.evidence
        assert f"(x2y2):\n  decided by <completes --> {verdict}>. %1.00;" in explanation.evidence


def test_the_script_holds_the_beliefs_and_repeats_the_answers():
    explanation = trained(STANDARD).explain(Board("xx.oo...."))
    answers = Script.parse(explanation.script).run(lambda *_: None, extra_steps=0)
    winning = next(iter(answers.values()))
    assert winning.term == "<(*,{x2y2},good) --> move>"
    assert winning.truth.expectation == pytest.approx(explanation.scores[2], abs=1e-6)
