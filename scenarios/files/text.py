"""From a file to its bytes, and from bytes to text."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

from scenarios.files.rows import FileError

MAX_BYTES = 20_000_000
MAX_LINES = 500_000

_BYTE_ORDER_MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_BINARY_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x93NUMPY": "a NumPy array",
    b"SQLite format": "a database",
}


def decode(data: bytes) -> str:
    """Text in UTF-8, UTF-16, UTF-32 or a Windows code page, less its byte order mark.

    Line ends stay as they are. Damaged UTF-16 or UTF-32 raises `UnicodeError`.
    """
    return _decode(data)[0]


def read_bytes(path: Path) -> bytes:
    """The contents of a file, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}.") from None
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise FileError("the file is compressed with gzip, but is damaged.") from None
    if len(data) > MAX_BYTES:
        raise FileError(f"the file is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
    return data


def plain_text(data: bytes) -> tuple[str, str]:
    """The text with plain line ends, and the name of its encoding."""
    for signature, kind in _BINARY_FORMATS.items():
        if data.startswith(signature):
            raise FileError(f"the file is {kind}. Save it as CSV or JSON.")
    try:
        text, encoding = _decode(data)
    except UnicodeError as error:
        raise FileError(f"{error}.") from None
    text = text.rstrip("\0\x1a").replace("\ufeff", "")  # joined files have a mark at each joint
    if "\0" in text:
        raise FileError("the file is not text, or mixes encodings. Save it as UTF-8 CSV or JSON.")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise FileError(f"the file is over the limit of {MAX_LINES:,} lines. Split it.")
    return text, encoding


def _decode(data: bytes) -> tuple[str, str]:
    if encoding := _wide_encoding(data):
        try:
            return data.decode(encoding), encoding
        except UnicodeDecodeError:
            raise UnicodeError(f"the file begins as {encoding}, but is damaged") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("UTF-8"), "UTF-8"
    except UnicodeDecodeError:
        # Boards and moves are ASCII, so a wrong code page can only garble a title or a name.
        return data.decode("cp1252", "replace"), "Windows-1252"


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:200]
    for encoding, high_bytes in (("UTF-16LE", head[1::2]), ("UTF-16BE", head[::2])):
        if high_bytes.count(0) > len(head) / 3:
            return encoding
    return None
