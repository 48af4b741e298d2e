"""The first pass of a run: every missing decision, on all workers."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from time import monotonic, sleep
from typing import NamedTuple

from harness.execution.progress import Progress
from harness.execution.retries import LONGEST_PAUSE, MOST_ATTEMPTS
from harness.execution.schedule import Job, Order, least_served
from harness.execution.workers.concurrent import ConcurrentWorker
from harness.execution.workers.messages import Cause, Refusal, Reply, Request
from harness.execution.workers.pool import Pool
from harness.storage.writer import DecisionRow, Store

_LOOK_EVERY = 0.05  # seconds between looks for retries that have fallen due


class _Claim(NamedTuple):
    """Turns that are out with a worker."""

    job: Job
    turns: range
    sent: float


class Deciding:
    """Keeps the pool busy, and stores what comes back.

    Beside the pool, the jobs of concurrent engines go one after another, each in one process of
    this machine. So a server never gets more requests at once than one engine's limit.
    """

    def __init__(
        self, jobs: Sequence[Job], order: Order, pool: Pool, store: Store, progress: Progress
    ) -> None:
        self._order, self._pool, self._store, self._progress = order, pool, store, progress
        self._pooled = deque(job for job in jobs if not job.entrant.traits.concurrency)
        self._concurrent = deque(job for job in jobs if job.entrant.traits.concurrency)
        self._concurrent_worker: ConcurrentWorker | None = None
        self._running: dict[Future[Reply], _Claim] = {}

    def run(self) -> None:
        try:
            while self._pooled or self._concurrent:
                self._feed_pool()
                self._feed_concurrent_worker()
                if self._running:
                    self._record_finished(within=_LOOK_EVERY)
                elif self._pooled or self._concurrent:
                    sleep(_LOOK_EVERY)
                self._store.commit(only_if_due=True)
        finally:
            if self._concurrent_worker:
                self._concurrent_worker.kill()
        self._store.commit()
        self._pool.close_idle()

    def _feed_pool(self) -> None:
        while self._pooled and self._pooled[0].is_finished:
            self._pooled.popleft()
        busy = sum(not claim.job.entrant.traits.concurrency for claim in self._running.values())
        for _ in range(self._pool.slots - busy):
            if job := least_served(self._pooled):
                self._submit(job, self._pool)

    def _feed_concurrent_worker(self) -> None:
        while self._concurrent and self._concurrent[0].is_finished:
            entrant = self._concurrent.popleft().entrant
            if self._concurrent_worker:
                entrant.note_written_files(self._concurrent_worker.close())
                self._concurrent_worker = None
        if self._concurrent:
            job = self._concurrent[0]
            self._concurrent_worker = self._concurrent_worker or ConcurrentWorker(job.launch)
            while job.is_ready and job.requests_out < (job.entrant.traits.concurrency or 1):
                self._submit(job, self._concurrent_worker)

    def _submit(self, job: Job, to: Pool | ConcurrentWorker) -> None:
        turns = job.claim()
        future = to.submit(Request(job.launch, self._order.boards(turns)))
        self._running[future] = _Claim(job, turns, monotonic())
        job.requests_out += 1

    def _record_finished(self, within: float) -> None:
        is_paid_for = False
        for future in wait(self._running, within, FIRST_COMPLETED).done:
            job, turns, sent = self._running.pop(future)
            count = self._record(job, turns, future.result())
            job.entrant.note_pace(future.result(), monotonic() - sent)
            self._progress.advance(count, job.entrant.label, self._pool.slots)
            job.requests_out -= 1
            is_paid_for |= job.entrant.traits.costly
        if is_paid_for:
            self._store.commit()

    def _record(self, job: Job, turns: range, reply: Reply) -> int:
        """Store a reply, and return how many decisions it held."""
        if not job.entrant.accepts(reply):
            return 0
        answered, rest = turns[: len(reply.outcomes)], turns[len(reply.outcomes) :]
        if answered:
            self._store_decisions(job, answered, reply)
        if reply.refusal and reply.refusal.cause is Cause.TRANSIENT:
            job.put_back(rest[1:])
            self._postpone(job, rest[0], reply.refusal)
        else:
            job.put_back(rest)
        return len(answered)

    def _store_decisions(self, job: Job, turns: range, reply: Reply) -> None:
        assert reply.setup
        entrant, outcomes = job.entrant, list(reply.outcomes)
        if failures := job.retries.answered(turns[0]):  # a retry always goes out alone
            outcomes[0] = outcomes[0]._replace(attempts=1 + failures)
        positions, boards = self._order.positions(turns), self._order.boards(turns)
        rows = list(map(DecisionRow, turns, positions, boards, outcomes))
        entrant.add_decisions(job.seed, rows, reply.setup.batch_size)
        # A costly engine gets no latency pass. Only a whole, first attempt shows its latency.
        is_first_seed = job.seed == entrant.launch.seed
        if entrant.traits.costly and is_first_seed and len(rows) == 1 and not failures:
            board, outcome = boards[0], outcomes[0]
            self._store.add_latency(entrant.id, board, outcome, reply.machine, is_alone=False)

    def _postpone(self, job: Job, turn: int, refusal: Refusal) -> None:
        entrant, retries = job.entrant, job.retries
        if not (retries or retries.given_up):
            entrant.warn(f"a board will be asked again, after: {refusal.message}")
        given_up = retries.given_up
        retries.failed(turn, refusal)
        advice = f"The same command asks for the rest. The last failure: {refusal.message}"
        if (refusal.retry_after or 0) > LONGEST_PAUSE:
            entrant.stop(f"was told to wait {refusal.retry_after:,.0f} s. {advice}")
        elif retries.is_hopeless:
            entrant.stop(f"was stopped, as no board gets through. {advice}")
        elif retries.given_up > given_up and not entrant.is_stopped:
            note = f"is not scored on boards that failed {MOST_ATTEMPTS} times. {advice}"
            self._store.note(entrant.id, note)
