"""From an export's file to chunks of rows. What is wrong with the file raises `ValueError`.

Each chunk is indexed by the line on which a row ends, or in Parquet by the row's number.
"""

import csv
import gzip
import io
import json
import re
import shutil
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as pj
import pyarrow.parquet as pq

from harness.storage.csv_text import unguard
from harness.storage.decisions import COST
from harness.storage.encoding import encode_numbers
from harness.storage.exports.spreadsheets import Numbers
from harness.storage.upgrade import HIDDEN_RETURN, with_returns_hidden
from scenarios.files.sheets import PARQUET, other_format
from scenarios.text import opened, require_text, streamed

REQUIRED = ("engine", "seed", "game", "board", "status", "candidates")

_CHUNK = 20_000  # rows
_CHUNK_BYTES = 1 << 22  # a chunk ends with the row that takes it past these
_PARQUET_STEP = 128  # rows that are unpacked before their size is known
_LONGEST_LINE = 1 << 24  # characters
_HEADER_WITHIN = 20  # lines, to allow for a title or Excel's "sep=;"
_SEPARATORS = ",;\t|"
_CUT_SHORT = "it is cut short, as by an interrupted copy"
_FREE_TEXT = ["engine", "message", "transcript", "machine"]
_NUMBER_COLUMN = re.compile(r"seed|move|score|attempts|latency_seconds|cost_.*", re.DOTALL)

_Item = TypeVar("_Item")


def read_chunks(path: Path, size: int | None = None) -> Generator[pd.DataFrame]:
    """Numbers are floats, lists are text as in CSV, and what is blank is missing."""
    size = size or _CHUNK
    with ExitStack() as stack:
        file: Any = stack.enter_context(opened(path))
        start = file.peek(16)
        if kind := other_format(start):
            raise ValueError(f"it is {kind}. Save it as CSV")
        is_parquet = start.startswith(PARQUET)
        # A pipe cannot seek, and gzip is too slow at it for Parquet.
        if not path.is_file() or (is_parquet and isinstance(file, gzip.GzipFile)):
            packed, file = file, stack.enter_context(TemporaryFile())
            shutil.copyfileobj(packed, file)
            file.seek(0)
        if is_parquet:
            yield from _parquet(file, size)
            return
        text = stack.enter_context(streamed(file))
        lines = iter(partial(text.readline, _LONGEST_LINE), "")
        head = [line.removeprefix("\ufeff") for line in islice(lines, _HEADER_WITHIN)]
        if first := "".join(head).lstrip()[:2]:
            require_text(first, "it")
            read = _json_lines if first.startswith("{") else _csv
            yield from read(chain(head, lines), size)


