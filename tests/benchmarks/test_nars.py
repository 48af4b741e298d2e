"""The built-in reasoner's time for a board, against that of the first release."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from scenarios.suites import Suite

CHECKOUT = Path(__file__).parents[2]
ROUNDS = 3

# It runs in either source tree. It prints the processor time, and then each board's candidates.
PROGRAM = """
import sys, time
from engines.nars import engine
from scenarios.board import Board
from scenarios.game import STANDARD

assert engine.__file__.startswith(sys.argv[1]), engine.__file__
player = getattr(engine, sys.argv[2])()
player.setup(STANDARD, 0)
boards = [Board(cells) for cells in sys.argv[3:]]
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


@pytest.mark.parametrize(
    ("engine", "baseline", "target"),
    [("NarsV1", "NarsV1", ""), ("NarsV2", "NarsV2", "≤ 0.33"), ("NarsTactics", "NarsV2", "")],
)
def test_time_for_a_board_against_the_first_release(
    benchmark, ratio, released, engine, baseline, target
):
    boards = list(Suite.named("sample:100"))
    before, after = [], []

    def one_round():
        before.append(play(released, baseline, boards))
        after.append(play(CHECKOUT, engine, boards))

    benchmark.pedantic(one_round, rounds=ROUNDS)
    (old_time, old_moves), (new_time, new_moves) = min(before), min(after)
    if engine == baseline:
        assert new_moves == old_moves
    ratio(f"{engine}: time for a board over f432377's {baseline}", new_time / old_time, target)
