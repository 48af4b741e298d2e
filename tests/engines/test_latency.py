"""A timed board must gain nothing from earlier boards. Work is counted here, and never timed."""

import json
import subprocess
import sys

import pytest

# Any cache, in C or in Python, saves calls. A fresh process has none that other tests have filled.
COUNT_CALLS = """
import gc, json, sys
from engines import Board, Example, Game
from engines.registry import load
from engines.spec import Spec

def calls(engine, board):
    events = []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    engine.decide(board)
    sys.setprofile(None)
    return events.count("call") + events.count("c_call")

game = Game.parse(sys.argv[1])
boards = [Board.empty(game)]
for turn in range(4):
    moves = boards[-1].legal_moves
    boards.append(boards[-1].play(moves[turn * turn % len(moves)]))
boards = boards[:0:-1]
counts = {}
for spec in sys.argv[2:]:
    engine = load(Spec(spec)).engine
    engine.setup(game, 0)
    if hasattr(engine, "fit"):
        engine.fit([Example(board, board.legal_moves[:1], 0) for board in boards])
    gc.collect()
    gc.disable()  # a collection calls finalisers
    counts[spec] = [calls(engine, board) for board in boards + boards[::-1]]
print(json.dumps(counts))
"""


@pytest.mark.parametrize(
    ("game", "specs"),
    [
        ("3,3,3", "random rules lookahead prolog nars-v1 nars-v2 nars-tactics nars-v2,steps=600"),
        pytest.param("3,3,3", "nars-learner nengo-race nengo-pe", marks=pytest.mark.slow),
        ("3,3,3,gravity", "deepening prolog-deepening nars-tactics"),
        pytest.param("5,5,4", "nars-v2 nars-tactics", marks=pytest.mark.slow),
    ],
)
def test_a_board_takes_the_same_work_whatever_came_before(game, specs):
    command = [sys.executable, "-c", COUNT_CALLS, game, *specs.split()]
    counts = json.loads(subprocess.check_output(command))
    assert list(counts) == specs.split()
    for spec, there_and_back in counts.items():
        assert min(there_and_back) > 0
        assert there_and_back == there_and_back[::-1], spec
