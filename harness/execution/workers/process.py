"""One engine process, seen from the harness: starting it, talking to it and ending it."""

import logging
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from threading import Lock, Thread
from time import monotonic, sleep
from typing import IO, Any
from uuid import uuid4

from engines.secrets import Redactor
from engines.spec import Spec
from harness.execution.workers.messages import NEW_SECRET, WARNING, Cause, Channel, Launch, Refusal

logger = logging.getLogger(__name__)

GRACE = 1.0  # seconds that an idle engine gets to close
TICK = 0.1  # seconds between looks at the time
SHORTEST_SUSPENSION = 0.5  # seconds
MOST_OUTPUT = 500_000  # bytes from one worker
_LONGEST_LINE = 20_000  # bytes; a longer one is broken

# One thread to a worker, unless the user says otherwise.
_DEFAULTS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# The order of a set can decide a move, so neither a shell nor Dask may choose it.
_FIXED = {"PYTHONHASHSEED": "0"}
_MARK = "NOUGHTS_WORKER"  # a variable that all descendants inherit, wherever they go


class Refused(Exception):
    """The process gave a refusal, or nothing in time, or died."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class Clock:
    """A clock that stands still while the job is suspended, so that no engine is charged for that.

    A scheduler may freeze a job without any signal. So a thread keeps looking at the time, and a
    long gap between two looks is taken for a suspension.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._last_look = monotonic()
        self._suspended = 0.0  # seconds, in all
        Thread(target=self._keep_looking, daemon=True).start()

    def now(self) -> float:
        with self._lock:
            look = monotonic()
            if look - self._last_look > SHORTEST_SUSPENSION:
                self._suspended += look - self._last_look
            self._last_look = look
            return look - self._suspended

    def suspended(self) -> float:
        self.now()
        return self._suspended

    def _keep_looking(self) -> None:
        while True:
            sleep(TICK)
            self.now()


clock = cache(Clock)


class Relay:
    """Logs what one worker's processes print, up to a limit.

    An engine never writes to our standard error itself. If that were closed or full, the engine
    would fail or hang, and be blamed for it.
    """

    def __init__(self, spec: Spec) -> None:
        self.label, self._redact = spec.label, Redactor(spec.secrets)
        self._allowance = MOST_OUTPUT

    def read(self, pipe: IO[bytes]) -> None:
        # Another thread logs, so that reading goes on while the log is blocked.
        with pipe, ThreadPoolExecutor(1) as log:
            while self._allowance > 0 and (line := pipe.readline(_LONGEST_LINE)):
                self._allowance -= len(self.label) + len(line)
                log.submit(self._log, line)
                if self._allowance <= 0:
                    log.submit(self._log, b"[output past %d kB is not shown]" % (MOST_OUTPUT / 1e3))
            while pipe.read(1 << 16):
                pass

    def _log(self, line: bytes) -> None:
        text, _, secret = (part.decode(errors="replace") for part in line.partition(NEW_SECRET))
        self._redact.add([secret] if secret else [])
        for part in filter(str.strip, self._redact(text).splitlines()):
            logger.warning("%s: %s", self.label, part)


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
        self._relaying = Thread(target=relay.read, args=[self._supervisor.stderr], daemon=True)
        self._relaying.start()

    def send(self, method: str, *arguments: object, tag: int | None = None) -> None:
        with suppress(OSError):  # receiving reports that it has ended
            self._channel.send((tag, method, arguments))

    def call(self, method: str, *arguments: object, timeout: float) -> Any:
        """What a method of the child's `Handler` returns. Raises `Refused`."""
        self.send(method, *arguments)
        return self.receive(timeout)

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
                if tag != WARNING:
                    return tag, reply
                self._warnings.append(reply)
            if clock().now() > deadline:
                raise Refused(Refusal(Cause.TIMEOUT))

    def kill(self) -> None:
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
            self.kill()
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
