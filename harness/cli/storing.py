"""`run` and `score`: the commands that store a run, and end with its headline tables."""

import logging
import shlex
import signal
from argparse import Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from engines.spec import Spec
from harness.console import end_progress
from harness.flags import Flag
from harness.model.outcome import FAULTS, Status
from harness.model.run import RunStopped
from harness.options import SPEC_HELP, RunOptions, ScoreOptions, Storing
from scenarios.errors import InputError

if TYPE_CHECKING:
    from harness.analysis.results import Results

logger = logging.getLogger(__name__)


class _Label(Action):
    """Keeps each label with the index of the engine that it follows."""

    def __call__(self, _: ArgumentParser, args: Namespace, label: Any, flag: Any = None) -> None:
        engine, labels = len(getattr(args, "engine", ())) - 1, getattr(args, "label", [])
        if engine < 0 or engine in dict(labels):
            raise ArgumentError(self, "give one after each engine to name: -e SPEC --label NAME")
        args.label = [*labels, (engine, label)]


@dataclass(kw_only=True)
class Run(RunOptions):
    """the engines"""

    engine: Annotated[
        Sequence[str], Flag("SPEC", SPEC_HELP, names=("-e", "--engine"), action="append")
    ] = ()
    label: Annotated[
        Sequence[tuple[int, str]],
        Flag("NAME", "what to call the engine before it (default: its spec)", action=_Label),
    ] = ()
    command_line: str


@dataclass(kw_only=True)
class Score(ScoreOptions):
    """the file"""

    command_line: str


def run(options: Run) -> int:
    """Run engines on positions, store their decisions, and print the tables."""
    from harness.execution.plan import Plan
    from harness.execution.runner import execute, forecast

    labels = dict(options.label)
    specs = [Spec(text, given_label=labels.get(at)) for at, text in enumerate(options.engine)]
    plan, folder = Plan.of(specs, options), _folder(options)
    if options.dry_run:
        print(*forecast(plan, folder, options.jobs), sep="\n")
        return 0
    again = options.command_line + ("" if options.out else f" --out {shlex.quote(str(folder))}")
    resume = f"What is stored is kept. To resume:\n  {again}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as job schedulers end a job
    try:
        execute(plan, folder, options.command_line, options.jobs, options.scheduler)
        return _summarise(folder, options)
    except KeyboardInterrupt:
        logger.warning("Interrupted. %s", resume)
        raise
    except RunStopped as error:
        raise RunStopped(f"{error}\n{resume}") from None


def score(options: Score) -> int:
    """Score moves or replies that were made elsewhere, and store them as a run."""
    from harness.execution.recorded import store_recorded

    folder = _folder(options)
    store_recorded(options, folder, options.command_line)
    return _summarise(folder, options)


def unused(path: Path) -> Path:
    """The path, numbered if need be so that nothing is overwritten."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not name.exists())


def _folder(options: Storing) -> Path:
    from harness.storage.database import FILE_NAME

    folder = Path(options.out or unused(Path(f"results/local/{datetime.now():%Y-%m-%d-%H%M%S}")))
    with suppress(OSError):  # opening the store says what is wrong with such a folder
        if (folder / "report.html").exists() and not (folder / FILE_NAME).exists():
            raise InputError(f"{folder} has a report.html but no run. Choose another --out.")
    return folder


def _summarise(folder: Path, options: Storing) -> int:
    """Print the headline tables, what went wrong and where the rest is. Returns the exit status."""
    from harness.analysis.results import Results
    from harness.reporting.document import headlines
    from harness.reporting.report import Report

    results = Results.load(folder)
    report = Report(results)
    end_progress()
    print(headlines(report), flush=True)
    for warning in (*_failures(results), *_faults_when_timed(results), *report.shortfalls):
        logger.warning(warning)
    logger.info(f"The run is stored in {folder}.")
    if not options.no_html:
        from harness.reporting.page import publish

        logger.info(f"The full report is {publish(report, folder)}.")
    return int(results.has_faults)


def _failures(results: "Results") -> Iterator[str]:
    """For each engine and status, the count and one example with its reason."""
    for label in results.labels:
        decisions = results.engine(label).decisions
        if "message" not in decisions:
            continue
        failed = decisions[decisions["status"] != Status.OK]
        for status, rows in failed.groupby("status", observed=True):
            example = rows.dropna(subset="message").head(1)
            if len(example):
                [board] = results.oracle.boards(example["id"].to_numpy())
                message = example["message"].iloc[0]
                yield f'{label}: {len(rows):,} × {status}. One example is "{board}": {message}'


def _faults_when_timed(results: "Results") -> Iterator[str]:
    """A fault with a machine was met in the latency pass, and not copied from a decision."""
    for label in results.labels:
        timings = results.engine(label).latencies
        if count := sum(t.status in FAULTS and t.is_alone and bool(t.machine) for t in timings):
            yield f"{label}: crashed or timed out on {count:,} more, when timed."
