"""The NARS engines' time for a board against the release's, and what the learner learns."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

import pytest

from engines import Example
from engines.nars.learner import NarsLearner
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import depth, optimal_moves, value

CHECKOUT = Path(__file__).parents[2]
ROUNDS = 3

# It runs in either source tree. It prints the processor time, and then each board's candidates.
PROGRAM = """
import sys, time
from engines.nars import engine
from scenarios.board import Board

assert engine.__file__.startswith(sys.argv[1]), engine.__file__
player = getattr(engine, sys.argv[2])()
boards = [Board(cells) for cells in sys.argv[3:]]
player.setup(boards[0].game, 0)
start = time.process_time()
decisions = [player.decide(board) for board in boards]
print(time.process_time() - start)
print([tuple(decision.candidates) for decision in decisions])
"""


def play(tree, engine, boards):
    """The processor time that an engine of this source tree takes, and its moves."""
    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, str(tree), engine, *map(str, boards)],
        cwd=tree,
        env={**os.environ, "PYTHONPATH": str(tree)},
        text=True,
    )
    seconds, moves = output.splitlines()
    return float(seconds), moves


@pytest.mark.parametrize("engine", ["NarsV1", "NarsV2", "NarsTactics"])
def test_time_for_a_board_against_the_release(benchmark, ratio, released, engine):
    boards = list(Suite.named("sample:500"))
    before, after = [], []

    def one_round():
        before.append(play(released, engine, boards))
        after.append(play(CHECKOUT, engine, boards))

    benchmark.pedantic(one_round, rounds=ROUNDS)
    (old_time, old_moves), (new_time, new_moves) = min(before), min(after)
    assert new_moves == old_moves
    ratio(f"{engine}: time for a board over the release's", new_time / old_time, "≤ 1")


def accuracy(engine, boards):
    """In per cent, with tied candidates sharing the credit."""
    shares = (fmean(c in optimal_moves(b) for c in engine.decide(b).candidates) for b in boards)
    return 100 * fmean(shares)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("game", [STANDARD, Game(misere=True)], ids=str)
def test_what_the_learner_learns_from_a_thousand_examples(ratio, game, seed):
    decisive = [board for board in Suite.named("train", game) if depth(board)]
    boards = random.Random(seed).sample(decisive, 1000)
    examples = [Example(board, optimal_moves(board), value(board)) for board in boards]
    engine, title = NarsLearner(), f"nars-learner, {game}, seed {seed}"
    engine.setup(game, seed)
    start = time.process_time()
    engine.fit(examples)
    ratio(f"{title}: CPU seconds to fit", time.process_time() - start, "< 30")
    for plies in (1, 2, 3):
        unseen = [board for board in Suite.named("test", game) if depth(board) == plies]
        ratio(f"{title}: accuracy at depth {plies}", accuracy(engine, unseen), "≥ 80")
    if game == STANDARD:
        larger = [b for b in Suite.named("graded:100", Game(4, 4, 4), seed) if depth(b) == 1]
        ratio(f"{title}: accuracy at depth 1 of 4,4,4", accuracy(engine, larger), "> 90")
