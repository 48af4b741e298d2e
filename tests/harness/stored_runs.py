"""Stores written straight from functions, for tests that need many runs and no engine process."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from engines import Traits
from engines.baselines import Rules
from harness.model.limits import Limits
from harness.model.outcome import Outcome, Status
from harness.model.run import Header, Identity, Machine, Setup
from harness.storage import database
from harness.storage.writer import DecisionRow, Store
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.suites import Suite

MACHINE = Machine("desk", "Z80", 2, "Linux x86_64", "3.11.0")


def answer(cells, **more):
    return Outcome(Status.OK, cells[0], tuple(cells), **{"seconds": 0.001, **more})


def rules(board, seed):
    return answer(Rules().decide(board).candidates, costs={"steps": 100 + 7 * board.ply})


def any_move(board, seed):
    return answer(board.legal_moves)


def store(
    folder,
    engines,
    suite="canonical",
    *,
    game=STANDARD,
    seed=0,
    seeds=1,
    timed=0,
    machine=MACHINE,
    counters=(),
    deterministic=True,
):
    """Engines are functions of a board and a seed, by label. None is one that could not start.

    The suite is a name or a list of boards. Its first `timed` positions get a latency.
    """
    if isinstance(suite, str):
        suite = Suite.named(suite, game, seed)
    else:
        suite = Suite.of("boards.txt", game, (Board(cells, game) for cells in suite))
    header = Header.of(suite, seed, timed)
    boards = list(suite)
    with database.writing(Path(folder)) as connection:
        writer = Store(connection, Path(folder))
        writer.begin(header, suite, f"noughts run --out {folder}")
        for label, decide in engines.items():
            identity = Identity(f"{label}.py:choose", None, {}, Limits())
            if decide:
                identity = replace(identity, fingerprint="c0ffee", options={"depth": "2"})
            engine = writer.enrol(label, identity, seeds, Traits(counters, deterministic))
            if decide is None:
                writer.note(engine, "could not start: no weights.")
                continue
            writer.add_setup(engine, machine, Setup(0.5, 1, "CPU", {"numpy": "2.0"}), is_alone=True)
            for each in range(seed, seed + seeds):
                rows = [DecisionRow(n, n, b.cells, decide(b, each)) for n, b in enumerate(boards)]
                writer.add_decisions(engine, each, rows)
            for board in boards[:timed]:
                writer.add_latency(engine, board.cells, decide(board, seed), machine)
        writer.commit()
    return folder


def alter(folder, script):
    with closing(sqlite3.connect(Path(folder, "run.sqlite"))) as db, db:
        db.executescript(script)
