"""Reading an export, of any format and release, as a run."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.model.run import Header
from harness.storage.decisions import concatenate
from harness.storage.exports.parsing import REQUIRED, read_chunks
from harness.storage.exports.record import RunRecord
from harness.storage.exports.rows import EngineRows, ExportRows
from harness.storage.stored import Source, StoredEngine, StoredRun
from harness.storage.upgrade import first_release_suite, old_counters
from scenarios.errors import InputError
from scenarios.oracle import Ids, Oracle
from scenarios.suites import Suite

UNKNOWN_DIGEST = ""  # marks a header that was worked out from the rows


def is_export(path: Path) -> bool:
    """Whether a file has an export's columns. Its rows may still be damaged."""
    if not path.is_file():  # to look into a pipe would empty it
        return False
    try:
        with closing(read_chunks(path, size=1)) as chunks:
            return set(REQUIRED) <= set(next(chunks, ()))
    except (OSError, ValueError):
        return False


def read_export(path: Path) -> Source:
    try:
        with closing(read_chunks(path)) as chunks:
            rows = ExportRows(chunks)
        return _assembled(rows, path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except ValueError as error:
        raise InputError(f"Cannot read {path} as an export: {str(error).rstrip('.')}.") from None


def _assembled(rows: ExportRows, path: Path) -> Source:
    records = [record for engine in rows.engines.values() for record in engine.records]
    for record in records:
        if (game := record.run_header.game) != str(rows.oracle.game):
            raise ValueError(f"its rows are of game {rows.oracle.game}, its run of {game}")
    engines = [_engine(label, own) for label, own in rows.engines.items()]
    ids = np.unique(np.concatenate([engine.decisions["id"] for engine in engines]))
    notes = []
    is_one_run = _is_one_run(rows, records, len(ids))
    if is_one_run:
        header = records[0].run_header
    else:
        header = _inferred_header(path.name, rows.oracle, ids, engines)
        engines = [replace(e, seeds=e.decisions["seed"].nunique(), header=None) for e in engines]
    if header.digest == UNKNOWN_DIGEST:
        fault = "holds more than one run, and " if records and not is_one_run else ""
        notes.append(
            f"{path.name} {fault}does not say what its run was meant to hold, so its rows are "
            "taken for all of it."
        )
    commands = tuple(command for record in records for command in record.invocations)
    run = StoredRun(header, rows.oracle, _in_order(engines, rows, records), commands, tuple(notes))
    gaps = tuple(f"{path.name} {gap}." for gap in _gaps(rows, records, header))
    return Source(path, path.name, run, gaps)


def _engine(label: str, rows: EngineRows) -> StoredEngine:
    decisions = concatenate(rows.chunks)
    rows.chunks.clear()
    if not decisions["seed"].is_monotonic_increasing:
        decisions = decisions.sort_values("seed", kind="stable", ignore_index=True)
    latencies = tuple(rows.latencies.values())
    if not rows.records:
        seeds, counters = decisions["seed"].nunique(), old_counters()
        return StoredEngine(
            label, decisions, label, seeds=seeds, counters=counters, latencies=latencies
        )
    record = rows.records[0].engine
    if record.mean_seconds is not None:
        decisions["seconds"] = np.float32(record.mean_seconds)
    latencies = tuple(latency._replace(is_alone=record.timed_alone) for latency in latencies)
    return replace(record.stored(), label=label, decisions=decisions, latencies=latencies)


def _is_one_run(rows: ExportRows, records: list[RunRecord], positions: int) -> bool:
    """Exports may have been pasted together. Those of like runs, but other engines, still agree."""
    headers = {record.run_header for record in records}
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
        placed |= {idle.label: (idle.place, idle.stored()) for idle in record.idle}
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
    if header.digest == UNKNOWN_DIGEST and not all(record.complete for record in records):
        yield "holds rows of a run that was incomplete"


def _inferred_header(name: str, oracle: Oracle, ids: Ids, engines: list[StoredEngine]) -> Header:
    seed = min(int(engine.decisions["seed"].min()) for engine in engines)
    suite = first_release_suite(ids, oracle, seed) or Suite(name, oracle, ids)
    timed = max(len(engine.latencies) for engine in engines)
    return Header.of(suite, seed, timed)._replace(digest=UNKNOWN_DIGEST)
