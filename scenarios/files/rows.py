"""What every format is reduced to: rows of text fields that remember where they stood."""

from dataclasses import dataclass, field

MAX_COLUMNS = 1000


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    fields: list[str]
    item: int = 0  # its place among the records that share a line, from 1; 0 if alone

    def __post_init__(self) -> None:
        if len(self.fields) > MAX_COLUMNS:
            raise FileError(f"the row is over the limit of {MAX_COLUMNS:,} columns.", self)

    def __getitem__(self, column: int) -> str:
        """Programs drop empty fields from the end of a row, so a short row reads as padded."""
        return self.fields[column] if column < len(self.fields) else ""

    @property
    def place(self) -> str:
        return f"line {self.line}, item {self.item}" if self.item else f"line {self.line}"

    @property
    def is_blank(self) -> bool:
        return not "".join(self.fields).strip()


@dataclass(frozen=True, slots=True)
class Table:
    form: str  # such as "JSON Lines"
    header: list[str]  # empty if there is none
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return max([len(self.header), *(len(row.fields) for row in self.rows)])

    def label(self, columns: tuple[int, ...]) -> str:
        """The columns as a message names them."""
        first, last = (
            quoted(self.header[c]) if self.header[c : c + 1] not in ([], [""]) else str(c + 1)
            for c in (columns[0], columns[-1])
        )
        return f"column {first}" if len(columns) == 1 else f"columns {first} to {last}"


class FileError(Exception):
    """A fault in the file. `reading` puts the file's name in front."""

    def __init__(self, cause: str, row: Row | None = None) -> None:
        super().__init__(f", {row.place}: {cause}" if row else f": {cause}")


def quoted(text: str) -> str:
    """The user's text, made short and safe for a terminal."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:60])
    return f'"{shown}{"…" if len(text) > 60 else ""}"'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
