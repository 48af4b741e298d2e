"""Writing a run, and finding what it still lacks."""

from __future__ import annotations

import json
import sqlite3
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from engines.base import Traits
from harness.model.outcome import FAULTS, Outcome
from harness.model.provenance import Machine, revision
from harness.model.run import Header, Identity, Setup
from harness.storage.database import damaged, store_path
from harness.storage.encoding import (
    OUTCOME_COLUMNS,
    decode_game,
    decode_outcome,
    encode_game,
    encode_json,
    encode_label,
    encode_outcome,
)
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.oracle import is_solvable
from scenarios.suites import Suite

_COMMIT_EVERY = 0.5  # seconds
_ADD_DECISION = (
    f"INSERT INTO decisions (engine, seed, turn, position, board, {OUTCOME_COLUMNS}) "
    f"VALUES (?, ?, ?, ?, ?{', ?' * len(Outcome._fields)}) "
    f"ON CONFLICT DO UPDATE SET {', '.join(f'{c} = excluded.{c}' for c in Outcome._fields[:-1])}, "
    "attempts = attempts + excluded.attempts"
)


class DecisionRow(NamedTuple):
    """An outcome, and where it belongs in the run."""

    turn: int  # its place in the order of asking
    position: int  # its place in the suite or file
    board: str
    outcome: Outcome


