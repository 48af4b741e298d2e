"""Which boards go out next: their order, how many at once, and when to try one again."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from random import uniform
from time import monotonic

from harness.execution.recording import Recorder
from harness.execution.workers.messages import Launch, Refusal, Reply
from harness.storage.writer import Store
from scenarios.suites import Suite

MOST_ATTEMPTS = 6  # at one board
LONGEST_PAUSE = 600.0  # seconds; an engine that is told to wait longer is left for a resume
_FIRST_PAUSE = 0.5  # seconds, doubled after each attempt
_MOST_WAITING = 8  # boards, or as many as the engine takes at once
_START_SECONDS = 0.2  # for a new process, roughly
_REQUEST_SECONDS = 0.3  # long enough to hide the cost of a request, short enough to lose little
_MOST_BOARDS = 1024  # in one request


class Order:
    """A suite's positions in a fixed, scattered order. A turn is a place in that order.

    Suites run from early to late positions, which differ greatly in cost. Scattering them makes
    the time left a fair guess, and the decisions of an unfinished run a fair cross-section.
    A ladder is mixed already, and must keep its turns when it grows.

    Stores hold turns, so a change to this order needs a new format version.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        golden = 1 if suite.drawing.kind == "ladder" else len(suite) * 618 // 1000
        self._stride = next(n for n in count(golden) if math.gcd(n, len(suite)) == 1)

    def positions(self, turns: range) -> list[int]:
        return [turn * self._stride % len(self._suite) for turn in turns]

    def boards(self, turns: range) -> list[str]:
        return self._suite.oracle.boards(self._suite.ids[self.positions(turns)])

    def turn(self, board: str) -> int:
        position = int((self._suite.ids == self._suite.oracle.ids([board])).argmax())
        return position * pow(self._stride, -1, len(self._suite)) % len(self._suite)


