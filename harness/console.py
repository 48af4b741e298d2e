"""The log on standard error: whole lines, and on a terminal a progress bar below them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PACKAGES = ("engines", "harness", "scenarios")
_PROGRESS_EVERY = 15  # seconds between lines of progress, where there is no terminal for a bar


class _Console(logging.Handler):
    """A record with the attribute `progress` gives the share of a stage that is done."""

    _bar: "Progress | None" = None  # while it stands, whatever is printed goes above it
    _progress_shown = monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        share, text = getattr(record, "progress", None), self.format(record)
        with suppress(OSError, ValueError):  # a closed log is no reason to stop
            if share is not None and (self._bar or sys.stderr.isatty()):
                self._draw_bar(share, text)
                return
            if share is not None:
                if share < 1 and monotonic() - self._progress_shown < _PROGRESS_EVERY:
                    return
                self._progress_shown = monotonic()
            sys.stderr.write("".join(f"{line}\n" for line in text.splitlines()))
            sys.stderr.flush()

    def end_bar(self) -> None:
        if bar := self._bar:
            self._bar = None
            with suppress(OSError, ValueError):
                bar.stop()

    def _draw_bar(self, share: float, text: str) -> None:
        from rich.console import Console  # only now, since it would slow every command's start
        from rich.progress import BarColumn, Progress, TextColumn

        if not self._bar:
            columns = BarColumn(20), TextColumn("{task.description}", markup=False)
            terminal = Console(stderr=True, soft_wrap=True)
            self._bar = Progress(*columns, console=terminal, transient=True, redirect_stdout=False)
            self._bar.live.auto_refresh = False  # its thread would disturb the engine that is timed
            self._bar.add_task("", total=1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=share, description=text, refresh=True)
        if share >= 1:
            self.end_bar()


_console = _Console()
end_progress = _console.end_bar  # call it before printing to standard output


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
