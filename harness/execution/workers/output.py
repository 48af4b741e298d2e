"""What an engine prints, passed to the log line by line.

An engine never writes to our standard error itself. If that were closed or full, the engine would
fail or hang, and be blamed for it.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from typing import IO

logger = logging.getLogger(__name__)

MOST_OUTPUT = 500_000  # bytes from one worker
_LONGEST_LINE = 2000  # bytes; a longer one is broken


class Relay:
    """Logs the output of one worker's processes, up to a limit."""

    def __init__(self, label: str, redact: Callable[[str], str]) -> None:
        self.label, self._redact = label, redact
        self._allowance = MOST_OUTPUT

    def follow(self, pipe: IO[bytes]) -> Thread:
        """Read until every process that holds the pipe has ended."""
        thread = Thread(target=self._read, args=(pipe,), daemon=True)
        thread.start()
        return thread

    def _read(self, pipe: IO[bytes]) -> None:
        # Another thread logs, so that reading goes on while the log is blocked.
        with pipe, ThreadPoolExecutor(1) as log:
            while self._allowance > 0 and (line := pipe.readline(_LONGEST_LINE)):
                self._allowance -= len(self.label) + len(line)
                log.submit(self._log, line.decode(errors="replace"))
                if self._allowance <= 0:
                    log.submit(self._log, f"[output past {MOST_OUTPUT // 1000} kB is not shown]")
            while pipe.read(1 << 16):
                pass

    def _log(self, text: str) -> None:
        for line in filter(str.strip, self._redact(text).splitlines()):
            logger.warning("%s: %s", self.label, line)
