"""Which of the user's files an engine uses.

Python's audit hook tells of the files that Python opens, the folders that it lists and the commands
that it runs. Other programs and native code open files unseen, so three more kinds count: those
that the process holds open or mapped, those that its options name, and those named in its source.
"""

# ruff: noqa: PTH100, PTH111, PTH112, PTH113 (unlike `Path`, `os.path` raises for no odd name)

import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import file_digest
from importlib.util import source_from_cache
from itertools import product
from pathlib import Path
from threading import Lock
from time import time
from typing import Any
from urllib.parse import unquote, urlsplit

from engines.spec import SCRIPT
from harness.execution.workers.messages import WRITTEN, Access, FileUse

_OUR_ROOT = Path(__file__).parents[3]
_SYSTEM = "/bin /dev /etc /lib /nix /proc /run /snap /sys /usr /var/cache /var/lib /Library /System"
_SETTINGS = "~/.config ~/.local/bin ~/.local/lib ~/.matplotlib ~/Library/Preferences"
_CACHES = ("~/.cache", "~/Library/Caches", "~/.local/share")
_LIBRARIES_CACHES = "noughts fontconfig fonts jax matplotlib nengo numba pip swi-prolog uv"
# A model hub's blobs are named by their contents, and may take minutes to read.
_LIBRARIES_ANYWHERE = ("site-packages", "__pycache__", "blobs")
_CROWDED = (Path("/tmp"), Path(os.path.expanduser("~")))  # with files of every purpose

