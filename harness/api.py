"""The commands as functions, which return data frames. Their keywords are the commands' flags."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ParamSpec, TypeVar

import pandas as pd

from engines.spec import Spec
from harness.analysis.joining import join
from harness.analysis.results import Results
from harness.console import showing_log_by_default
from harness.execution.plan import EngineLike, Plan, as_spec
from harness.execution.recorded import store_recorded
from harness.execution.runner import Forecast, execute, forecast
from harness.flags import Range
from harness.options import (
    ExportOptions,
    PositionsOptions,
    ReportOptions,
    RunOptions,
    ScoreOptions,
    Storing,
    as_list,
)
from harness.reporting.document import write_report
from harness.reporting.export import export_frame
from harness.reporting.positions import position_columns, position_rows
from harness.reporting.report import Report
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.problems import DEPTHS, MAX_PROBLEMS

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Given = TypeVar("Given")


def _takes(
    options: Callable[Arguments, Given],
) -> Callable[[Callable[[Given], pd.DataFrame]], Callable[Arguments, pd.DataFrame]]:
    """Give a function the fields of `options` as its parameters, and show its log."""

    def decorate(function: Callable[[Given], pd.DataFrame]) -> Callable[Arguments, pd.DataFrame]:
        @wraps(function)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> pd.DataFrame:
            with showing_log_by_default():
                return function(options(*args, **kwargs))

        vars(call)["__signature__"] = signature(options).replace(return_annotation=pd.DataFrame)
        return call

    return decorate


@dataclass
class _Run(RunOptions):
    """From Python, engines may be objects, and a mapping gives their labels."""

    engines: EngineLike | Iterable[EngineLike] | Mapping[str, EngineLike] | None = None
    _: KW_ONLY
    label: str | None = None

    def specs(self) -> list[Spec]:
        if self.engines is None:
            named: list[tuple[str | None, EngineLike]] = []
        elif isinstance(self.engines, Mapping):
            named = list(self.engines.items())
        elif isinstance(self.engines, Iterable) and not isinstance(self.engines, str):
            named = [(None, engine) for engine in self.engines]
        else:
            named = [(None, self.engines)]
        if self.engines is not None and not named:
            raise InputError("There is no engine to run.")
        if self.label is not None:
            if len(named) != 1:
                raise InputError("`label` names one engine. For several, give a dict of engines.")
            named = [(self.label, named[0][1])]
        specs = [as_spec(engine, label) for label, engine in named]
        if len({spec.label for spec in specs}) < len(set(specs)):
            raise InputError("Two engines have the same name. Give a dict from labels to engines.")
        return specs


@_takes(_Run)
def run(options: _Run) -> pd.DataFrame:
    """Run engines, and return what `report` would.

    An engine is a spec, or a function, class or instance. `label` names a single engine, and a
    mapping from labels names several. None means the default engines. The run is kept only if `out`
    names a folder, and gets its page and plots only with `no_html=False`.

    A dry run returns each engine's `decisions` and `requests` to come, and one `prompt`.
    """
    plan = Plan.of(options.specs(), options)
    with _folder(options) as folder:
        if options.dry_run:
            forecasts = forecast(plan, folder, options.jobs)
            logger.info("\n".join(map(str, forecasts)))
            return pd.DataFrame(forecasts, columns=Forecast._fields).set_index("engine")
        execute(plan, folder, "noughts.run", options.jobs, options.scheduler)
        return _figures(folder, options)


@_takes(ScoreOptions)
def score(options: ScoreOptions) -> pd.DataFrame:
    """Score the moves or replies in a file or a data frame, and return what `report` would.

    The run is kept only if `out` names a folder.
    """
    with _folder(options) as folder:
        store_recorded(options, folder, "noughts.score")
        return _figures(folder, options)


@_takes(PositionsOptions)
def positions(options: PositionsOptions) -> pd.DataFrame:
    """A row for each position, with its value, optimal moves and depth."""
    return pd.DataFrame(position_rows(options), columns=position_columns(options))


def problems(
    game: Game | str, count: int, depths: Iterable[int] = DEPTHS, seed: int = 0, chat: bool = False
) -> pd.DataFrame:
    """Positions to train on, spread evenly over `depths`. No ladder holds any of their classes.

    With `chat`, each prompt is a list of chat messages.
    """
    suite = f"problems:{Range(1, MAX_PROBLEMS).checked('count', count)}"
    rows = positions(suite, game=game, depths=depths, seed=seed, prompts=True, chat=chat)
    return rows[["prompt", "board", "game", "depth", "optimal_moves"]]


@_takes(ReportOptions)
def report(options: ReportOptions) -> pd.DataFrame:
    """The figures of a run or an export, or of several joined, indexed by engine.

    Text in a `format` is written to `output`. Runs of several games give a row for each engine and
    `game`.
    """
    if options.format is not None and options.output is None:
        raise InputError("`format` is that of the file `output`, so give that too.")
    document = write_report(options)
    frame = document.frame
    for note in document.shortfalls:
        logger.warning(note)
    return frame.set_index("engine") if "engine" in frame else frame


@_takes(ExportOptions)
def export(options: ExportOptions) -> pd.DataFrame:
    """One row for each decision of a stored run, or for each position that an engine got wrong."""
    [results] = join([Path(options.folder)], as_list(options.engine))
    return export_frame(results, options.mistakes)


@contextmanager
def _folder(options: Storing) -> Iterator[Path]:
    """The user's folder, or a temporary one."""
    if options.out is None and not options.no_html:
        raise InputError("The page is written beside the store, so no_html=False needs `out`.")
    with TemporaryDirectory() if options.out is None else nullcontext(options.out) as folder:
        yield Path(folder)


def _figures(folder: Path, options: Storing) -> pd.DataFrame:
    report = Report(Results.load(folder))
    for note in report.shortfalls:
        logger.warning(note)
    if not options.no_html:
        from harness.reporting.page import publish

        publish(report, folder)
    return report.frame.set_index("engine")
