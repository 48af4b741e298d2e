"""What passes between the runner, its workers and their engine processes."""

import pickle
import select
import socket
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from engines.base import Traits
from engines.spec import Spec
from harness.model.limits import Limits
from harness.model.outcome import Outcome
from harness.model.run import Setup
from scenarios.game import STANDARD, Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from harness.model.run import Machine

NEW_SECRET = b"\0secret "  # opens a line of an engine's output that names a secret to mask
WARNING = -1  # the tag of a message that is no reply, but a warning that the engine logged
_HEADER = 8  # bytes that give a message's length


@dataclass(frozen=True, slots=True)
class Launch:
    """All that is needed to start an engine, on this machine or another."""

    spec: Spec
    game: Game = STANDARD
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    fingerprint: str | None = None  # if given, an engine with other sources is refused
    warm_up: str | None = None  # only if it is timed, board by board: one to decide in set-up
    watches_files: bool = False  # watching slows Python a little, so a timed process does not
    examples: bytes | None = None  # for `fit`, pickled once: a launch goes with every request
    train_game: Game | None = None  # the game of the examples, if it is another
    held_out: str | None = None  # outside a run: a board that no example may resemble
    folder: Path = field(default_factory=Path.cwd)  # where the spec's paths start
    import_path: tuple[str, ...] = field(default_factory=lambda: tuple(sys.path))


@dataclass(frozen=True, slots=True)
class Description:
    """What can be told of an engine without setting it up."""

    summary: str = ""
    usage: Mapping[str, str] = field(default_factory=dict)  # each option as `name=default`
    options: Mapping[str, str] = field(default_factory=dict)  # their values, defaults included
    traits: Traits = field(default_factory=Traits)
    examples: int | None = None  # how many it is to learn from
    digests: frozenset[str] = frozenset()  # of its source and rule files
    fingerprint: str | None = None  # of them all; None if it could not be loaded
    peak_bytes: int = 0  # of memory, to load it
    unsupported: str | None = None  # why it cannot play this game
    unavailable: str | None = None  # why it cannot run on this machine


class Access(IntEnum):
    """How an engine came by a file. Of several ways, the last of these counts."""

    PASSED = auto()  # left it to another program or to native code, which may read or write it
    READ = auto()
    UPDATE = auto()  # opened it for both, as NumPy's memmap and SQLite do even if they only read
    WRITTEN = auto()


class FileUse(NamedTuple):
    """One of the user's files that an engine has used, or a pattern of files to choose from."""

    access: Access
    digest: str | None = None  # None for a pattern, and for a file that the engine writes


WRITTEN = FileUse(Access.WRITTEN)


class Cause(Enum):
    """Why an engine process did not do what it was asked."""

    ERROR = auto()  # the engine raised an ordinary exception: a result for the board in hand
    CRASH = auto()  # it died, exited or ran out of memory: likewise
    TIMEOUT = auto()  # likewise
    BAD_INPUT = auto()  # the user must mend the spec or the engine's file
    UNAVAILABLE = auto()  # another board would fare no better
    TRANSIENT = auto()  # the same board may fare better later
    REJECTED = auto()  # the same board would fare no better for now, but others may
    OUT_OF_STEP = auto()  # its earlier answers cannot be trusted either


class Refusal(NamedTuple):
    """What an engine process says in place of an answer."""

    cause: Cause
    message: str = ""
    retry_after: float | None = None  # seconds
    made_progress: bool = False


class Reply(NamedTuple):
    """What came of asking an engine some boards."""

    outcomes: Sequence[Outcome]  # of the first boards; the others are still to do
    setup: Setup | None  # None if the engine could not start
    refusal: Refusal | None  # why the next board has no outcome, if it was asked
    files: Mapping[str, FileUse]
    warnings: Sequence[str]
    machine: "Machine"


@dataclass(frozen=True, slots=True)
class Evidence:
    """An engine's explanation, with its decision judged."""

    outcome: Outcome
    scores: Mapping[int, float] = field(default_factory=dict)
    text: str = ""
    figure: "Figure | None" = None
    script: str = ""


class CannotStart(Exception):
    """An engine could not be loaded or set up. The message says why."""


class Channel:
    """One end of the socket to an engine's process. Any thread may send, and one may receive."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._poll = select.poll()
        self._poll.register(connection, select.POLLIN)
        self._received = bytearray()
        self._sending = Lock()

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        with self._sending:
            self._socket.sendall(len(data).to_bytes(_HEADER) + data)

    def receive(self, timeout: float | None = None) -> Any:
        """The next message. After a `TimeoutError` it can be called again; not after `EOFError`."""
        while len(self._received) < (end := _HEADER + int.from_bytes(self._received[:_HEADER])):
            if timeout is not None and not self._poll.poll(1000 * timeout):
                raise TimeoutError
            data = self._socket.recv(1 << 16)
            if not data:
                raise EOFError
            self._received += data
        message = self._received[_HEADER:end]
        del self._received[:end]
        return pickle.loads(message)

    def close(self) -> None:
        self._socket.close()
