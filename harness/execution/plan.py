"""What a run will do, settled and checked before any work starts."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from engines.registry import DEFAULT
from engines.spec import Spec
from harness.execution.workers.messages import CannotStart, Description, Launch
from harness.execution.workers.pool import Pool
from harness.model.header import Header
from harness.model.limits import LATENCY_SAMPLE, MAX_FAILURES, MAX_SEED, MAX_SEEDS, Limits
from scenarios.board import Game, InputError
from scenarios.suites import Suite


@dataclass(frozen=True)
class Plan:
    specs: Sequence[Spec]  # none means the default engines
    suite: Suite
    seed: int = 0
    seeds: int = 1  # how many, counting up from `seed`
    sweeps: Mapping[str, Sequence[str]] = field(default_factory=dict)  # values by option
    limits: Limits = field(default_factory=Limits)
    max_failures: int = MAX_FAILURES  # 0 for no limit
    latency_sample: int = LATENCY_SAMPLE

    def __post_init__(self) -> None:
        if not len(self.suite):
            raise InputError(f"Suite {self.suite.name} of game {self.suite.game} has no positions.")
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise InputError(f"The number of seeds must be from 1 to {MAX_SEEDS:,}.")
        if not 0 <= self.seed <= MAX_SEED - self.seeds + 1:
            raise InputError(f"Seeds must be from 0 to {MAX_SEED}.")

    @property
    def header(self) -> Header:
        return header_of(self.suite, self.seed, self.latency_sample)

    def launch(self, spec: Spec) -> Launch:
        return Launch(spec, self.suite.game, self.seed, self.limits)


def header_of(suite: Suite, seed: int = 0, latency_sample: int = LATENCY_SAMPLE) -> Header:
    return Header(
        game=str(suite.game),
        suite=suite.name.encode(errors="replace").decode(),
        positions=len(suite),
        digest=suite.digest,
        is_sample=suite.is_sample,
        seed=seed,
        latency_sample=min(latency_sample, len(suite)),
        is_file=suite.is_file,
    )


def choose_suite(name: str | None, file: Path | None, game: Game, seed: int) -> Suite:
    """The user's file of positions if there is one, or else a named suite."""
    if file is None:
        return Suite.named("all" if name is None else name, game, seed)
    from scenarios.files import read_positions

    reading = read_positions(file, game)
    suite = Suite.of(file.name, game, (record.board for record in reading.records))
    print(*reading.notes, sep="\n", file=sys.stderr)
    return suite


@dataclass(frozen=True)
class Entrant:
    """An engine of the run."""

    spec: Spec
    description: Description | None  # None if it could not be loaded
    problem: str | None  # why it cannot start


def entrants(plan: Plan, pool: Pool) -> list[Entrant]:
    """Load each engine in a worker. Raises `InputError` for anything that the user must mend."""
    specs = plan.specs or [Spec(name) for name in DEFAULT]
    found = []
    for entrant in _describe(specs, plan, pool):
        if entrant.description and (reason := entrant.description.unsupported):
            refusal = f"{entrant.spec.label} cannot play game {plan.suite.game}: {reason}"
            if plan.specs:
                raise InputError(refusal)
            print(f"Left out: {refusal}", file=sys.stderr)
        else:
            found.append(entrant)
    for name in plan.sweeps:
        if not any(name in _options(entrant) for entrant in found):
            raise InputError(
                f'No engine of this run has an option "{name}" to sweep. '
                "`noughts engines` lists their options."
            )
    if not plan.sweeps:
        return found
    return _describe([spec for entrant in found for spec in _swept(entrant, plan)], plan, pool)


def _options(entrant: Entrant) -> Mapping[str, str]:
    return entrant.description.options if entrant.description else {}


def _swept(entrant: Entrant, plan: Plan) -> list[Spec]:
    """One spec for each combination of the swept options that this engine has."""
    sweeps = {name: values for name, values in plan.sweeps.items() if name in _options(entrant)}
    if both := sorted(sweeps.keys() & entrant.spec.options.keys()):
        raise InputError(f'{entrant.spec.label} sets "{both[0]}", which --sweep sets too.')
    specs = []
    for values in product(*sweeps.values()):
        spec = entrant.spec
        for name, value in zip(sweeps, values, strict=True):
            spec = spec.with_option(name, value)
        specs.append(spec)
    return specs


def _describe(specs: Sequence[Spec], plan: Plan, pool: Pool) -> list[Entrant]:
    futures = {spec: pool.describe(plan.launch(spec)) for spec in dict.fromkeys(specs)}
    return [_entrant(spec, future) for spec, future in futures.items()]


def _entrant(spec: Spec, future: Future[Description]) -> Entrant:
    try:
        description = future.result()
    except CannotStart as error:
        return Entrant(spec, None, str(error))
    return Entrant(spec, description, description.unavailable)
