"""Reading a whole store. A row that cannot be true is refused, and never scored."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.model.limits import MAX_SEEDS
from harness.model.outcome import Status
from harness.model.run import Header, Machine
from harness.storage import database
from harness.storage.decisions import CHUNK, COST, as_text, compact
from harness.storage.encoding import (
    decode_costs,
    decode_counters,
    decode_game,
    decode_json,
    decode_label,
    decode_status,
)
from harness.storage.frames import collect, reordered
from harness.storage.stored import Invocation, Latency, Spool, StoredEngine, StoredRun, StoredSetup
from scenarios.drawing import FILE
from scenarios.oracle import Oracle, oracle_for
from scenarios.suites import Suite

_TEXT_OR_NULL = (str, NoneType)
_NUMBER_OR_NULL = (int, float, NoneType)
_UNSEEN = -1  # in place of an id

_ENGINE_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("id", "seeds", "is_deterministic"), int),
    **dict.fromkeys(("label", "spec", "summary", "footnote"), str),
    **dict.fromkeys(("options", "limits", "counters", "ignored_changes"), str),  # JSON
    **dict.fromkeys(("fingerprint", "note"), _TEXT_OR_NULL),
}
_DECISION_COLUMNS = (
    *("seed", "position", "board", "status", "move", "candidates", "weights"),
    *("costs", "message", "seconds", "attempts", "transcript"),
)


def read_run(folder: Path) -> StoredRun:
    """The run in a folder, or in a store named by its own path."""
    with database.reading(folder) as connection:
        try:
            return _Reader(connection).run()
        except ValueError as error:
            raise database.damaged(database.store_path(folder), str(error)) from None


class _Reader:
    """One pass over an open store. Whatever is wrong with it raises `ValueError`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        with _within("the run's header"):
            self._header = database.read_header(connection)
            self._oracle = self._read_oracle()
            if not 0 < self._header.positions <= self._oracle.count:
                raise ValueError(f"it cannot have {self._header.positions:,} positions")
        self._spool = Spool()
        machines = self._rows(
            "machines", id=int, host=str, cpu=str, cores=int, system=str, python=str
        )
        self._machines = {machine: Machine(*facts) for machine, *facts in machines}
        self._suite = np.full(self._header.positions, _UNSEEN, np.int32)  # as decisions show it

    def run(self) -> StoredRun:
        if orphan := self._db.execute("PRAGMA foreign_key_check").fetchone():
            raise ValueError(f"a row of {orphan[0]} refers to one that {orphan[2]} lacks")
        rows = sorted(self._rows("engines", **_ENGINE_COLUMNS))
        engines = tuple(self._engine(dict(zip(_ENGINE_COLUMNS, row, strict=True))) for row in rows)
        self._require_the_suite()
        commands = self._rows(
            "commands", started=str, command=str, version=str, revision=_TEXT_OR_NULL
        )
        invocations = tuple(Invocation(*row) for row in commands)
        return StoredRun(self._header, self._oracle, engines, invocations)

    def _read_oracle(self) -> Oracle:
        [game] = self._rows("run", game=str, definition=_TEXT_OR_NULL)
        rows = self._rows("labels", board=str, depth=int, winning=str, drawing=str)
        labels = {board: decode_label(*label) for board, *label in rows}
        return oracle_for(decode_game(*game), labels)

    def _engine(self, row: dict[str, Any]) -> StoredEngine:
        engine, label = row.pop("id"), row["label"]
        with _within(f"the settings of {label}"):
            if not 1 <= row["seeds"] <= MAX_SEEDS:
                raise ValueError(f"it cannot have {row['seeds']} seeds")
            watched = self._rows("files", engine, path=str, digest=_TEXT_OR_NULL)
            row.update(
                is_deterministic=bool(row["is_deterministic"]),
                options=decode_json(row["options"], dict[str, str]),
                limits=decode_json(row["limits"], dict[str, int | float | None]),
                counters=decode_counters(row["counters"]),
                ignored_changes=decode_json(row["ignored_changes"], tuple[str, ...], "list"),
                # Patterns, and files that only appeared while it ran, matter to a resume alone.
                files={path: hash_ for path, hash_ in watched if hash_ != "" and "*" not in path},
                setups=tuple(self._setups(engine)),
            )
        with _within(f"a latency of {label}"):
            latencies = tuple(self._latencies(engine))
        with _within(f"a decision of {label}"):
            decisions = self._decisions(engine, row["seeds"], is_recorded=not row["limits"])
        header = None if row["limits"] else self._own_header(decisions)
        return StoredEngine(decisions=decisions, latencies=latencies, header=header, **row)

    def _own_header(self, recorded: pd.DataFrame) -> Header | None:
        """Recorded moves are stored all at once. One player's may cover part of a file's boards."""
        own = Suite(self._header.suite, self._oracle, recorded["id"].unique())
        if len(own) > self._header.positions:
            raise ValueError("recorded moves have more boards than the run has positions")
        if len(own) in (0, self._header.positions):
            return None
        return self._header._replace(
            positions=len(own), digest=own.digest, is_sample=False, drawing=FILE
        )

    def _setups(self, engine: int) -> Iterator[StoredSetup]:
        times = {"seconds": _NUMBER_OR_NULL, "fit_seconds": _NUMBER_OR_NULL}
        rows = self._rows("setups", engine, machine=int, runs_on=str, versions=str, **times)
        for machine, runs_on, versions, *seconds in rows:
            named = {name: str(version) for name, version in decode_json(versions, dict).items()}
            yield StoredSetup(self._machines[machine], runs_on, named, *map(_duration, seconds))

    def _latencies(self, engine: int) -> Iterator[Latency]:
        rows = self._rows(
            "latencies",
            engine,
            board=str,
            status=str,
            seconds=_NUMBER_OR_NULL,
            machine=_NUMBER_OR_NULL,
            is_alone=int,
        )
        self._oracle.ids([row[0] for row in rows])
        names = {key: f"{machine.host} ({machine.cpu})" for key, machine in self._machines.items()}
        for board, status, seconds, machine, is_alone in rows:
            yield Latency(
                board, decode_status(status), _duration(seconds), names.get(machine), bool(is_alone)
            )

    def _decisions(self, engine: int, seeds: int, is_recorded: bool) -> pd.DataFrame:
        [(size,)] = self._db.execute("SELECT count(*) FROM decisions WHERE engine = ?", (engine,))
        decisions = collect(self._chunks(engine), size)
        seed, position = decisions["seed"].to_numpy(), decisions.pop("position").to_numpy()
        if ((seed < self._header.seed) | (seed >= self._header.seed + seeds)).any():
            raise ValueError("its seed is not one of the run's")
        order = np.lexsort((position, seed))
        if not is_recorded:  # a file of moves numbers its own rows, and may repeat a board
            self._note_boards(seed[order], position[order], decisions["id"].to_numpy()[order])
        return reordered(decisions, order)

    def _chunks(self, engine: int) -> Iterator[pd.DataFrame]:
        # In the order of the table's key: to have SQLite sort millions of rows is slow.
        query = f"SELECT {', '.join(_DECISION_COLUMNS)} FROM decisions WHERE engine = ?"
        rows = (
            row if row[-1] is None else (*row[:-1], self._spool.keep(row[-1]))
            for row in self._db.execute(query, (engine,))
        )
        yield self._chunk(list(islice(rows, CHUNK)))  # even if it is empty
        while chunk := list(islice(rows, CHUNK)):
            yield self._chunk(chunk)

    def _chunk(self, rows: list[tuple[Any, ...]]) -> pd.DataFrame:
        text = pd.DataFrame(rows, columns=_DECISION_COLUMNS, dtype=object)
        which, distinct = pd.factorize(text.pop("costs"))
        costs = pd.DataFrame(list(map(decode_costs, distinct)), dtype=float)
        costs = costs.reindex(which).reset_index(drop=True)
        decisions = compact(text.join(costs.add_prefix(COST)), self._oracle)
        self._require_true_failures(decisions)
        try:
            return decisions.assign(position=text["position"].to_numpy(np.int32))
        except (ValueError, TypeError, OverflowError):
            raise ValueError("its place in the suite is no number") from None

    def _require_true_failures(self, decisions: pd.DataFrame) -> None:
        """The harness never fails an answer whose candidates are all legal."""
        failed = decisions[(decisions["status"] != Status.OK) & (decisions["mask"] != 0)]
        if "off_board" in failed:
            failed = failed[failed["off_board"].isna()]
        legal_cells = self._oracle.legal(failed["id"].to_numpy())
        if len(legal := failed[failed["mask"] & ~legal_cells == 0]):
            row = as_text(legal.head(1), self._oracle).iloc[0]
            finding = '"{candidates}" is a legal answer to "{board}", though it is marked {status}'
            raise ValueError(finding.format_map(row))

    def _note_boards(
        self, seeds: NDArray[np.uint32], positions: NDArray[np.int32], ids: NDArray[np.int32]
    ) -> None:
        """Every engine has the same board at each place in the suite, once under each seed."""
        if ((positions < 0) | (positions >= len(self._suite))).any():
            raise ValueError("its place lies outside the suite")
        if ((seeds[1:] == seeds[:-1]) & (positions[1:] == positions[:-1])).any():
            raise ValueError("it is stored twice")
        is_new = self._suite[positions] == _UNSEEN
        self._suite[positions[is_new]] = ids[is_new]
        if (self._suite[positions] != ids).any():
            raise ValueError("its board is not the one that others have at that place in the suite")

    def _require_the_suite(self) -> None:
        """Once every position has a decision, the header's digest vouches for their boards."""
        seen = self._suite[self._suite != _UNSEEN]
        if (self._oracle.depths(seen) < self._header.drawing.least_depth).any():
            raise ValueError(f"a board is too shallow for the suite {self._header.suite}")
        if len(seen) == len(self._suite) and self._oracle.digest(seen) != self._header.digest:
            raise ValueError("the boards of its decisions are not those of its suite")

    def _rows(
        self, table: str, engine: int | None = None, /, **types: type | tuple[type, ...]
    ) -> list[tuple[Any, ...]]:
        """Some columns of a small table. SQLite itself lets a column hold any type."""
        query = f"SELECT {', '.join(types)} FROM {table}"
        if engine is None:
            rows = self._db.execute(query).fetchall()
        else:
            rows = self._db.execute(f"{query} WHERE engine = ?", (engine,)).fetchall()
        for row in rows:
            for value, (column, kind) in zip(row, types.items(), strict=True):
                if not isinstance(value, kind):
                    raise ValueError(f"{table}.{column} cannot be {value!r}")
        return rows


@contextmanager
def _within(place: str) -> Iterator[None]:
    """Say where in the store a finding lies."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"in {place}, {str(error).rstrip('.')}") from None


def _duration(seconds: float | None) -> float | None:
    if seconds is not None and not 0 <= seconds < math.inf:
        raise ValueError(f"seconds cannot be {seconds}")
    return seconds
