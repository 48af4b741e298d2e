"""Moved to `plan`."""

from harness.execution.plan import EngineLike, as_game, as_spec

__all__ = ["EngineLike", "as_game", "as_spec"]
