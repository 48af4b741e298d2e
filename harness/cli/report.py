"""Make tables, or a web page, from stored runs."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli import arguments


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="a run or an export; several are joined, even of different games",
    )
    parser.add_argument(
        "--engine",
        action="append",
        default=[],
        metavar="LABEL",
        help="only this engine; repeat it for several, in the order wanted",
    )
    parser.add_argument(
        "--rename",
        action="append",
        nargs=2,
        default=[],
        metavar=("OLD", "NEW"),
        help="show an engine under another label; repeat it for several",
    )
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
        help="only this table, such as summary, depths or provenance; repeat it for several",
    )
    part.add_argument(
        "--versus",
        nargs=2,
        metavar="ENGINE",
        help="only the positions where one of two engines is right and the other is not",
    )
    parser.add_argument(
        "--columns",
        action="extend",
        type=_keys,
        default=[],
        metavar="KEY,KEY",
        help="one table of these columns, named as in JSON, such as accuracy,horizon",
    )
    parser.add_argument(
        "--bare", action="store_true", help="with --format latex: tabulars, without floats"
    )
    parser.add_argument("--plots", type=Path, metavar="DIR", help="also save plots as PDF and SVG")
    arguments.add_output(parser)


def main(args: Namespace) -> int:
    from harness.analysis.joining import join
    from harness.reporting.document import Choices, write_report

    is_page_for_terminal = args.format == "html" and not args.output and sys.stdout.isatty()
    choices = Choices(
        format=args.format,
        tables=args.table,
        versus=args.versus,
        columns=args.columns,
        bare=args.bare,
        plots=args.plots,
        output=_page_path(args) if is_page_for_terminal else args.output,
        runs=args.runs,
    )
    document = write_report(join(args.runs, args.engine, args.rename), choices)
    for note in document.unshown_notes:
        print(note, file=sys.stderr)
    if is_page_for_terminal:
        print(f"The page is {choices.output}.", file=sys.stderr)
    elif not (choices.output or choices.format):
        print(document.text, end="")
    elif not choices.output:
        sys.stdout.buffer.write(document.text.encode(errors="replace"))
    return 0


def _keys(text: str) -> list[str]:
    return [key.strip() for key in text.split(",")]


def _page_path(args: Namespace) -> Path:
    """A run's own page is remade. Any other page overwrites nothing."""
    first: Path = args.runs[0]
    if len(args.runs) == 1 and first.is_dir() and not (args.engine or args.rename):
        return first / "report.html"
    return arguments.unused(Path("report.html"))
