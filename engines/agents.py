"""Agents that were written for other libraries, which run as they are.

Each is shown the board as its own library would show it. Neither library needs to be installed.
"""

import random
import reprlib
from abc import abstractmethod
from collections.abc import Callable
from operator import index
from pathlib import Path
from typing import Any
from zlib import crc32

from engines.base import Answer, Engine, Traits, UnsupportedGame
from engines.python import load_from_file
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

# Kaggle's settings, in seconds where they are times. They are told to the agent, and not enforced.
_KAGGLE_LIMITS = {
    "actTimeout": 2,
    "timeout": 2,
    "agentTimeout": 60,
    "runTimeout": 1200,
    "episodeSteps": 1000,
}
_KAGGLE_OVERAGE = 60


def cell_of_action(board: Board, action: int) -> int:
    """The cell that an action stands for. An action is a cell or, under gravity, a column from 0.

    A full column gives its top cell, and a column off the board gives -1. Both are illegal.
    """
    if not board.game.gravity:
        return action
    if action not in range(board.game.columns):
        return -1
    landing = board.landing(action)
    return action if landing is None else landing


def action_of_cell(game: Game, cell: int) -> int:
    return cell % game.columns if game.gravity else cell


class Agent(Engine):
    """A function in a user's file, which plays by another library's conventions."""

    # It has promised nothing, and may think by the clock or draw from a generator of its own.
    traits = Traits(deterministic=False)

    def __init__(self, path: Path, name: str | None, /) -> None:
        self._function, self._files = load_from_file(path, name)
        if not callable(self._function):
            raise InputError(f'{path}: "{name}" is not a function.')

    def setup(self, game: Game, seed: int) -> None:
        self.check(game)
        self._seed = seed

    def decide(self, board: Board) -> Answer:
        import numpy as np

        board.require_playable()
        seed = crc32(f"{self._seed} {board}".encode())  # for the generators that most agents use
        random.seed(seed)
        np.random.seed(seed)
        action = self.act(board)
        try:
            return None if action is None else cell_of_action(board, index(action))
        except TypeError:  # as text, it is judged illegal, where a list would pass for tied cells
            return reprlib.repr(action)  # type: ignore[return-value]

    @abstractmethod
    def act(self, board: Board) -> Any:
        """Whatever the agent returns for this board."""

    def sources(self) -> list[Path]:
        return [*super().sources(), *self._files]


class _Struct(dict[str, Any]):
    """A dictionary whose keys are also its attributes, as Kaggle's are."""

    def __init__(self, **entries: Any) -> None:
        super().__init__(entries)
        self.__dict__ = self


class ConnectX(Agent):
    """A submission to Kaggle's ConnectX."""

    def __init__(self, path: Path, name: str | None, /) -> None:
        self._path = path
        # Kaggle runs the file once for each side, so an agent may remember which mark is its own.
        self._agents = {side: self._load(name) for side in "xo"}

    def check(self, game: Game) -> None:
        if not game.gravity or game.misere:
            raise UnsupportedGame("ConnectX has gravity, and no misère. Add --game connect4.")

    def act(self, board: Board) -> Any:
        game, agent = board.game, self._agents[board.to_move]
        observation = _Struct(
            board=[".xo".index(mark) for mark in board],
            mark=".xo".index(board.to_move),
            step=board.ply,
            remainingOverageTime=_KAGGLE_OVERAGE,
        )
        configuration = _Struct(rows=game.rows, columns=game.columns, inarow=game.k)
        configuration.update(_KAGGLE_LIMITS, __raw_path__=str(self._path.absolute()))
        count = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        return agent(*(observation, configuration)[:count])

    def _load(self, name: str | None) -> Callable[..., Any]:
        if name:
            raise InputError(f"as on Kaggle, the file's last function plays. Leave out :{name}.")
        namespace, self._files = load_from_file(self._path, "__dict__")
        callables: list[Callable[..., Any]] = list(filter(callable, namespace.values()))
        if not callables:
            raise InputError(f"{self._path} defines no function, so it has no agent.")
        return callables[-1]


class PettingZoo(Agent):
    """A policy for PettingZoo's connect_four_v3 or tictactoe_v3."""

    def check(self, game: Game) -> None:
        if game not in (STANDARD, Game.parse("connect4")):
            raise UnsupportedGame("PettingZoo has only the games 3,3,3 and connect4.")

    def act(self, board: Board) -> Any:
        import numpy as np

        game = board.game
        marks = np.reshape(list(board), (game.rows, game.columns))
        planes = np.stack([marks == board.to_move, marks == board.opponent], axis=2)
        mask = np.zeros(game.columns if game.gravity else game.size, np.int8)
        mask[[action_of_cell(game, cell) for cell in board.legal_moves]] = 1
        return self._function({"observation": planes.astype(np.int8), "action_mask": mask})
