"""Compare a run with a base, and exit 1 if it is worse."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli.arguments import real, whole


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("base", type=Path, metavar="BASE", help="a run's folder, or an export")
    add("new", type=Path, metavar="NEW", help="a run's folder, or an export")
    add(
        "--max-accuracy-drop",
        type=real(0, 1),
        default=0.0,
        metavar="FRACTION",
        help="0.01 allows one percentage point (default: 0)",
    )
    add("--max-new-failures", type=whole(0), default=0, metavar="N", help="positions (default: 0)")
    add(
        "--max-worse",
        type=whole(0),
        metavar="N",
        help="positions on which the score may fall, whatever the mean does (default: any number)",
    )
    add(
        "--significance",
        type=real(0, 1),
        metavar="P",
        help="for a noisy engine: a drop, or new failures, fail only if a paired test gives less",
    )
    for name, what in (("cost", "each mean cost"), ("latency", "median latency")):
        add(
            f"--max-{name}-increase",
            type=real(0, 1e6),
            metavar="FRACTION",
            help=f"gate on {what} too; 0.1 allows a tenth more",
        )
    add(
        "--min-coverage",
        type=real(0, 1),
        default=0.0,
        metavar="SHARE",
        help="the least share of BASE's decisions to compare; 1 asks for all (default: 0)",
    )
    add(
        "--pair",
        nargs=2,
        action="append",
        default=[],
        metavar=("OLD", "NEW"),
        help="compare BASE's engine OLD with NEW's engine NEW; repeat it for several",
    )
    add("--allow-missing", action="store_true", help="let NEW lack engines that BASE has")
    add("--show", type=whole(0), default=20, metavar="N", help="positions in each list; 0 for all")
    add("--format", choices=("text", "markdown", "json"), default="text", help="default: text")


def main(args: Namespace) -> int:
    from harness.analysis.gate import Comparison, Tolerances
    from harness.reporting.comparison import render
    from harness.storage.sources import read_source

    tolerances = Tolerances(
        accuracy_drop=args.max_accuracy_drop,
        new_failures=args.max_new_failures,
        worse=args.max_worse,
        significance=args.significance,
        cost_increase=args.max_cost_increase,
        latency_increase=args.max_latency_increase,
        coverage=args.min_coverage,
        allows_missing=args.allow_missing,
    )
    base = read_source(args.base)
    new = base if args.new.resolve() == args.base.resolve() else read_source(args.new)
    comparison = Comparison(base, new, tolerances, [(old, label) for old, label in args.pair])
    for warning in comparison.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(render(comparison, args.format, args.show), end="")
    return 0 if comparison.passes else 1
