"""Writing a run, and finding what it still lacks. `harness.analysis.results` reads one."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from harness.execution.verdict import Outcome
from harness.execution.workers.messages import Setup
from harness.model.limits import Limits
from harness.model.machine import Machine
from scenarios.board import InputError

_COMMIT_EVERY = 0.5  # seconds


class Header(NamedTuple):
    """What all the engines of a run share."""

    game: str
    suite: str
    positions: int
    digest: str
    is_sample: bool
    seed: int
    latency_sample: int


class Store:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db = connection
        self._folder = folder
        self._committed = monotonic()

    def begin(self, header: Header, command: str) -> None:
        """Start a run, or take up the stored one if it is the same."""
        if row := self._db.execute("SELECT * FROM run").fetchone():
            stored = Header(*row)
            for setting in ("game", "seed", "digest", "latency_sample"):
                if getattr(stored, setting) != getattr(header, setting):
                    raise self._conflict(_difference(setting, stored, header))
        else:
            self._db.execute("INSERT INTO run VALUES (?, ?, ?, ?, ?, ?, ?)", header)
        started = datetime.now(UTC).isoformat(timespec="seconds")
        command = command.encode(errors="replace").decode()
        self._db.execute(
            "INSERT INTO commands VALUES (?, ?, ?)", (started, command, version("noughts"))
        )

    def enrol(
        self,
        label: str,
        fingerprint: str | None,
        options: Mapping[str, str],
        limits: Limits | None,
        seeds: int,
    ) -> int:
        """An engine's id. One that has decisions here must be as it was when it made them."""
        identity = (fingerprint, json.dumps(options), json.dumps(asdict(limits) if limits else {}))
        self._db.execute(
            "INSERT OR IGNORE INTO engines VALUES (NULL, ?, ?, ?, ?, ?, NULL)",
            (label, *identity, seeds),
        )
        [(engine, *stored)] = self._db.execute(
            "SELECT id, fingerprint, options, limits FROM engines WHERE label = ?", (label,)
        )
        if not self._db.execute("SELECT * FROM decisions WHERE engine = ?", (engine,)).fetchone():
            self._db.execute(
                "UPDATE engines SET (fingerprint, options, limits) = (?, ?, ?) WHERE id = ?",
                (*identity, engine),
            )
        elif fingerprint is not None:
            self._require_unchanged(label, stored, identity)
        self._db.execute(
            "UPDATE engines SET seeds = max(seeds, ?), note = NULL WHERE id = ?", (seeds, engine)
        )
        return int(engine)

    def missing_turns(self, engine: int, seed: int, positions: int) -> list[range]:
        gaps, expected = [], 0
        query = "SELECT turn FROM decisions WHERE engine = ? AND seed = ? ORDER BY turn"
        for (turn,) in self._db.execute(query, (engine, seed)):
            if turn > expected:
                gaps.append(range(expected, turn))
            expected = turn + 1
        return [*gaps, range(expected, positions)] if expected < positions else gaps

    def outcome(self, engine: int, seed: int, turn: int) -> Outcome | None:
        row = self._db.execute(
            "SELECT status, move, candidates, costs, message, seconds FROM decisions "
            "WHERE engine = ? AND seed = ? AND turn = ?",
            (engine, seed, turn),
        ).fetchone()
        return Outcome(*row) if row else None

    def timed_boards(self, engine: int) -> set[str]:
        query = "SELECT board FROM latencies WHERE engine = ?"
        return {board for (board,) in self._db.execute(query, (engine,))}

    def add_decisions(
        self, engine: int, seed: int, decisions: Iterable[tuple[int, int, str, Outcome]]
    ) -> None:
        """Each decision is its turn, its position, its board and its outcome."""
        self._db.executemany(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((engine, seed, turn, at, board, *outcome) for turn, at, board, outcome in decisions),
        )

    def add_latency(
        self, engine: int, board: str, outcome: Outcome, machine: Machine | None
    ) -> None:
        self._db.execute(
            "INSERT INTO latencies VALUES (?, ?, ?, ?, ?)",
            (engine, board, outcome.status, outcome.seconds, machine and self._id(machine)),
        )

    def add_setup(self, engine: int, machine: Machine, setup: Setup, alone: bool) -> None:
        versions = json.dumps(setup.versions, sort_keys=True)
        self._db.execute(
            "INSERT INTO setups VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (engine, machine, runs_on, versions) "
            "DO UPDATE SET seconds = coalesce(seconds, excluded.seconds)",
            (engine, self._id(machine), setup.runs_on, versions, setup.seconds if alone else None),
        )

    def note(self, engine: int, text: str) -> None:
        self._db.execute("UPDATE engines SET note = ? WHERE id = ?", (text, engine))

    def commit(self, only_if_due: bool = False) -> None:
        if not only_if_due or monotonic() - self._committed > _COMMIT_EVERY:
            self._db.commit()
            self._committed = monotonic()

    def _id(self, machine: Machine) -> int:
        self._db.execute("INSERT OR IGNORE INTO machines VALUES (NULL, ?, ?, ?, ?, ?)", machine)
        query = "SELECT id FROM machines WHERE (host, cpu, cores, system, python) = (?, ?, ?, ?, ?)"
        return int(self._db.execute(query, machine).fetchone()[0])

    def _require_unchanged(
        self, label: str, stored: list[str], identity: tuple[str | None, str, str]
    ) -> None:
        before, now = (json.loads(row[1]) | json.loads(str(row[2])) for row in (stored, identity))
        # How long set-up may take has no bearing on any decision.
        for name in sorted((before.keys() & now.keys()) - {"setup_timeout"}):
            if before[name] != now[name]:
                raise self._conflict(f"{label} had {name} {before[name]}, not {now[name]}")
        if stored[0] != identity[0]:
            raise self._conflict(f"{label} ran, and its source or rule files have changed since")

    def _conflict(self, difference: str) -> InputError:
        return InputError(
            f"{self._folder} holds a run in which {difference}. Results are never mixed or "
            "overwritten: choose another --out."
        )


def _difference(setting: str, stored: Header, asked: Header) -> str:
    if setting == "digest":
        return (
            f"the positions are other ones ({stored.positions:,} from {stored.suite}; "
            f"now {asked.positions:,} from {asked.suite})"
        )
    name = setting.replace("_", " ")
    return f"the {name} is {getattr(stored, setting)}, not {getattr(asked, setting)}"
