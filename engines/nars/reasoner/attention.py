"""What is worth doing first, what is worth doing at all, and the agenda on which work waits.

A priority runs from 0 to 1, which is that of an input question.
"""

import heapq
from collections.abc import Iterator
from itertools import count

from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language.terms import components

URGENT = 0.01  # backward work above this goes before all else; inference rules start below it
DECAY = 0.5  # for each inference rule between an attempt and the question that it serves
DECOMPOSITION_FACTOR = 0.1  # for taking a compound apart: backward, it must guess the compound
OPEN_PREMISE_FACTOR = 0.2  # for a premise that an attempt cannot yet name
CONCLUSION_FACTOR = 8  # for a step that draws a conclusion, over one that only widens the search
DERIVED_PREMISE_FACTOR = 0.8  # for each step between a premise and the input
MAX_SIMPLIFICATION = 1.3  # the greatest ratio of sizes for which a simpler question gains
RENEWAL_RATIO = 4  # a question is pursued afresh if it is wanted this many times more than before
BACKWARD_THRESHOLD = 1e-5
FORWARD_THRESHOLD = 3e-3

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


def interest(belief: Belief) -> float:
    """The priority of forward inference from a belief: confident, simple and near the input."""
    return belief.truth.confidence * DECAY**belief.depth / belief.term.size


def promise(law: Belief) -> float:
    """The share of a question's priority that goes to an implication which may answer it.

    It is the confidence that the implication would have left with all conditions but one proved
    for certain. Derived implications are many and mostly idle, so they are never urgent.
    """
    frequency, confidence = law.truth
    conditions = components(law.term.args[0])
    left = confidence * frequency ** max(len(conditions) - 1, 1)
    return left * URGENT * DECAY**law.depth if law.depth else left


def relevance(belief: Belief, size: int) -> float:
    """The worth of a belief as a premise for a question of this size."""
    fit = min(1, size / belief.term.size)
    return belief.truth.confidence * fit * DERIVED_PREMISE_FACTOR**belief.depth


def simplification(size: int, new_size: int) -> float:
    """The gain or loss of priority when one question gives way to another."""
    return min(MAX_SIMPLIFICATION, size / new_size) ** 2
