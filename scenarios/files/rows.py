"""What every format is reduced to: rows of text fields that remember where they stood."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

MAX_COLUMNS = 1000
MAX_MOVE = 100_000  # characters
_WIDEST_SEARCH = 300  # columns searched for something that no name points to

Columns = tuple[int, ...]
_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Row:
    """The fields of one record, and its place in the file."""

    line: int
    fields: list[str]
    item: int = 0  # its place among the records that share a line, from 1; 0 if alone

    def __post_init__(self) -> None:
        if len(self.fields) > MAX_COLUMNS:
            raise FileError(f"the row is over the limit of {MAX_COLUMNS:,} columns.", self)

    def __getitem__(self, column: int) -> str:
        """Programs drop empty fields from the end of a row, so a short row reads as padded."""
        return self.fields[column] if column < len(self.fields) else ""

    def at(self, columns: Columns) -> tuple[str, ...]:
        return tuple([self[column] for column in columns])

    def player(self, column: int) -> str:
        """The name in a column, in one spelling of its spaces and accents."""
        if not (name := unicodedata.normalize("NFC", " ".join(self[column].split()))):
            raise FileError("the player has no name in the column of --player-column.", self)
        return name

    @property
    def place(self) -> str:
        return f"line {self.line}, item {self.item}" if self.item else f"line {self.line}"

    @property
    def is_blank(self) -> bool:
        return not "".join(self.fields).strip()


@dataclass(frozen=True, slots=True)
class Sheet:
    """A file's header and the rows below it."""

    form: str  # such as "JSON Lines"
    header: list[str]  # empty if there is none
    rows: list[Row]
    notes: list[str] = field(default_factory=list)  # on the lines that were left out

    @property
    def width(self) -> int:
        return max([len(self.header), *(len(row.fields) for row in self.rows)])

    def name(self, column: int) -> str:
        """The column's name, or the empty string."""
        return self.header[column] if column < len(self.header) else ""

    def label(self, columns: Columns) -> str:
        """The columns as a message names them."""
        first, last = (
            quoted(self.name(column)) if self.name(column) else str(column + 1)
            for column in (columns[0], columns[-1])
        )
        if len(columns) == 1:
            return f"column {first}"
        return f"columns {first} {'and' if len(columns) == 2 else 'to'} {last}"

    def counts_rows(self, column: int, least: int) -> bool:
        """Whether a column counts up over the first rows, of which there are at least `least`."""
        fields = [row[column].strip() for row in self.rows[:50] if not row.is_blank]
        if len(fields) < least or not all(each.isdecimal() and len(each) < 10 for each in fields):
            return False
        return all(int(after) == int(before) + 1 for before, after in pairwise(fields))

    def require_short(self, columns: Columns) -> None:
        """Refuse an overlong field in columns that are to hold moves."""
        for row in self.rows:
            if (length := sum(map(len, row.at(columns)))) > MAX_MOVE:
                raise FileError(
                    f"the move in {self.label(columns)} has {length:,} characters, and the limit "
                    f"is {MAX_MOVE:,}. For a language model's text, give --reply-column.",
                    row,
                )


class FileError(Exception):
    """A fault in the file. The file's name is put in front of the message."""

    def __init__(self, cause: str, row: Row | None = None) -> None:
        super().__init__(f", {row.place}: {cause}" if row else f": {cause}")


def runs(width: int, lengths: Iterable[int]) -> list[Columns]:
    """Every set of neighbouring columns that has one of these lengths."""
    return [
        tuple(range(start, start + length))
        for length in sorted(set(lengths))
        for start in range(min(width, _WIDEST_SEARCH) - length + 1)
    ]


def sampled(items: Sequence[_Item], most: int = 200) -> Sequence[_Item]:
    """Enough items to judge by, spread over the file."""
    return items[:: len(items) // most + 1]


def quoted(text: str) -> str:
    """The user's text, made short and safe for a terminal."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:60])
    return f'"{shown}{"…" if len(text) > 60 else ""}"'
