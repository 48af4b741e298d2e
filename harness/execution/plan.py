"""What a run will do, settled and checked before any work starts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from engines.spec import Spec
from harness.execution.training import Training
from harness.model.limits import (
    LATENCY_SAMPLE,
    MAX_FAILURES,
    MAX_SEED,
    MAX_SEEDS,
    Limits,
    require_whole,
)
from harness.model.run import Header
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.suites import Suite


@dataclass(frozen=True)
class Plan:
    """Which engines meet which positions, and under what limits."""

    specs: Sequence[Spec]  # none means the default engines
    suite: Suite
    seed: int = 0
    seeds: int = 1  # how many, counting up from `seed`
    sweeps: Mapping[str, Sequence[str]] = field(default_factory=dict)  # values by option
    limits: Limits = field(default_factory=Limits)
    max_failures: int = MAX_FAILURES  # 0 for no limit
    latency_sample: int = LATENCY_SAMPLE
    retry_faults: bool = False  # whether to ask again where a timeout or an error is stored
    train_game: Game | None = None  # that of the examples; None for the suite's own
    ignore_change: Sequence[str] = ()  # files and folders whose changes a resume lets pass

    def __post_init__(self) -> None:
        if not len(self.suite):
            raise InputError(f"Suite {self.suite.name} of game {self.suite.game} has no positions.")
        require_whole("The number of seeds", self.seeds, 1, MAX_SEEDS)
        require_whole("The first seed", self.seed, 0, MAX_SEED - self.seeds + 1)
        require_whole("max_failures", self.max_failures, 0)
        require_whole("latency_sample", self.latency_sample, 0)
        for option, values in self.sweeps.items():
            if not values:
                raise InputError(f'The sweep of "{option}" has no values.')

    @cached_property
    def training(self) -> Training:
        return Training(self.train_game or self.suite.game, self.suite)

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def header(self) -> Header:
        return Header.of(self.suite, self.seed, self.latency_sample)