@dataclass
class Pace:
    """How quick an engine has been so far, over all its seeds."""

    most_boards: int  # in one request
    boards_per_request: int = 1
    setup_seconds: float = 0.0
    boards: int = 0
    seconds: float = 0.0
    setups_seen: set[float | None] = field(default_factory=set)  # by their seconds

    @property
    def seconds_per_board(self) -> float:
        return self.seconds / max(1, self.boards)

    def add(self, reply: Reply, seconds: float) -> None:
        """`seconds` ran from the request to its storing, so they hold the harness's time too."""
        if not (setup := reply.setup) or not reply.outcomes:
            return
        thinking = sum(outcome.seconds or 0 for outcome in reply.outcomes)
        self.boards += len(reply.outcomes)
        self.seconds += seconds if setup.seconds in self.setups_seen else thinking
        self.setups_seen.add(setup.seconds)
        self.setup_seconds = (setup.seconds or 0) + (setup.fit_seconds or 0)
        fitting = _REQUEST_SECONDS * len(reply.outcomes) / max(thinking, 1e-9)
        size = int(min(fitting, 8 * self.boards_per_request, self.most_boards))
        self.boards_per_request = max(1, size // setup.batch_size) * setup.batch_size


def pause_after(attempts: int, refusal: Refusal) -> float:
    """Seconds to wait. The jitter keeps boards that failed together from returning together."""
    backoff = _FIRST_PAUSE * 2.0 ** (attempts - 1) * uniform(0.75, 1.25)
    return max(backoff, refusal.retry_after or 0)


@dataclass
class _Retry:
    """A board that has failed so far, for a reason that is not the engine's own."""

    answers_at_first: int  # how many other boards had been answered when it first failed
    answers_at_last: int
    attempts: int = 0
    strikes: int = 0  # the attempts that count towards giving up
    due: float = math.inf  # as it is while the board is being asked


class Job:
    """The turns that one engine has yet to take with one seed. One that failed waits apart."""

    def __init__(self, recorder: Recorder, pace: Pace, seed: int, turns: list[range], rank: int):
        self.recorder, self.entrant, self.pace, self.seed = recorder, recorder.entrant, pace, seed
        self.rank = rank  # jobs of a lower rank go first
        self.pending = deque(filter(None, turns))
        self.retries: dict[int, _Retry] = {}  # by turn
        self.requests_out = self._answers = 0
        self._hopeless_in_a_row = 0  # turns given up with no answer at all since they first failed
        self._paused_until = 0.0  # if the other side has asked us to keep away
        self._claimed = 0.0  # when turns last went out
        self._is_shared = False  # whether it has had two workers at once

    @cached_property
    def launch(self) -> Launch:
        return self.entrant.launch(self.seed)

    @property
    def turns_left(self) -> int:
        """Not counting those that are being asked for the first time."""
        return 0 if self.recorder.is_stopped else sum(map(len, self.pending)) + len(self.retries)

    @property
    def is_finished(self) -> bool:
        has_turns = (self.pending or self.retries) and not self.recorder.is_stopped
        return not (has_turns or self.requests_out)

    @property
    def is_hopeless(self) -> bool:
        """Whether many boards in a row were given up, with no answer in between."""
        return self._hopeless_in_a_row >= _MOST_WAITING

    @property
    def is_ready(self) -> bool:
        """Whether `claim` has something to give. It gives no new turn while many are failing."""
        if self.recorder.is_stopped or monotonic() < self._paused_until:
            return False
        has_room = len(self.retries) < max(_MOST_WAITING, self.entrant.traits.concurrency or 1)
        return self._next_retry() is not None or (has_room and bool(self.pending))

    @property
    def wants_worker(self) -> bool:
        """A second one is started only for more work than its start would be."""
        if self._is_shared or not self.requests_out:
            return True
        waited, pace = monotonic() - self._claimed, self.pace
        if not pace.boards:
            return waited > _START_SECONDS
        # The boards that are out may be proving slower than the earlier ones.
        seconds = max(pace.seconds_per_board, waited / pace.boards_per_request)
        return self.turns_left * seconds > _START_SECONDS + pace.setup_seconds

    def claim(self) -> range:
        self._claimed = monotonic()
        self._is_shared |= self.requests_out > 0
        self.requests_out += 1
        if (turn := self._next_retry()) is not None:
            self.retries[turn].due = math.inf
            return range(turn, turn + 1)
        turns = self.pending.popleft()
        size = 1 if self.entrant.traits.concurrency else self.pace.boards_per_request
        self.put_back(turns[size:])
        return turns[:size]

    def put_back(self, turns: range) -> None:
        if turns:
            self.pending.appendleft(turns)

    def note_answer(self, turn: int) -> int:
        """Returns how many attempts failed before it."""
        self._answers += 1
        self._hopeless_in_a_row = 0
        return self.retries.pop(turn).attempts if turn in self.retries else 0

    def retry_later(self, turn: int, refusal: Refusal) -> bool:
        """Returns False if the turn has failed too often, and is given up."""
        retry = self.retries.setdefault(turn, _Retry(self._answers, self._answers))
        # Under a rate limit that lets other boards through, this one has only to wait its turn.
        is_queueing = refusal.retry_after is not None and self._answers > retry.answers_at_last
        retry.attempts += 1
        retry.strikes = 0 if refusal.made_progress else retry.strikes + (not is_queueing)
        retry.answers_at_last = self._answers
        retry.due = monotonic() + pause_after(retry.strikes, refusal)
        self._paused_until = max(self._paused_until, monotonic() + (refusal.retry_after or 0))
        if retry.strikes >= MOST_ATTEMPTS:
            del self.retries[turn]
            self._hopeless_in_a_row += self._answers == retry.answers_at_first
        return turn in self.retries

    def _next_retry(self) -> int | None:
        return next((turn for turn, each in self.retries.items() if each.due <= monotonic()), None)


def jobs_of(recorder: Recorder, store: Store) -> list[Job]:
    """All that the store lacks of an engine.

    Boards that failed in earlier commands can stop it again, so they have jobs of their own, and
    those that were rejected most often come last.
    """
    plan, postponed, jobs = recorder.entrant.plan, store.postponed(recorder.id), []
    # What a costly engine has answered must be stored before it is asked anything else.
    pace = Pace(most_boards=1 if recorder.entrant.traits.costly else _MOST_BOARDS)
    for seed in plan.seed_range:
        by_rank: dict[int, list[range]] = defaultdict(list)
        for gap in store.missing_turns(recorder.id, seed, len(plan.suite), plan.retry_faults):
            start = gap.start
            for turn in filter(gap.__contains__, postponed):
                by_rank[0].append(range(start, turn))
                by_rank[1 + postponed[turn]].append(range(turn, turn + 1))
                start = turn + 1
            by_rank[0].append(range(start, gap.stop))
        jobs += [Job(recorder, pace, seed, turns, rank) for rank, turns in by_rank.items()]
    return jobs


def requests_left(jobs: Sequence[Job], store: Store) -> int:
    """How many a costly engine needs for these jobs, beyond those that the store holds."""
    count = 0
    for job in jobs:
        each, order = job.entrant.traits.requests, Order(job.entrant.plan.suite)
        count += each * sum(map(len, job.pending))
        for board, parts in store.count_parts(job.recorder.id, job.seed).items():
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
