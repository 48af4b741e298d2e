"""Engines written as a Python function, and the loading of a user's Python file."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from engines.base import Answer, Engine
from scenarios.board import Board
from scenarios.errors import InputError, suggestion
from scenarios.game import Game

_OUR_PACKAGES = ("engines", "harness", "scenarios")


class Function(Engine):
    """A function from a board to a cell, or to several tied cells."""

    def __init__(
        self, function: Callable[..., Answer], options: Mapping[str, Any], takes_seed: bool
    ) -> None:
        self._function = function
        self._options = dict(options)
        self._takes_seed = takes_seed
        self.traits = getattr(function, "traits", self.traits)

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
    """What a file defines as `name`, and the files in its folder that it imported."""
    if not name:
        raise InputError(f"{path}: say which function or class plays, as in {path}:choose.")
    whole_path = path.resolve()  # before the file runs, since it may change folder
    module = _execute(whole_path)
    if not hasattr(module, name):
        raise InputError(f'{path} defines no "{name}".{suggestion(name, vars(module))}')
    return getattr(module, name), [whole_path, *_imported_from(whole_path.parent)]


def _execute(path: Path) -> ModuleType:
    """Run a file with its folder first on the import path, as `python FILE` would."""
    sys.path.insert(0, str(path.parent))
    for package in _OUR_PACKAGES:
        sibling = path.with_name(f"{package}.py")
        is_package = (path.parent / package / "__init__.py").is_file()
        is_ours = (path.parent / "engines" / "registry.py").is_file()
        if (sibling.is_file() and sibling != path) or (is_package and not is_ours):
            sys.modules.pop(package, None)  # let the user's module of that name be found
    module = ModuleType(f"_user_{path.stem}" if path.stem in sys.modules else path.stem)
    module.__file__ = str(path)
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
        Path(file)
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and Path(file).is_relative_to(folder)
        and Path(Path(file).relative_to(folder).parts[0]).stem == name.partition(".")[0]
    ]
