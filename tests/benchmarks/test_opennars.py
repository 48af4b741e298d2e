"""The built-in reasoner beside OpenNARS: the same rules on the same boards."""

import os
from statistics import fmean
from time import perf_counter

import pytest

from engines.nars.engine import NarsV1, NarsV2
from engines.nars.opennars.engine import OpenNarsV1, OpenNarsV2
from engines.nars.opennars.installation import SETTING
from scenarios.game import STANDARD
from scenarios.suites import Suite
from tests.truth import optimal_moves

pytestmark = pytest.mark.skipif(
    not os.environ.get(SETTING), reason=f"needs a build of OpenNARS in {SETTING}"
)


def play(engine, boards):
    return [engine.decide(board).candidates for board in boards]


def accuracy(boards, choices):
    """In per cent, with tied candidates sharing the credit."""
    pairs = zip(boards, choices, strict=True)
    return 100 * fmean(fmean(c in optimal_moves(b) for c in cells) for b, cells in pairs)


@pytest.mark.parametrize(
    ("built_in", "opennars", "speed_target", "opennars_beats_chance"),
    [
        (NarsV1(), OpenNarsV1(steps=2000), "≥ 20", False),  # it answers no question there
        (NarsV2(), OpenNarsV2(steps=2000), "about 100", True),
    ],
    ids=["v1", "v2"],
)
def test_built_in_reasoner_against_opennars(
    benchmark, ratio, built_in, opennars, speed_target, opennars_beats_chance
):
    opennars.setup(STANDARD, 0)
    built_in.setup(STANDARD, 0)
    boards = list(Suite.named("decisive:20"))
    play(opennars, boards[:4])  # Java is slow until it has compiled its hot code

    start = perf_counter()
    their_choices = play(opennars, boards)
    their_time = perf_counter() - start
    our_choices = benchmark.pedantic(play, (built_in, boards), rounds=5)
    our_time = benchmark.stats["mean"]  # one round is too short to time alone

    ours, theirs = accuracy(boards, our_choices), accuracy(boards, their_choices)
    name = f"NARS {built_in.version}"
    ratio(f"{name}: OpenNARS's time over the built-in's", their_time / our_time, speed_target)
    ratio(f"{name}: accuracy of the built-in, %", ours, "above OpenNARS's")
    ratio(f"{name}: accuracy of OpenNARS at 2,000 cycles, %", theirs)

    chance = accuracy(boards, [board.legal_moves for board in boards])
    assert ours > theirs
    if opennars_beats_chance:
        assert theirs > chance + 20
    else:
        assert theirs == chance
