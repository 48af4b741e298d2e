"""Write one row for each decision of a stored run."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli import arguments
from scenarios.board import InputError

_FORMATS = ("csv", "jsonl", "parquet")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--format", choices=_FORMATS, help="default: as --output ends, or else csv")
    arguments.add_output(parser)


def main(args: Namespace) -> int:
    from harness.analysis.results import Results
    from harness.storage import exports

    endings = args.output.name.split(".")[1:] if args.output else []
    form = args.format or next((ending for ending in endings if ending in _FORMATS), "csv")
    if form == "parquet" and not args.output and sys.stdout.isatty():
        raise InputError("Parquet is binary: give --output FILE.")
    arguments.write(exports.encode(exports.frame(Results.load(args.folder)), form), args.output)
    return 0
