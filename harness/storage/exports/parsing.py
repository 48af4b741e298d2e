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
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as pj
import pyarrow.parquet as pq

from harness.storage.csv_text import unguard
from harness.storage.encoding import encode_numbers
from harness.storage.exports.csv_reader import CUT_SHORT, CsvReader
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
            yield _normalised(_arrow_frame(batch).set_axis(range(done + 1, done + 1 + len(batch))))
            done += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"it is Parquet, but is cut short or damaged ({error})") from None


def _arrow_frame(table: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """Lists of cells become text here, where that is far faster than in Python."""
    columns = dict(zip(table.schema.names, table.columns, strict=True))
    for name, column in columns.items():
        if pa.types.is_list(column.type) and pa.types.is_integer(column.type.value_type):
            columns[name] = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    frame: pd.DataFrame = pa.table(columns).to_pandas()
    return frame


def _json_lines(text: IO[str], size: int) -> Iterator[pd.DataFrame]:
    done = 0
    while batch := list(islice(text, size)):
        lines = {number: line for number, line in enumerate(batch, done + 1) if line.strip()}
        done += len(batch)
        if lines:
            yield _normalised(_json_frame(lines))


def _json_frame(lines: dict[int, str]) -> pd.DataFrame:
    """Arrow is several times faster, but Python names a bad line, and bears with mixed types."""
    first = _json_record(*next(iter(lines.items())))
    # Arrow would otherwise take a label such as 2024-01-31 for a time.
    texts = pa.schema([(name, pa.string()) for name in _FREE_TEXT if name in first])
    with suppress(pa.ArrowException):
        data = io.BytesIO("".join(lines.values()).encode())
        table = pj.read_json(data, pj.ReadOptions(use_threads=False), pj.ParseOptions(texts))
        if len(table) == len(lines):
            return _arrow_frame(table).set_axis(list(lines))
    records = [_json_record(number, line) for number, line in lines.items()]
    return pd.DataFrame(records, list(lines), dtype=object)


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
        if _NUMBER_COLUMN.fullmatch(name):
            try:
                rows[name] = rows[name].astype(float)
            except (ValueError, TypeError, OverflowError) as error:
                raise ValueError(f'the column "{name}" must hold numbers ({error})') from None
        elif pd.api.types.infer_dtype(rows[name]) not in ("string", "empty"):
            rows[name] = rows[name].dropna().map(_as_text)
    return rows


def _as_text(value: object) -> str:
    return encode_numbers(value) if isinstance(value, list | np.ndarray) else str(value)


def _csv(text: IO[str], size: int) -> Iterator[pd.DataFrame]:
    reader = CsvReader(text)
    numbers = Numbers(is_point_likely=reader.separator != ";")
    remaining = reader.rows()
    while len(rows := _text_frame(islice(remaining, size), reader.names)):
        for name in rows.columns.intersection(_FREE_TEXT):
            is_guarded = rows[name].str.startswith("'", na=False)
            rows.loc[is_guarded, name] = rows[name][is_guarded].map(unguard)
        numeric = [name for name in rows.columns if _NUMBER_COLUMN.fullmatch(name)]
        yield rows.drop(columns=numeric).join(numbers.read(rows[numeric]))


def _text_frame(rows: Iterable[tuple[int, list[str]]], names: list[str]) -> pd.DataFrame:
    # In one flat list, since a list for each row would keep the garbage collector busy.
    lines, fields = [], []
    for line, own in rows:
        lines.append(line)
        fields += own
    texts = pa.array(fields, pa.large_string())
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    columns = {
        name: texts.take(np.arange(names.index(name), len(texts), len(names))) for name in names
    }
    return _arrow_frame(pa.table(columns)).set_axis(lines)
