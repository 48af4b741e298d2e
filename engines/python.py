"""Engines written as a Python function, and the loading of a user's file or module."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from engines.base import Answer, Engine
from scenarios.board import Board
from scenarios.errors import InputError, suggestion
from scenarios.game import Game

_OUR_PACKAGES = ("engines", "harness", "noughts", "scenarios")


class Function(Engine):
    """A function from a board to a cell, or to several tied cells."""

    def __init__(
        self, function: Callable[..., Answer], options: Mapping[str, Any], takes_seed: bool
    ) -> None:
        self._function = function
        self._options = dict(options)
        self._takes_seed = takes_seed
        self.traits = getattr(function, "traits", self.traits)
        self.fit = getattr(function, "fit", None)

    def setup(self, game: Game, seed: int) -> None:
        if self._takes_seed:
            self._options["seed"] = seed

    def decide(self, board: Board) -> Answer:
        board.require_playable()
        return self._function(board, **self._options)

    def sources(self) -> Iterable[Path]:
        return filter(None, [source_file(self._function)])


def source_file(definition: Any) -> Path | None:
    """The file that defines a class or function. One from a notebook has none."""
    try:
        path = Path(inspect.getfile(definition))
    except (TypeError, OSError):
        return None
    return path if path.is_file() else None


def load_from_file(path: Path, name: str | None) -> tuple[Any, list[Path]]:
    """What a file defines as `name`, and the files of its folder and package that it imported."""
    if not name:
        raise InputError(f"{path}: say which function or class plays, as in {path}:choose.")
    whole_path = path.resolve()  # before the file runs, since it may change folder
    _put_first(whole_path.parent, but=whole_path)
    root, package = _join_package(whole_path.parent)
    source = _defined(name, _execute(whole_path, package), str(path))
    in_package = set(_imported_of(package)) & set(_imported_from(root))
    return source, [whole_path, *_imported_from(whole_path.parent), *in_package]


def load_from_module(path: str, name: str) -> tuple[Any, list[Path]]:
    """The same for a dotted path, which is looked for first in this folder, as by `python -m`."""
    folder = Path.cwd()
    _put_first(folder)
    try:
        module = import_module(path)
    except ModuleNotFoundError as error:
        if not f"{path}.".startswith(f"{error.name}."):
            raise
        raise InputError(
            f'There is no module "{error.name}", in this folder or among those installed.'
        ) from None
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}.") from None
    return _defined(name, module, path), [*_imported_from(folder), *_imported_of(path)]


def _defined(name: str, module: ModuleType, place: str) -> Any:
    if not hasattr(module, name):
        raise InputError(f'{place} defines no "{name}".{suggestion(name, vars(module))}')
    return getattr(module, name)


def _put_first(folder: Path, but: Path | None = None) -> None:
    """On the import path. A module of the user's there takes the place of ours of that name."""
    sys.path.insert(0, str(folder))
    is_ours = (folder / "engines" / "registry.py").is_file()
    for package in _OUR_PACKAGES:
        file, is_package = folder / f"{package}.py", (folder / package / "__init__.py").is_file()
        if (file.is_file() and file != but) or (is_package and not is_ours):
            sys.modules.pop(package, None)


def _join_package(folder: Path) -> tuple[Path, str]:
    """Make a folder's package importable. Returns where from, and its dotted name if it has one."""
    root = next(each for each in (folder, *folder.parents) if not (each / "__init__.py").is_file())
    is_declared = root != folder
    if not is_declared and folder.is_relative_to(Path.cwd()):
        root = Path.cwd()  # a package needs no __init__.py
    names = folder.relative_to(root).parts
    if not names or not all(map(str.isidentifier, names)) or names[0] in _OUR_PACKAGES:
        return root, ""
    if is_declared:  # ahead of an installed copy, and of a file that has the package's name
        sys.path.insert(0 if (folder / f"{names[0]}.py").is_file() else 1, str(root))
    else:
        sys.path.append(str(root))
    return root, ".".join(names)


def _execute(path: Path, package: str) -> ModuleType:
    is_taken = path.stem in sys.modules or path.stem == package.partition(".")[0]
    module = ModuleType(f"_user_{path.stem}" if is_taken else path.stem)
    module.__file__ = str(path)
    if package:  # for relative imports. The package itself is loaded only if one asks for it.
        module.__spec__ = ModuleSpec(f"{package}.{path.stem}", None)
    sys.modules[module.__name__] = module
    # Compiled afresh: cached bytecode misses an edit of equal length made within a second.
    try:
        code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    exec(code, vars(module))
    return module


def _imported_from(folder: Path) -> list[Path]:
    """The loaded modules that were found through `folder`, and not in an environment under it."""
    return [
        file
        for name, file in _module_files().items()
        if file.is_relative_to(folder)
        and Path(file.relative_to(folder).parts[0]).stem == name.partition(".")[0]
    ]


def _imported_of(module: str) -> list[Path]:
    """The loaded modules of the same top-level package."""
    package = module.partition(".")[0]
    return [file for name, file in _module_files().items() if name.partition(".")[0] == package]


def _module_files() -> dict[str, Path]:
    return {
        name: Path(file)
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
    }
