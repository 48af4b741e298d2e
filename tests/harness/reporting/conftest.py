"""Reports of made-up answers, which need no engine process."""

import pandas as pd
import pytest

from harness.analysis.results import Results
from harness.model.outcome import Status
from harness.model.run import Header, Machine
from harness.reporting.report import Report
from harness.storage.decisions import compact
from harness.storage.stored import Latency, StoredEngine, StoredRun, StoredSetup
from scenarios.game import Game
from scenarios.suites import Suite


@pytest.fixture(scope="session")
def made_up():
    """A report of players, each a function from board and seed to cells or to an export's row."""

    def make(players, suite="all", game="3,3,3", seeds=1, ms=None, counters=()):
        game = Game.parse(game)
        suite = Suite.named(suite, game)
        boards = list(suite)
        setup = StoredSetup(Machine("host", "cpu", 2, "Linux", "3.11"), "Python", {})
        engines = []
        for label, player in players.items():
            rows = [row(player, board, seed) for seed in range(seeds) for board in boards]
            seconds = (ms or {}).get(label, 1) / 1000
            engines.append(
                StoredEngine(
                    label,
                    compact(pd.DataFrame(rows), suite.oracle),
                    seeds=seeds,
                    counters=counters,
                    setups=(setup,),
                    latencies=(Latency(boards[0].cells, Status.OK, seconds, "host (cpu)"),),
                )
            )
        header = Header.of(suite, 0, 1)
        return Report(Results(StoredRun(header, suite.oracle, tuple(engines))))

    def row(player, board, seed):
        answer = player(board, seed)
        if not isinstance(answer, dict):
            answer = {"candidates": answer}
        cells = " ".join(map(str, answer.get("candidates", ())))
        return {"seed": seed, "board": board.cells, "status": "ok", **answer, "candidates": cells}

    return make
