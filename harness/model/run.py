"""What describes a run and its engines, apart from their answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from harness.model.limits import LATENCY_SAMPLE, Limits
from scenarios.drawing import FILE, Drawing

if TYPE_CHECKING:
    from scenarios.suites import Suite


class RunStopped(Exception):
    """The run cannot go on, for a reason outside it. What it has stored is safe."""


class Header(NamedTuple):
    """The positions and the seed that all the engines of a run share."""

    game: str  # its name
    suite: str  # a suite's name, or a file's
    positions: int
    digest: str  # of the positions and their order
    is_sample: bool  # whether they were drawn at random from a larger suite
    seed: int  # the first seed; it also draws the samples
    latency_sample: int  # how many positions are timed
    drawing: Drawing = FILE
    note: str = ""  # which positions were asked for and are not there

    @classmethod
    def of(cls, suite: Suite, seed: int = 0, latency_sample: int = LATENCY_SAMPLE) -> Header:
        return cls(
            game=str(suite.game),
            suite=suite.name.encode(errors="replace").decode(),
            positions=len(suite),
            digest=suite.digest,
            is_sample=suite.is_sample,
            seed=seed,
            latency_sample=min(latency_sample, len(suite)),
            drawing=suite.drawing,
            note=suite.note,
        )


@dataclass(frozen=True, slots=True)
class Identity:
    """Decisions may be added to an engine's stored ones only while this stays the same."""

    spec: str  # without secrets and incidental options
    fingerprint: str | None  # a hash of its source and rule files; None if it could not be loaded
    options: Mapping[str, str] = field(default_factory=dict)  # defaults included
    limits: Limits | None = None  # None for moves that were made elsewhere
    secrets: str | None = None  # a digest of the values that are masked in the spec


@dataclass(frozen=True, slots=True)
class Setup:
    """What an engine's process reports once it is ready to play."""

    seconds: float | None  # to load, set up and warm up; None if the job was suspended meanwhile
    batch_size: int
    runs_on: str
    versions: Mapping[str, str]
    fit_seconds: float | None = None  # to learn from its examples; no part of `seconds`
