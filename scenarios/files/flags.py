"""What a user can say about a file of positions or moves."""

from dataclasses import dataclass, fields
from typing import Literal


@dataclass(frozen=True, slots=True)
class FileFlags:
    """The flags that describe a file. What they leave unsaid is worked out, or refused."""

    board_column: str | None = None
    """Where the board is: a name, a number from 1, or a range such as c1:c9."""
    move_column: str | None = None
    """Where the move is, as in answer, row,col or action,value."""
    marks: str | None = None
    """The signs for x, o and an empty cell, as in 1,0,-1."""
    mover: str | None = None
    """The sign of the side to move where x and o have as many marks."""
    move_base: int | None = None
    """The number of the first cell or column: 0 or 1."""
    moves_are: Literal["columns", "cells"] | None = None
    """What the moves of a game with gravity name."""
    skip_impossible: bool = False
    """Leave out the boards that cannot arise in play."""
    player_column: str | None = None
    """The column that names who moved. Each player is scored apart."""
    reply_column: str | None = None
    """The column of a language model's raw replies."""
    unlisted: Literal["0", "never"] | None = None
    """What a cell that a Q-table leaves out is worth: 0, or never chosen."""

    @property
    def given(self) -> list[str]:
        """The flags that are set, as they are typed."""
        return [
            "--" + field.name.replace("_", "-")
            for field in fields(self)
            if getattr(self, field.name) is not field.default
        ]
