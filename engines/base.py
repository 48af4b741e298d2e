"""What an engine is: a board goes in, a decision comes out."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex

from scenarios.board import Board, Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class EngineError(Exception):
    """An engine could not do what was asked. The message is shown as it stands."""


class Unavailable(EngineError):
    """Something that the engine needs is not on this machine. The message says how to get it."""


class UnsupportedGame(EngineError):
    """The engine cannot play this game. The message says why."""


@dataclass(frozen=True, slots=True)
class Decision:
    """An engine's answer to one board. The harness, not the engine, judges whether it is legal."""

    candidates: Sequence[int]  # the cells ranked equal best; none if the engine found no move
    costs: Mapping[str, float] = field(default_factory=dict)  # counters in the engine's own units


@dataclass(frozen=True, slots=True)
class Explanation:
    """A decision with the engine's own evidence for it."""

    decision: Decision
    scores: Mapping[int, float] = field(default_factory=dict)  # by cell; higher is better
    evidence: str = ""  # plain text for a terminal
    figure: Figure | None = None


Answer = Decision | SupportsIndex | Iterable[SupportsIndex] | None
"""What `decide` may return: a decision, a cell, several tied cells, or None for no move."""


class Engine(ABC):
    """A player. Only `decide` is required.

    The constructor's keyword parameters are the engine's options. They are read from a spec by
    their annotations (`int`, `float`, `bool`, `str`, `None`, a `Literal`, or a union of them). The
    constructor raises `ValueError` for a bad value, and leaves all slow work to `setup`.

    Calls come in this order, from one thread: `check`, `setup`, any of `decide`, `decide_many` and
    `explain`, then `close`. An answer must depend on the board, the options and the seed alone.
    """

    @property
    def batch_size(self) -> int:
        """How many boards `decide_many` should be given at once."""
        return 1

    def check(self, game: Game) -> None:  # noqa: B027
        """Raise `UnsupportedGame` or `Unavailable` if need be. Be quick, and install nothing."""

    def setup(self, game: Game, seed: int) -> None:  # noqa: B027
        """Load, build and warm up. This is timed apart from decisions."""

    @abstractmethod
    def decide(self, board: Board) -> Answer:
        """Choose for the side to move."""

    def decide_many(self, boards: Sequence[Board]) -> Sequence[Answer]:
        """Answer each board as `decide` would, but faster."""
        return [self.decide(board) for board in boards]

    def explain(self, board: Board) -> Explanation | None:
        """Decide, and give the evidence. None if the engine has none to give."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release what `setup` took."""

    def sources(self) -> Iterable[Path]:
        """The code and rule files that determine the answers. A folder stands for its files.

        Their hash identifies the engine in a stored run. This may be called before `setup`.
        """
        return [Path(inspect.getfile(type(self)))]

    def runs_on(self) -> str:
        """After `setup`: the reasoner or back end, in a word or three, for the tables."""
        return "Python"

    def versions(self) -> Mapping[str, str]:
        """After `setup`: the version of each outside program or library that does the work."""
        return {}
