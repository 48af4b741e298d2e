"""What the reasoner raises when its input is at fault."""

from __future__ import annotations


class ReasonerError(ValueError):
    """The input cannot be used. The message says why, and needs no traceback."""


class NarseseError(ReasonerError):
    """Text that is not Narsese of levels 1 to 6, with the place where it goes wrong."""

    def __init__(self, cause: str, column: int, source: str = "", line: int = 0) -> None:
        place = f"{source}, line {line}, column {column}" if source else f"column {column}"
        super().__init__(f"{place}: {cause}")
        self.cause = cause
        self.column = column  # from 1

    def at(self, source: str, line: int) -> NarseseError:
        """The same error, placed in a file."""
        return NarseseError(self.cause, self.column, source, line)
