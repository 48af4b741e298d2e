"""Which boards go out next: the order of asking, and whose turn it is."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from time import monotonic

import numpy as np

from harness.execution.entrant import Entrant
from harness.execution.plan import Plan
from harness.execution.retries import Retries
from harness.execution.workers.messages import Launch
from harness.storage.writer import Store
from scenarios.suites import Suite

_START_SECONDS = 0.2  # for a new process, roughly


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

    def __init__(self, entrant: Entrant, seed: int, turns: Iterable[range], rank: int = 0) -> None:
        self.entrant, self.seed = entrant, seed
        self.rank = rank  # jobs of a lower rank go first
        self.retries = Retries(entrant.traits.concurrency or 1)
        self.requests_out = 0
        self.pending = deque(turns)
        self._claimed = 0.0  # when turns last went out
        self._is_shared = False

    @cached_property
    def launch(self) -> Launch:
        return self.entrant.launch(self.seed)

    @property
    def turns_left(self) -> int:
        """Not counting those that are being asked for the first time."""
        return 0 if self.entrant.is_stopped else sum(map(len, self.pending)) + len(self.retries)

    @property
    def is_finished(self) -> bool:
        has_turns = bool(self.pending or self.retries) and not self.entrant.is_stopped
        return not (has_turns or self.requests_out)

    @property
    def is_ready(self) -> bool:
        """Whether `claim` has something to give now."""
        if self.entrant.is_stopped or self.retries.is_paused:
            return False
        return self.retries.next_due() is not None or (
            bool(self.pending) and not self.retries.is_full
        )

    @property
    def wants_worker(self) -> bool:
        """A second one is started only for more work than its start would be."""
        if self._is_shared or not self.requests_out:
            return True
        pace = self.entrant.seconds_per_board
        if pace is None:
            return monotonic() - self._claimed > _START_SECONDS
        # The boards that are out may be proving slower than the earlier ones.
        pace = max(pace, (monotonic() - self._claimed) / self.entrant.boards_per_request)
        return self.turns_left * pace > _START_SECONDS + self.entrant.setup_seconds

    def claim(self) -> range:
        self._claimed = monotonic()
        self._is_shared |= self.requests_out > 0
        if (turn := self.retries.next_due()) is not None:
            self.retries.take(turn)
            return range(turn, turn + 1)
        turns, size = self.pending.popleft(), self.entrant.boards_per_request
        self.put_back(turns[size:])
        return turns[:size]

    def put_back(self, turns: range) -> None:
        if turns:
            self.pending.appendleft(turns)


def jobs_of(entrant: Entrant, plan: Plan, store: Store) -> list[Job]:
    """All that the store lacks of an engine.

    Boards that failed in earlier commands can stop it again, so they have jobs of their own, and
    those that were rejected most often come last.
    """
    jobs, postponed = [], store.postponed(entrant.id)
    for seed in plan.seed_range:
        by_rank: dict[int, list[range]] = defaultdict(list)
        for gap in store.missing_turns(entrant.id, seed, len(plan.suite), plan.retry_faults):
            start = gap.start
            for turn in filter(gap.__contains__, postponed):
                by_rank[0].append(range(start, turn))
                by_rank[1 + postponed[turn]].append(range(turn, turn + 1))
                start = turn + 1
            by_rank[0].append(range(start, gap.stop))
        jobs += [Job(entrant, seed, filter(None, turns), rank) for rank, turns in by_rank.items()]
    return jobs


def requests_left(jobs: Sequence[Job], order: Order, store: Store) -> int:
    """How many a costly engine needs for these jobs, beyond those that the store holds."""
    count = 0
    for job in jobs:
        each = job.entrant.traits.requests
        count += each * sum(map(len, job.pending))
        for board, parts in store.count_parts(job.entrant.id, job.seed).items():
            turn = order.turn(board)
            count -= min(parts, each) * any(turn in turns for turns in job.pending)
    return count


def least_served(jobs: Iterable[Job]) -> Job | None:
    """The first ready job with the fewest requests out.

    So each worker keeps to one engine, and a second pays for its set-up only when it has no other.
    """
    best = None
    for job in jobs:
        is_less_served = best is None or job.requests_out < best.requests_out
        if is_less_served and job.is_ready and job.wants_worker:
            best = job
            if not job.requests_out:
                break
    return best
