"""The engine's process: it answers requests until its channel closes."""

import logging
import os
import socket
import sys
import traceback
import warnings
from contextlib import suppress
from pathlib import Path
from threading import Thread

from engines.base import EngineError, OutOfStep, TransientError, Unavailable
from engines.secrets import is_secret, redact, secrets_in
from harness.execution.verdict import as_message
from harness.execution.workers.handler import Handler
from harness.execution.workers.messages import NEW_SECRET, WARNING, Cause, Channel, Refusal
from scenarios.errors import InputError

_LIBRARY_FOLDERS = ("<", sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]))
_CAUSES = {
    InputError: Cause.BAD_INPUT,
    Unavailable: Cause.UNAVAILABLE,
    TransientError: Cause.TRANSIENT,
    OutOfStep: Cause.OUT_OF_STEP,
    MemoryError: Cause.CRASH,
    Exception: Cause.ERROR,
}


class Server(logging.Handler):
    """Calls the handler, and sends back what it returns, raises or logs as a warning.

    A request is a tag, the name of a method of `Handler`, and its arguments. Each reply carries the
    request's tag. A request with a tag other than None gets a thread of its own.
    """

    def __init__(self, descriptor: int) -> None:
        super().__init__(logging.WARNING)
        self._channel = Channel(socket.socket(fileno=descriptor))
        self._handler = Handler(self._send)
        self._pid = os.getpid()
        self._warned: set[str] = set()

    def run(self) -> None:
        _forward_warnings(self)
        _watch_environment()
        with suppress(EOFError, ConnectionError):
            while True:
                request = tag, _, _ = self._channel.receive()
                if tag is None:
                    self._answer(*request)
                else:
                    Thread(target=self._answer, args=request, daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        if text not in self._warned and os.getpid() == self._pid:
            self._warned.add(text)
            self._send(WARNING, as_message(text))

    def _answer(self, tag: int | None, method: str, arguments: tuple[object, ...]) -> None:
        try:
            self._send(tag, getattr(self._handler, method)(*arguments))
        except BaseException as error:  # `sys.exit` too
            self._end_if_forked(error)
            self._send(tag, _refusal(error))

    def _send(self, tag: int | None, reply: object) -> None:
        self._end_if_forked(SystemExit())
        with suppress(ConnectionError):
            self._channel.send((tag, reply))

    def _end_if_forked(self, error: BaseException) -> None:
        """A process that the engine forked may come back into our code. It must never answer."""
        if os.getpid() == self._pid:
            return
        if not isinstance(error, SystemExit):
            traceback.print_exception(error)
            os._exit(1)
        os._exit(error.code if isinstance(error.code, int) else int(error.code is not None))


def _forward_warnings(handler: logging.Handler) -> None:
    logging.lastResort = handler  # not on the root logger, which is the engine's own to configure
    for package in ("engines", "harness"):
        logging.getLogger(package).addHandler(handler)
        logging.getLogger(package).propagate = False

    def show(message: Warning | str, category: type[Warning], *place: object, **_: object) -> None:
        file, line = Path(str(place[0])).name, place[1]
        logging.getLogger(__name__).warning(f"{category.__name__}: {message} ({file}, line {line})")

    warnings.showwarning = show


def _watch_environment() -> None:
    """Learn of each secret that the engine puts in its environment, as `load_dotenv` does.

    The reader of its output is told through the same pipe, so before the secret can be printed.
    """
    putenv, output = os.putenv, os.dup(2)

    def watching_putenv(name: bytes, value: bytes) -> None:
        putenv(name, value)
        text = os.fsdecode(value)
        secrets = text.splitlines() if is_secret(os.fsdecode(name), text) else secrets_in(text)
        redact.add(secrets)
        os.write(output, b"".join(NEW_SECRET + os.fsencode(each) + b"\n" for each in secrets))

    os.putenv = watching_putenv  # type: ignore[assignment]


def _refusal(error: BaseException) -> Refusal:
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), Cause.CRASH)
    message = as_message(_describe(error))
    if isinstance(error, TransientError):
        cause = Cause.REJECTED if error.board_rejected else cause
        return Refusal(cause, message, error.retry_after, error.made_progress)
    return Refusal(cause, message)


def _describe(error: BaseException) -> str:
    """One line that names the error and the innermost place in the engine's own code."""
    if isinstance(error, EngineError | InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARY_FOLDERS)]
    place = (own or frames)[-1]
    summary = traceback.format_exception_only(error)[-1].strip()
    return f"{summary} ({Path(place.filename).name}, line {place.lineno})"
