"""`report`, `export`, `compare` and `positions`: the commands that only read and print."""

import csv
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from harness.cli.storing import unused
from harness.flags import Flag, Range
from harness.options import (
    ExportOptions,
    Output,
    PositionsOptions,
    ReportOptions,
    Tolerances,
    as_list,
)
from scenarios.errors import InputError

_EXPORT_FORMATS = ("csv", "jsonl", "parquet")


@dataclass
class Export(ExportOptions):
    """the file"""

    format: Annotated[
        str | None, Flag(None, "default: as --output ends, or else csv", choices=_EXPORT_FORMATS)
    ] = None
    output: Output = None


@dataclass
class Positions(PositionsOptions):
    """the rows"""

    format: Annotated[str, Flag(None, "how to write them", choices=("csv", "jsonl"))] = "csv"


@dataclass
class Compare(Tolerances):
    """the runs"""

    base: Annotated[str, Flag("BASE", "a run's folder, or an export", names=())]
    new: Annotated[str, Flag("NEW", "a run's folder, or an export", names=())]
    pair: Annotated[
        Sequence[tuple[str, str]],
        Flag(("OLD", "NEW"), "compare BASE's engine OLD with NEW's NEW", action="append", nargs=2),
    ] = ()
    show: Annotated[int, Flag("N", "positions in each list; 0 for all", Range(0))] = 20
    format: Annotated[
        str, Flag(None, "how to write the findings", choices=("text", "markdown", "json"))
    ] = "text"


def report(options: ReportOptions) -> int:
    """Make tables, or a web page, from stored runs."""
    from harness.reporting.document import write_report

    is_page_for_terminal = options.format == "html" and not options.output and sys.stdout.isatty()
    if is_page_for_terminal:
        options.output = _page_path(options)
    document = write_report(options)
    for note in document.unshown_notes:
        print(note, file=sys.stderr)
    if is_page_for_terminal:
        print(f"The page is {options.output}.", file=sys.stderr)
    elif not (options.output or options.format):
        print(document.text, end="")
    elif not options.output:
        sys.stdout.buffer.write(document.text.encode(errors="replace"))
    return 0


def _page_path(options: ReportOptions) -> Path:
    """A run's own page is remade. Any other page overwrites nothing."""
    first, *others = options.runs
    if first.is_dir() and not (others or options.engine or options.rename):
        return first / "report.html"
    return unused(Path("report.html"))


def export(options: Export) -> int:
    """Write one row for each decision of a stored run."""
    from harness.analysis.joining import join
    from harness.reporting.export import decision_rows, mistake_rows
    from harness.reporting.formats.export import encode
    from harness.storage.saving import save

    endings = Path(options.output or "").name.lower().split(".")[1:]
    form = options.format or next((end for end in endings if end in _EXPORT_FORMATS), "csv")
    if form == "parquet" and not options.output and sys.stdout.isatty():
        raise InputError("Parquet is binary: give --output FILE.")
    [results] = join([Path(options.folder)], as_list(options.engine))
    data = encode(mistake_rows(results) if options.mistakes else decision_rows(results), form)
    if options.output:
        save(data, Path(options.output))
    else:
        sys.stdout.buffer.writelines(data)
    for label in results.labels:
        if shortfall := results.shortfall(label):
            print(shortfall, file=sys.stderr)
        elif options.mistakes and results.decisions_of(label)["is_right"].all():
            print(f"{label} made no mistakes.", file=sys.stderr)
    for note in results.run.notes:
        print(note, file=sys.stderr)
    return 0


def compare(options: Compare) -> int:
    """Compare a run with a base, and exit 1 if it is worse."""
    from harness.analysis.gate import Comparison
    from harness.reporting.comparison import render
    from harness.storage.sources import read_source

    base, new_path = read_source(Path(options.base)), Path(options.new)
    new = base if new_path.resolve() == base.path.resolve() else read_source(new_path)
    comparison = Comparison(base, new, options, [(old, label) for old, label in options.pair])
    for warning in comparison.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(render(comparison, options.format, options.show), end="")
    return 0 if comparison.passes else 1


def positions(options: Positions) -> int:
    """List positions, with their values, optimal moves, depths and symmetry classes."""
    from harness.reporting.positions import position_columns, position_rows
    from harness.storage.csv_text import guard

    if options.chat and options.format == "csv":
        raise InputError("CSV cannot hold chat messages. Add --format jsonl.")
    rows = position_rows(options)
    if options.format == "jsonl":
        for row in rows:
            print(json.dumps(row))
        return 0
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(position_columns(options))
    for row in rows:
        row["decisive"] = str(row["decisive"]).lower()
        row["optimal_moves"] = " ".join(map(str, row["optimal_moves"]))
        row["game"] = guard(row["game"])
        writer.writerow(row.values())
    return 0
