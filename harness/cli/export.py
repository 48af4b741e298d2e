"""Write one row for each decision of a stored run."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli import arguments
from scenarios.errors import InputError

_FORMATS = ("csv", "jsonl", "parquet")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a run's folder, or an export")
    add("--format", choices=_FORMATS, help="default: as --output ends, or else csv")
    add(
        "--engine",
        action="append",
        default=[],
        metavar="LABEL",
        help="only this engine; repeat it for several",
    )
    add(
        "--mistakes",
        action="store_true",
        help="only the positions that an engine got wrong, for --positions to read",
    )
    arguments.add_output(parser)


def main(args: Namespace) -> int:
    from harness.analysis.joining import join
    from harness.reporting.export import decision_rows, mistake_rows
    from harness.reporting.formats.export import encode
    from harness.storage.saving import save

    endings = args.output.name.lower().split(".")[1:] if args.output else []
    form = args.format or next((ending for ending in endings if ending in _FORMATS), "csv")
    if form == "parquet" and not args.output and sys.stdout.isatty():
        raise InputError("Parquet is binary: give --output FILE.")
    [results] = join([args.folder], args.engine)
    data = encode(mistake_rows(results) if args.mistakes else decision_rows(results), form)
    if args.output:
        save(data, args.output)
    else:
        sys.stdout.buffer.writelines(data)
    for label in results.labels:
        if shortfall := results.shortfall(label):
            print(shortfall, file=sys.stderr)
        elif args.mistakes and results.decisions_of(label)["is_right"].all():
            print(f"{label} made no mistakes.", file=sys.stderr)
    for note in results.run.notes:
        print(note, file=sys.stderr)
    return 0
