"""`run`: the command of that name, for engines that may be Python objects."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path

import pandas as pd

from engines.options import spell
from engines.spec import Spec
from harness.api.folders import Location, figures_in, run_folder
from harness.console import showing_log_by_default
from harness.execution.dry_run import Forecast, forecast
from harness.execution.objects import EngineLike, as_game, as_spec
from harness.execution.plan import Plan
from harness.execution.positions import choose_suite
from harness.execution.runner import execute
from harness.model.limits import (
    LATENCY_SAMPLE,
    MAX_FAILURES,
    MAX_SEED,
    SETUP_TIMEOUT,
    Limits,
    require_whole,
)
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.search import BUDGET

logger = logging.getLogger(__name__)

Engines = EngineLike | Iterable[EngineLike] | Mapping[str, EngineLike]


def run(
    engines: Engines | None = None,
    *,
    suite: str | None = None,
    positions: Location | None = None,
    game: Game | str = STANDARD,
    seed: int = 0,
    seeds: int = 1,
    sweep: Mapping[str, Iterable[object]] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    latency_sample: int = LATENCY_SAMPLE,
    scheduler: str | None = None,
    out: Location | None = None,
    label: str | None = None,
    setup_timeout: float = SETUP_TIMEOUT,
    memory: int | None = None,
    max_failures: int = MAX_FAILURES,
    retry_faults: bool = False,
    no_html: bool = True,
    board_column: str | None = None,
    move_column: str | None = None,
    marks: str | None = None,
    mover: str | None = None,
    skip_impossible: bool = False,
    search_budget: int = BUDGET,
    train_game: Game | str | None = None,
    ignore_change: Location | Iterable[Location] = (),
    dry_run: bool = False,
) -> pd.DataFrame:
    """Run engines, and return what `report` would. The keywords are the flags of `noughts run`.

    An engine is a spec, or a function, class or instance. `label` names a single engine, and a
    mapping from labels names several. None means the default engines. The run is kept only if `out`
    names a folder, and gets its page and plots only with `no_html=False`.

    A dry run returns each engine's `decisions` and `requests` to come, and one `prompt`.
    """
    file = None if positions is None else Path(positions)
    layout = {
        "board_column": board_column,
        "move_column": move_column,
        "marks": marks,
        "mover": mover,
        "skip_impossible": skip_impossible or None,
    }
    ignored = [ignore_change] if isinstance(ignore_change, str | PathLike) else ignore_change
    require_whole("seed", seed, 0, MAX_SEED)
    with showing_log_by_default():
        plan = Plan(
            specs=_specs(engines, label),
            suite=choose_suite(suite, file, as_game(game), int(seed), layout, search_budget),
            seed=int(seed),
            seeds=seeds,
            sweeps={name: list(map(spell, values)) for name, values in (sweep or {}).items()},
            limits=Limits(timeout, setup_timeout, memory),
            max_failures=max_failures,
            latency_sample=latency_sample,
            retry_faults=retry_faults,
            train_game=None if train_game is None else as_game(train_game),
            ignore_change=[fspath(path) for path in ignored],
        )
        with run_folder(out, no_html) as folder:
            if dry_run:
                forecasts = forecast(plan, folder, jobs)
                logger.info("\n".join(map(str, forecasts)))
                return pd.DataFrame(forecasts, columns=Forecast._fields).set_index("engine")
            execute(plan, folder, "harness.run", jobs, scheduler)
            return figures_in(folder, no_html)


def _specs(engines: Engines | None, label: str | None) -> list[Spec]:
    if engines is None:
        named: list[tuple[str | None, EngineLike]] = []
    elif isinstance(engines, Mapping):
        named = list(engines.items())
    elif isinstance(engines, Iterable) and not isinstance(engines, str):
        named = [(None, engine) for engine in engines]
    else:
        named = [(None, engines)]
    if engines is not None and not named:
        raise InputError("There is no engine to run.")
    if label is not None and len(named) != 1:
        raise InputError(
            "`label` names one engine. For several, give a dict from labels to engines."
        )
    specs = [as_spec(engine, name if label is None else label) for name, engine in named]
    if len({spec.label for spec in specs}) < len(set(specs)):
        raise InputError("Two engines have the same name. Give a dict from labels to engines.")
    return specs
