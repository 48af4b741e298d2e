"""Score moves that were made elsewhere, and store them as a run."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from engines.spec import Spec
from harness.cli import arguments, layout
from scenarios.errors import InputError
from scenarios.game import STANDARD

logger = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="boards with moves, a Q-table, games, or an export"
    )
    parser.add_argument(
        "--move-base", type=int, choices=(0, 1), help="the number of the top left cell"
    )
    parser.add_argument("--label", help="the player's name in tables (default: the file's name)")
    arguments.add_game(parser)
    arguments.add_out(parser)
    layout.add_layout(parser, with_moves=True)


def main(args: Namespace) -> int:
    from harness.cli.summary import summarise
    from harness.storage.exports.reader import is_export

    label = Spec(args.label).label if args.label else None
    folder = arguments.out(args)
    # A flag of the layout asks for an export to be read as any other file would be.
    has_flags = args.move_base == 1 or any(layout.overrides(args).values())
    if not has_flags and is_export(args.file):
        _score_export(args, label, folder)
    else:
        _score_file(args, label or Spec(args.file.name).label, folder)
    return summarise(folder, with_html=not args.no_html)


def _score_export(args: Namespace, label: str | None, folder: Path) -> None:
    from harness.execution.recorded import store_export
    from harness.storage.exports.reader import read_export

    export = read_export(args.file)
    game = export.run.oracle.game
    if args.game != STANDARD and args.game != game:
        raise InputError(f"{args.file} is an export of game {game}, not {args.game}.")
    logger.warning(f"{args.file}: read as an export, with its engines apart.")
    store_export(export, label, folder, args.command_line)


def _score_file(args: Namespace, label: str, folder: Path) -> None:
    from harness.execution.recorded import store_moves
    from scenarios.files import read_moves

    contents = read_moves(args.file, args.game, args.move_base, **layout.overrides(args))
    for note in contents.notes:
        logger.warning(note)
    store_moves(contents.records, args.file.name, label, folder, args.command_line)
