"""Reading an export, of any format and release, as a run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from harness.model.header import Header
from harness.storage.decisions import concatenate
from harness.storage.exports.csv_reader import REQUIRED
from harness.storage.exports.parsing import read_chunks
from harness.storage.exports.record import RunRecord
from harness.storage.exports.rows import EngineRows, ExportRows
from harness.storage.stored import StoredEngine, StoredRun
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.solution import Codes
from scenarios.suites import Suite

UNKNOWN_DIGEST = ""  # marks a header that was worked out from the rows


@dataclass(frozen=True)
class Export:
    """A run as an export holds it."""

    run: StoredRun
    gaps: tuple[str, ...]  # a sentence for each sign that the file is less than a whole run


def is_export(path: Path) -> bool:
    """Whether a file has an export's columns. Its rows may still be damaged."""
    if not path.is_file():  # to look into a pipe would empty it
        return False
    try:
        with closing(read_chunks(path, size=1)) as chunks:
            return set(REQUIRED) <= set(next(chunks, ()))
    except (OSError, ValueError):
        return False


def read_export(path: Path) -> Export:
    try:
        with closing(read_chunks(path)) as chunks:
            first = next(chunks, None)
            if first is None:
                raise ValueError("it has no decisions")
            rows = ExportRows(first)
            for chunk in chunks:
                rows.add(chunk)
        return _assembled(rows, path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except ValueError as error:
        raise InputError(f"Cannot read {path} as an export: {str(error).rstrip('.')}.") from None


def _assembled(rows: ExportRows, path: Path) -> Export:
    records = [record for engine in rows.engines.values() for record in engine.records]
    for record in records:
        if record.header.game != str(rows.game):
            raise ValueError(f"its rows are of game {rows.game}, its run of {record.header.game}")
    engines = [_engine(label, own) for label, own in rows.engines.items()]
    codes = np.unique(np.concatenate([engine.decisions["code"] for engine in engines]))
    notes = []
    is_one_run = _is_one_run(rows, records, len(codes))
    if is_one_run:
        header = records[0].header
    else:
        header = _inferred_header(path.name, rows.game, codes, engines)
        engines = [replace(e, seeds=e.decisions["seed"].nunique(), header=None) for e in engines]
    if header.digest == UNKNOWN_DIGEST:
        fault = "holds more than one run, and " if records and not is_one_run else ""
        notes.append(
            f"{path} {fault}does not say what its run was meant to hold, so its rows are taken "
            "for all of it."
        )
    commands = tuple(command for record in records for command in record.commands)
    run = StoredRun(header, _in_order(engines, rows, records), commands, tuple(notes))
    return Export(run, tuple(f"{path} {gap}." for gap in _gaps(rows, records, header)))


def _engine(label: str, rows: EngineRows) -> StoredEngine:
    decisions = concatenate(rows.chunks)
    rows.chunks.clear()
    if not decisions["seed"].is_monotonic_increasing:
        decisions = decisions.sort_values("seed", kind="stable", ignore_index=True)
    latencies = tuple(rows.latencies.values())
    if not rows.records:
        seeds = decisions["seed"].nunique()
        return StoredEngine(label, decisions, spec=label, seeds=seeds, latencies=latencies)
    record = rows.records[0]
    if record.mean_seconds is not None:
        decisions["seconds"] = np.float32(record.mean_seconds)
    latencies = tuple(latency._replace(is_alone=record.is_timed_alone) for latency in latencies)
    return replace(record.engine, label=label, decisions=decisions, latencies=latencies)


def _is_one_run(rows: ExportRows, records: list[RunRecord], positions: int) -> bool:
    """Exports may have been pasted together. Those of like runs, but other engines, still agree."""
    headers = {record.header for record in records}
    return (
        len(headers) == 1
        and positions <= headers.pop().positions
        and all(len(engine.records) <= 1 for engine in rows.engines.values())
    )


def _in_order(
    engines: list[StoredEngine], rows: ExportRows, records: list[RunRecord]
) -> tuple[StoredEngine, ...]:
    """With those that have no decision, and as in the run even if the rows have been sorted."""
    placed: dict[str, tuple[int, StoredEngine]] = {}
    for record in records:
        placed |= {idle.label: (place, idle) for place, idle in record.idle.items()}
    for engine in engines:
        own = rows.engines[engine.label].records
        placed[engine.label] = (own[0].place if own else 0, engine)
    return tuple(engine for _, engine in sorted(placed.values(), key=lambda pair: pair[0]))


def _gaps(rows: ExportRows, records: list[RunRecord], header: Header) -> Iterator[str]:
    exported = max((record.rows for record in records), default=0)
    if rows.count < exported:
        yield f"has only {rows.count:,} of the {exported:,} rows that were exported"
    elif rows.are_mistakes:
        yield "holds only the mistakes of a run"
    elif rows.should_have_records and not records:
        yield 'has lost the cells of its column "run", which say what it was meant to hold'
    # Under its own header, a run shows by itself which of its engines are incomplete.
    if header.digest == UNKNOWN_DIGEST and not all(record.is_complete for record in records):
        yield "holds rows of a run that was incomplete"


def _inferred_header(name: str, game: Game, codes: Codes, engines: list[StoredEngine]) -> Header:
    seed = min(int(engine.decisions["seed"].min()) for engine in engines)
    suite = _recognised(codes, game, seed) or Suite(name, game, codes, is_file=True)
    timed = max(len(engine.latencies) for engine in engines)
    return Header(
        str(game),
        suite.name,
        len(codes),
        UNKNOWN_DIGEST,
        suite.is_sample,
        seed,
        timed,
        suite.is_file,
    )


def _recognised(codes: Codes, game: Game, seed: int) -> Suite | None:
    """The first release's suite of just these sorted positions, since a sample needs weights."""
    for name in ("all", "decisive", "canonical", f"sample:{len(codes)}", f"decisive:{len(codes)}"):
        try:
            suite = Suite.named(name, game, seed)
        except InputError:  # there are not so many to draw
            continue
        if len(suite) == len(codes) and np.array_equal(np.sort(suite.codes), codes):
            return suite
    return None
