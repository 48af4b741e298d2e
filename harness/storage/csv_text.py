"""CSV in which users' text stays text, both for a CSV reader and for a spreadsheet."""

import io
import re

import pandas as pd

_FORMULA = re.compile(r"'*[=+\-@\t\r]")  # what a spreadsheet would run, or looks like our guard
_CELLS = re.compile(r"[-\d ]+")  # an illegal answer, such as -1, is no formula


class _RowBuffer(io.StringIO):
    """Takes rows that end in CR LF, one at a time, and ends them in LF.

    Before Python 3.13, `csv` quotes a carriage return only if its rows end in one.
    """

    def write(self, row: str) -> int:
        return super().write(row.removesuffix("\r\n") + "\n")


def to_csv(frame: pd.DataFrame, header: bool = True) -> str:
    texts = [name for name in frame.columns if not pd.api.types.is_numeric_dtype(frame[name])]
    guarded = frame.copy(deep=False)
    for name in texts:
        guarded[name] = frame[name].map(guard, na_action="ignore")
    buffer = _RowBuffer()
    guarded.to_csv(buffer, index=False, header=header, lineterminator="\r\n")
    return buffer.getvalue()


def unguard(text: str) -> str:
    """A field of `to_csv` as it was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def guard(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _CELLS.fullmatch(value):
        return f"'{value}"
    return value
