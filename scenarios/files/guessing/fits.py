"""How well some columns read as boards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from scenarios.board import EMPTY
from scenarios.files.notation import Notation, reachable
from scenarios.files.rows import Columns, Row, Sheet


def is_next(sample: Sequence[Row], notation: Notation, before: Columns, after: Columns) -> bool:
    """Whether the board in `after` is, on most rows, that in `before` with one more mark."""
    steps = 0
    for row in sample:
        one, other = (notation.board_in(row.at(columns)) for columns in (before, after))
        if one and other:
            steps += [old for old, new in zip(one, other, strict=True) if old != new] == [EMPTY]
    return steps > 0.75 * len(sample)


@dataclass(frozen=True, slots=True)
class Fit:
    """What some columns give over a sample of rows, in one notation."""

    columns: Columns
    notation: Notation
    rows: int  # in the sample
    readable: int  # rows in which every cell has a known sign
    possible: int  # those that could arise in play
    playable: int  # those that are not finished
    signs: frozenset[str]  # all that the readable rows use
    boards: tuple[str, ...]  # the readable ones whose signs belong together
    next_columns: Columns = ()  # those of the same boards after one more move

    @classmethod
    def of(cls, sample: Sequence[Row], columns: Columns, notation: Notation) -> Self:
        readable = [signs for row in sample if (signs := notation.signs(row.at(columns)))]
        boards = tuple(cells for signs in readable if (cells := notation.cells(signs)))
        possible = [board for cells in boards if (board := reachable(cells, notation.game))]
        playable = sum(not board.is_finished for board in possible)
        used = frozenset(each for signs in readable for each in signs)
        return cls(
            columns, notation, len(sample), len(readable), len(possible), playable, used, boards
        )

    @property
    def mark_count(self) -> int:
        return sum(len(board) - board.count(EMPTY) for board in self.boards)

    @property
    def is_mask(self) -> bool:
        return self.signs <= {"", "0", "1"} and not self.notation.planes

    @property
    def is_convincing(self) -> bool:
        return self.playable > 0 and 2 * self.possible > self.rows

    def label(self, sheet: Sheet) -> str:
        label, planes = sheet.label(self.columns), self.notation.planes
        if not planes:
            return label
        order = "cell by cell" if planes.interleaved else "plane by plane"
        return f"{label}, as {planes.count} one-hot planes, written {order}"
