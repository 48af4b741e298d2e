"""The fields of an export in CSV, whoever saved it last. Bad text raises `ValueError`."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from harness.storage.decisions import COST

REQUIRED = ("engine", "seed", "game", "board", "status", "candidates")
CUT_SHORT = "it is cut short, as by an interrupted copy"

_HEADER_WITHIN = 20  # lines, to allow for a title or Excel's "sep=;"
_SEPARATORS = ",;\t|"
_LONGEST_FIELD = 1 << 24  # characters
_HIDDEN_RETURN = "\udc0d"  # a lone surrogate, which decoded text cannot hold


class CsvReader:
    """Finds the header and the separator, and then gives the rows."""

    def __init__(self, text: IO[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
        self._text = text
        self._header_line, header = _find_header(text)
        self.separator = max(_SEPARATORS, key=header.count)
        self._is_padded = f"{self.separator} " in header
        self._row_end = "\r" if header.endswith("\r") else "\n"
        self._is_row_ended = True
        self._has_hidden_returns = False
        self.names = [_column_name(name) for name in next(self._reader([header]))]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not blank, with the line on which it ends."""
        reader = self._reader(self._lines())
        try:
            for fields in reader:
                line = self._header_line + reader.line_num
                if len(fields) != len(self.names):
                    fields = self._fitted(fields, line)
                if self._has_hidden_returns:
                    fields = [field.replace(_HIDDEN_RETURN, "\r") for field in fields]
                    self._has_hidden_returns = False
                if any(fields):
                    yield line, fields
        except csv.Error as error:
            finding = CUT_SHORT if "end of data" in str(error) else f"it is not CSV ({error})"
            raise ValueError(
                f"{finding}, in line {self._header_line + reader.line_num:,}"
            ) from None

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self._is_padded, strict=True
        )

    def _lines(self) -> Iterator[str]:
        """The first release did not quote a carriage return, so `csv` must not see one."""
        start = ""
        for line in self._text:
            if line.endswith("\r") and self._row_end == "\n":
                start += line[:-1] + _HIDDEN_RETURN
                self._has_hidden_returns = True
                continue
            self._is_row_ended = line.endswith(("\n", "\r"))
            yield start + line
            start = ""
        if start:
            self._is_row_ended = False
            yield start.removesuffix(_HIDDEN_RETURN)

    def _fitted(self, fields: list[str], line: int) -> list[str]:
        """As many fields as the header has. Spreadsheets add and drop empty ones at the end."""
        width = len(self.names)
        if len(fields) == 1 and fields[0].strip():  # it was opened with the wrong separator
            fields = next(self._reader(fields))
        if not "".join(fields).strip(" \x1a\0"):
            return []
        if len(fields) < width and not self._is_row_ended:
            raise ValueError(f"{CUT_SHORT}, in line {line:,}")
        if any(fields[width:]):
            raise ValueError(f"line {line:,} has {len(fields)} fields, but the header has {width}")
        return fields[:width] + [""] * (width - len(fields))


def _find_header(text: IO[str]) -> tuple[int, str]:
    """The number of the line that names the columns, and that line."""
    for number, line in enumerate(islice(text, _HEADER_WITHIN), 1):
        names = {_column_name(name.strip('"')) for name in re.split(f"[{_SEPARATORS}]", line)}
        if len(names.intersection(REQUIRED)) > 1:
            return number, line
    raise ValueError(f"it has no header with the columns {', '.join(REQUIRED)}")


def _column_name(heading: str) -> str:
    """`latency_seconds` for "Latency seconds". A counter's name is the engine's, and is kept."""
    name = heading.strip()
    return name if name.startswith(COST) else name.lower().replace(" ", "_")
