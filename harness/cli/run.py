"""Run engines on positions, store their decisions, and print the tables."""

from __future__ import annotations

import logging
import shlex
import signal
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from engines.spec import Spec
from harness.cli import arguments
from harness.cli.arguments import whole
from harness.model.limits import (
    LATENCY_SAMPLE,
    MAX_FAILURES,
    MAX_JOBS,
    MAX_SEEDS,
    SETUP_TIMEOUT,
    Limits,
)
from harness.model.run import RunStopped
from scenarios.errors import InputError

logger = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-e", "--engine", action="append", default=[], metavar="SPEC", help=arguments.SPEC_HELP)
    add(
        "--label",
        action=_Label,
        dest="labels",
        default={},
        metavar="NAME",
        help="call the engine before it this in results (default: its spec)",
    )
    arguments.add_positions(parser)
    arguments.add_train_game(parser)
    add(
        "--seeds",
        type=whole(1, MAX_SEEDS),
        default=1,
        metavar="COUNT",
        help="repeat with this many seeds, counting up from --seed",
    )
    add(
        "--sweep",
        type=_sweep,
        action="append",
        default=[],
        metavar="KEY=A,B",
        help="run each engine that has the option once for each value",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=whole(1, MAX_JOBS), metavar="N", help="default: every core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="send the work to a Dask cluster")
    arguments.add_timeout(parser)
    add(
        "--setup-timeout",
        type=arguments.seconds,
        default=SETUP_TIMEOUT,
        metavar="SECONDS",
        help="for an engine's set-up (default: %(default)g)",
    )
    add(
        "--memory", type=whole(1), metavar="MIB", help="for each engine process (default: no limit)"
    )
    add(
        "--max-failures",
        type=whole(0),
        default=MAX_FAILURES,
        metavar="N",
        help="stop an engine after N crashes or timeouts in a row; 0 never (default: %(default)s)",
    )
    add(
        "--latency-sample",
        type=whole(0, 10_000),
        default=LATENCY_SAMPLE,
        metavar="N",
        help="positions to time (default: %(default)s)",
    )
    add(
        "--retry-faults",
        action="store_true",
        help="on resuming, ask again where a timeout or an error is stored",
    )
    add(
        "--ignore-change",
        action="append",
        default=[],
        metavar="PATH",
        help='resume though this file or folder has changed, or with "secrets" a masked value',
    )
    add(
        "--dry-run",
        action="store_true",
        help="say how many decisions and requests it would make, show a prompt, and stop",
    )
    arguments.add_out(parser)


def main(args: Namespace) -> int:
    from harness.execution.dry_run import forecast
    from harness.execution.plan import Plan
    from harness.execution.runner import execute

    if len(dict(args.sweep)) < len(args.sweep):
        raise InputError("Give each option to --sweep once, with all its values: KEY=A,B,C.")
    plan = Plan(
        [Spec(text, given_label=args.labels.get(at)) for at, text in enumerate(args.engine)],
        arguments.suite(args),
        args.seed,
        args.seeds,
        dict(args.sweep),
        Limits(args.timeout, args.setup_timeout, args.memory),
        args.max_failures,
        args.latency_sample,
        args.retry_faults,
        args.train_game,
        args.ignore_change,
    )
    folder = arguments.out(args)
    if args.dry_run:
        print(*forecast(plan, folder, args.jobs), sep="\n")
        return 0
    from harness.cli.summary import summarise

    again = args.command_line + ("" if args.out else f" --out {shlex.quote(str(folder))}")
    resume = f"What is stored is kept. To resume:\n  {again}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as job schedulers end a job
    try:
        execute(plan, folder, args.command_line, args.jobs, args.scheduler)
        return summarise(folder, with_html=not args.no_html)
    except KeyboardInterrupt:
        logger.warning("Interrupted. %s", resume)
        raise
    except RunStopped as error:
        raise RunStopped(f"{error}\n{resume}") from None


class _Label(Action):
    """Keeps each label under the index of the engine that it follows."""

    def __call__(
        self, parser: ArgumentParser, args: Namespace, label: Any, flag: Any = None
    ) -> None:
        engine = len(args.engine) - 1
        if engine < 0 or engine in args.labels:
            raise ArgumentError(self, "give one after each engine to name: -e SPEC --label NAME")
        args.labels = args.labels | {engine: label}


def _sweep(text: str) -> tuple[str, list[str]]:
    name, _, values = text.partition("=")
    if not name or not all(values.split(",")):
        raise ArgumentTypeError(f'"{text}" is not KEY=A,B,C')
    return name, [value.strip() for value in values.split(",")]
