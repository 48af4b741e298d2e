"""The memory and time that a report takes on very large runs."""

import os
from random import Random
from time import process_time

import pytest

from engines import Traits
from harness.analysis import depths
from harness.analysis.results import Results
from harness.model.limits import Limits
from harness.model.outcome import Outcome, Status
from harness.model.run import Header, Identity
from harness.reporting.report import Report
from harness.storage import database
from harness.storage.writer import DecisionRow, Store
from scenarios.game import Game
from scenarios.suites import Suite
from tests.harness.stored_runs import answer, store
from tests.truth import optimal_moves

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
        writer = Store(connection, folder)
        writer.begin(Header.of(suite, 0, 0), suite, "benchmark")
        engine = writer.enrol("random", Identity("random", "", limits=Limits()), 1, Traits())
        writer.add_decisions(engine, 0, rows())
        writer.commit()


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


def test_the_share_of_pooling_in_a_report_of_100_engines(benchmark, ratio, tmp_path, monkeypatch):
    def slipping(salt):
        def decide(board, seed):
            slips = Random(f"{salt} {board}").random() < 0.3
            return answer(board.legal_moves[:1] if slips else optimal_moves(board))

        return decide

    store(tmp_path, {f"bot{n}": slipping(n) for n in range(100)}, "graded:25")
    pooled, spent = depths.pooled, []

    def timed(*arguments):
        before = process_time()
        found = pooled(*arguments)
        spent.append(process_time() - before)
        return found

    monkeypatch.setattr(depths, "pooled", timed)
    started = process_time()
    assert len(benchmark.pedantic(lambda: Report(Results.load(tmp_path)).records)) == 100
    share = sum(spent) / (process_time() - started - sum(spent))
    ratio("pooling depths, over the rest of a report of 100 engines", share, target="≤ 0.2")
