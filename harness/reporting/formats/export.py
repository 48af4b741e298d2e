"""Rows as the bytes of a CSV, JSON Lines or Parquet file, a chunk at a time."""

import io
import json
from collections.abc import Callable, Iterable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from harness.storage.csv_text import to_csv
from harness.storage.encoding import decode_cells, decode_weights

# The columns that are numbers with spaces between them in CSV, and lists in the other formats.
_LIST_COLUMNS: dict[str, Callable[[str], tuple[float, ...]]] = {
    "candidates": decode_cells,
    "optimal_moves": decode_cells,
    "proof": decode_cells,
    "winning_moves": decode_cells,
    "drawing_moves": decode_cells,
    "weights": decode_weights,
}

_encode_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def encode(chunks: Iterable[pd.DataFrame], form: str) -> Iterator[bytes]:
    """There must be at least one chunk, which may be empty, and all must have the same columns."""
    return {"csv": _csv, "jsonl": _json_lines, "parquet": _parquet}[form](chunks)


def with_lists(rows: pd.DataFrame) -> pd.DataFrame:
    lists = {}
    for name in rows.columns.intersection(list(_LIST_COLUMNS)):
        decode = _LIST_COLUMNS[name]
        values = [list(decode(text)) if isinstance(text, str) else None for text in rows[name]]
        lists[name] = pd.Series(values, rows.index, object)
    return rows.assign(**lists)


def _csv(chunks: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    for number, rows in enumerate(chunks):
        yield to_csv(rows, header=number == 0).encode()


def _json_lines(chunks: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    # Not `to_json`, which rounds to 15 decimal places and so can turn a small weight into 0.
    for rows in chunks:
        records = _arrow_table(rows).to_pylist()
        yield "".join(f"{_encode_json(record)}\n" for record in records).encode()


def _parquet(chunks: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    tables = map(_arrow_table, chunks)
    first, buffer = next(tables), io.BytesIO()
    with pq.ParquetWriter(buffer, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()  # the writer keeps its own count of the bytes so far
            writer.write_table(table)
    yield buffer.getvalue()


def _arrow_table(rows: pd.DataFrame) -> pa.Table:
    """Types are given, since a chunk may have nothing in a column to infer one from."""
    schema = pa.schema([(name, _arrow_type(rows[name])) for name in rows.columns])
    return pa.Table.from_pandas(with_lists(rows), schema, preserve_index=False)


def _arrow_type(column: pd.Series) -> pa.DataType:
    if column.name in _LIST_COLUMNS:
        return pa.list_(pa.float64() if column.name == "weights" else pa.int64())
    if pd.api.types.is_integer_dtype(column):
        return pa.int64()
    return pa.float64() if pd.api.types.is_float_dtype(column) else pa.large_string()
