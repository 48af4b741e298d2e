"""The lock that keeps two runs from writing to one folder."""

from __future__ import annotations

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from scenarios.errors import InputError


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Make the folder, and lock it. The system drops the lock when its holder dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / "run.lock").open("a")
    except FileExistsError:
        raise InputError(f"Cannot write to {folder}: it is a file, not a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    with file:
        _lock(file, folder)
        yield


def _lock(file: IO[str], folder: Path) -> None:
    # A cluster's file system may have only the second kind of lock.
    for lock in (fcntl.flock, fcntl.lockf):
        try:
            lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise InputError(
                    f"Another run is using {folder}. Wait, or choose another --out."
                ) from None
        else:
            return
    raise InputError(
        f"{folder} is on a file system without locks, which SQLite needs. Choose another --out."
    )
