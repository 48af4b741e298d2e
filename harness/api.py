"""The Python API: `run`, `report` and `export`, like those commands but with data frames."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engines.options import spell
from engines.spec import Spec
from harness.analysis.joining import join
from harness.analysis.results import Results
from harness.console import showing_log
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
from harness.reporting.document import Choices, write_report
from harness.reporting.export import export_frame
from harness.reporting.report import Report
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

logger = logging.getLogger(__name__)

Location = str | PathLike[str]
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
) -> pd.DataFrame:
    """Run engines, and return what `report` would. The keywords are the flags of `noughts run`.

    An engine is a spec, or a function, class or instance. `label` names a single engine, and a
    mapping from labels names several. None means the default engines. The run is kept only if `out`
    names a folder, and gets its page and plots only with `no_html=False`.
    """
    if out is None and not no_html:
        raise InputError("The page is written beside the store, so no_html=False needs `out`.")
    file = None if positions is None else Path(positions)
    layout = {
        "board_column": board_column,
        "move_column": move_column,
        "marks": marks,
        "mover": mover,
    }
    require_whole("seed", seed, 0, MAX_SEED)
    with _showing_log_by_default():
        plan = Plan(
            specs=_specs(engines, label),
            suite=choose_suite(suite, file, as_game(game), int(seed), layout),
            seed=int(seed),
            seeds=seeds,
            sweeps={name: list(map(spell, values)) for name, values in (sweep or {}).items()},
            limits=Limits(timeout, setup_timeout, memory),
            max_failures=max_failures,
            latency_sample=latency_sample,
            retry_faults=retry_faults,
        )
        with TemporaryDirectory() if out is None else nullcontext(str(Path(out))) as folder:
            execute(plan, Path(folder), "harness.run", jobs, scheduler)
            whole = Report(Results.load(Path(folder)))
            for note in whole.shortfalls:
                logger.warning(note)
            if not no_html:
                from harness.reporting.page import publish

                publish(whole, Path(folder))
            return whole.frame.set_index("engine")


def report(
    folder: Location | Iterable[Location],
    table: str | Iterable[str] | None = None,
    *,
    engine: str | Iterable[str] = (),
    rename: Mapping[str, str] | None = None,
    versus: Sequence[str] | None = None,
    columns: str | Iterable[str] = (),
    format: str | None = None,
    bare: bool = False,
    output: Location | None = None,
    plots: Location | None = None,
) -> pd.DataFrame:
    """The figures of a run or an export, or of several joined, indexed by engine.

    The keywords are the flags of `noughts report`. Text in a `format` is written to `output`.
    """
    if format is not None and output is None:
        raise InputError("`format` is that of the file `output`, so give that too.")
    paths = _paths(folder)
    choices = Choices(
        format=format,
        tables=_names(table or ()),
        versus=versus,
        columns=columns.split(",") if isinstance(columns, str) else list(columns),
        bare=bare,
        plots=None if plots is None else Path(plots),
        output=None if output is None else Path(output),
        runs=paths,
    )
    with _showing_log_by_default():
        whole = Report(join(paths, _names(engine), dict(rename or {}).items()))
        frame = write_report(whole, choices).frame
        for note in whole.shortfalls:
            logger.warning(note)
    return frame.set_index("engine") if "engine" in frame else frame


def export(
    folder: Location, *, engine: str | Iterable[str] = (), mistakes: bool = False
) -> pd.DataFrame:
    """One row for each decision of a stored run, or for each position that an engine got wrong."""
    return export_frame(join([Path(folder)], _names(engine)), mistakes)


def _paths(locations: Location | Iterable[Location]) -> list[Path]:
    paths = [locations] if isinstance(locations, str | PathLike) else list(locations)
    if not paths:
        raise InputError("There is no run to report.")
    return list(map(Path, paths))


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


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


def _showing_log_by_default() -> AbstractContextManager[None]:
    """A program that has set up logging keeps its own way."""
    return nullcontext() if logging.getLogger("harness").hasHandlers() else showing_log()