class Store:
    """An open store. Engines are named by the id that `enrol` gives."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db = connection
        self._folder = folder
        self._committed = monotonic()

    def begin(self, header: Header, suite: Suite, command: str, is_timed: bool = True) -> None:
        """Start a run, or take up the stored one if it is the same, or a shorter ladder.

        A command that is not timed, such as `score`, has no say in the latency sample.
        """
        if row := self._db.execute("SELECT * FROM run").fetchone():
            *fields, definition = row
            stored = Header(*fields)
            if self._game(stored.game, definition) != suite.game:
                other = "other lines" if stored.game == header.game else header.game
                raise self.conflict(f"the game is {stored.game}, not {other}")
            if _has_grown(stored, header, suite):
                self._db.execute(
                    "UPDATE run SET (suite, positions, digest, latency_sample, note) = "
                    "(:suite, :positions, :digest, :latency_sample, :note)",
                    header._asdict(),
                )
                stored = header
            if not is_timed:
                header = header._replace(latency_sample=stored.latency_sample)
            elif not self._db.execute("SELECT * FROM setups").fetchone():
                self._db.execute("UPDATE run SET latency_sample = ?", (header.latency_sample,))
                stored = stored._replace(latency_sample=header.latency_sample)
            for setting in ("seed", "digest", "latency_sample"):
                if getattr(stored, setting) != getattr(header, setting):
                    raise self.conflict(_difference(setting, stored, header))
        else:
            row = (*header, encode_game(suite.game))
            self._db.execute(f"INSERT INTO run VALUES ({', '.join('?' * len(row))})", row)
        if not is_solvable(suite.game):  # a label that is stored stands, whatever a search says now
            labels = suite.oracle.labels(suite.ids).items()
            rows = ((board, *encode_label(label)) for board, label in labels)
            self._db.executemany("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)", rows)
        started = datetime.now(UTC).isoformat(timespec="seconds")
        command = command.encode(errors="replace").decode()
        self._db.execute(
            "INSERT INTO commands VALUES (?, ?, ?, ?)",
            (started, command, version("noughts"), revision()),
        )

    def enrol(
        self,
        label: str,
        identity: Identity,
        seeds: int,
        traits: Traits,
        changed_files: Sequence[str] = (),
    ) -> int:
        """An engine's id. One that has decisions here must be as it was when it made them."""
        self._db.execute(
            "INSERT OR IGNORE INTO engines (label, options, limits, seeds) VALUES (?, '', '', 0)",
            (label,),
        )
        [(engine,)] = self._db.execute("SELECT id FROM engines WHERE label = ?", (label,))
        self._db.execute(
            "UPDATE engines SET seeds = max(seeds, ?), note = NULL WHERE id = ?", (seeds, engine)
        )
        if self.has_decisions(label):
            if identity.fingerprint is not None:
                self._require_unchanged(label, identity, changed_files)
            return int(engine)
        self._db.execute("DELETE FROM files WHERE engine = ?", (engine,))
        self._db.execute(
            "UPDATE engines SET (spec, fingerprint, options, limits, counters, is_deterministic, "
            "footnote) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            (
                identity.spec,
                identity.fingerprint,
                json.dumps(identity.options),
                json.dumps(_limits(identity)),
                encode_json(list(traits.counters)),
                traits.deterministic,
                traits.note,
                engine,
            ),
        )
        return int(engine)

    def conflict(self, difference: str) -> InputError:
        return InputError(
            f"{self._folder} holds a run in which {difference}. Results are never mixed or "
            "overwritten: choose another --out."
        )

    def has_decisions(self, label: str) -> bool:
        query = "SELECT 1 FROM decisions JOIN engines ON id = engine WHERE label = ?"
        return bool(self._db.execute(query, (label,)).fetchone())

    def files(self, label: str) -> dict[str, str | None]:
        """The digest of each file that an engine has read, and None for each that it writes."""
        query = "SELECT path, digest FROM files JOIN engines ON id = engine WHERE label = ?"
        return dict(self._db.execute(query, (label,)))

    def missing_turns(
        self, engine: int, seed: int, positions: int, with_faults: bool = False
    ) -> list[range]:
        """The turns that have no decision, and if asked those that have a fault."""
        gaps, expected = [], 0
        query = "SELECT turn, status FROM decisions WHERE engine = ? AND seed = ? ORDER BY turn"
        for turn, status in self._db.execute(query, (engine, seed)):
            if with_faults and status in FAULTS:
                continue
            if turn > expected:
                gaps.append(range(expected, turn))
            expected = turn + 1
        return [*gaps, range(expected, positions)] if expected < positions else gaps

    def outcome(self, engine: int, seed: int, turn: int) -> Outcome | None:
        rows = self._decisions("engine = ? AND seed = ? AND turn = ?", engine, seed, turn)
        return rows[0].outcome if rows else None

    def first_answers(self, engine: int, seed: int, count: int) -> list[DecisionRow]:
        """The earliest decisions that are not faults."""
        condition = "engine = ? AND seed = ? AND status NOT IN (?, ?) ORDER BY turn LIMIT ?"
        return self._decisions(condition, engine, seed, *FAULTS, count)

    def timed_boards(self, engine: int) -> set[str]:
        query = "SELECT board FROM latencies WHERE engine = ?"
        return {board for (board,) in self._db.execute(query, (engine,))}

    def add_decisions(self, engine: int, seed: int, decisions: Iterable[DecisionRow]) -> None:
        """A decision for a turn that has one replaces it, and their attempts add up."""
        self._db.executemany(
            _ADD_DECISION,
            (
                (engine, seed, turn, position, board, *encode_outcome(outcome))
                for turn, position, board, outcome in decisions
            ),
        )

    def withdraw(self, engine: int, seed: int, turns: range) -> None:
        """Remove decisions that have turned out not to be the engine's answers."""
        self._db.execute(
            "DELETE FROM decisions WHERE engine = ? AND seed = ? AND turn >= ? AND turn < ?",
            (engine, seed, turns.start, turns.stop),
        )
        self._db.execute("DELETE FROM latencies WHERE engine = ?", (engine,))

    def add_latency(
        self,
        engine: int,
        board: str,
        outcome: Outcome,
        machine: Machine | None,
        is_alone: bool = True,
    ) -> None:
        machine_id = self._id(machine) if machine else None
        self._db.execute(
            "INSERT OR REPLACE INTO latencies VALUES (?, ?, ?, ?, ?, ?)",
            (engine, board, outcome.status.value, outcome.seconds, machine_id, is_alone),
        )

    def forget_failed_timings(self, engine: int) -> None:
        query = "DELETE FROM latencies WHERE engine = ? AND status IN (?, ?)"
        self._db.execute(query, (engine, *FAULTS))

    def add_setup(self, engine: int, machine: Machine, setup: Setup, is_alone: bool) -> None:
        versions = json.dumps(setup.versions, sort_keys=True)
        seconds = setup.seconds if is_alone else None
        self._db.execute(
            "INSERT INTO setups VALUES (?, ?, ?, ?, ?, NULL) "
            "ON CONFLICT (engine, machine, runs_on, versions) "
            "DO UPDATE SET seconds = coalesce(seconds, excluded.seconds)",
            (engine, self._id(machine), setup.runs_on, versions, seconds),
        )

    def add_files(self, engine: int, digests: Mapping[str, str | None]) -> None:
        self._db.executemany(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?)",
            ((engine, path, digest) for path, digest in digests.items()),
        )

    def note(self, engine: int, text: str) -> None:
        self._db.execute("UPDATE engines SET note = ? WHERE id = ?", (text, engine))

    def commit(self, only_if_due: bool = False) -> None:
        if not only_if_due or monotonic() - self._committed > _COMMIT_EVERY:
            self._db.commit()
            self._committed = monotonic()

    def _game(self, name: str, definition: str | None) -> Game:
        try:
            return decode_game(name, definition)
        except ValueError as error:
            raise damaged(store_path(self._folder), str(error)) from None

    def _decisions(self, condition: str, *values: object) -> list[DecisionRow]:
        query = f"SELECT turn, position, board, {OUTCOME_COLUMNS} FROM decisions WHERE {condition}"
        try:
            return [
                DecisionRow(row[0], row[1], row[2], decode_outcome(row[3:]))
                for row in self._db.execute(query, values)
            ]
        except ValueError as error:
            raise damaged(store_path(self._folder), str(error)) from None

    def _id(self, machine: Machine) -> int:
        self._db.execute("INSERT OR IGNORE INTO machines VALUES (NULL, ?, ?, ?, ?, ?)", machine)
        query = "SELECT id FROM machines WHERE (host, cpu, cores, system, python) = (?, ?, ?, ?, ?)"
        return int(self._db.execute(query, machine).fetchone()[0])

    def _require_unchanged(
        self, label: str, identity: Identity, changed_files: Sequence[str]
    ) -> None:
        [(spec, fingerprint, options, limits)] = self._db.execute(
            "SELECT spec, fingerprint, options, limits FROM engines WHERE label = ?", (label,)
        )
        try:
            settings = [
                (json.loads(options), identity.options),
                (json.loads(limits), _limits(identity)),
            ]
        except (ValueError, TypeError) as error:
            raise damaged(store_path(self._folder), f"the settings of {label}: {error}") from None
        for before, now in settings:
            # How long set-up may take has no bearing on any decision.
            for name in sorted((before.keys() & now.keys()) - {"setup_timeout"}):
                if before[name] != now[name]:
                    raise self.conflict(f"{label} had {name} {before[name]}, not {now[name]}")
        if spec != identity.spec:
            raise self.conflict(f"{label} was {spec}, not {identity.spec}")
        if changed_files or fingerprint != identity.fingerprint:
            names = textwrap.shorten(", ".join(changed_files), 500, placeholder=" …")
            change = f"{label} ran, and its source or rule files have changed since"
            raise self.conflict(f"{change}: {names}" if names else change)


def _limits(identity: Identity) -> Mapping[str, object]:
    return asdict(identity.limits) if identity.limits else {}


def _has_grown(stored: Header, asked: Header, suite: Suite) -> bool:
    return (
        stored.kind == asked.kind == "ladder"
        and stored.positions < asked.positions == len(suite)
        and stored.seed == asked.seed
        and stored.latency_sample == min(asked.latency_sample, stored.positions)
        and stored.digest == suite.oracle.digest(suite.ids[: stored.positions])
    )


def _difference(setting: str, stored: Header, asked: Header) -> str:
    if setting == "digest":
        return (
            f"the positions are other ones ({stored.positions:,} from {stored.suite}; "
            f"now {asked.positions:,} from {asked.suite})"
        )
    name = setting.replace("_", " ")
    return f"the {name} is {getattr(stored, setting)}, not {getattr(asked, setting)}"
