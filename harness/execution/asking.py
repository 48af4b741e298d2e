"""The two passes of a run: every missing decision on all workers, then each latency alone."""

import logging
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from time import monotonic
from typing import NamedTuple

from harness.execution.plan import Plan
from harness.execution.recording import Recorder
from harness.execution.scheduling import LONGEST_PAUSE, MOST_ATTEMPTS, Job, Order, least_served
from harness.execution.workers.concurrent import ConcurrentWorker
from harness.execution.workers.messages import WRITTEN, Cause, Refusal, Reply
from harness.execution.workers.pool import Pool
from harness.model.outcome import FAULTS
from harness.storage.writer import DecisionRow, Store
from scenarios.errors import counted

logger = logging.getLogger(__name__)

_LOOK_EVERY = 0.05  # seconds between looks for retries that have fallen due
_LOG_EVERY = 0.2  # seconds between records of progress
_MOST_TRIES = 3  # at a board whose time was spoiled, by a suspension or a passing failure


def ask_all(jobs: Mapping[Recorder, list[Job]], plan: Plan, pool: Pool, store: Store) -> None:
    """Do the jobs, then time every engine on the same sample of the suite."""
    order = Order(plan.suite)
    sample = {
        b.cells: order.turn(b.cells) for b in plan.suite.sample(plan.latency_sample, plan.seed)
    }
    ranked = sorted((job for own in jobs.values() for job in own), key=lambda job: job.rank)
    untimed: dict[Recorder, list[str]] = {}
    for recorder in (each for each in jobs if not each.entrant.traits.costly):
        timed = store.timed_boards(recorder.id)
        untimed[recorder] = [board for board in sample if board not in timed]
    progress = _Progress(ranked, untimed)
    progress.begin("Deciding", sum(job.turns_left for job in ranked))
    _Deciding(ranked, order, pool, store, progress).run()
    for recorder, boards in untimed.items():
        # A board that has had a fault keeps it, and one that is unscored is not timed.
        outcomes = {board: store.outcome(recorder.id, plan.seed, sample[board]) for board in boards}
        boards.clear()
        for board, outcome in () if recorder.is_stopped else outcomes.items():
            if outcome and outcome.status in FAULTS:
                store.add_latency(recorder.id, board, outcome, None)
            elif outcome:
                boards.append(board)
    progress.begin("Timing", sum(map(len, untimed.values())))
    for recorder, boards in untimed.items():
        if boards:
            _time(recorder, boards, pool, store, progress)
            pool.close_idle()


class _Progress:
    """Logs records with the attribute `progress`, the share of the pass that is done."""

    def __init__(self, jobs: Sequence[Job], untimed: Mapping[Recorder, list[str]]) -> None:
        self._jobs, self._untimed = jobs, untimed

    def begin(self, stage: str, total: int) -> None:
        self._stage, self._done, self._total, self._logged = stage, 0, total, 0.0

    def advance(self, count: int, label: str, slots: int) -> None:
        self._done += count
        if self._total and (self._done == self._total or monotonic() - self._logged > _LOG_EVERY):
            self._logged, share = monotonic(), self._done / self._total
            done = f"{self._stage} {self._done:,} of {self._total:,} ({int(100 * share)}%)"
            logger.info(f"{done}; {self._time_left(slots)}; {label}", extra={"progress": share})

    def _time_left(self, slots: int) -> str:
        """Deciding, which the workers share, and then timing, which one does alone."""
        seconds, unseen = 0.0, set()
        for job in self._jobs:
            if (turns := job.turns_left) and not job.pace.boards:
                unseen.add(job.entrant)
            elif turns:
                setup = 0 if job.requests_out else job.pace.setup_seconds
                workers = job.entrant.traits.concurrency or slots
                seconds += (setup + turns * job.pace.seconds_per_board) / workers
        for recorder, pace in {job.recorder: job.pace for job in self._jobs}.items():
            if (boards := self._untimed.get(recorder)) and not recorder.is_stopped:
                seconds += pace.setup_seconds + len(boards) * pace.seconds_per_board
        minutes, seconds = divmod(round(seconds), 60)
        left = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else f"{minutes}"
        left, engines = f"{left}:{seconds:02} left", counted(len(unseen), "engine")
        return f"at least {left}, with {engines} yet to start" if unseen else f"about {left}"


