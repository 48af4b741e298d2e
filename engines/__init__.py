"""The players. The names below are all that an engine of your own needs."""

from engines.base import (
    Decision,
    Engine,
    EngineError,
    Example,
    Explanation,
    Traits,
    TransientError,
    Unavailable,
    UnsupportedGame,
)
from engines.counters import CostCounter
from scenarios.board import Board
from scenarios.game import Game

__all__ = [
    "Board",
    "CostCounter",
    "Decision",
    "Engine",
    "EngineError",
    "Example",
    "Explanation",
    "Game",
    "Traits",
    "TransientError",
    "Unavailable",
    "UnsupportedGame",
]
