"""From a file or a data frame to a sheet, whatever its format."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, Row, Sheet
from scenarios.files.sheets.headings import headed, with_keys_split
from scenarios.files.sheets.json_records import NotJsonError, field_text, json_sheet
from scenarios.files.sheets.separated import separated_sheet
from scenarios.text import decode, read_bytes, require_text

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 20_000_000
MAX_LINES = 500_000
PARQUET = b"PAR1"  # how such a file begins

_ROOM_FOR_REPLIES = 10  # times each limit
_OTHER_FORMATS = {  # by how they begin
    "a pickle": rb"\x80[\x02-\x05]|\(dp\d|}q\x00|ccollections\n",
    "a workbook or a zip archive": rb"PK\x03\x04",
    "an Excel workbook": rb"\xd0\xcf\x11\xe0",
    "a NumPy array": rb"\x93NUMPY",
    "a database": rb"SQLite format",
}
_PICKLE = """\
the file is a pickle, which is never opened here, as it can run any code. If you trust it, save \
these lines as table.py, fit them to its keys, and give: noughts run -e table.py:choose

import pandas

table = pandas.read_pickle({path!r})

def choose(board):
    state = str(board)  # such as "o...x.x.."
    values = {{cell: table[state][cell] for cell in board.legal_moves}}  # or table[state, cell]
    return [cell for cell in values if values[cell] == max(values.values())]"""


def read_sheet(source: "Path | pd.DataFrame", notation: Notation, has_replies: bool) -> Sheet:
    if not isinstance(source, Path):
        return _frame_sheet(source)
    room = _ROOM_FOR_REPLIES if has_replies else 1
    # A pickle is told before its size can be held against it.
    is_pickle = source.suffix.lower() in (".pkl", ".pickle") and source.is_file()
    data = b"" if is_pickle else read_bytes(source, room * MAX_BYTES)
    kind = other_format(data)
    if is_pickle or kind == "a pickle":
        raise FileError(_PICKLE.format(path=str(source.absolute())))
    if kind:
        raise FileError(f"the file is {kind}. Save it as CSV or JSON.")
    if data.startswith(PARQUET):
        return _parquet_sheet(data)
    text, encoding = decode(data)
    del data
    text = text.rstrip("\0\x1a")
    require_text(text[:2] if has_replies else text, source)  # a reply may hold anything
    if max(text.count("\n"), text.count("\r") // 2) > room * MAX_LINES:
        raise FileError(f"the file is over the limit of {room * MAX_LINES:,} lines. Split it.")
    if not has_replies:
        text = re.sub(r"\r\r?\n|\r", "\n", text.replace("\ufeff", ""))
    is_named_json = bool(re.search(r"\.(jsonl?|ndjson)(\.gz)?$", source.name.lower()))
    sheet = _parse(text, is_named_json, notation, has_replies)
    if not sheet.header:
        sheet = with_keys_split(sheet, notation) or headed(sheet, notation, has_replies)
    return replace(sheet, form=f"{sheet.form}, in {encoding.upper()}")


def other_format(start: bytes) -> str | None:
    """What a file is, if it begins as a format that is not read."""
    return next((kind for kind, mark in _OTHER_FORMATS.items() if re.match(mark, start)), None)


def _parse(text: str, is_named_json: bool, notation: Notation, has_replies: bool) -> Sheet:
    # A Markdown fence, and remarks above JSON, are blanked so that line numbers hold.
    above = re.match(r"(?:[ \t]*(?:(?:#|//|```).*|\r)?\n){1,100}(?=[ \t]*[{\[])", text)
    body = text[above.end() if above else 0 :].lstrip()
    if not body:
        raise FileError("the file is empty.")
    is_json = body[0] == "{" or (body[0] in '["' and is_named_json)
    # A line such as `[1, 0, ...], 4` is separated values, and only parses as JSON by accident.
    if is_json or re.match(r"\[(?!.*\][ \t]*,[ \t]*[^\s\[])", body):
        document = "\n" * above[0].count("\n") + body if above else text
        try:
            return json_sheet(re.sub(r"(?m)\n(?:```\w*\r?$|\ufeff)", "\n", document), notation)
        except NotJsonError:
            if is_json:
                raise
    return separated_sheet(text, notation, has_replies)


def _parquet_sheet(data: bytes) -> Sheet:
    import pyarrow as pa  # slow to import, and seldom needed
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MAX_LINES:
            raise FileError(f"the file is over the limit of {MAX_LINES:,} rows. Split it.")
        frame = file.read().to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError, ValueError):
        raise FileError("the file begins as Parquet, but is damaged.") from None
    return _frame_sheet(frame, "Parquet")


def _frame_sheet(frame: "pd.DataFrame", form: str = "a data frame") -> Sheet:
    """A row's number, counted from 1, stands for its line."""
    if frame.index.name or frame.index.dtype.kind != "i":  # it may hold the boards
        frame = frame.reset_index(allow_duplicates=True)
    records = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [Row(line, list(map(field_text, values))) for line, values in enumerate(records, 1)]
    return Sheet(form, list(map(str, frame.columns)), rows)
