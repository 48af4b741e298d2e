"""What passes between the runner, its workers and their engine processes."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from engines.spec import Spec
from harness.model.limits import Limits
from harness.model.outcome import Outcome
from scenarios.board import STANDARD, Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True)
class Launch:
    """All that is needed to start an engine, on this machine or another."""

    spec: Spec
    game: Game = STANDARD
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    fingerprint: str | None = None  # if given, an engine with other sources is refused
    warm_up: str | None = None  # a board to decide after set-up, before any is timed
    folder: Path = field(default_factory=Path.cwd)  # where the spec's paths start
    import_path: tuple[str, ...] = field(default_factory=lambda: tuple(sys.path))


@dataclass(frozen=True, slots=True)
class Description:
    """What can be told of an engine without setting it up."""

    summary: str
    usage: tuple[str, ...]  # each option as `name=default`
    options: Mapping[str, str]  # the value of each option, defaults included
    fingerprint: str
    unsupported: str | None  # why it cannot play this game
    unavailable: str | None  # why it cannot run on this machine


@dataclass(frozen=True, slots=True)
class Evidence:
    """An engine's explanation, with its decision judged."""

    outcome: Outcome
    scores: Mapping[int, float] = field(default_factory=dict)
    text: str = ""
    figure: Figure | None = None


@dataclass(frozen=True, slots=True)
class Refusal:
    """The engine process cannot do what it was asked."""

    message: str
    is_bad_input: bool = False
    is_final: bool = False  # another board would fare no better


class CannotStart(Exception):
    """An engine could not be loaded or set up. The message says why."""
