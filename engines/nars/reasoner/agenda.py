"""Work that waits its turn."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count

# A task does a step of work each time it is resumed. It yields the priority for its next step.
Task = Iterator[float]

MAX_TASKS = 20_000


class Agenda:
    """Tasks by priority, the oldest first among equals.

    When full, it forgets the worse half, and takes no more like them until it is reopened.
    """

    def __init__(self, floor: float) -> None:
        self.threshold = self._floor = floor  # the least priority that is worth any work
        self._heap: list[tuple[float, int, Task]] = []  # negated priority, serial number, task
        self._serials = count()

    @property
    def priority(self) -> float:
        """That of the next task, or 0 if there is none."""
        return -self._heap[0][0] if self._heap else 0.0

    def add(self, task: Task, priority: float) -> None:
        if priority < self.threshold:
            return
        heapq.heappush(self._heap, (-priority, next(self._serials), task))
        if len(self._heap) > MAX_TASKS:
            self._heap = heapq.nsmallest(MAX_TASKS // 2, self._heap)
            self.threshold = -self._heap[-1][0]

    def clear(self) -> None:
        self._heap.clear()

    def reopen(self) -> None:
        """Take tasks of low priority again."""
        self.threshold = self._floor

    def step(self) -> None:
        """Resume the first task once. It keeps its seniority for its next step."""
        _, serial, task = heapq.heappop(self._heap)
        priority = next(task, 0.0)
        if priority >= self.threshold:
            heapq.heappush(self._heap, (-priority, serial, task))
