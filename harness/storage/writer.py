"""Writing a run, and finding what it still lacks."""

import json
import shlex
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from engines.base import Traits
from harness.model.limits import Limits
from harness.model.outcome import FAULTS, Outcome
from harness.model.run import Header, Identity, Machine, Setup, revision
from harness.storage.database import damaged, read_header, store_path
from harness.storage.encoding import (
    OUTCOME_COLUMNS,
    decode_game,
    decode_json,
    decode_outcome,
    encode_fields,
    encode_game,
    encode_json,
    encode_label,
    encode_outcome,
)
from scenarios.errors import InputError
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
        path = store_path(folder)
        self.last_written = path.stat().st_mtime if path.exists() else 0.0  # by an earlier command

    def begin(self, header: Header, suite: Suite, command: str, is_timed: bool = True) -> None:
        """Start a run, or take up the stored one if it is the same, or a shorter ladder.

        A command that is not timed, such as `score`, has no say in the latency sample.
        """
        definition = encode_game(suite.game)
        if stored := self._db.execute("SELECT game, definition FROM run").fetchone():
            header, definition = self._continued(header, suite, stored, is_timed), stored[1]
        drawing = encode_json(encode_fields(header.drawing))
        row = header._asdict() | {"drawing": drawing, "definition": definition}
        self._db.execute("DELETE FROM run")
        self._db.execute(f"INSERT INTO run ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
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

    def _continued(
        self, asked: Header, suite: Suite, game_row: tuple[str, str | None], is_timed: bool
    ) -> Header:
        """The stored run's header from now on. Raises a conflict if it is another run."""
        try:
            stored, game = read_header(self._db), decode_game(*game_row)
        except ValueError as error:
            raise damaged(store_path(self._folder), str(error)) from None
        if game != suite.game:
            other = "other lines" if stored.game == asked.game else asked.game
            raise self.conflict(f"the game is {stored.game}, not {other}")
        if _has_grown(stored, asked, suite):
            return asked._replace(game=stored.game)
        if stored.seed != asked.seed:
            raise self.conflict(f"the seed is {stored.seed}, not {asked.seed}")
        if stored.digest != asked.digest:
            raise self.conflict(_other_positions(stored, asked))
        if not is_timed or stored.latency_sample == asked.latency_sample:
            return stored
        if self._db.execute("SELECT * FROM setups").fetchone():
            samples = f"{stored.latency_sample}, not {asked.latency_sample}"
            raise self.conflict(f"the latency sample is {samples}")
        return stored._replace(latency_sample=asked.latency_sample)

    def enrol(
        self, label: str, identity: Identity, seeds: int, traits: Traits, summary: str = ""
    ) -> int:
        """An engine's id. The caller makes sure that any results under its label are its own."""
        self._db.execute(
            "INSERT OR IGNORE INTO engines (label, options, limits, seeds) VALUES (?, '', '', 0)",
            (label,),
        )
        [(engine,)] = self._db.execute("SELECT id FROM engines WHERE label = ?", (label,))
        self._db.execute(
            "UPDATE engines SET seeds = max(seeds, ?), note = NULL WHERE id = ?", (seeds, engine)
        )
        if not self.has_decisions(label):
            self._db.execute("DELETE FROM files WHERE engine = ?", (engine,))
        elif identity.fingerprint is None:
            return int(engine)
        self._db.execute(
            "UPDATE engines SET (spec, fingerprint, options, limits, secrets, counters, "
            "is_deterministic, footnote, summary) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            (
                identity.spec,
                identity.fingerprint,
                json.dumps(identity.options),
                json.dumps(asdict(identity.limits) if identity.limits else {}),
                identity.secrets,
                encode_json(list(traits.counters)),
                traits.deterministic,
                traits.note,
                summary,
                engine,
            ),
        )
        return int(engine)

    def labels(self) -> list[str]:
        return [label for (label,) in self._db.execute("SELECT label FROM engines")]

    def rename(self, label: str, new_label: str) -> None:
        query = "UPDATE OR IGNORE engines SET label = ? WHERE label = ?"
        self._db.execute(query, (new_label, label))

    def identity(self, label: str) -> Identity | None:
        """What an engine was when it made its results here. None if it has none."""
        if not self.has_decisions(label):
            return None
        [(spec, fingerprint, options, limits, secrets)] = self._db.execute(
            "SELECT spec, fingerprint, options, limits, secrets FROM engines WHERE label = ?",
            (label,),
        )
        try:
            options, limits = decode_json(options, dict[str, str]), decode_json(limits, dict)
            return Identity(
                spec, fingerprint, options, Limits(**limits) if limits else None, secrets
            )
        except (ValueError, TypeError) as error:
            raise damaged(store_path(self._folder), f"the settings of {label}: {error}") from None

    def seeds(self, label: str) -> int:
        """How many have been asked for."""
        query = "SELECT coalesce(max(seeds), 0) FROM engines WHERE label = ?"
        return int(self._db.execute(query, (label,)).fetchone()[0])

    def conflict(self, difference: str, ignorable: Sequence[str] = ()) -> InputError:
        """`ignorable` names the changes that the user may let pass."""
        flags = " ".join(f"--ignore-change {shlex.quote(change)}" for change in ignorable[:10])
        return InputError(
            f"{self._folder} holds a run in which {difference}. Results are never mixed or "
            "overwritten: choose another --out."
            + (f" If the change has no bearing on any answer, add {flags}" if flags else "")
        )

    def has_decisions(self, label: str) -> bool:
        """Whole ones, or parts that have been paid for."""
        query = "SELECT 1 FROM {} JOIN engines ON id = engine WHERE label = ?"
        tables = ("decisions", "parts")
        return any(self._db.execute(query.format(table), (label,)).fetchone() for table in tables)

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
        """The first times that were taken alone stand. Until then, the first time to fit does."""
        versions = json.dumps(setup.versions, sort_keys=True)
        seconds = setup.seconds if is_alone else None
        self._db.execute(
            "INSERT INTO setups VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (engine, machine, runs_on, versions) "
            "DO UPDATE SET (seconds, fit_seconds) = (excluded.seconds, excluded.fit_seconds) "
            "WHERE seconds IS NULL AND (excluded.seconds IS NOT NULL OR fit_seconds IS NULL)",
            (engine, self._id(machine), setup.runs_on, versions, seconds, setup.fit_seconds),
        )

    def parts(self, engine: int, seed: int, board: str) -> list[str]:
        query = "SELECT part FROM parts WHERE (engine, seed, board) = (?, ?, ?) ORDER BY rowid"
        return [part for (part,) in self._db.execute(query, (engine, seed, board))]

    def count_parts(self, engine: int, seed: int) -> dict[str, int]:
        query = "SELECT board, count(*) FROM parts WHERE (engine, seed) = (?, ?) GROUP BY board"
        return dict(self._db.execute(query, (engine, seed)))

    def add_part(self, engine: int, seed: int, board: str, part: str) -> None:
        self._db.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", (engine, seed, board, part))

    def forget_parts(self, engine: int, seed: int, board: str) -> None:
        query = "DELETE FROM parts WHERE (engine, seed, board) = (?, ?, ?)"
        self._db.execute(query, (engine, seed, board))

    def postponed(self, engine: int) -> dict[int, int]:
        """The turns that a server has failed on, and how often it has rejected each outright."""
        query = "SELECT turn, rejections FROM postponed WHERE engine = ? ORDER BY turn"
        return dict(self._db.execute(query, (engine,)))

    def postpone(self, engine: int, turn: int, is_rejected: bool) -> None:
        self._db.execute(
            "INSERT INTO postponed VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET rejections = rejections + excluded.rejections",
            (engine, turn, is_rejected),
        )

    def totals(self, engine: int) -> tuple[int, dict[str, tuple[float, int]]]:
        """How many decisions there are; and for each counter its sum, and how many have it."""
        [(count,)] = self._db.execute("SELECT count(*) FROM decisions WHERE engine = ?", (engine,))
        query = (
            "SELECT key, total(value), count(*) FROM decisions, json_each(costs) "
            "WHERE engine = ? GROUP BY key"
        )
        return count, {name: (sum_, n) for name, sum_, n in self._db.execute(query, (engine,))}

    def add_ignored_change(self, engine: int, change: str) -> None:
        self._db.execute(
            "UPDATE engines SET ignored_changes = json_insert(ignored_changes, '$[#]', :change) "
            "WHERE id = :engine AND :change NOT IN (SELECT value FROM json_each(ignored_changes))",
            {"engine": engine, "change": change},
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


def _has_grown(stored: Header, asked: Header, suite: Suite) -> bool:
    return (
        stored.drawing.kind == asked.drawing.kind == "ladder"
        and stored.drawing.method == asked.drawing.method
        and stored.positions < asked.positions == len(suite)
        and stored.seed == asked.seed
        and stored.latency_sample == min(asked.latency_sample, stored.positions)
        and stored.digest == suite.oracle.digest(suite.ids[: stored.positions])
    )


def _other_positions(stored: Header, asked: Header) -> str:
    old, new = stored.drawing, asked.drawing
    if old.method < new.method and old.kind == new.kind in ("ladder", "train", "test", "canonical"):
        return f"{stored.suite} was drawn as before 0.4.0, and has other positions than today's"
    return (
        f"the positions are other ones ({stored.positions:,} from {stored.suite}; "
        f"now {asked.positions:,} from {asked.suite})"
    )
