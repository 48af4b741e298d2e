"""Which boards go out next: the order of asking, and whose turn it is."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from harness.execution.entrant import Entrant
from harness.execution.retries import Retries
from scenarios.suites import Suite


class Order:
    """A suite's positions in a fixed, scattered order. A turn is a place in that order.

    Suites run from early to late positions, which differ greatly in cost. Scattering them makes
    the time left a fair guess, and the decisions of an unfinished run a fair cross-section.
    A ladder is mixed already, and must keep its turns when it grows.

    Stores hold turns, so a change to this order needs a new format version.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        golden = 1 if suite.is_ladder else len(suite) * 618 // 1000
        self._stride = next(n for n in count(golden) if math.gcd(n, len(suite)) == 1)

    def positions(self, turns: range) -> list[int]:
        return [turn * self._stride % len(self._suite) for turn in turns]

    def boards(self, turns: range) -> list[str]:
        return self._suite.oracle.boards(self._suite.ids[self.positions(turns)])

    def turn(self, board: str) -> int:
        position = int(np.argmax(self._suite.ids == self._suite.oracle.ids([board])))
        return position * pow(self._stride, -1, len(self._suite)) % len(self._suite)


class Job:
    """The turns that one engine has yet to take with one seed."""

    def __init__(self, entrant: Entrant, seed: int, turns: Iterable[range]) -> None:
        self.entrant, self.seed = entrant, seed
        self.launch = replace(entrant.launch, seed=seed, watches_files=True)
        self.retries = Retries(entrant.traits.concurrency or 1)
        self.requests_out = 0
        self._pending = deque(turns)

    @property
    def turns_left(self) -> int:
        """Not counting those that are being asked for the first time."""
        return 0 if self.entrant.is_stopped else sum(map(len, self._pending)) + len(self.retries)

    @property
    def is_finished(self) -> bool:
        has_turns = bool(self._pending or self.retries) and not self.entrant.is_stopped
        return not (has_turns or self.requests_out)

    @property
    def is_ready(self) -> bool:
        """Whether `claim` has something to give now."""
        if self.entrant.is_stopped or self.retries.is_paused:
            return False
        return self.retries.next_due() is not None or (
            bool(self._pending) and not self.retries.is_full
        )

    def claim(self) -> range:
        if (turn := self.retries.next_due()) is not None:
            self.retries.take(turn)
            return range(turn, turn + 1)
        turns, size = self._pending.popleft(), self.entrant.boards_per_request
        self.put_back(turns[size:])
        return turns[:size]

    def put_back(self, turns: range) -> None:
        if turns:
            self._pending.appendleft(turns)


def least_served(jobs: Iterable[Job]) -> Job | None:
    """The first ready job with the fewest requests out.

    So each worker keeps to one engine, and a second pays for its set-up only when it has no other.
    """
    best = None
    for job in jobs:
        if job.is_ready and (best is None or job.requests_out < best.requests_out):
            best = job
            if not job.requests_out:
                break
    return best
