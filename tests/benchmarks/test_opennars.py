"""The built-in reasoner beside OpenNARS: the same rules on the same boards."""

import os
from statistics import fmean
from time import perf_counter

import pytest

from engines.base import Unavailable
from engines.nars.engine import NarsV1, NarsV2
from engines.nars.opennars import OpenNarsV1, OpenNarsV2, jars
from scenarios.board import STANDARD
from scenarios.oracle import optimal_moves
from scenarios.suites import Suite


def play(engine, boards):
    """The wall time that the boards took, and the accuracy in per cent."""
    start = perf_counter()
    choices = [engine.decide(board).candidates for board in boards]
    seconds = perf_counter() - start
    pairs = zip(boards, choices, strict=True)
    return seconds, 100 * fmean(fmean(c in optimal_moves(b) for c in cells) for b, cells in pairs)


@pytest.mark.parametrize(
    ("built_in", "opennars"),
    [(NarsV1(), OpenNarsV1(steps=2000)), (NarsV2(), OpenNarsV2(steps=2000))],
    ids=["v1", "v2"],
)
def test_built_in_reasoner_against_opennars(benchmark, ratio, built_in, opennars):
    try:
        opennars.setup(STANDARD, 0)
    except Unavailable as error:
        if os.environ.get(jars.SETTING):
            raise
        pytest.skip(str(error))
    built_in.setup(STANDARD, 0)
    boards = list(Suite.named("decisive:20"))
    play(opennars, boards[:4])  # Java is slow until it has compiled its hot code

    their_time, their_accuracy = play(opennars, boards)
    _, our_accuracy = benchmark.pedantic(play, (built_in, boards), rounds=5)
    our_time = benchmark.stats["mean"]  # one round is too short to time alone

    name = f"NARS {built_in.version}"
    ratio(f"{name}: OpenNARS's time over the built-in's", their_time / our_time, target="≥ 20")
    ratio(f"{name}: accuracy of the built-in, %", our_accuracy, target="above OpenNARS's")
    ratio(f"{name}: accuracy of OpenNARS at 2,000 cycles, %", their_accuracy)
