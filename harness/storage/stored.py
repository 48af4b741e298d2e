"""A whole run in memory. It may come from a store, from an export, or from several joined."""

import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import pandas as pd

from engines.counters import CostCounter
from harness.model.outcome import Status
from harness.model.run import Header, Machine
from scenarios.oracle import Oracle


class Spool:
    """A temporary file, which lasts as long as any of its transcripts."""

    @cached_property
    def file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, text: object) -> "Transcript":
        if not isinstance(text, str):
            raise ValueError("transcript holds something that is not text")
        start = self.file.seek(0, os.SEEK_END)
        return Transcript(self, start, self.file.write(text.encode(errors="replace")))


@dataclass(frozen=True, slots=True)
class Transcript:
    """Stands for a text in a spool. `str` reads it."""

    spool: Spool
    start: int
    size: int  # bytes

    def __str__(self) -> str:
        self.spool.file.seek(self.start)
        return self.spool.file.read(self.size).decode()


class Invocation(NamedTuple):
    """A command that worked on a run."""

    started: str  # UTC
    command: str
    version: str  # of noughts
    revision: str | None = None  # its commit


class StoredSetup(NamedTuple):
    """One way in which an engine was set up: where, and on what."""

    machine: Machine
    runs_on: str
    versions: Mapping[str, str]
    seconds: float | None = None  # None unless it was measured with no other worker running
    fit_seconds: float | None = None  # to learn from its examples


class Latency(NamedTuple):
    """The time that an engine took over one board."""

    board: str
    status: Status
    seconds: float | None  # the limit, for a timeout; None for an error
    machine: str | None = None  # "host (cpu)"; None where a fault was not tried a second time
    is_alone: bool = True  # if not, it was taken from the run's own requests


@dataclass(frozen=True, eq=False)
class StoredEngine:
    """One engine of a run: what it was, and what it said."""

    label: str
    decisions: pd.DataFrame  # as `decisions.compact` makes them, by seed and then in suite order
    spec: str = ""
    summary: str = ""  # what it is, in one line
    seeds: int = 1  # how many were asked for
    fingerprint: str | None = None  # a hash of its source and rule files
    options: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, float | None] = field(default_factory=dict)  # none for recorded moves
    counters: tuple[CostCounter, ...] = ()  # those that it declares
    files: Mapping[str, str | None] = field(default_factory=dict)  # the user's, with their digests
    ignored_changes: tuple[str, ...] = ()  # files that changed, and that the user let pass
    note: str | None = None  # why it is incomplete
    footnote: str = ""  # what it declares must go with its figures
    is_deterministic: bool = True
    setups: tuple[StoredSetup, ...] = ()
    latencies: tuple[Latency, ...] = ()
    # In a join, where the engines come from runs of their own:
    header: Header | None = None  # its positions and seed, if they are not the whole run's
    commands: tuple[Invocation, ...] = ()  # those that made it


@dataclass(frozen=True, eq=False)
class StoredRun:
    """What engines said and what it cost, with no scores."""

    header: Header
    oracle: Oracle  # which gave the ids in the decisions
    engines: tuple[StoredEngine, ...]
    commands: tuple[Invocation, ...] = ()
    notes: tuple[str, ...] = ()  # what every report must say, such as what a join left out


@dataclass(frozen=True, eq=False)
class Source:
    """A run, and where it was read from."""

    path: Path
    name: str  # the end of its path, for what a report says: that may be passed on
    run: StoredRun
    gaps: tuple[str, ...] = ()  # a sentence for each sign that an export is less than a whole run
