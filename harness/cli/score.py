"""Score moves or replies that were made elsewhere, and store them as a run."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli import arguments, layout


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="boards with moves, a Q-table, games, or an export"
    )
    parser.add_argument(
        "--move-base", type=int, choices=(0, 1), help="the number of the top left cell"
    )
    parser.add_argument("--label", help="the player's name in tables (default: the file's name)")
    arguments.add_game(parser)
    arguments.add_search_budget(parser)
    arguments.add_out(parser)
    layout.add_layout(parser, with_moves=True)


def main(args: Namespace) -> int:
    from harness.cli.summary import summarise
    from harness.execution.recorded import store_recorded

    folder, flags = arguments.out(args), layout.overrides(args) | {"move_base": args.move_base}
    store_recorded(
        args.file, args.game, args.label, flags, args.search_budget, folder, args.command_line
    )
    return summarise(folder, with_html=not args.no_html)
