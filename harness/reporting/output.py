"""Writing a file whole or not at all."""

import gzip
import os
from contextlib import suppress
from pathlib import Path

from harness.storage.database import FILE_NAME
from scenarios.board import InputError


def save(data: bytes, path: Path) -> None:
    if path.name == FILE_NAME:
        raise InputError(f"{path} is the name of a store. Choose another.")
    if path.suffix == ".gz":
        data = gzip.compress(data, mtime=0)
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(data)
        else:
            _replace(data, path.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(data: bytes, path: Path) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
