"""Work that waits its turn."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count

Task = Iterator[object]  # does one step of work for each item that it yields, and one to end

MAX_TASKS = 50_000


class Agenda:
    """Tasks by priority, the oldest first among equals. When full, it forgets the worse half."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold  # the least priority that is worth any work
        self._heap: list[tuple[float, int, Task]] = []
        self._serials = count()

    @property
    def priority(self) -> float:
        """That of the next task, or 0 if there is none."""
        return -self._heap[0][0] if self._heap else 0.0

    def add(self, task: Task, priority: float) -> None:
        if priority >= self._threshold:
            heapq.heappush(self._heap, (-priority, next(self._serials), task))
            if len(self._heap) > MAX_TASKS:
                self._heap = heapq.nsmallest(MAX_TASKS // 2, self._heap)

    def step(self) -> None:
        entry = heapq.heappop(self._heap)
        if next(entry[2], None) is not None:
            heapq.heappush(self._heap, entry)
