"""List positions, with their values and optimal moves."""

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

_COLUMNS = ("board", "to_move", "ply", "value", "decisive", "optimal_moves")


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
    for *facts, decisive, moves in rows:
        writer.writerow([*facts, str(decisive).lower(), " ".join(map(str, moves))])
    return 0


def _rows(suite: Suite) -> Iterator[tuple[Any, ...]]:
    from scenarios.solution import cells_of, decode_all, solve

    solution = solve(suite.game)
    for codes in suite.blocks():
        values, optimal = solution.values[codes].tolist(), solution.optimal_moves(codes).tolist()
        for board, value, mask in zip(decode_all(codes, suite.game), values, optimal, strict=True):
            free, moves = board.count("."), cells_of(mask)
            ply = len(board) - free
            yield board, "xo"[ply % 2], ply, value, len(moves) < free, moves
