"""What a run will do, settled before any work starts."""

import logging
import pickle
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Self

import cloudpickle

from engines.base import Answer, Engine, Example
from engines.spec import Spec
from harness.model.limits import LATENCY_SAMPLE, MAX_FAILURES, Limits
from harness.model.run import Header
from harness.options import Positions, RunOptions, as_game, as_list
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game, cells_of
from scenarios.oracle import is_solvable
from scenarios.suites import LADDER, Suite, training_suite

logger = logging.getLogger(__name__)


NO_LEARNER = "--train-game names the game of the examples, so an engine needs examples=N."

EngineLike = str | Engine | type[Engine] | Callable[..., Answer]


class Training:
    """Draws the examples for engines that learn, apart from the positions that are tested."""

    def __init__(self, game: Game, tested: Suite) -> None:
        self._game, self._tested = game, tested
        self._drawn: dict[int, Suite] = {}  # the most so far, by seed: fewer are their start

    def pickled(self, count: int, seed: int) -> bytes:
        """The list that `fit` gets."""
        if not count:
            return pickle.dumps([])
        suite = self._suite(count, seed)
        moves, values = suite.oracle.optimal_moves(suite.ids), suite.oracle.values(suite.ids)
        solved = zip(suite, moves.tolist(), values.tolist(), strict=True)
        return pickle.dumps([Example(board, tuple(cells_of(m)), v) for board, m, v in solved])

    def digests(self, count: int, seeds: range) -> list[str]:
        """Of the first seed's examples, then the first two's, and so on. Raises if too few."""
        game, digests = self._game, []
        running = sha256(repr((game.rows, game.columns, game.lines, game.misere)).encode())
        for seed in seeds:
            running.update(self._suite(count, seed).digest.encode() if count else b"")
            digests.append(running.hexdigest())
        return digests

    def _suite(self, count: int, seed: int) -> Suite:
        if len(self._drawn.get(seed, ())) < count:
            self._drawn[seed] = training_suite(self._game, count, seed, self._tested)
        return replace(self._drawn[seed], ids=self._drawn[seed].ids[:count])


@dataclass(frozen=True)
class Plan:
    """Which engines meet which positions, and under what limits."""

    specs: Sequence[Spec]  # none means the game's default engines
    suite: Suite
    seed: int = 0
    seeds: int = 1  # how many, counting up from `seed`
    sweeps: Mapping[str, Sequence[str]] = field(default_factory=dict)  # values by option
    limits: Limits = field(default_factory=Limits)
    max_failures: int = MAX_FAILURES  # 0 for no limit
    latency_sample: int = LATENCY_SAMPLE
    retry_faults: bool = False  # whether to ask again where a timeout or an error is stored
    train_game: Game | None = None  # that of the examples; None for the suite's own
    ignore_change: Sequence[str] = ()  # files and folders whose changes do not stop a resume

    def __post_init__(self) -> None:
        if not len(self.suite):
            raise InputError(f"Suite {self.suite.name} of game {self.suite.game} has no positions.")

    @classmethod
    def of(cls, specs: Sequence[Spec], options: RunOptions) -> Self:
        return cls(
            specs=specs,
            sweeps=options.sweeps(),
            suite=choose_suite(options),
            seed=options.seed,
            seeds=options.seeds,
            limits=Limits(options.timeout, options.setup_timeout, options.memory),
            max_failures=options.max_failures,
            latency_sample=options.latency_sample,
            retry_faults=options.retry_faults,
            train_game=as_game(options.train_game),
            ignore_change=list(map(str, as_list(options.ignore_change))),
        )

    @cached_property
    def training(self) -> Training:
        return Training(self.train_game or self.suite.game, self.suite)

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def header(self) -> Header:
        return Header.of(self.suite, self.seed, self.latency_sample)


def choose_suite(options: Positions) -> Suite:
    """With no game given, it is the one that the file names, or else the standard game."""
    name, game, flags = options.suite, as_game(options.game), options.file_flags()
    if options.positions is None:
        if flags.given:
            raise InputError(f"{flags.given[0]} describes a file, so it needs --positions.")
        game = game or STANDARD
        if name is None:
            name = "all" if is_solvable(game) else LADDER
        return Suite.named(name, game, options.seed)
    if name is not None:
        raise InputError("Give a suite or a file of positions, not both.")
    # Imported here, as they bring pandas with them.
    from harness.execution.recorded import decided_suite, export_in
    from scenarios.files.reader import read_file

    file, budget = Path(options.positions), options.search_budget
    if export := export_in(file, game, flags):
        suite = decided_suite(export.run)
        logger.warning(f"{file} is an export, with decisions on {len(suite):,} positions.")
        return replace(suite, name=file.name)
    game, records, notes = read_file(file, game, flags, budget, with_moves=False)
    for note in notes:
        logger.warning(note)
    return Suite.of(file.name, game, (record.board for record in records), budget)


def as_spec(engine: EngineLike, label: str | None = None) -> Spec:
    """A Python object is pickled, to be run in a worker like any other engine."""
    if isinstance(engine, str):
        return Spec(engine, given_label=None if label == engine else label)
    label = label or str(getattr(engine, "__name__", type(engine).__name__))
    module = sys.modules.get(getattr(engine, "__module__", ""))
    with ExitStack() as stack:
        if module and _must_travel_as_code(module):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            # In a spec's text, what follows a comma would be read as an option.
            return Spec(label.replace(",", ";"), cloudpickle.dumps(engine), label)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"{label} cannot be sent to a worker process: {error}. Make that object in "
                'Engine.setup, or keep the engine in a file and name it as "FILE.py:NAME".'
            ) from None


def _must_travel_as_code(module: ModuleType) -> bool:
    """A user's module must, since a worker could not import a test file, or an edited one."""
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    return not (
        (getattr(module, "__file__", None) or "").startswith(installed)
        or module.__name__.startswith("engines.")
        or module.__name__ in cloudpickle.list_registry_pickle_by_value()
    )
