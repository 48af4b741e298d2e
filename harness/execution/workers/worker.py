"""The harness's handle on one engine process."""

from __future__ import annotations

import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any, Self

from engines.command import FLUSH_ADVICE
from harness.execution.workers.messages import (
    CannotStart,
    Description,
    Evidence,
    Launch,
    Refusal,
)
from harness.model.errors import RunStopped
from harness.model.outcome import Outcome, Status
from harness.model.setup import Setup
from scenarios.board import InputError

# One thread to a worker, and no hash order that differs between workers, unless the user says so.
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}
_GRACE = 1.0  # seconds that an idle engine gets to close


class Worker:
    """An engine in a process of its own, which is started on demand and replaced after a fault."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.setup: Setup | None = None  # of the running process
        self._process: _Process | None = None
        self._largest_batch = sys.maxsize
        self._is_killed = False
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.close(grace=0 if error else _GRACE)

    def describe(self) -> Description:
        """Load the engine. Raises `InputError` for a bad spec, and `CannotStart`."""
        return self._load()[1]

    def start(self) -> Setup:
        """Load the engine and set it up, unless it is running."""
        if self.setup is None:
            process, description = self._load()
            if reason := description.unsupported:
                raise InputError(f"{self.launch.spec.label} cannot play this game: {reason}")
            if description.unavailable:
                raise CannotStart(description.unavailable)
            if self.launch.fingerprint not in (None, description.fingerprint):
                raise CannotStart("its source or rule files are not those that the run began with")
            self.setup = self._prepare(process, "setup")
        return self.setup

    def decide(self, boards: Sequence[str], alone: bool = False) -> list[Outcome]:
        """Outcomes for the first boards: at least one, and up to a fault or about a second."""
        batch_size = 1 if alone else min(self.start().batch_size, len(boards), self._largest_batch)
        outcomes: list[Outcome] = []
        try:
            process = self._ask("decide", boards, batch_size)
            while (reply := process.receive(self.launch.limits.timeout)) is not None:
                outcome = Outcome(*reply)
                if (outcome.seconds or 0) > self.launch.limits.timeout:
                    raise _Fault(Status.TIMEOUT)
                outcomes.append(outcome)
        except _Fault as fault:
            failure = self._failure(fault)
            if len(outcomes) == len(boards):
                return outcomes
            if batch_size == 1:
                return [*outcomes, failure]
            # Any board of the batch may be to blame, so each of them now goes alone. Or none
            # may be, and the batch too large for the limits, so later ones are smaller.
            self._largest_batch = batch_size // 2
            return outcomes + self.decide(boards[len(outcomes) :][:batch_size], alone=True)
        return outcomes

    def explain(self, board: str) -> Evidence:
        try:
            evidence: Evidence = self._ask("explain", board).receive(self.launch.limits.timeout)
        except _Fault as fault:
            return Evidence(self._failure(fault))
        return evidence

    def close(self, grace: float = _GRACE) -> None:
        """End the process, and all that it started. A later call starts another."""
        process, self._process, self.setup = self._process, None, None
        if process:
            process.end(grace)

    def kill(self) -> None:
        """From any thread: make the process end now, and start no other."""
        with self._lock:
            self._is_killed = True
            if process := self._process:
                process.cut_lifeline()

    def _load(self) -> tuple[_Process, Description]:
        self.close()
        with self._lock:
            if self._is_killed:
                raise CannotStart("the run was stopped")
            process = self._process = _Process(self.launch)
        return process, self._prepare(process, "load", self.launch)

    def _prepare(self, process: _Process, method: str, *arguments: object) -> Any:
        limit = self.launch.limits.setup_timeout
        try:
            process.send(method, arguments)
            return process.receive(limit)
        except _Fault as fault:
            self.close(grace=0)
            if fault.refusal.is_bad_input:
                raise InputError(fault.refusal.message) from None
            late = f"set-up took more than {limit:g} s (see --setup-timeout)"
            raise CannotStart(fault.refusal.message or late) from None

    def _ask(self, method: str, *arguments: object) -> _Process:
        self.start()
        assert self._process
        self._process.send(method, arguments)
        return self._process

    def _failure(self, fault: _Fault) -> Outcome:
        self.close(grace=0)
        if fault.refusal.is_final:
            raise CannotStart(fault.refusal.message) from None
        if fault.status == Status.ERROR:
            return Outcome(Status.ERROR, message=fault.refusal.message)
        limit = self.launch.limits.timeout
        advice = f". Is it slow, or silent? {FLUSH_ADVICE}" if self.launch.spec.is_command else ""
        return Outcome(
            Status.TIMEOUT, message=f"no answer within {limit:g} s{advice}", seconds=limit
        )


@contextmanager
def started(launch: Launch) -> Iterator[Worker]:
    """One engine, set up, for a command that has no other engine to go on with."""
    with Worker(launch) as worker:
        try:
            worker.start()
            yield worker
        except CannotStart as error:
            raise RunStopped(f"{launch.spec.label} could not start: {error}") from None


class _Fault(Exception):
    def __init__(self, status: str, refusal: Refusal | None = None) -> None:
        self.status = status
        self.refusal = refusal or Refusal("")


class _Process:
    """A keeper, and the channel to the engine process under it."""

    def __init__(self, launch: Launch) -> None:
        self._channel, theirs = socket.socketpair()
        self._replies = self._channel.makefile("rb")
        # A new interpreter, not a fork: SWI-Prolog's alarms and the JVM do not survive forking.
        # -P keeps a user's `engines.py` from shadowing ours; -B leaves no bytecode in their folder.
        command = [sys.executable, "-P", "-B", "-u", "-m", "harness.execution.workers.keeper"]
        with theirs:
            self._keeper = subprocess.Popen(
                [*command, str(theirs.fileno()), str(launch.limits.memory or 0)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                cwd=launch.folder if launch.folder.is_dir() else None,
                env=_ENVIRONMENT | dict(os.environ),
                start_new_session=True,  # Ctrl-C is the harness's to handle
            )

    def send(self, method: str, arguments: tuple[object, ...]) -> None:
        with suppress(OSError):  # receiving reports that it has ended
            self._channel.sendall(pickle.dumps((method, arguments)))

    def receive(self, timeout: float) -> Any:
        if self._channel.gettimeout() != timeout:
            self._channel.settimeout(timeout)
        try:
            reply = pickle.load(self._replies)
        except TimeoutError:
            raise _Fault(Status.TIMEOUT) from None
        except (EOFError, OSError, pickle.UnpicklingError):
            raise _Fault(Status.ERROR, Refusal(self._ending())) from None
        if isinstance(reply, Refusal):
            raise _Fault(Status.ERROR, reply)
        return reply

    def cut_lifeline(self) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.close()

    def end(self, grace: float) -> None:
        self._replies.close()
        self._channel.close()
        self._wait(grace)
        assert self._keeper.stdout
        self._keeper.stdout.close()

    def _ending(self) -> str:
        self._wait(_GRACE)
        assert self._keeper.stdout
        return self._keeper.stdout.read().decode() or "the engine's process was killed"

    def _wait(self, grace: float) -> None:
        try:
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(grace)
        finally:
            self.cut_lifeline()
        try:
            self._keeper.wait(5 * _GRACE)
        except subprocess.TimeoutExpired:  # the engine has stopped its whole process group
            os.killpg(self._keeper.pid, signal.SIGKILL)
            self._keeper.wait()
