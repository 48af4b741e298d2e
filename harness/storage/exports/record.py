"""The column `run`: what an export's run was meant to hold, and what each engine was.

It is JSON on the first row of each engine, and empty elsewhere. So it costs a few hundred bytes an
engine, adds no row that is not a decision, and survives sorting, or choosing one engine's rows.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from types import NoneType
from typing import Any

import pandas as pd

from engines.counters import CostCounter
from harness.model.header import Header
from harness.model.machine import Machine
from harness.storage.decisions import compact
from harness.storage.stored import Invocation, StoredEngine, StoredRun, StoredSetup
from scenarios.game import STANDARD

FORMAT_VERSION = 1

_LONGEST_CELL = 32_767  # characters that Excel keeps
_LONGEST_NOTE = 300  # characters, for an engine with no decision


@dataclass(frozen=True, eq=False)
class RunRecord:
    """One cell of the column `run`."""

    header: Header
    rows: int  # in the whole export
    is_complete: bool  # whether every engine of the run had finished
    place: int  # of this engine in the run
    engine: StoredEngine  # with no label, decisions or latencies: those are in the rows
    is_timed_alone: bool
    mean_seconds: float | None  # for one of its decisions
    # Only the first cell has these:
    commands: tuple[Invocation, ...]
    idle: Mapping[int, StoredEngine]  # the engines with no decision, and so no row, by place


def encode_records(run: StoredRun, is_complete: bool) -> dict[str, str]:
    """The cell of each engine that has a decision, by label.

    A run with no latencies gets no time or date either, so that its export is reproducible.
    """
    is_timed = any(engine.latencies for engine in run.engines)
    shared = {
        "format": FORMAT_VERSION,
        "header": run.header._asdict(),
        "rows": sum(len(engine.decisions) for engine in run.engines),
        "complete": is_complete,
    }
    once = {
        "commands": _commands(run, is_timed),
        "idle": [_idle(e, place) for place, e in enumerate(run.engines) if e.decisions.empty],
    }
    cells: dict[str, str] = {}
    for place, engine in enumerate(run.engines):
        if len(engine.decisions):
            fields = shared | {"place": place, "engine": _engine(engine, is_timed)}
            cells[engine.label] = _fitted(fields if cells else fields | once)
    return cells


def decode_record(text: str) -> RunRecord:
    """Bad text raises `ValueError`."""
    try:
        fields = json.loads(text)
        if fields["format"] <= FORMAT_VERSION:
            return _decode(fields)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError('the cell of the column "run" has been changed or cut short') from None
    raise ValueError("it was made by a newer noughts. Upgrade this one")


@cache
def no_decisions() -> pd.DataFrame:
    return compact(pd.DataFrame(columns=["seed", "board", "status", "candidates"]), STANDARD)


def _commands(run: StoredRun, is_timed: bool) -> list[dict[str, Any]]:
    commands = list(run.commands)
    if not is_timed:
        commands = list(dict.fromkeys(c._replace(started="", command="") for c in commands))
    return [command._asdict() for command in commands]


def _idle(engine: StoredEngine, place: int) -> dict[str, Any]:
    note = engine.note
    if note and len(note) > _LONGEST_NOTE:
        note = note[:_LONGEST_NOTE] + "…"
    return {
        "place": place,
        "label": engine.label,
        "spec": engine.spec,
        "seeds": engine.seeds,
        "note": note,
    }


def _engine(engine: StoredEngine, is_timed: bool) -> dict[str, Any]:
    fields = {
        "spec": engine.spec,
        "seeds": engine.seeds,
        "source_hash": engine.fingerprint,
        "options": engine.options,
        "limits": engine.limits,
        "counters": [asdict(counter) for counter in engine.counters],
        "files": engine.files,
        "note": engine.note,
        "header": engine.header._asdict() if engine.header else None,
        "setups": [
            setup._asdict()
            | {"machine": setup.machine._asdict(), "seconds": setup.seconds if is_timed else None}
            for setup in engine.setups
        ],
    }
    if is_timed:
        busy = float(engine.decisions["seconds"].astype(float).sum())
        fields["mean_seconds"] = busy / len(engine.decisions)
        fields["timed_alone"] = all(latency.is_alone for latency in engine.latencies)
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def _fitted(fields: dict[str, Any]) -> str:
    """As JSON. If that would not fit a spreadsheet's cell, the lists with no limit are left out."""
    text = json.dumps(fields, separators=(",", ":"))
    if len(text) <= _LONGEST_CELL:
        return text
    engine = {**fields["engine"], "files": {}}
    return json.dumps({**fields, "commands": [], "engine": engine}, separators=(",", ":"))


def _decode(fields: dict[str, Any]) -> RunRecord:
    engine = fields["engine"]
    return RunRecord(
        _decode_header(fields["header"]),
        _typed(fields["rows"], int),
        _typed(fields["complete"], bool),
        _typed(fields["place"], int),
        _decode_engine(engine),
        engine.get("timed_alone", True),
        _typed(engine.get("mean_seconds"), int, float, NoneType),
        tuple(Invocation(**command) for command in fields.get("commands", [])),
        {
            _typed(idle["place"], int): replace(_decode_engine(idle), label=str(idle["label"]))
            for idle in fields.get("idle", [])
        },
    )


def _decode_header(fields: dict[str, Any]) -> Header:
    header = Header(**fields)
    for text in (header.game, header.suite, header.digest):
        _typed(text, str)
    for number in (header.positions, header.seed, header.latency_sample):
        _typed(number, int)
    return header


def _decode_engine(fields: dict[str, Any]) -> StoredEngine:
    return StoredEngine(
        "",
        no_decisions(),
        spec=_typed(fields["spec"], str),
        seeds=_typed(fields["seeds"], int),
        fingerprint=fields.get("source_hash"),
        options=dict(fields.get("options", {})),
        limits=dict(fields.get("limits", {})),
        counters=tuple(CostCounter(**counter) for counter in fields.get("counters", [])),
        files=dict(fields.get("files", {})),
        note=fields.get("note"),
        setups=tuple(
            StoredSetup(**setup | {"machine": Machine(**setup["machine"])})
            for setup in fields.get("setups", [])
        ),
        header=_decode_header(fields["header"]) if "header" in fields else None,
    )


def _typed(value: Any, *kinds: type) -> Any:
    if not isinstance(value, kinds):
        raise TypeError(value)
    return value
