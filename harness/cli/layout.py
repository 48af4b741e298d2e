"""The flags that override how a file of positions or moves is read."""

import re
from argparse import ArgumentParser, Namespace
from typing import Any

_KEYWORDS = ("board_column", "move_column", "marks", "mover", "skip_impossible")
_KEYWORDS_OF_MOVES = ("player_column", "reply_column")


def add_layout(parser: ArgumentParser, with_moves: bool = False) -> None:
    flags = parser.add_argument_group(
        "layout of the file", "Each is worked out if it is not given, and the result is printed."
    )
    flags.add_argument(
        "--board-column",
        metavar="COLUMNS",
        help="a name, a number from 1, or a range such as c1:c9",
    )
    flags.add_argument(
        "--move-column",
        metavar="COLUMNS",
        help="likewise; also row,col, or action,value for a Q-table",
    )
    flags.add_argument("--marks", metavar="X,O,EMPTY", help="the file's signs, such as 1,0,-1")
    flags.add_argument("--mover", metavar="MARK", help="the side to move where x and o are level")
    flags.add_argument(
        "--skip-impossible",
        action="store_true",
        default=None,
        help="leave out boards that cannot arise in play",
    )
    if with_moves:
        flags.add_argument(
            "--player-column", metavar="COLUMN", help="who moved; each player is scored apart"
        )
        flags.add_argument(
            "--reply-column",
            metavar="COLUMN",
            help="a language model's raw replies, in the place of moves",
        )
    # argparse takes `-1,1,0` for a flag, and has no public way to say that it is a value.
    parser._negative_number_matcher = re.compile(r"-\.?\d|-,")


def overrides(args: Namespace) -> dict[str, Any]:
    """The flags, as keywords for `read_positions` and `read_moves`."""
    return {name: getattr(args, name) for name in _KEYWORDS + _KEYWORDS_OF_MOVES if name in args}
