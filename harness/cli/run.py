"""Run engines on positions, store their decisions, and print the tables."""

from __future__ import annotations

import shlex
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from engines.spec import Spec
from harness.cli import arguments
from harness.cli.arguments import whole
from harness.model.errors import RunStopped
from harness.model.limits import LATENCY_SAMPLE, MAX_FAILURES, MAX_JOBS, MAX_SEEDS, Limits
from scenarios.board import InputError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-e", "--engine", action="append", default=[], metavar="SPEC", help=arguments.SPEC_HELP)
    arguments.add_positions(parser)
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
        default=Limits().setup_timeout,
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
    arguments.add_out(parser)


def main(args: Namespace) -> int:
    from harness.cli.summary import summarise
    from harness.execution.plan import Plan
    from harness.execution.runner import execute

    if len(dict(args.sweep)) < len(args.sweep):
        raise InputError("Give each option to --sweep once, with all its values: KEY=A,B,C.")
    plan = Plan(
        [Spec(label) for label in args.engine],
        arguments.suite(args),
        args.seed,
        args.seeds,
        dict(args.sweep),
        Limits(args.timeout, args.setup_timeout, args.memory),
        args.max_failures,
        args.latency_sample,
    )
    folder = arguments.out(args)
    again = args.command_line + ("" if args.out else f" --out {shlex.quote(str(folder))}")
    resume = f"What is stored is kept. To resume:\n  {again}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as job schedulers end a job
    try:
        execute(plan, folder, args.command_line, args.jobs, args.scheduler)
        return summarise(folder, with_html=not args.no_html)
    except KeyboardInterrupt:
        print(f"\nInterrupted. {resume}", file=sys.stderr)
        raise
    except RunStopped as error:
        raise RunStopped(f"{error}\n{resume}") from None


def _sweep(text: str) -> tuple[str, list[str]]:
    name, _, values = text.partition("=")
    if not name or not all(values.split(",")):
        raise ArgumentTypeError(f'"{text}" is not KEY=A,B,C')
    return name, [value.strip() for value in values.split(",")]
