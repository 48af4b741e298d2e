"""From a Parquet file to a sheet."""

import io

from scenarios.files.rows import FileError, Row, Sheet
from scenarios.files.sheets.json_shapes import field_text
from scenarios.files.text import MAX_LINES


def parquet_sheet(data: bytes) -> Sheet:
    """A row's number, counted from 1, stands for its line."""
    import pyarrow as pa  # slow to import, and seldom needed
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MAX_LINES:
            raise FileError(f"the file is over the limit of {MAX_LINES:,} rows. Split it.")
        table = file.read()
        columns = [list(map(field_text, column.to_pylist())) for column in table.columns]
    except (pa.ArrowException, OSError, ValueError):
        raise FileError("the file begins as Parquet, but is damaged.") from None
    rows = [Row(line, list(fields)) for line, fields in enumerate(zip(*columns, strict=True), 1)]
    return Sheet("Parquet", table.column_names, rows)
