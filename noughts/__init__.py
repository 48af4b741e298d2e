"""Compare reasoning engines against perfect play.

The names below are public, as are those of `noughts.testing` and `noughts.spiking`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

import engines
from engines import *  # noqa: F403
from scenarios.errors import InputError

if TYPE_CHECKING:
    from harness.api import export, positions, problems, report, run, score
    from harness.reward import reward
    from noughts import spiking, testing

__all__ = ["InputError", "export", "positions", "problems", "report", "reward", "run", "score"]
__all__ += ["spiking", "testing"]
__all__ += engines.__all__


def __getattr__(name: str) -> object:
    # The rest is loaded on first use, so that an engine's process does not wait for pandas.
    if name in ("spiking", "testing"):
        return import_module(f"noughts.{name}")
    if name in __all__:
        return getattr(import_module("harness.reward" if name == "reward" else "harness.api"), name)
    raise AttributeError(f"module 'noughts' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
