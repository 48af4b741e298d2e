"""Writing a file whole or not at all."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from harness.storage.database import FILE_NAME
from scenarios.errors import InputError

_GZIP = 16 + zlib.MAX_WBITS  # asks zlib for a gzip header, in which it puts no name or date


def save(data: bytes | Iterable[bytes], path: Path) -> None:
    """Large data can be given in chunks. A name that ends in `.gz` is compressed."""
    if path.name == FILE_NAME:
        raise InputError(f"{path} is the name of a store. Choose another.")
    chunks = [data] if isinstance(data, bytes) else data
    if path.suffix == ".gz":
        chunks = _compressed(chunks)
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            _write(chunks, path)
        else:
            _replace(chunks, path.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(wbits=_GZIP)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def _write(chunks: Iterable[bytes], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)


def _replace(chunks: Iterable[bytes], path: Path) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _write(chunks, partial)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
