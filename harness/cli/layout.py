"""The flags that override how a file of positions is read."""

import re
from argparse import ArgumentParser, Namespace


def add_layout(parser: ArgumentParser) -> None:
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
    # argparse takes `-1,1,0` for a flag, and has no public way to say that it is a value.
    parser._negative_number_matcher = re.compile(r"-\.?\d|-,")


def overrides(args: Namespace) -> dict[str, str | None]:
    """The flags, as keywords for `read_positions` and `read_moves`."""
    return {name: getattr(args, name) for name in ("board_column", "move_column", "marks", "mover")}
