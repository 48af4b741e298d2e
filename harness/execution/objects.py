"""Python objects as engines: each is pickled, to be run in a worker like any other."""

from __future__ import annotations

import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType

import cloudpickle

from engines.base import Answer, Engine
from engines.spec import Spec
from scenarios.errors import InputError
from scenarios.game import Game

EngineLike = str | Engine | type[Engine] | Callable[..., Answer]


def as_game(game: Game | str) -> Game:
    return game if isinstance(game, Game) else Game.parse(game)


def as_spec(engine: EngineLike, label: str | None = None) -> Spec:
    if isinstance(engine, str):
        return Spec(engine, given_label=None if label == engine else label)
    label = label or str(getattr(engine, "__name__", type(engine).__name__))
    try:
        with _by_value(sys.modules.get(getattr(engine, "__module__", ""))):
            # In a spec's text, what follows a comma would be read as an option.
            return Spec(label.replace(",", ";"), cloudpickle.dumps(engine), label)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(
            f"{label} cannot be sent to a worker process: {error}. Make that object in "
            'Engine.setup, or keep the engine in a file and name it as "FILE.py:NAME".'
        ) from None


@contextmanager
def _by_value(module: ModuleType | None) -> Iterator[None]:
    """Send a user's module as code: a worker could not import a test file, or an edited one."""
    file = getattr(module, "__file__", None) or ""
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    if (
        module is None
        or file.startswith(installed)
        or module.__name__.startswith("engines.")
        or module.__name__ in cloudpickle.list_registry_pickle_by_value()
    ):
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)
