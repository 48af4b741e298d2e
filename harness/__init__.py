"""Running, storing, scoring and reporting.

Programs import `noughts`, which has the names below and those of `harness.testing`.
"""

from typing import TYPE_CHECKING

from scenarios.errors import InputError

if TYPE_CHECKING:
    from harness.api import export, positions, report, run, score

__all__ = ["InputError", "export", "positions", "report", "run", "score"]


def __getattr__(name: str) -> object:
    # Loaded on first use: every worker process imports this package, and none needs pandas.
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    from harness import api

    return getattr(api, name)
