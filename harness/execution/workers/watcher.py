"""Which of the user's files an engine uses.

Python's audit hook tells of the files that Python opens, and of the commands that it runs. Native
code opens files unseen, so three more kinds count: those that the process holds open or mapped,
those that its options name, and tables whose names stand in its source.
"""

from __future__ import annotations

import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import file_digest
from importlib.util import source_from_cache
from pathlib import Path
from threading import Lock
from time import time
from typing import Any
from urllib.parse import unquote, urlsplit

from harness.execution.workers.messages import WRITTEN, Access, FileUse

_OUR_ROOT = Path(__file__).parents[3]
_SYSTEM = "/bin /dev /etc /lib /nix /proc /run /snap /sys /usr /var/cache /var/lib /Library /System"
_SETTINGS = "~/.config ~/.local/bin ~/.local/lib ~/.matplotlib ~/Library/Preferences"
_CACHES = ("~/.cache", "~/Library/Caches", "~/.local/share")
_LIBRARIES_CACHES = "noughts fontconfig fonts jax matplotlib nengo numba pip swi-prolog uv"
# A model hub's blobs are named by their contents, and may take minutes to read.
_LIBRARIES_ANYWHERE = ("site-packages", "__pycache__", "blobs")

_TABLE = (
    rb"""["']([^"'\n]+\.(?:arrow|duckdb|feather|gguf|h5|hdf5|ipc|onnx|parquet|safetensors))["']"""
)
_MAPPED = rb"(?m) (/(?!.*\.so\b).*)$"  # in a process's maps: a path that is no shared library
_SHELL_WORD = r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()=]+)"""
_FILE_CLOCK_LAG = 0.01  # seconds by which a file's time may trail the true one
_WEIGHT = {  # of several uses of one file, the weightiest counts
    Access.PASSED: 0,
    Access.SET_UP: 1,
    Access.READ: 1,
    Access.UPDATE: 2,
    Access.WRITTEN: 3,
}


def digest_of(path: Path) -> str | None:
    """None for anything but a readable file."""
    with suppress(OSError, ValueError):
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
        self._held: set[str] = set()  # all that it has held open or mapped
        self._reporting = Lock()
        sys.addaudithook(self._audit)

    def begin_setup(self) -> None:
        """What changed while the process waited was not of the engine's writing."""
        self._began = max(self._began, time() - _FILE_CLOCK_LAG)

    def end_setup(self, sources: Iterable[Path], options: Iterable[str]) -> None:
        """Add the files that the engine names itself, since Python may not have opened them."""
        for source in sources:
            self._see(source, Access.SET_UP)
        for value in options:
            self._see(value, Access.PASSED)
        self._reading = Access.READ

    def report(self) -> dict[str, FileUse]:
        """By path: from the run's folder for a file under it, so that the folder can move."""
        with self._reporting:
            seen, self._seen = self._seen, {}
            for name, access in list(seen.items()):
                self._note(_source_of(Path(name)), access)
            for name in set(_held_files()) - self._held:
                self._held.add(name)
                if not self._is_fresh(Path(name)):
                    self._note(Path(name), Access.PASSED)
            for path, use in list(self._uses.items()):
                if use.may_be_written and self._is_fresh(path):
                    self._note(path, Access.WRITTEN)
            return {self._name(path): use for path, use in self._uses.items()}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_APPEND | os.O_TRUNC):
                self._see(path, Access.WRITTEN)
            else:
                self._see(path, Access.UPDATE if flags & os.O_RDWR else self._reading)
        elif event == "os.rename":
            self._see(arguments[1], Access.WRITTEN)
        elif event == "sqlite3.connect":
            name = arguments[0]
            is_uri = isinstance(name, str) and name.startswith("file:")
            self._see(unquote(urlsplit(name).path) if is_uri else name, Access.UPDATE)
        elif event == "subprocess.Popen":
            self._see_command(arguments[1], folder=arguments[2] or "")
        elif event == "os.system":
            self._see_command(arguments)

    def _see_command(self, words: Iterable[Any], folder: Any = "") -> None:
        """A word may be a path, a setting with a path, or a whole command for a shell."""
        for word in map(os.fsdecode, words):
            in_shell = map("".join, re.findall(_SHELL_WORD, word))
            for name in {word.rpartition("=")[2], *map(os.path.expanduser, in_shell)}:
                self._see(Path(os.fsdecode(folder), name), Access.PASSED)

    def _see(self, path: Any, access: Access) -> None:
        with suppress(OSError, TypeError):  # a descriptor has no path
            name = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 (no system call for each part)
            if _WEIGHT[access] > _WEIGHT[self._seen.setdefault(name, access)]:
                self._seen[name] = access

    def _note(self, path: Path, access: Access) -> None:
        if not self._is_users(path):
            return
        if access is Access.WRITTEN or (path not in self._uses and self._is_fresh(path)):
            if os.path.isfile(path):  # noqa: PTH113 (raises for no name, however odd)
                self._uses[path] = WRITTEN
        elif earlier := self._uses.get(path):
            if access is Access.UPDATE and earlier != WRITTEN:
                self._uses[path] = FileUse(access, earlier.digest)
        elif digest := digest_of(path):
            self._uses[path] = FileUse(access, digest)
            for table in _tables_named_in(path):
                self._note(table, Access.PASSED)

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
            if folder in self._libraries or folder.name in _LIBRARIES_ANYWHERE:
                return False
        return True

    def _name(self, path: Path) -> str:
        name = path.relative_to(self._folder) if path.is_relative_to(self._folder) else path
        return str(name).encode(errors="replace").decode()


def _library_folders() -> set[Path]:
    python = (sys.prefix, sys.base_prefix, *sysconfig.get_paths().values())
    ours = (str(_OUR_ROOT / package) for package in ("engines", "harness", "scenarios"))
    roots = filter(None, [*_CACHES, os.environ.get("XDG_CACHE_HOME")])
    caches = (f"{root}/{library}" for root in roots for library in _LIBRARIES_CACHES.split())
    names = (*python, *ours, *caches, *_SYSTEM.split(), *_SETTINGS.split())
    return {Path(os.path.expanduser(name)) for name in names}  # noqa: PTH111 (needs no home)


def _held_files() -> Iterator[str]:
    """What this process has open or mapped. Only Linux tells."""
    with suppress(OSError):
        yield from map(os.fsdecode, re.findall(_MAPPED, Path("/proc/self/maps").read_bytes()))
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                if (target := descriptor.readlink()).is_absolute():
                    yield str(target)


def _tables_named_in(source: Path) -> Iterator[Path]:
    """Files in the formats that native libraries read, as from this folder and the source's."""
    with suppress(OSError):
        for name in re.findall(_TABLE, source.read_bytes()) if source.suffix == ".py" else ():
            for folder in (Path.cwd(), source.parent):
                yield folder / os.path.expanduser(os.fsdecode(name))  # noqa: PTH111


def _source_of(path: Path) -> Path:
    """An import may open only a module's bytecode."""
    try:
        return Path(source_from_cache(path)) if path.suffix == ".pyc" else path
    except ValueError:
        return path