class _Claim(NamedTuple):
    """Turns that are out with a worker."""

    job: Job
    turns: range
    sent: float
    is_resumed: bool  # whether parts of the decision were paid for earlier


class _Deciding:
    """Keeps the pool busy, and stores what comes back.

    Beside the pool, the jobs of concurrent engines go one after another, each in one process of
    this machine. So a server never gets more requests at once than one engine's limit.
    """

    def __init__(
        self, jobs: Sequence[Job], order: Order, pool: Pool, store: Store, progress: _Progress
    ) -> None:
        self._order, self._pool, self._store, self._progress = order, pool, store, progress
        self._pooled = deque(job for job in jobs if not job.entrant.traits.concurrency)
        self._concurrent = deque(job for job in jobs if job.entrant.traits.concurrency)
        self._worker: ConcurrentWorker | None = None
        self._running: dict[Future[Reply], _Claim] = {}
        # Replies, and the parts of decisions that have been paid for, each with its job and board.
        self._arrivals: SimpleQueue[Future[Reply] | tuple[Job, str, str]] = SimpleQueue()

    def run(self) -> None:
        try:
            while self._pooled or self._concurrent:
                self._feed_pool()
                self._feed_concurrent_worker()
                self._record_arrivals(within=_LOOK_EVERY if self._pooled or self._concurrent else 0)
                self._store.commit(only_if_due=True)
        finally:
            if self._worker:
                self._worker.close(at_once=True)
                self._running.clear()  # so that only parts are stored, and no board is blamed
                self._record_arrivals(within=0)
        self._store.commit()
        self._pool.close_idle()

    def _feed_pool(self) -> None:
        while self._pooled and self._pooled[0].is_finished:
            self._pooled.popleft()
        busy = sum(not claim.job.entrant.traits.concurrency for claim in self._running.values())
        for _ in range(self._pool.slots() - busy):
            if job := least_served(self._pooled):
                self._submit(job)

    def _feed_concurrent_worker(self) -> None:
        while self._concurrent and self._concurrent[0].is_finished:
            files = self._concurrent.popleft().recorder.files
            if self._worker:
                files.add({p: use for p, use in self._worker.close().items() if use == WRITTEN})
                self._worker = None
        if self._concurrent:
            job = self._concurrent[0]
            self._worker = self._worker or ConcurrentWorker(job.launch)
            while job.is_ready and job.requests_out < (job.entrant.traits.concurrency or 1):
                self._submit(job, self._worker)

    def _submit(self, job: Job, worker: ConcurrentWorker | None = None) -> None:
        turns = job.claim()
        boards, parts = self._order.boards(turns), []
        if worker:
            [board] = boards
            parts = self._store.parts(job.recorder.id, job.seed, board)
            future = worker.submit(board, parts, lambda new: self._arrivals.put((job, board, new)))
        else:
            future = self._pool.submit(job.launch, boards)
        self._running[future] = _Claim(job, turns, monotonic(), bool(parts))
        future.add_done_callback(self._arrivals.put)

    def _record_arrivals(self, within: float) -> None:
        is_paid_for = False
        with suppress(Empty):
            while True:
                arrival, within = self._arrivals.get(timeout=within), 0
                if isinstance(arrival, tuple):
                    job, board, part = arrival
                    self._store.add_part(job.recorder.id, job.seed, board, part)
                    is_paid_for = True
                elif claim := self._running.pop(arrival, None):
                    self._record_reply(claim, arrival.result())
                    is_paid_for |= claim.job.entrant.traits.costly
        if is_paid_for:
            self._store.commit()

    def _record_reply(self, claim: _Claim, reply: Reply) -> None:
        job, count = claim.job, 0
        if job.recorder.take_in(reply):
            count = len(reply.outcomes)
            if count:
                self._store_decisions(job, claim.turns[:count], reply, claim.is_resumed)
            if reply.refusal and reply.refusal.cause in (Cause.TRANSIENT, Cause.REJECTED):
                job.put_back(claim.turns[count + 1 :])
                _postpone(job, claim.turns[count], reply.refusal)
            else:
                job.put_back(claim.turns[count:])
        job.pace.add(reply, monotonic() - claim.sent)
        self._progress.advance(count, job.entrant.label, self._pool.slots())
        job.requests_out -= 1

    def _store_decisions(self, job: Job, turns: range, reply: Reply, is_resumed: bool) -> None:
        engine, (first, *others) = job.recorder.id, reply.outcomes
        failures = job.note_answer(turns[0])  # a retry always goes out alone
        first = first._replace(attempts=1 + failures, seconds=None if is_resumed else first.seconds)
        positions, boards = self._order.positions(turns), self._order.boards(turns)
        rows = list(map(DecisionRow, turns, positions, boards, [first, *others]))
        job.recorder.add_decisions(job.seed, rows)
        if job.entrant.traits.costly and not others:
            if first.status not in FAULTS:  # or else --retry-faults will need them
                self._store.forget_parts(engine, job.seed, boards[0])
            # A costly engine gets no latency pass. Only a whole, first attempt shows its latency.
            if job.seed == job.entrant.plan.seed and not (failures or is_resumed):
                self._store.add_latency(engine, boards[0], first, reply.machine, is_alone=False)


