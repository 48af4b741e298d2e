"""Opening users' files, which may be gzipped. Every parser takes the text that comes from here."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scenarios.errors import InputError

MAX_BYTES = 2_000_000  # of a file that people write by hand

_BLOCK = 1 << 20  # bytes


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """A file's bytes, unpacked as they are read. Any fault raises `OSError`."""
    with path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise OSError("it is compressed with gzip, but is damaged or cut short") from None


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with opened(path) as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit // 10**6} MB.")
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file in UTF-8, Windows-1252, or UTF-16 or UTF-32 with its mark. Lines end in LF."""
    text, _ = decode(read_bytes(path, limit))
    require_text(text, path)
    return re.sub(r"\r+\n?", "\n", text)


def decode(data: bytes) -> tuple[str, str]:
    """The text, with its line ends as they are, and the name of its encoding."""
    from bs4.dammit import UnicodeDammit  # slow to import, and most commands open no file

    if not data:  # of which it would warn
        return "", "utf-8"
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def require_text(text: str, name: object) -> None:
    if "\0" in text:
        raise InputError(f"{name} is not text, or is UTF-16 with no mark. Save it as UTF-8.")


def streamed(file: Any) -> io.TextIOWrapper:
    """The text of a seekable file that is too large to hold, with its line ends as they are."""
    # ASCII is alike in every encoding, so the sample is the first lines that hold anything else.
    while (sample := file.read(_BLOCK) + file.readline(_BLOCK)) and sample.isascii():
        pass
    _, encoding = decode(sample + b"\0" * (-len(sample) % 4))  # a line end may be 4 bytes long
    file.seek(0)
    return io.TextIOWrapper(file, encoding, newline="")
