"""One engine process, seen from the harness: starting it, talking to it and ending it."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from typing import Any
from uuid import uuid4

from harness.execution.workers.clock import TICK, clock
from harness.execution.workers.messages import Cause, Channel, Launch, Notice, Refusal
from harness.execution.workers.output import Relay

GRACE = 1.0  # seconds that an idle engine gets to close

# One thread to a worker, unless the user says otherwise.
_DEFAULTS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# The order of a set can decide a move, so neither a shell nor Dask may choose it.
_FIXED = {"PYTHONHASHSEED": "0"}
_MARK = "NOUGHTS_WORKER"  # a variable that all descendants inherit, wherever they go


class Refused(Exception):
    """The process gave a refusal, or nothing in time, or died."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class EngineProcess:
    """A supervisor, and the channel to the engine's process under it."""

    def __init__(self, launch: Launch, relay: Relay, warnings: list[str]) -> None:
        self._warnings = warnings
        self._mark = uuid4().hex
        ours, theirs = socket.socketpair()
        self._channel = Channel(ours)
        # A new interpreter, not a fork: SWI-Prolog's alarms and the JVM do not survive forking.
        # -P keeps a user's `engines.py` from shadowing ours.
        command = [sys.executable, "-P", "-u", "-m", "harness.execution.workers.supervisor"]
        with theirs:
            self._supervisor = subprocess.Popen(
                [*command, str(theirs.fileno()), str(launch.limits.memory or 0)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                cwd=launch.folder if launch.folder.is_dir() else None,
                env=_DEFAULTS | dict(os.environ) | _FIXED | {_MARK: self._mark},
                start_new_session=True,  # Ctrl-C is the harness's to handle
            )
        assert self._supervisor.stderr
        self._relaying = relay.follow(self._supervisor.stderr)

    def send(self, method: str, *arguments: object, tag: int | None = None) -> None:
        with suppress(OSError):  # receiving reports that it has ended
            self._channel.send((tag, method, arguments))

    def receive(self, timeout: float) -> Any:
        """The next reply that has no tag. Raises `Refused`."""
        tag, reply = self.receive_tagged(timeout)
        while tag is not None:  # the answer to a board that was given up
            tag, reply = self.receive_tagged(timeout)
        if isinstance(reply, Refusal):
            raise Refused(reply)
        return reply

    def receive_tagged(self, timeout: float) -> tuple[int | None, Any]:
        """The next reply or refusal, with its tag. Raises `Refused` if none comes."""
        deadline = clock().now() + timeout
        while True:
            try:
                tag, reply = self._channel.receive(min(timeout, TICK))
            except TimeoutError:
                pass
            except (EOFError, OSError):
                raise Refused(Refusal(Cause.CRASH, self._ending)) from None
            else:
                if not isinstance(reply, Notice):
                    return tag, reply
                self._warnings.append(reply.text)
            if clock().now() > deadline:
                raise Refused(Refusal(Cause.TIMEOUT))

    def cut_lifeline(self) -> None:
        """From any thread: make the supervisor kill everything now."""
        assert self._supervisor.stdin
        self._supervisor.stdin.close()

    def end(self, grace: float) -> None:
        self._channel.close()
        self._wait(grace)
        _ = self._ending
        self._relaying.join(GRACE)

    @cached_property
    def _ending(self) -> str:
        """Why the engine's process ended, in the supervisor's words."""
        self._wait(GRACE)
        assert self._supervisor.stdout
        with self._supervisor.stdout as words:
            if ending := words.read().decode():
                return ending
        self._kill_orphans()
        return "the engine's process was killed"

    def _wait(self, grace: float) -> None:
        try:
            with suppress(subprocess.TimeoutExpired):
                self._supervisor.wait(grace)
        finally:
            self.cut_lifeline()
        try:
            self._supervisor.wait(5 * GRACE)
        except subprocess.TimeoutExpired:  # the engine has stopped its whole process group
            os.killpg(self._supervisor.pid, signal.SIGKILL)
            self._supervisor.wait()

    def _kill_orphans(self) -> None:
        """Do the work of a supervisor that was itself killed."""
        import psutil

        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._supervisor.pid, signal.SIGKILL)
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK) == self._mark:
                    process.kill()