def _postpone(job: Job, turn: int, refusal: Refusal) -> None:
    """Try a board again later, or leave it to the next run."""
    recorder = job.recorder
    advice = f"The same command asks for the rest. The last failure: {refusal.message}"
    if refusal.cause is Cause.REJECTED:
        job.retries.pop(turn, None)
        recorder.defer_to_next_run(turn, f"were rejected. {advice}", is_rejected=True)
        return
    if not job.retries:
        recorder.warn(f"a board will be asked again, after: {refusal.message}")
    if not job.retry_later(turn, refusal):
        recorder.defer_to_next_run(turn, f"failed {MOST_ATTEMPTS} times. {advice}", False)
    if (refusal.retry_after or 0) > LONGEST_PAUSE:
        recorder.stop(f"was told to wait {refusal.retry_after:,.0f} s. {advice}")
    elif job.is_hopeless:
        recorder.stop(f"was stopped, as no board gets through. {advice}")


def _time(
    recorder: Recorder, boards: list[str], pool: Pool, store: Store, progress: _Progress
) -> None:
    """Time an engine in a fresh process. Each board is taken off the list when it is done."""
    entrant, tries, untimed = recorder.entrant, Counter[str](), set(boards)
    # The sample runs from early to late, so the warm-up board is cheap and is timed last.
    launch = replace(entrant.launch(entrant.plan.seed), warm_up=boards[-1], watches_files=False)
    while boards and not recorder.is_stopped:
        reply = pool.submit(launch, boards).result()
        if not recorder.take_in(reply, is_alone=True):
            return
        for board, outcome in zip(boards, reply.outcomes, strict=False):
            if outcome.seconds is not None or outcome.status in FAULTS:
                store.add_latency(recorder.id, board, outcome, reply.machine)
                untimed.remove(board)
        store.commit()
        tries.update(boards[: len(reply.outcomes) + bool(reply.refusal)])
        before = len(boards)
        boards[:] = [board for board in boards if board in untimed and tries[board] < _MOST_TRIES]
        progress.advance(before - len(boards), entrant.label, slots=1)
    if untimed and not recorder.is_stopped:
        recorder.warn(f"its latency leaves out {len(untimed):,} boards that could not be timed.")
