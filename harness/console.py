"""The log on standard error: whole lines, and on a terminal one line of progress below them."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from time import monotonic

_PACKAGES = ("engines", "harness", "scenarios")
_PROGRESS_EVERY = 15  # seconds between lines of progress, where they cannot overwrite each other
_BAR = 20  # characters
_CLEAR_LINE = "\r\x1b[K"


class _Console(logging.Handler):
    """A record with the attribute `progress` gives the share of a stage that is done."""

    def __init__(self) -> None:
        super().__init__()
        self._status = ""  # the line of progress that stands on the terminal
        self._progress_shown = monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        share, text = getattr(record, "progress", None), self.format(record)
        with suppress(OSError, ValueError):  # a closed log is no reason to stop
            if share is None:
                lines = "".join(f"{line}\n" for line in text.splitlines())
                self._write(f"{_CLEAR_LINE}{lines}{self._status}" if self._status else lines)
            elif sys.stderr.isatty():
                self._draw_status(share, text)
            elif share == 1 or monotonic() - self._progress_shown > _PROGRESS_EVERY:
                self._progress_shown = monotonic()
                self._write(f"{text}\n")

    def clear_status(self) -> None:
        if self._status:
            self._status = ""
            with suppress(OSError, ValueError):
                self._write(_CLEAR_LINE)

    def _draw_status(self, share: float, text: str) -> None:
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        self._status = f"[{'#' * round(share * _BAR):{_BAR}}] {text}"[: width - 1]
        self._write(_CLEAR_LINE + self._status)

    def _write(self, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()


_console = _Console()


@contextmanager
def showing_log() -> Iterator[None]:
    """Show what noughts logs, from information upwards."""
    loggers = [logging.getLogger(package) for package in _PACKAGES]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.addHandler(_console)
        logger.setLevel(logger.level or logging.INFO)
    try:
        yield
    finally:
        end_progress()
        for logger, level in zip(loggers, levels, strict=True):
            logger.removeHandler(_console)
            logger.setLevel(level)


def showing_log_by_default() -> AbstractContextManager[None]:
    """A program that has set up logging keeps its own way."""
    return nullcontext() if logging.getLogger("harness").hasHandlers() else showing_log()


def end_progress() -> None:
    """Take the line of progress off the terminal, before anything else is printed."""
    _console.clear_status()
