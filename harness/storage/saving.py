"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from gzip import GzipFile
from pathlib import Path

from harness.storage.database import FILE_NAME
from scenarios.errors import InputError


def save(data: bytes | Iterable[bytes], path: Path) -> None:
    """Large data can be given in chunks. A name that ends in `.gz` is compressed."""
    if path.name == FILE_NAME:
        raise InputError(f"{path} is the name of a store. Choose another.")
    chunks = [data] if isinstance(data, bytes) else data
    compress = path.suffix == ".gz"
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            _write(chunks, path, compress)
        else:
            _replace(chunks, path.resolve(), compress)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _write(chunks: Iterable[bytes], path: Path, compress: bool) -> None:
    with path.open("wb") as file:
        # With no name or date in the gzip header, equal data gives equal files.
        stream = GzipFile("", "wb", 6, file, mtime=0) if compress else file
        with stream:
            stream.writelines(chunks)


def _replace(chunks: Iterable[bytes], path: Path, compress: bool) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _write(chunks, partial, compress)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
