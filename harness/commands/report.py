"""Make tables, or a web page, from a stored run."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.commands import arguments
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
    part.add_argument("--table", metavar="NAME", help="only this table, such as accuracy or plies")
    part.add_argument(
        "--versus",
        nargs=2,
        metavar="ENGINE",
        help="only the positions where one of two engines is right and the other is not",
    )
    parser.add_argument("--plots", type=Path, metavar="DIR", help="also save plots as PDF and SVG")
    arguments.add_output(parser)


def main(args: Namespace) -> int:
    from harness.reporting.report import Report
    from harness.results import Results

    if args.format == "html" and (args.table or args.versus):
        raise InputError("The HTML page is made whole: leave out --table and --versus.")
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
    from harness.reporting import formats, measures

    if args.format == "html":
        from harness.reporting.page import render
        from harness.reporting.plots import figures

        return render(report, figures(report))
    one = report.table(args.table) if args.table else None
    if args.versus:
        one = measures.versus(report.results, *args.versus)
    if args.format in ("csv", "json"):
        for note in [] if one else report.notes:
            print(note, file=sys.stderr)
        if args.format == "csv":
            return formats.csv(one.frame if one else report.frame)
        return json.dumps(one.records if one else report.records, indent=2, allow_nan=False) + "\n"
    notes = report.shortfalls if one else report.notes
    if args.format is None:
        return formats.terminal(report.scope, [one] if one else report.headlines, notes)
    write = formats.markdown if args.format == "markdown" else formats.latex
    return write(
        f"{report.scope} {report.hardware}".strip(), [one] if one else report.tables, notes
    )
