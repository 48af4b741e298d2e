"""From an export's file to chunks of rows. What is wrong with the file raises `ValueError`.

Each chunk is indexed by the line on which a row ends, or in Parquet by the row's number.
"""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from harness.storage.csv_text import unguard
from harness.storage.encoding import encode_numbers
from harness.storage.exports.csv_reader import CUT_SHORT, CsvReader
from harness.storage.exports.encoding import LIST_COLUMNS
from harness.storage.exports.spreadsheets import Numbers
from scenarios.files.text import decode

_CHUNK = 20_000  # rows that exist as Python objects at one time
_BLOCK = 1 << 20  # bytes
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .xls files begin
_FREE_TEXT = ["engine", "message", "transcript", "machine"]
_NUMBER_COLUMN = re.compile(r"seed|move|score|attempts|latency_seconds|cost_.*", re.DOTALL)


def read_chunks(path: Path, size: int | None = None) -> Generator[pd.DataFrame]:
    """Numbers are floats, lists are text as in CSV, and what is blank is missing."""
    size = size or _CHUNK
    with _opened(path) as file:
        start = file.read(4)
        file.seek(0)
        if start in _WORKBOOKS:
            raise ValueError("it is a workbook or an archive. Save it as CSV")
        if start == b"PAR1":
            yield from _parquet(file, size)
            return
        with io.TextIOWrapper(_as_utf8(file), "utf-8-sig", newline="") as text:
            first_character = text.read(200).lstrip()[:1]
            text.seek(0)
            if first_character == "{":
                yield from _json_lines(text, size)
            elif first_character:
                yield from _csv(text, size)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed, in a form that can be read twice."""
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open("rb"))
        if not file.seekable():  # a pipe
            file = io.BytesIO(file.read())
        is_gzipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        if is_gzipped:
            file = stack.enter_context(gzip.GzipFile(fileobj=file))
        try:
            yield file
        except EOFError:
            raise ValueError(CUT_SHORT) from None
        except (zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"its compression is damaged ({error})") from None


def _as_utf8(file: IO[bytes]) -> IO[bytes]:
    """The file itself if it is in UTF-8, so that a large one is never held whole."""
    is_wide = b"\0" in file.read(8)
    file.seek(0)
    is_utf8 = not is_wide and _is_utf8(file)
    file.seek(0)
    return file if is_utf8 else io.BytesIO(decode(file.read()).encode())


def _is_utf8(file: IO[bytes]) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while block := file.read(_BLOCK):
            decoder.decode(block)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _parquet(file: IO[bytes], size: int) -> Iterator[pd.DataFrame]:
    try:
        done = 0
        for batch in pq.ParquetFile(file).iter_batches(size):
            rows = batch.to_pandas(ignore_metadata=True)
            yield _normalised(rows.set_axis(range(done + 1, done + 1 + len(rows))))
            done += len(rows)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"it is Parquet, but is cut short or damaged ({error})") from None


def _json_lines(text: IO[str], size: int) -> Iterator[pd.DataFrame]:
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    for batch in _batched(lines, size):
        records = [_json_record(number, line) for number, line in batch]
        yield _normalised(pd.DataFrame(records, [number for number, _ in batch], dtype=object))


def _json_record(number: int, line: str) -> dict[str, object]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if isinstance(record, dict):
        return record
    if line.endswith("\n"):
        raise ValueError(f"line {number:,} is not one JSON object, as each line must be")
    raise ValueError(f"{CUT_SHORT}, in line {number:,}")


def _normalised(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that came with types of their own, as `read_chunks` promises them."""
    for name in rows.columns:
        if name in LIST_COLUMNS:
            rows[name] = rows[name].map(_list_as_text, na_action="ignore")
        elif _NUMBER_COLUMN.fullmatch(name):
            try:
                rows[name] = rows[name].astype(float)
            except (ValueError, TypeError, OverflowError) as error:
                raise ValueError(f'the column "{name}" must hold numbers ({error})') from None
        else:
            rows[name] = rows[name].map(str, na_action="ignore")
    return rows


def _list_as_text(value: Any) -> str:
    return encode_numbers(value) if pd.api.types.is_list_like(value) else str(value)


def _csv(text: IO[str], size: int) -> Iterator[pd.DataFrame]:
    reader = CsvReader(text)
    numbers = Numbers(is_point_likely=reader.separator != ";")
    for batch in _batched(reader.rows(), size):
        lines, fields = zip(*batch, strict=True)
        rows = pd.DataFrame(list(fields), list(lines), reader.names, dtype=object)
        rows = rows.loc[:, ~rows.columns.duplicated()]
        rows = rows.mask(rows == "")
        for name in rows.columns.intersection(_FREE_TEXT):
            rows[name] = rows[name].map(unguard, na_action="ignore")
        numeric = [name for name in rows.columns if _NUMBER_COLUMN.fullmatch(name)]
        rows[numeric] = numbers.read(rows[numeric])
        yield rows


def _batched(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
