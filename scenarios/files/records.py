"""What reading a file gives."""

from dataclasses import dataclass

from scenarios.board import Board


@dataclass(frozen=True, slots=True)
class Record:
    """A playable board from a file, with the move recorded for it."""

    line: int
    board: Board
    moves: tuple[int, ...] = ()  # tied cells, from 0; maybe occupied or off the board; or none
    unreadable: str | None = None  # the text of a move that is no cell at all
    side: str | None = None  # x or o, in a file of games, where each side is a player
