"""List positions, with their values, optimal moves, depths and symmetry classes."""

import csv
import json
import sys
from argparse import ArgumentParser, Namespace

from harness.cli import arguments


def configure(parser: ArgumentParser) -> None:
    arguments.add_positions(parser)
    parser.add_argument("--format", choices=("csv", "jsonl"), default="csv")
    parser.add_argument(
        "--prompts", action="store_true", help="add the standard prompt for a language model"
    )


def main(args: Namespace) -> int:
    from harness.reporting.positions import position_columns, position_rows

    suite, columns = arguments.suite(args), position_columns(args.prompts)
    rows = (dict(zip(columns, row, strict=True)) for row in position_rows(suite, args.prompts))
    if args.format == "jsonl":
        for row in rows:
            print(json.dumps(row))
    else:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(columns)
        for row in rows:
            row["decisive"] = str(row["decisive"]).lower()
            row["optimal_moves"] = " ".join(map(str, row["optimal_moves"]))
            writer.writerow(row.values())
    if suite.note:
        print(suite.note, file=sys.stderr)
    return 0
