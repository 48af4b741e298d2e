"""The Python API: `run`, `report` and `export`, like those commands but with data frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engines.options import spell
from engines.spec import Spec
from harness.analysis.results import Results
from harness.execution.objects import EngineLike, as_game, as_spec
from harness.execution.plan import Plan, choose_suite
from harness.execution.runner import execute
from harness.model.limits import LATENCY_SAMPLE, MAX_JOBS, Limits
from harness.reporting.report import Report
from harness.storage import exports
from scenarios.board import STANDARD, Game, InputError

Location = str | PathLike[str]


def run(
    engines: EngineLike | Iterable[EngineLike] | Mapping[str, EngineLike] | None = None,
    *,
    suite: str | None = None,
    positions: Location | None = None,
    game: Game | str = STANDARD,
    seed: int = 0,
    seeds: int = 1,
    sweep: Mapping[str, Iterable[object]] | None = None,
    jobs: int | None = None,
    timeout: float = Limits().timeout,
    latency_sample: int = LATENCY_SAMPLE,
    scheduler: str | None = None,
    out: Location | None = None,
) -> pd.DataFrame:
    """Run engines, and return what `report` would.

    An engine is a spec, or a function, class or instance; a mapping gives labels to those that are
    not specs. None means the default engines. The run is kept only if `out` names a folder.
    """
    if suite is not None and positions is not None:
        raise InputError("Give a suite or a file of positions, not both.")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}.")
    plan = Plan(
        [] if engines is None else _specs(engines),
        choose_suite(suite, None if positions is None else Path(positions), as_game(game), seed),
        seed,
        seeds,
        {name: [spell(value) for value in values] for name, values in (sweep or {}).items()},
        Limits(timeout),
        latency_sample=latency_sample,
    )
    with TemporaryDirectory() if out is None else nullcontext(str(Path(out))) as folder:
        execute(plan, Path(folder), "harness.run", jobs, scheduler)
        return report(folder)


def report(folder: Location, table: str | None = None) -> pd.DataFrame:
    """A stored run's figures, indexed by engine: all of them, or those of one named table."""
    whole = Report(Results.load(Path(folder)))
    return (whole.frame if table is None else whole.table(table).frame).set_index("engine")


def export(folder: Location) -> pd.DataFrame:
    """One row for each decision of a stored run."""
    return exports.with_lists(exports.frame(Results.load(Path(folder))))


def _specs(engines: EngineLike | Iterable[EngineLike] | Mapping[str, EngineLike]) -> list[Spec]:
    if isinstance(engines, Mapping):
        specs = [as_spec(engine, label) for label, engine in engines.items()]
    elif isinstance(engines, Iterable) and not isinstance(engines, str):
        specs = [as_spec(engine) for engine in engines]
    else:
        specs = [as_spec(engines)]
    if not specs:
        raise InputError("There is no engine to run.")
    if len({spec.label for spec in specs}) < len(set(specs)):
        raise InputError("Two engines have the same name. Give a dict from labels to engines.")
    return specs