def _batches(
    items: Iterable[_Item], most: int, length: Callable[[_Item], int]
) -> Iterator[list[_Item]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += length(item)
        if len(batch) >= most or total >= _CHUNK_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _parquet(file: Any, size: int) -> Iterator[pd.DataFrame]:
    step, done = min(size, _PARQUET_STEP), 0
    try:
        parquet = pq.ParquetFile(file, buffer_size=_CHUNK_BYTES, pre_buffer=False)
        steps = parquet.iter_batches(step, use_threads=False)
        for batch in _batches(steps, size // step, lambda rows: rows.get_total_buffer_size()):
            table = pa.Table.from_batches(batch)
            yield _normalised(_frame(table, range(done + 1, done + 1 + len(table))))
            done += len(table)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"it is Parquet, but is cut short or damaged ({error})") from None


def _json_lines(lines: Iterator[str], size: int) -> Iterator[pd.DataFrame]:
    """Arrow is several times faster, but Python names a bad line, and bears with mixed types."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for batch in _batches(filled, size, lambda pair: len(pair[1])):
        numbers, texts = map(list, zip(*batch, strict=True))
        # Arrow would otherwise take a label such as 2024-01-31 for a time.
        schema = pa.schema((name, pa.string()) for name in _record(*batch[0]) if name in _FREE_TEXT)
        rows = None
        with suppress(pa.ArrowException, ValueError):
            data = io.BytesIO("".join(texts).encode())
            table = pj.read_json(data, pj.ReadOptions(use_threads=False), pj.ParseOptions(schema))
            rows = _frame(table, numbers)
        if rows is None:
            rows = pd.DataFrame([_record(*pair) for pair in batch], numbers, dtype=object)
        yield _normalised(rows)


def _record(number: int, line: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    if line.endswith("\n"):
        raise ValueError(f"line {number:,} is not one JSON object, as each line must be")
    raise ValueError(f"{_CUT_SHORT}, in line {number:,}")


def _frame(table: pa.Table, lines: Sequence[int]) -> pd.DataFrame:
    """Lists of cells become text here, where that is far faster than in Python."""
    columns = dict(zip(table.schema.names, table.columns, strict=True))
    for name, column in columns.items():
        if pa.types.is_list(column.type) and pa.types.is_integer(column.type.value_type):
            columns[name] = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    frame: pd.DataFrame = pa.table(columns).to_pandas().set_axis(np.array(lines))
    return frame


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


def _csv(lines: Iterator[str], size: int) -> Iterator[pd.DataFrame]:
    for number, line in enumerate(islice(lines, _HEADER_WITHIN)):
        if len({*_names(re.split(f'[{_SEPARATORS}"]', line))}.intersection(REQUIRED)) > 1:
            above, header = number, line
            break
    else:
        raise ValueError(f"it has no header with the columns {', '.join(REQUIRED)}")
    separator = max(_SEPARATORS, key=header.count)
    numbers = Numbers(is_point_likely=separator != ";")
    records = _csv_records(header, lines, separator, above)
    names = _names(next(records)[1])
    for batch in _batches(records, size, lambda record: len("".join(record[1]))):
        texts = pa.array([field for _, fields in batch for field in fields], pa.large_string())
        texts = pc.if_else(pc.equal(texts, ""), None, texts)
        table = pa.table({name: texts[names.index(name) :: len(names)] for name in names})
        rows = _frame(table, [line for line, _ in batch])
        for name in rows.columns.intersection(_FREE_TEXT):
            is_guarded = rows[name].str.startswith("'", na=False)
            rows.loc[is_guarded, name] = rows[name][is_guarded].map(unguard)
        numeric = [name for name in rows.columns if _NUMBER_COLUMN.fullmatch(name)]
        yield rows.drop(columns=numeric).join(numbers.read(rows[numeric]))


def _names(header: Sequence[str]) -> list[str]:
    """`latency_seconds` for "Latency seconds". A counter's name is the engine's, and is kept."""
    if any(name.endswith(" ") and COST not in name for name in header):  # the columns are padded
        header = [name.strip() for name in header]
    return [n if n.startswith(COST) else n.strip().lower().replace(" ", "_") for n in header]


def _fitted(fields: list[str], width: int, line: int) -> list[str]:
    """Spreadsheets add and drop empty fields at the end of a row."""
    if any(fields[width:]):
        raise ValueError(f"line {line:,} has {len(fields)} fields, but the header has {width}")
    return (fields + [""] * width)[:width]


def _csv_records(
    header: str, lines: Iterator[str], separator: str, above: int
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The header and each row that is not blank, all as wide, after the line on which it ends.

    pandas's and Arrow's readers give no line for a row, and cannot tell a row that a spreadsheet
    has trimmed from one that is cut short.
    """
    line, width = header, 0

    def noted_lines() -> Iterator[str]:
        nonlocal line
        for line in with_returns_hidden(header, lines):  # noqa: UP028
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
    is_padded = header.partition(separator)[2].startswith(" ")
    reader = csv.reader(noted_lines(), delimiter=separator, skipinitialspace=is_padded, strict=True)
    try:
        for fields in reader:
            number = above + reader.line_num
            if len(fields) == 1:  # a spreadsheet opened it with the wrong separator
                fields = next(csv.reader(fields, reader.dialect))
            if HIDDEN_RETURN in (text := "".join(fields)):
                fields = [field.replace(HIDDEN_RETURN, "\r") for field in fields]
            if not text.strip(" \x1a\0"):
                continue
            width = width or len(fields)
            if len(fields) < width and not line.endswith(("\n", "\r")):
                raise ValueError(f"{_CUT_SHORT}, in line {number:,}")
            # A list for each row would keep the garbage collector busy.
            yield number, tuple(fields if len(fields) == width else _fitted(fields, width, number))
    except csv.Error as error:
        finding = _CUT_SHORT if "end of data" in str(error) else f"it is not CSV ({error})"
        raise ValueError(f"{finding}, in line {above + reader.line_num:,}") from None
