"""What an engine is: a board goes in, a decision comes out."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex

from engines.counters import CostCounter
from scenarios.board import Board
from scenarios.game import Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CONCURRENCY = 1024  # threads in one process


class EngineError(Exception):
    """An engine could not do what was asked. The message is shown as it stands."""


class Unavailable(EngineError):
    """Something that the engine needs is not on this machine. The message says how to get it."""


class UnsupportedGame(EngineError):
    """The engine cannot play this game. The message says why."""


class OutOfStep(EngineError):
    """The engine's answers may belong to other boards than they seemed to. None can be kept."""


class TransientError(EngineError):
    """A passing failure that is not the engine's own, such as a server's rate limit.

    The harness asks again after a pause. A board that keeps failing is left for a resume, unscored.
    """

    made_progress = False  # set it if part of the work was kept: the count of failures restarts
    board_rejected = False  # set it if this board alone is turned down: it is left for a resume

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds, if the other side has named a time


Weights = Mapping[int, float] | Mapping[int | None, float]
"""How often each cell is played, in proportion to the sum. The key None stands for no move."""


@dataclass(frozen=True, slots=True)
class Decision:
    """An engine's answer to one board. The harness, not the engine, judges whether it is legal."""

    candidates: Sequence[int]  # the cells ranked equal best; none if the engine found no move
    costs: Mapping[str, float] = field(default_factory=dict)  # counters in the engine's own units
    weights: Weights | Sequence[float] | None = None  # by cell, or one for each candidate
    transcript: str | None = None  # what was asked and said, to be stored with the decision
    message: str | None = None  # why there is no move


@dataclass(frozen=True, slots=True)
class Traits:
    """What the harness must know of an engine, and cannot find out by asking it for moves."""

    counters: Sequence[CostCounter] = ()  # the first is the engine's headline cost
    deterministic: bool = True  # if not, its answers are never expected to repeat
    costly: bool = False  # if so, no board is asked twice: no warm-up, no latency pass
    requests: int = 1  # that a costly engine makes for one board
    concurrency: int | None = None  # if given, one process decides this many boards at once
    timeout: float | None = None  # seconds for a board, unless the user sets a limit
    timeout_advice: str = ""  # follows the message of a timeout
    incidental_options: Sequence[str] = ()  # no part of its label or identity, such as a port
    note: str = ""  # goes with its figures in every table, as "Fitted with the oracle's help."
    may_time_out: bool = False  # if so, a timeout scores 0 but never counts towards stopping it

    def __post_init__(self) -> None:
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise ValueError(f"concurrency must be from 1 to {MAX_CONCURRENCY:,}.")
        if not all(isinstance(counter, CostCounter) for counter in self.counters):
            raise ValueError("each of the counters in Traits must be a CostCounter.")


@dataclass(frozen=True, slots=True)
class Explanation:
    """A decision with the engine's own evidence for it."""

    decision: Decision
    scores: Mapping[int, float] = field(default_factory=dict)  # by cell; higher is better
    evidence: str = ""  # plain text for a terminal
    figure: "Figure | None" = None
    script: str = ""  # a file that puts this board to the reasoner on its own


Answer = Decision | SupportsIndex | Iterable[SupportsIndex] | Weights | None
"""What `decide` may return: a decision, a cell, tied cells, weights, or None for no move."""


@dataclass(frozen=True, slots=True)
class Example:
    """A solved position, to learn from. Its board may be of another game than the run's."""

    board: Board
    optimal_moves: tuple[int, ...]
    value: int  # 1, 0 or −1 for the side to move


class Engine(ABC):
    """A player. Only `decide` is required.

    The constructor's keyword parameters are the engine's options. They are read from a spec by
    their annotations (`int`, `float`, `bool`, `str`, `None`, a `Literal`, or a union of them). The
    constructor raises `ValueError` for a bad value, and leaves all slow work to `setup`.

    Calls come in this order, from one thread: `check`, `setup`, any of `decide`, `decide_many` and
    `explain`, then `close`. Only with `Traits.concurrency` is `decide` called from several threads.
    An answer must depend on the board, the options and the seed alone.

    An engine that learns also has `fit(examples)`, which is called once, after `setup`, where the
    spec has `examples=N`. It raises `UnsupportedGame` if it cannot use examples of their game.
    """

    traits: Traits = Traits()  # the constructor or `check` may set its own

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

        This is called before `setup`, for the hash that identifies the engine in a stored run, and
        again after it. Files that Python opens are noticed without being named here.
        """
        return [Path(inspect.getfile(type(self)))]

    def runs_on(self) -> str:
        """After `setup`: the reasoner or back end, in a word or three, for the tables."""
        return "Python"

    def versions(self) -> Mapping[str, str]:
        """After `setup`: the version of each outside program or library that does the work."""
        return {}


class ConfirmingEngine(Engine):
    """An engine whose answers can turn out wrong afterwards, such as a program on a pipe."""

    @abstractmethod
    def confirm(self) -> None:
        """Raise `OutOfStep` unless the answers so far stand. This is called off the clock."""


class RequestingEngine(Engine):
    """An engine that pays for a decision in parts, such as a model's replies. It is concurrent."""

    @abstractmethod
    def complete(self, board: Board, parts: Sequence[str], keep: Callable[[str], None]) -> Answer:
        """Decide, given the parts that were paid for earlier. Each new one goes to `keep`."""

    @abstractmethod
    def request_text(self, board: Board) -> str:
        """All that would be sent for a board. Neither this nor `fit` needs `setup`."""
