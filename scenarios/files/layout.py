"""A layout says where a file keeps its boards and moves, and how it writes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from scenarios.files.notation import Notation
from scenarios.files.rows import Columns
from scenarios.game import Game


@dataclass(frozen=True, slots=True)
class Overrides:
    """What the user has said of the layout, as the flags of the same names give it."""

    board_column: str | None = None
    move_column: str | None = None
    marks: str | None = None
    mover: str | None = None
    move_base: int | None = None
    player_column: str | None = None
    reply_column: str | None = None
    skip_impossible: bool = False


@dataclass(frozen=True, slots=True)
class BoardLayout:
    """Each row holds a board."""

    columns: Columns  # one; one for each row of the board; one for each cell; or those of planes
    notation: Notation
    mover_column: int | None = None  # holds the side to move
    mover: str = "x"  # the side to move on a level board whose row does not say
    player_column: int | None = None  # names who moved
    skip_impossible: bool = False


@dataclass(frozen=True, slots=True)
class GameLayout:
    """The rows hold games, whose boards are found by playing their moves."""

    columns: Columns  # one for all the moves, or one for each; or those of a row's one move
    game: Game
    base: int
    is_move_by_move: bool = False  # each row holds one move
    game_column: int | None = None  # then names its game, unless there is only one
    player_columns: Columns = ()  # that of a move's player; or those of a game's x and o


class MoveForm(Enum):
    """The ways to write a move. Each value is what the printed layout says of it."""

    CELLS = "a cell, or tied cells"
    ROW_AND_COLUMN = "a row and a column"
    MASK = "1 for each chosen cell"
    VALUES = "values by cell; the move is the empty cell with the highest"
    VALUE_ROWS = "a row for each action; the move is the empty cell with the highest value"
    NEXT_BOARD = "the next board; the move is the cell that has changed"


@dataclass(frozen=True, slots=True)
class MoveLayout:
    """Each row holds a move beside its board."""

    columns: Columns  # for `VALUE_ROWS`, those of the action and then that of its value
    form: MoveForm
    base: int = 0
    decimal_commas: bool = False  # whether `2,0` is cell 2, and not cells 2 and 0
    notation: Notation | None = None  # that of a next board


@dataclass(frozen=True, slots=True)
class Layout:
    """All that is needed to read a sheet with no further guess."""

    positions: BoardLayout | GameLayout
    moves: MoveLayout | None  # None for games, and where only the boards or replies are wanted
    account: Mapping[str, str]  # what was chosen and why, by the flag that overrides it
    reply_column: int | None = None

    def __str__(self) -> str:
        return "\n".join(f"  {flag:<15}  {choice}" for flag, choice in self.account.items())
