"""Work that waits its turn."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count

# A task does a step of work each time it is resumed. It yields the priority for its next step.
Task = Iterator[float]


class Agenda:
    """Tasks by priority, the oldest first among equals.

    When full, it forgets the worse half, and takes no more like them until it is reopened.
    """

    def __init__(self, floor: float, room: int) -> None:
        self.threshold = self._floor = floor  # the least priority that is worth any work
        self._room = room  # for tasks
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
        if len(self._heap) > self._room:
            self._heap = heapq.nsmallest(self._room // 2, self._heap)
            self.threshold = -self._heap[-1][0]

    def clear(self) -> None:
        self._heap.clear()

    def reopen(self, room: int) -> None:
        """Take tasks of low priority again, and hold up to `room` of them."""
        self.threshold, self._room = self._floor, room

    def step(self) -> None:
        """Resume the first task once. It keeps its seniority for its next step."""
        _, serial, task = heapq.heappop(self._heap)
        priority = next(task, 0.0)
        if priority >= self.threshold:
            heapq.heappush(self._heap, (-priority, serial, task))
