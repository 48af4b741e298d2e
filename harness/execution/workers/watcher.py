"""Which of the user's files an engine uses, as Python's audit hook sees it."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest
from importlib.util import source_from_cache
from pathlib import Path
from time import time
from typing import Any

from harness.execution.workers.messages import WRITTEN, Access, FileUse

_OUR_ROOT = Path(__file__).parents[3]
_SYSTEM = ("/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr", "/bin", "/Library", "/System")
_CACHES_AND_SETTINGS = ("~/.cache", "~/.config", "~/.local", "~/.matplotlib", "~/Library")


def digest_of(path: Path) -> str | None:
    """None for anything but a readable file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()
    return None


class Watcher:
    """Sees every file that this process opens, or names to another program, from now on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._libraries = _library_folders()
        self._began = time()
        self._reading = Access.SET_UP
        self._seen: dict[str, Access] = {}  # since the last report, by absolute path
        self._uses: dict[Path, FileUse] = {}
        sys.addaudithook(self._audit)

    def end_setup(self, sources: Iterable[Path]) -> None:
        """Add the files that the engine names itself, since Python may not have opened them."""
        for source in sources:
            self._see(source, Access.SET_UP)
        self._reading = Access.READ

    def report(self) -> dict[str, FileUse]:
        """By path: from the run's folder for a file under it, so that the folder can move."""
        seen, self._seen = self._seen, {}
        for name, access in seen.items():
            path = _source_of(Path(name))
            if self._is_users(path) and (access is Access.WRITTEN or path not in self._uses):
                self._note(path, access)
        for path, use in list(self._uses.items()):
            if use.access is Access.PASSED and self._is_fresh(path):
                self._note(path, Access.WRITTEN)
        return {self._name(path): use for path, use in self._uses.items()}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            is_writing = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            self._see(arguments[0], Access.WRITTEN if is_writing else self._reading)
        elif event == "os.rename":
            self._see(arguments[1], Access.WRITTEN)
        elif event == "subprocess.Popen":
            for word in arguments[1]:
                self._see(os.fsdecode(word).rpartition("=")[2], Access.PASSED)

    def _see(self, path: Any, access: Access) -> None:
        with suppress(OSError, TypeError):  # a descriptor has no path
            name = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 (no system call for each part)
            if self._seen.get(name) in (None, Access.PASSED) or access is Access.WRITTEN:
                self._seen[name] = access

    def _note(self, path: Path, access: Access) -> None:
        if access is Access.WRITTEN or self._is_fresh(path):
            if os.path.isfile(path):  # noqa: PTH113 (raises for no name, however odd)
                self._uses[path] = WRITTEN
        elif digest := digest_of(path):
            self._uses[path] = FileUse(access, digest)

    def _is_fresh(self, path: Path) -> bool:
        """Whether it was written while the engine ran, so presumably by a program of its own."""
        try:
            return self._began <= path.stat().st_mtime <= time()
        except (OSError, ValueError):
            return False

    def _is_users(self, path: Path) -> bool:
        """The innermost folder decides: a project may hold an environment, or lie under /usr."""
        for folder in path.parents:
            if folder == self._folder:
                return True
            if folder in self._libraries or folder.name in ("site-packages", "__pycache__"):
                return False
        return True

    def _name(self, path: Path) -> str:
        name = path.relative_to(self._folder) if path.is_relative_to(self._folder) else path
        return str(name).encode(errors="replace").decode()


def _library_folders() -> set[Path]:
    python = (sys.prefix, sys.base_prefix, *sysconfig.get_paths().values(), site.getuserbase())
    ours = (str(_OUR_ROOT / package) for package in ("engines", "harness", "scenarios"))
    cache = filter(None, [os.environ.get("XDG_CACHE_HOME")])
    names = (*python, *ours, *cache, *_SYSTEM, *_CACHES_AND_SETTINGS)
    return {Path(os.path.expanduser(name)) for name in names}  # noqa: PTH111 (needs no home)


def _source_of(path: Path) -> Path:
    """An import may open only a module's bytecode."""
    try:
        return Path(source_from_cache(path)) if path.suffix == ".pyc" else path
    except ValueError:
        return path
