"""The engine's process: it answers requests until its channel closes."""

from __future__ import annotations

import logging
import os
import socket
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NoReturn

from engines.base import EngineError, OutOfStep, TransientError, Unavailable
from harness.execution.verdict import as_message
from harness.execution.workers.handler import Handler
from harness.execution.workers.messages import Cause, Channel, Notice, Refusal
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


def serve(descriptor: int) -> None:
    """A request is a tag, the name of a method of `Handler`, and its arguments.

    Each reply carries the request's tag. One with a tag other than None gets a thread of its own.
    """
    server = _Server(Channel(socket.socket(fileno=descriptor)))
    _forward_warnings(server.notify)
    server.run()


class _Server:
    """Calls the handler, and sends what it yields or raises."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._handler = Handler(self._send)
        self._pid = os.getpid()

    def run(self) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                request = tag, _, _ = self._channel.receive()
                if tag is None:
                    self._answer(*request)
                else:
                    Thread(target=self._answer, args=request, daemon=True).start()

    def notify(self, text: str) -> None:
        if os.getpid() == self._pid:
            with suppress(ConnectionError):
                self._channel.send((None, Notice(as_message(text))))

    def _answer(self, tag: int | None, method: str, arguments: tuple[object, ...]) -> None:
        try:
            for reply in getattr(self._handler, method)(*arguments):
                self._send(tag, reply)
        except BaseException as error:  # `sys.exit` too
            if os.getpid() != self._pid:
                _end_forked_copy(error)
            self._send(tag, _refusal(error))

    def _send(self, tag: int | None, reply: object) -> None:
        if os.getpid() != self._pid:
            _end_forked_copy(SystemExit())
        with suppress(ConnectionError):
            self._channel.send((tag, reply))


def _end_forked_copy(error: BaseException) -> NoReturn:
    """A process that the engine forked has come back into our code. It must never answer."""
    if not isinstance(error, SystemExit):
        traceback.print_exception(error)
        os._exit(1)
    os._exit(error.code if isinstance(error.code, int) else int(error.code is not None))


class _Forwarder(logging.Handler):
    """Hands each distinct warning to the harness."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._notify = notify
        self._sent: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        if text not in self._sent:
            self._sent.add(text)
            self._notify(text)


def _forward_warnings(notify: Callable[[str], None]) -> None:
    # Not on the root logger, which is the engine's own to configure.
    logging.lastResort = forwarder = _Forwarder(notify)
    for package in ("engines", "harness"):
        logging.getLogger(package).addHandler(forwarder)
        logging.getLogger(package).propagate = False

    def show(message: Warning | str, category: type[Warning], *place: object, **_: object) -> None:
        file, line = Path(str(place[0])).name, place[1]
        logging.getLogger(__name__).warning(f"{category.__name__}: {message} ({file}, line {line})")

    warnings.showwarning = show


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
