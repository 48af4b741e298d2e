"""Opening the SQLite file of a run: its lock, its format version, and what can be wrong with it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from harness.model.limits import MAX_SEED
from harness.model.run import Header, RunStopped
from harness.storage.encoding import decode_fields, decode_json
from harness.storage.upgrade import add_sql_functions
from scenarios.errors import InputError

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 4
_APPLICATION_ID = int.from_bytes(b"xoxo")
_BUSY_TIMEOUT = 600  # seconds that a run waits for a report to finish reading


def store_path(folder: Path) -> Path:
    """A run is named by its folder, or by the store itself."""
    return folder if folder.suffix == ".sqlite" else folder / FILE_NAME


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """A consistent view of a run in the current format, even of one that is still going.

    The file is never changed, and may be read-only.
    """
    path = store_path(folder)
    if not path.is_file():
        raise InputError(f"{folder} holds no run: there is no {path}.")
    with _explained(path), ExitStack() as stack:
        connection = stack.enter_context(_connect(path, "ro"))
        connection.execute("BEGIN")
        if _needs_writing(connection):
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            connection = stack.enter_context(_connect(_copy(path, scratch), "rw"))
            connection.execute("BEGIN")
        version = _format_version(connection, path)
        if not version or not connection.execute("SELECT * FROM run").fetchone():
            raise InputError(f"{folder} holds no run: {path.name} is empty.")
        _migrate(connection, version)
        yield connection


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """Sole use of a folder's store, which is made if there is none.

    An older store is migrated in the caller's first transaction, so a refused run leaves it as is.
    """
    path = folder / FILE_NAME
    # SQLite's default journal, since write-ahead logging fails on network file systems.
    with _sole_use(folder), _explained(path), _connect(path, "rwc") as connection:
        connection.execute("BEGIN")
        if version := _format_version(connection, path):
            _migrate(connection, version)
        else:
            _run_script(connection, "schema.sql")
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        yield connection


def read_header(connection: sqlite3.Connection) -> Header:
    """The one row of the table `run`. What is wrong with it raises `ValueError`."""
    rows = connection.execute(f"SELECT {', '.join(Header._fields)} FROM run").fetchall()
    if len(rows) > 1:
        raise ValueError(f"there are {len(rows)} of them")
    row = Header(*rows[0])._asdict()
    row |= {"is_sample": bool(row["is_sample"]), "drawing": decode_json(row["drawing"], dict)}
    header = decode_fields(Header, row)
    if not 0 <= header.seed <= MAX_SEED:
        raise ValueError(f"seed cannot be {header.seed}")
    return header


def damaged(path: Path, finding: str) -> InputError:
    return InputError(
        f"{path} is damaged ({finding}). It was left as it is: restore a copy, or run again with "
        "another --out."
    )


def _connect(path: Path, mode: str) -> closing[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    return closing(sqlite3.connect(address, timeout=_BUSY_TIMEOUT, uri=True))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into messages."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise RunStopped(f"Cannot write to {path}: {error}. Is the disk full?") from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise InputError(f"Cannot use {path}: {error}.") from None
        raise damaged(path, str(error)) from None


def _needs_writing(connection: sqlite3.Connection) -> bool:
    """Whether the store must be migrated, or a killed run's last transaction rolled back."""
    try:
        [(version,)] = connection.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK:
            return True
        raise
    return bool(0 < version < FORMAT_VERSION)


def _copy(path: Path, folder: Path) -> Path:
    journal = path.with_name(f"{path.name}-journal")
    if journal.exists():
        shutil.copyfile(journal, folder / journal.name)
    return shutil.copyfile(path, folder / path.name)


def _format_version(connection: sqlite3.Connection, path: Path) -> int:
    """0 for a file with no tables yet. Any other must be a sound store that we can read."""
    if not connection.execute("SELECT * FROM sqlite_master").fetchone():
        return 0
    [(application, version)] = connection.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version"
    )
    if application != _APPLICATION_ID or version < 1:
        raise InputError(f"{path} is an SQLite file, but not a store of noughts.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer noughts. "
            f"This one reads up to version {FORMAT_VERSION}: upgrade it."
        )
    [(finding,)] = connection.execute("PRAGMA quick_check(1)")
    if finding != "ok":
        raise damaged(path, finding.splitlines()[-1])
    return int(version)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    add_sql_functions(connection)
    for old in range(version, FORMAT_VERSION):
        _run_script(connection, f"migrations/{old}-to-{old + 1}.sql")
        connection.execute(f"PRAGMA user_version = {old + 1}")


def _run_script(connection: sqlite3.Connection, name: str) -> None:
    # Statement by statement, because `executescript` would commit the open transaction.
    statement = ""
    for line in files("harness.storage").joinpath(name).read_text("utf-8").splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            connection.execute(statement)
            statement = ""


def _sole_use(folder: Path) -> AbstractContextManager[object]:
    """Make the folder, and lock it. The system drops the lock when its holder dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / "run.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is using {folder}. Wait, or choose another --out.") from None
    except FileExistsError:
        raise InputError(f"Cannot write to {folder}: it is a file, not a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