_NATIVE_FORMAT = re.compile(r".*\.(arrow|duckdb|feather|gguf|h5|hdf5|ipc|onnx|parquet|safetensors)")
_NAME_IN_SOURCE = r"""["']([\w./~* -]{1,200})["']|\b(?:import|from|source) ([\w./, ]{1,200})"""
_MAPPED = rb"(?m) (/(?!.*\.so\b).*)$"  # in a process's maps: a path that is no shared library
_SHELL_WORD = r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()=]+)"""
_FILE_CLOCK_LAG = 0.01  # seconds by which a file's time may trail the true one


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
        self._seen: set[tuple[Access, str]] = set()  # since the last report, by absolute path
        self._uses: dict[Path, FileUse] = {}
        self._listed: set[str] = set()  # folders
        self._searched: set[tuple[Path, bool]] = set()  # sources, and whether a program runs them
        self._held: set[str] = set()  # all that it has held open or mapped
        self._reporting = Lock()
        sys.addaudithook(self._audit)

    def begin_setup(self) -> None:
        """What changed while the process waited was not of the engine's writing."""
        self._began = max(self._began, time() - _FILE_CLOCK_LAG)

    def add_named(self, sources: Iterable[Path], options: Iterable[str]) -> None:
        """Add the files that the engine names itself, since Python may not have opened them."""
        for source in sources:
            self._see(source, Access.READ)
        for value in options:
            self._see(os.path.expanduser(value), Access.PASSED)

    def report(self) -> dict[str, FileUse]:
        """By path: from the run's folder for a file under it, so that the folder can move."""
        with self._reporting:
            seen, self._seen = self._seen, set()
            for access, name in sorted(seen, reverse=True):
                self._note(_source_of(Path(name)), access)
            for name in set(_held_files()) - self._held:
                self._held.add(name)
                if os.path.isfile(name) and not self._is_fresh(Path(name)):
                    self._note(Path(name), Access.PASSED)
            for folder in self._listed.copy():
                self._note_listing(Path(folder))
            for path, use in list(self._uses.items()):
                if use.access in (Access.PASSED, Access.UPDATE) and self._is_fresh(path):
                    self._note(path, Access.WRITTEN)
            return {self._name(path): use for path, use in self._uses.items()}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_APPEND | os.O_TRUNC):
                self._see(path, Access.WRITTEN)
            else:
                self._see(path, Access.UPDATE if flags & os.O_RDWR else Access.READ)
        elif event in ("os.listdir", "os.scandir"):
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                with suppress(OSError, TypeError):
                    self._listed.add(_absolute(arguments[0] or "."))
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
            self._seen.add((access, _absolute(path)))

    def _note(self, path: Path, access: Access) -> None:
        if not self._is_users(path):
            return
        if not os.path.isfile(path):
            if access is Access.PASSED:
                self._note_choice(path)
            return
        earlier = self._uses.get(path)
        if access is Access.WRITTEN or (not earlier and self._is_fresh(path)):
            self._uses[path] = WRITTEN
        elif not earlier:
            self._uses[path] = FileUse(access, digest_of(path))
        elif access is Access.UPDATE > earlier.access:
            self._uses[path] = FileUse(access, earlier.digest)
        if (search := (path, access is Access.PASSED)) not in self._searched:
            self._searched.add(search)
            for named in _named_in(*search):
                self._note(named, Access.PASSED)

    def _note_choice(self, path: Path) -> None:
        """A folder, or a name such as `*.onnx`, stands for files that the engine chooses from."""
        is_too_wide = any(each.is_relative_to(path) for each in (self._folder, *_CROWDED))
        if os.path.isdir(path) and not is_too_wide and self._is_users(path / "*"):
            self._uses[path / "**"] = FileUse(Access.PASSED)
        elif re.fullmatch(r"[\w-]*\*\.\w+", path.name):
            self._uses[path] = FileUse(Access.PASSED)

    def _note_listing(self, folder: Path) -> None:
        """An engine that lists a folder may choose any file there that is like one that it uses."""
        used = [p for p, use in self._uses.items() if use.digest and folder in p.parents[:3]]
        for path in (path for path in used if path.suffix != ".py" and path.name[0] != "."):
            levels = "*" * (len(path.parts) - len(folder.parts))
            suffix = path.suffix if path.suffix[1:2].isalpha() else ""
            self._uses[folder / ("/".join(levels) + suffix)] = FileUse(Access.PASSED)
        if not used and self._folder in folder.parents:  # native code may read them
            self._note_choice(folder)

    def _is_fresh(self, path: Path) -> bool:
        """Whether it was written while the engine ran, so presumably by a program of its own."""
        with suppress(OSError, ValueError):
            return self._began <= path.stat().st_mtime <= time()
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
    ours = (str(_OUR_ROOT / package) for package in ("engines", "harness", "noughts", "scenarios"))
    roots = filter(None, [*_CACHES, os.environ.get("XDG_CACHE_HOME")])
    caches = (f"{root}/{library}" for root in roots for library in _LIBRARIES_CACHES.split())
    names = (*python, *ours, *caches, *_SYSTEM.split(), *_SETTINGS.split())
    return {Path(os.path.expanduser(name)) for name in names}


def _held_files() -> Iterator[str]:
    """What this process has open or mapped. Only Linux tells."""
    with suppress(OSError):
        yield from map(os.fsdecode, re.findall(_MAPPED, Path("/proc/self/maps").read_bytes()))
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                if (target := descriptor.readlink()).is_absolute():
                    yield str(target)


def _named_in(source: Path, is_run_elsewhere: bool) -> Iterator[Path]:
    """What a script imports or quotes. Of one that runs here, only what native libraries read."""
    is_script = SCRIPT.fullmatch(source.name) if is_run_elsewhere else source.suffix == ".py"
    with suppress(OSError, ValueError):
        text = source.read_text(errors="replace") if is_script else ""
        for quoted, imported in set(re.findall(_NAME_IN_SOURCE, text)):
            modules = [word.replace(".", "/").strip("/") for word in re.split("[, ]", imported)]
            for name in filter(None, [quoted, imported, *modules]):
                if is_run_elsewhere or _NATIVE_FORMAT.fullmatch(name):
                    for folder, suffix in product((Path.cwd(), source.parent), ("", source.suffix)):
                        path = Path(_absolute(folder / os.path.expanduser(name + suffix)))
                        if folder in path.parents or os.path.isfile(path):
                            yield path


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))


def _source_of(path: Path) -> Path:
    """An import may open only a module's bytecode."""
    with suppress(ValueError):
        return Path(source_from_cache(path)) if path.suffix == ".pyc" else path
    return path
