"""The memory that a report takes on very large runs."""

import os

import pytest

from engines import Traits
from harness.model.limits import Limits
from harness.model.outcome import Outcome, Status
from harness.model.run import Header, Identity
from harness.storage import database
from harness.storage.writer import DecisionRow, Store
from scenarios.game import Game
from scenarios.suites import Suite

pytestmark = pytest.mark.benchmark(group="report")


def store_random_play(suite, folder):
    """What a run of `random` would store, with a cost added, in a fraction of the time."""

    def rows():
        boards = (cells for block in suite.blocks() for cells in suite.oracle.boards(block))
        for turn, cells in enumerate(boards):
            free = tuple(cell for cell, mark in enumerate(cells) if mark == ".")
            outcome = Outcome(Status.OK, free[0], free, costs={"nodes": len(free)}, seconds=1e-5)
            yield DecisionRow(turn, turn, cells, outcome)

    with database.writing(folder) as connection:
        store = Store(connection, folder)
        store.begin(Header.of(suite, 0, 0), suite, "benchmark")
        engine = store.enrol("random", Identity("random", "", limits=Limits()), 1, Traits())
        store.add_decisions(engine, 0, rows())
        store.commit()


def test_a_report_on_a_million_decisions(benchmark, ratio, measure, tmp_path):
    store_random_play(Suite.named("sample:1000000", Game(3, 5, 3)), tmp_path)
    peak = benchmark.pedantic(measure, ("report", tmp_path, "--format", "json")).megabytes
    ratio("MB at the peak, for every table on a million decisions", peak, target="< 400")
    assert peak < 400


@pytest.mark.skipif(
    "NOUGHTS_LARGE" not in os.environ, reason="takes ten minutes: set NOUGHTS_LARGE=1 to run it"
)
def test_running_and_reporting_all_of_the_largest_game(benchmark, ratio, measure, tmp_path):
    run = ("run", "-e", "random", "--game", "4,4,4", "--jobs", 1, "--out", tmp_path)
    peak = benchmark.pedantic(measure, run).megabytes
    ratio("MB at the peak, running random on all of 4,4,4, with its page", peak, target="< 2000")
    assert peak < 2000
