"""Moves that were made elsewhere, stored as a run."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from harness.execution.plan import header_of
from harness.execution.verdict import judge
from harness.model.identity import Identity
from harness.storage import database
from harness.storage.writer import DecisionRow, Store
from scenarios.files import Record
from scenarios.suites import Suite


def store_moves(
    records: Sequence[Record], name: str, label: str, folder: Path, command: str
) -> None:
    """Each record is a decision, even one that repeats a board."""
    suite = Suite.of(name, records[0].board.game, (record.board for record in records))
    header = header_of(suite)  # as `run --positions` would make it, so that engines can be added
    answers = [(r.board, r.moves if r.unreadable is None else r.unreadable) for r in records]
    fingerprint = sha256(repr(answers).encode()).hexdigest()
    with database.writing(folder) as connection:
        store = Store(connection, folder)
        store.begin(header, command, is_timed=False)
        engine = store.enrol(label, Identity(label, fingerprint), seeds=1)
        if store.missing_turns(engine, header.seed, len(records)):
            decisions = (
                DecisionRow(turn, turn, board.cells, judge(answer, board, header.seed))
                for turn, (board, answer) in enumerate(answers)
            )
            store.add_decisions(engine, header.seed, decisions)
        store.commit()
