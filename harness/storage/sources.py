"""A run by its path, be that a folder, a store or an export."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from harness.storage.exports.reader import read_export
from harness.storage.reader import read_run
from harness.storage.stored import StoredRun
from scenarios.errors import InputError


@dataclass(frozen=True, eq=False)
class Source:
    """A run, and where it was read from."""

    path: Path
    run: StoredRun
    gaps: tuple[str, ...] = ()  # a sentence for each sign that an export is less than a whole run


def read_source(path: Path) -> Source:
    if not path.exists():
        raise InputError(f"{path} holds no run or export: there is no such file or folder.")
    if path.is_dir() or path.suffix == ".sqlite":
        return Source(path, read_run(path))
    export = read_export(path)
    return Source(path, export.run, export.gaps)
