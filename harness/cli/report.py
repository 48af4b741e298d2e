"""Make tables, or a web page, from a stored run."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli import arguments
from scenarios.board import InputError

if TYPE_CHECKING:
    from harness.reporting.report import Report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--format",
        choices=("markdown", "latex", "csv", "json", "html"),
        help="every table in this format (default: the headline tables as text)",
    )
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        "--table",
        action="append",
        default=[],
        metavar="NAME",
        help="only this table, such as accuracy or plies; repeat it for several",
    )
    part.add_argument(
        "--versus",
        nargs=2,
        metavar="ENGINE",
        help="only the positions where one of two engines is right and the other is not",
    )
    parser.add_argument("--plots", type=Path, metavar="DIR", help="also save plots as PDF and SVG")
    arguments.add_output(parser)


def main(args: Namespace) -> int:
    from harness.analysis.results import Results
    from harness.reporting.report import Report

    if args.format == "html" and (args.table or args.versus):
        raise InputError("The HTML page is made whole: leave out --table and --versus.")
    if args.format in ("csv", "json") and len(args.table) > 1:
        raise InputError(f"{args.format.upper()} holds one table: give --table once or not at all.")
    report = Report(Results.load(args.folder))
    if args.plots:
        from harness.reporting.plots import figures, save_figures

        save_figures(figures(report), args.plots)
    output = args.output
    if args.format == "html" and not output and sys.stdout.isatty():
        output = args.folder / "report.html"
        print(f"Writing {output}.", file=sys.stderr)
    arguments.write(_render(report, args).encode(), output)
    return 0


def _render(report: Report, args: Namespace) -> str:
    from harness.reporting import formats, latex, measures

    if args.format == "html":
        from harness.reporting.page import render
        from harness.reporting.plots import figures

        return render(report, figures(report))
    chosen = [report.table(name) for name in args.table]
    if args.versus:
        chosen = [measures.versus(report.results, *args.versus)]
    notes = report.shortfalls if chosen else report.notes
    if args.format in ("csv", "json"):
        for note in notes:
            print(note, file=sys.stderr)
        source = chosen[0] if chosen else report
        if args.format == "csv":
            return formats.csv(source.frame)
        return json.dumps(source.records, indent=2, allow_nan=False) + "\n"
    if args.format is None:
        return formats.terminal(report.scope, chosen or report.headlines, notes)
    write = formats.markdown if args.format == "markdown" else latex.floats
    return write(f"{report.scope} {report.hardware}".strip(), chosen or report.tables, notes)
