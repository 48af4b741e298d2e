"""A clock that stands still while the job is suspended, so that no engine is charged for that.

A scheduler may freeze a job without any signal. So a thread keeps looking at the time, and a long
gap between two looks is taken for a suspension.
"""

from __future__ import annotations

from functools import cache
from threading import Lock, Thread
from time import monotonic, sleep

TICK = 0.1  # seconds between looks
SHORTEST_SUSPENSION = 0.5  # seconds


class Clock:
    """Seconds for which this process has been running."""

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


@cache
def clock() -> Clock:
    return Clock()
