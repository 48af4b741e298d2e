"""The column `run`: what an export's run was meant to hold, and what each engine was.

It is JSON on the first row of each engine, and empty elsewhere. So it costs a few hundred bytes an
engine, adds no row that is not a decision, and survives sorting, or choosing one engine's rows.
"""

from dataclasses import fields

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engines.counters import CostCounter
from harness.model.run import Header
from harness.storage.decisions import no_decisions
from harness.storage.encoding import Fields, decode_fields, encode_fields, encode_json
from harness.storage.stored import Invocation, StoredEngine, StoredRun, StoredSetup
from harness.storage.upgrade import upgrade_record

FORMAT_VERSION = 3

_LONGEST_CELL = 32_767  # characters that Excel keeps
_LONGEST_NOTE = 300  # characters, for an engine with no decision
_KEYS = {"fingerprint": "source_hash", "is_deterministic": "deterministic"}  # in the JSON


class EngineRecord(Struct, omit_defaults=True, rename=_KEYS):
    """What an engine was. Its label, decisions and latencies are in the rows."""

    spec: str
    seeds: int
    summary: str = ""
    fingerprint: str | None = None
    options: dict[str, str] = {}
    limits: dict[str, int | float | None] = {}
    counters: tuple[CostCounter, ...] = ()
    files: dict[str, str | None] = {}
    ignored_changes: tuple[str, ...] = ()
    note: str | None = None
    footnote: str = ""
    is_deterministic: bool = True
    header: Fields | None = None
    setups: list[Fields] = []
    mean_seconds: float | None = None  # for one of its decisions
    timed_alone: bool = True
    # Only an engine with no decision, and so no row, has these:
    label: str = ""
    place: int = 0

    def stored(self) -> StoredEngine:
        return StoredEngine(
            self.label,
            no_decisions(),
            setups=tuple(decode_fields(StoredSetup, setup) for setup in self.setups),
            header=decode_fields(Header, self.header) if self.header else None,
            **_description(self),
        )


class RunRecord(Struct, omit_defaults=True):
    """One cell of the column `run`."""

    format: int
    header: Fields
    rows: int  # in the whole export
    complete: bool  # whether every engine of the run had finished
    place: int  # of this engine in the run
    engine: EngineRecord
    # Only the first cell has these:
    commands: list[Fields] = []
    idle: list[EngineRecord] = []

    @property
    def run_header(self) -> Header:
        return decode_fields(Header, self.header)

    @property
    def invocations(self) -> list[Invocation]:
        return [decode_fields(Invocation, command) for command in self.commands]


def encode_records(run: StoredRun, is_complete: bool) -> dict[str, str]:
    """The cell of each engine that has a decision, by label.

    A run with no latencies gets no time or date either, so that its export is reproducible.
    """
    is_timed = any(engine.latencies for engine in run.engines)
    rows = sum(len(engine.decisions) for engine in run.engines)
    cells: dict[str, str] = {}
    for place, engine in enumerate(run.engines):
        if len(engine.decisions):
            header, own = encode_fields(run.header), _engine(engine, is_timed)
            record = RunRecord(FORMAT_VERSION, header, rows, is_complete, place, own)
            if not cells:
                record = replace(record, commands=_commands(run, is_timed), idle=_idle(run))
            cells[engine.label] = _fitted(record)
    return cells


def decode_record(text: str) -> RunRecord:
    """Bad text raises `ValueError`."""
    try:
        given = msgspec.json.decode(text)
        if given["format"] < FORMAT_VERSION:
            upgrade_record(given)
        if given["format"] <= FORMAT_VERSION:
            record = msgspec.convert(given, RunRecord, strict=False)
            _ = record.run_header, record.invocations, record.engine.stored()  # to check them
            return record
    except (msgspec.DecodeError, ValueError, AttributeError, TypeError, KeyError, RecursionError):
        raise ValueError('the cell of the column "run" has been changed or cut short') from None
    raise ValueError("it was made by a newer noughts. Upgrade this one")


def _description(engine: EngineRecord | StoredEngine) -> Fields:
    """The fields that a record and a stored engine hold in the same form."""
    names = {field.name for field in fields(StoredEngine)} & {*EngineRecord.__struct_fields__}
    return {name: getattr(engine, name) for name in names - {"label", "header", "setups"}}


def _commands(run: StoredRun, is_timed: bool) -> list[Fields]:
    commands = list(run.commands)
    if not is_timed:
        commands = list(dict.fromkeys(c._replace(started="", command="") for c in commands))
    return list(map(encode_fields, commands))


def _idle(run: StoredRun) -> list[EngineRecord]:
    def shortened(note: str | None) -> str | None:
        return note[:_LONGEST_NOTE] + "…" if note and len(note) > _LONGEST_NOTE else note

    return [
        EngineRecord(each.spec, each.seeds, note=shortened(each.note), label=each.label, place=at)
        for at, each in enumerate(run.engines)
        if each.decisions.empty
    ]


def _engine(engine: StoredEngine, is_timed: bool) -> EngineRecord:
    setups = engine.setups
    if not is_timed:
        setups = tuple(setup._replace(seconds=None, fit_seconds=None) for setup in setups)
    busy = float(engine.decisions["seconds"].astype(float).sum())
    return EngineRecord(
        **_description(engine),
        header=encode_fields(engine.header) if engine.header else None,
        setups=list(map(encode_fields, setups)),
        mean_seconds=busy / len(engine.decisions) if is_timed else None,
        timed_alone=all(latency.is_alone for latency in engine.latencies),
    )


def _fitted(record: RunRecord) -> str:
    """As JSON. If that would not fit a spreadsheet's cell, the lists with no limit are left out."""
    text = encode_json(record)
    if len(text) <= _LONGEST_CELL:
        return text
    return encode_json(replace(record, commands=[], engine=replace(record.engine, files={})))
