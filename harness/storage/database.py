"""Opening the SQLite file of a run: its format version, its lock, and what can be wrong with it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout

from harness.model.errors import RunStopped
from scenarios.board import InputError

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"xoxo")
_BUSY_TIMEOUT = 600  # seconds that a run waits for a report to finish reading


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """A consistent view of a stored run, even of one that is still going."""
    path = folder if folder.suffix == ".sqlite" else folder / FILE_NAME
    if not path.is_file():
        raise InputError(f"{folder} holds no run: there is no {path}.")
    # Not read-only: after a killed run, SQLite has a half-written transaction to roll back.
    with _connect(path, "rw") as connection:
        connection.execute("BEGIN")
        if _is_blank(connection, path) or not connection.execute("SELECT * FROM run").fetchone():
            raise InputError(f"{folder} holds no run: {path.name} is empty.")
        yield connection


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """Sole use of a folder's store, which is made if there is none."""
    path = folder / FILE_NAME
    # The operating system drops this lock when its holder dies, so it is never stale.
    lock = FileLock(folder / "run.lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is using {folder}. Wait, or choose another --out.") from None
    except FileExistsError:
        raise InputError(f"Cannot write to {folder}: it is a file, not a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        # SQLite's default journal, since write-ahead logging fails on network file systems.
        with _connect(path, "rwc") as connection:
            if _is_blank(connection, path):
                schema = files("harness.storage").joinpath("schema.sql").read_text()
                connection.executescript(
                    f"BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID};"
                    f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
                )
            yield connection
    finally:
        lock.release()


@contextmanager
def _connect(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, _BUSY_TIMEOUT, uri=True)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise RunStopped(f"Cannot write to {path}: {error}. Is the disk full?") from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise InputError(f"Cannot use {path}: {error}.") from None
        raise _damaged(path, str(error)) from None


def _is_blank(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether the file has no tables yet. Any other file must be a sound store that we can read."""
    if not connection.execute("SELECT * FROM sqlite_master").fetchone():
        return True
    [(application, version)] = connection.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version"
    )
    if application != _APPLICATION_ID:
        raise InputError(f"{path} is an SQLite file, but not a store of noughts.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer noughts. "
            f"This one reads up to version {FORMAT_VERSION}: upgrade it."
        )
    [(finding,)] = connection.execute("PRAGMA quick_check(1)")
    if finding != "ok":
        raise _damaged(path, finding.splitlines()[-1])
    return False


def _damaged(path: Path, finding: str) -> InputError:
    return InputError(
        f"{path} is damaged ({finding}). It was left as it is: restore a copy, or run again with "
        "another --out."
    )
