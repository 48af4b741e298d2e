"""What a run will do, settled and checked before any work starts."""

from __future__ import annotations

import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType

import cloudpickle

from engines.base import Answer, Engine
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


EngineLike = str | Engine | type[Engine] | Callable[..., Answer]


def as_game(game: Game | str) -> Game:
    return game if isinstance(game, Game) else Game.parse(game)


def as_spec(engine: EngineLike, label: str | None = None) -> Spec:
    if isinstance(engine, str):
        return Spec(engine, given_label=None if label == engine else label)
    label = label or str(getattr(engine, "__name__", type(engine).__name__))
    try:
        with _by_value(sys.modules.get(getattr(engine, "__module__", ""))):
            # In a spec's text, what follows a comma would be read as an option.
            return Spec(label.replace(",", ";"), cloudpickle.dumps(engine), label)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(
            f"{label} cannot be sent to a worker process: {error}. Make that object in "
            'Engine.setup, or keep the engine in a file and name it as "FILE.py:NAME".'
        ) from None


@contextmanager
def _by_value(module: ModuleType | None) -> Iterator[None]:
    """Send a user's module as code: a worker could not import a test file, or an edited one."""
    file = getattr(module, "__file__", None) or ""
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    if (
        module is None
        or file.startswith(installed)
        or module.__name__.startswith("engines.")
        or module.__name__ in cloudpickle.list_registry_pickle_by_value()
    ):
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)
