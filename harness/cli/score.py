"""Score moves that were made elsewhere, and store them as a run."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from engines.spec import Spec
from harness.cli import arguments, layout


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="boards, each with a move")
    parser.add_argument(
        "--move-base", type=int, choices=(0, 1), help="the number of the top left cell"
    )
    parser.add_argument("--label", help="the player's name in tables (default: the file's name)")
    arguments.add_game(parser)
    arguments.add_out(parser)
    layout.add_layout(parser)


def main(args: Namespace) -> int:
    from harness.cli.summary import summarise
    from harness.execution.recorded import store_moves
    from scenarios.files import read_moves

    label = Spec(args.label or args.file.name).label
    reading = read_moves(args.file, args.game, args.move_base, **layout.overrides(args))
    print(*reading.notes, sep="\n", file=sys.stderr)
    folder = arguments.out(args)
    store_moves(reading.records, args.file.name, label, folder, args.command_line)
    return summarise(folder, with_html=not args.no_html)
