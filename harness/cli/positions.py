"""List positions, with their values, optimal moves, depths and symmetry classes."""

from __future__ import annotations

import csv
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from harness.cli import arguments

if TYPE_CHECKING:
    from scenarios.suites import Suite

_COLUMNS = ("board", "to_move", "ply", "value", "decisive", "optimal_moves", "depth", "class")


def configure(parser: ArgumentParser) -> None:
    arguments.add_positions(parser)
    parser.add_argument("--format", choices=("csv", "jsonl"), default="csv")


def main(args: Namespace) -> int:
    rows = _rows(arguments.suite(args))
    if args.format == "jsonl":
        for row in rows:
            print(json.dumps(dict(zip(_COLUMNS, row, strict=True))))
        return 0
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for *facts, decisive, moves, depth, symmetry_class in rows:
        cells = " ".join(map(str, moves))
        writer.writerow([*facts, str(decisive).lower(), cells, depth, symmetry_class])
    return 0


def _rows(suite: Suite) -> Iterator[tuple[Any, ...]]:
    from scenarios.game import cells_of

    oracle = suite.oracle
    for ids in suite.blocks():
        plies, depths = oracle.plies(ids).tolist(), oracle.depths(ids)
        yield from zip(
            oracle.boards(ids),
            ["xo"[ply % 2] for ply in plies],
            plies,
            oracle.values(ids).tolist(),
            (depths > 0).tolist(),
            map(cells_of, oracle.optimal_moves(ids).tolist()),
            depths.tolist(),
            oracle.canonical_boards(ids),
            strict=True,
        )
