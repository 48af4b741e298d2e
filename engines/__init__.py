"""The players. The names below are all that an engine of your own needs."""

from engines.base import Decision, Engine, EngineError, Explanation, Unavailable, UnsupportedGame
from scenarios.board import Board, Game

__all__ = [
    "Board",
    "Decision",
    "Engine",
    "EngineError",
    "Explanation",
    "Game",
    "Unavailable",
    "UnsupportedGame",
]
