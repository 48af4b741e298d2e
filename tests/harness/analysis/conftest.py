"""Runs made in memory, so that figures can be tested with no process and no store."""

import pandas as pd
import pytest

from harness.analysis.results import Results
from harness.execution.verdict import judge
from harness.model.run import Header
from harness.reporting.report import Report
from harness.storage.decisions import COST, compact
from harness.storage.encoding import encode_numbers
from harness.storage.stored import StoredEngine, StoredRun
from scenarios.suites import Suite


def _row(seed, board, outcome):
    return {
        "seed": seed,
        "board": board.cells,
        "status": outcome.status.value,
        "candidates": encode_numbers(outcome.candidates),
        "weights": outcome.weights and encode_numbers(outcome.weights),
    } | {COST + name: count for name, count in (outcome.costs or {}).items()}


@pytest.fixture(scope="session")
def report_on():
    """The report on some players, each a function of the board, or a list with one for each seed.

    `boards` are those that were answered, if not all of the suite's. Other keywords are fields of
    every `StoredEngine`.
    """

    def make(players, suite="all", boards=None, **fields):
        suite = Suite.named(suite) if isinstance(suite, str) else suite
        engines = []
        for label, player in (players if isinstance(players, dict) else {"bot": players}).items():
            by_seed = player if isinstance(player, list) else [player]
            rows = [
                _row(seed, board, judge(choose(board), board, seed))
                for seed, choose in enumerate(by_seed)
                for board in boards or suite
            ]
            decisions = compact(pd.DataFrame(rows), suite.oracle)
            engines.append(StoredEngine(label, decisions, seeds=len(by_seed), **fields))
        return Report(Results(StoredRun(Header.of(suite, 0, 0), suite.oracle, tuple(engines))))

    return make
