"""From a file of Narsese, however it was saved, to text with plain line ends."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from engines.nars.reasoner.errors import ReasonerError

MAX_FILE_BYTES = 2_000_000

_BYTE_ORDER_MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LINE_END = re.compile(r"\r\r\n|\r\n|\r")
# Each joined file's byte order mark, a terminal's colours, and the Ctrl-Z that ends a DOS file.
_INVISIBLE = re.compile(r"\ufeff|\x1b\[[\d;]*m|\x1a\Z")


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ReasonerError(f"{path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise ReasonerError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    for encoding in _possible_encodings(data):
        with suppress(UnicodeDecodeError):
            return _INVISIBLE.sub("", _LINE_END.sub("\n", data.decode(encoding)))
    raise ReasonerError(f"{path}: not a text file. Save it as UTF-8.")


def _possible_encodings(data: bytes) -> list[str]:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if b"\0" in data[:2]:
        return ["utf-16-le" if data[0] else "utf-16-be"]
    return ["utf-8", "cp1252"]
