"""Compare a run with a base, and exit 1 if it is worse."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli.arguments import real, whole

if TYPE_CHECKING:
    import pandas as pd

    from harness.analysis.gate import Change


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
    for name, what in (("cost", "each mean cost"), ("latency", "median latency")):
        add(
            f"--max-{name}-increase",
            type=real(0, 1e6),
            metavar="FRACTION",
            help=f"gate on {what} too; 0.1 allows a tenth more",
        )
    add("--allow-missing", action="store_true", help="let NEW lack engines that BASE has")
    add("--show", type=whole(0), default=20, metavar="N", help="positions in each list; 0 for all")


def main(args: Namespace) -> int:
    from harness.analysis.gate import Side, Tolerances, changes

    tolerances = Tolerances(
        args.max_accuracy_drop,
        args.max_new_failures,
        args.max_cost_increase,
        args.max_latency_increase,
    )
    base, new = Side.load(args.base), Side.load(args.new)
    found = changes(base, new)
    for change in found:
        print(change.label, *_describe(change, args.show), sep="\n  ", end="\n\n")
    for label in new.labels:
        if label not in base.labels:
            print(f"{label} is new, so there is nothing to compare it with.")
    for before, after in {c.machines for c in found if c.latency}:
        if before != after:
            print(
                f"Warning: latency was measured on different machines: {before}, then {after}.",
                file=sys.stderr,
            )
    breaches = [f"{c.label}: {breach}" for c in found for breach in c.breaches(tolerances)]
    missing = [f"{e}: it is missing from the new run" for e in base.labels if e not in new.labels]
    if not args.allow_missing:
        breaches += missing
    elif not found:
        breaches.append("the runs share no engine")
    print(*["The gate fails.", *breaches] if breaches else ["The gate passes."], sep="\n  ")
    return int(bool(breaches))


def _describe(change: Change, show: int) -> Iterator[str]:
    shared = len(change.boards)
    if change.sizes != (shared, shared):
        yield (
            f"compared on the {shared:,} positions that the runs share "
            f"(the base has {change.sizes[0]:,}, the new run {change.sizes[1]:,})"
        )
    if not shared:
        return
    if not change.shares_seeds:
        yield "the runs share no seed, so chance may explain a difference"
    before, after = change.accuracy.before, change.accuracy.after
    yield f"accuracy {before:.2%} → {after:.2%} ({100 * (after - before):+.2f} points)"
    yield from map(str, filter(None, [*change.costs, change.latency]))
    lists = {"worse": change.worse, "better": change.better, "newly failed": change.newly_failed}
    for title, boards in lists.items():
        yield from _listing(title, boards, show or len(boards))


def _listing(title: str, boards: pd.DataFrame, show: int) -> Iterator[str]:
    if len(boards):
        yield f"{title} on {len(boards):,}:"
    for board, row in boards.head(show).iterrows():
        yield (
            f"  {board}  {row['answer_before']} ({row['score_before']:.0%}) → "
            f"{row['answer_after']} ({row['score_after']:.0%})"
        )
    if len(boards) > show:
        yield f"  and {len(boards) - show:,} more (--show 0 lists all)"
