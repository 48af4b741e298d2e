"""The first pass of a run: every missing decision, on all workers."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import NamedTuple

from harness.execution.entrant import Entrant
from harness.execution.plan import Plan
from harness.execution.progress import Progress
from harness.execution.retries import LONGEST_PAUSE, MOST_ATTEMPTS
from harness.execution.schedule import Job, Order, least_served
from harness.execution.workers.concurrent import ConcurrentWorker
from harness.execution.workers.messages import Cause, Refusal, Reply, Request
from harness.execution.workers.pool import Pool
from harness.model.outcome import FAULTS
from harness.storage.writer import DecisionRow, Store

_LOOK_EVERY = 0.05  # seconds between looks for retries that have fallen due


class _Claim(NamedTuple):
    """Turns that are out with a worker."""

    job: Job
    turns: range
    sent: float
    is_resumed: bool  # whether parts of the decision were paid for earlier


class _Part(NamedTuple):
    """Something that has been paid for, to be stored at once."""

    job: Job
    board: str
    text: str


class Deciding:
    """Keeps the pool busy, and stores what comes back.

    Beside the pool, the jobs of concurrent engines go one after another, each in one process of
    this machine. So a server never gets more requests at once than one engine's limit.
    """

    def __init__(
        self, jobs: Sequence[Job], plan: Plan, pool: Pool, store: Store, progress: Progress
    ) -> None:
        self._order, self._first_seed = Order(plan.suite), plan.seed
        self._pool, self._store, self._progress = pool, store, progress
        self._pooled = deque(job for job in jobs if not job.entrant.traits.concurrency)
        self._concurrent = deque(job for job in jobs if job.entrant.traits.concurrency)
        self._concurrent_worker: ConcurrentWorker | None = None
        self._running: dict[Future[Reply], _Claim] = {}
        self._arrivals: SimpleQueue[Future[Reply] | _Part] = SimpleQueue()

    def run(self) -> None:
        try:
            while self._pooled or self._concurrent:
                self._feed_pool()
                self._feed_concurrent_worker()
                if self._pooled or self._concurrent:
                    self._record(self._arrived(within=_LOOK_EVERY))
                self._store.commit(only_if_due=True)
        finally:
            if self._concurrent_worker:
                self._concurrent_worker.kill()
                self._record([each for each in self._arrived(0) if isinstance(each, _Part)])
        self._store.commit()
        self._pool.close_idle()

    def _feed_pool(self) -> None:
        while self._pooled and self._pooled[0].is_finished:
            self._pooled.popleft()
        busy = sum(not claim.job.entrant.traits.concurrency for claim in self._running.values())
        for _ in range(self._pool.slots - busy):
            if job := least_served(self._pooled):
                self._submit(job)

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

    def _submit(self, job: Job, worker: ConcurrentWorker | None = None) -> None:
        turns = job.claim()
        boards, parts = self._order.boards(turns), []
        if worker:
            [board] = boards
            parts = self._store.parts(job.entrant.id, job.seed, board)
            future = worker.submit(
                board, parts, lambda text: self._arrivals.put(_Part(job, board, text))
            )
        else:
            future = self._pool.submit(Request(job.launch, boards))
        self._running[future] = _Claim(job, turns, monotonic(), bool(parts))
        job.requests_out += 1
        future.add_done_callback(self._arrivals.put)

    def _arrived(self, within: float) -> list[Future[Reply] | _Part]:
        arrivals: list[Future[Reply] | _Part] = []
        with suppress(Empty):
            while True:
                arrivals.append(self._arrivals.get(timeout=0 if arrivals else within))
        return arrivals

    def _record(self, arrivals: Sequence[Future[Reply] | _Part]) -> None:
        is_paid_for = False
        for arrival in arrivals:
            if isinstance(arrival, _Part):
                job, board, text = arrival
                self._store.add_part(job.entrant.id, job.seed, board, text)
            else:
                claim, reply = self._running.pop(arrival), arrival.result()
                job, count = claim.job, self._record_reply(claim, reply)
                job.entrant.note_pace(reply, monotonic() - claim.sent)
                self._progress.advance(count, job.entrant.label, self._pool.slots)
                job.requests_out -= 1
            is_paid_for |= job.entrant.traits.costly
        if is_paid_for:
            self._store.commit()

    def _record_reply(self, claim: _Claim, reply: Reply) -> int:
        """Returns how many decisions it held."""
        job, turns, refusal = claim.job, claim.turns, reply.refusal
        if not job.entrant.accepts(reply):
            return 0
        answered, rest = turns[: len(reply.outcomes)], turns[len(reply.outcomes) :]
        if answered:
            self._store_decisions(job, answered, reply, claim.is_resumed)
        if refusal and refusal.cause in (Cause.TRANSIENT, Cause.REJECTED):
            job.put_back(rest[1:])
            self._postpone(job, rest[0], refusal)
        else:
            job.put_back(rest)
        return len(answered)

    def _store_decisions(self, job: Job, turns: range, reply: Reply, is_resumed: bool) -> None:
        assert reply.setup
        entrant, outcomes = job.entrant, list(reply.outcomes)
        if failures := job.retries.answered(turns[0]):  # a retry always goes out alone
            outcomes[0] = outcomes[0]._replace(attempts=1 + failures)
        if is_resumed:
            outcomes[0] = outcomes[0]._replace(seconds=None)
        positions, boards = self._order.positions(turns), self._order.boards(turns)
        rows = list(map(DecisionRow, turns, positions, boards, outcomes))
        entrant.add_decisions(job.seed, rows, reply.setup.batch_size)
        if not entrant.traits.costly or len(rows) > 1:
            return
        [board], [outcome] = boards, outcomes
        if outcome.status not in FAULTS:  # or else --retry-faults will need them
            self._store.forget_parts(entrant.id, job.seed, board)
        # A costly engine gets no latency pass. Only a whole, first attempt shows its latency.
        if job.seed == self._first_seed and not (failures or is_resumed):
            self._store.add_latency(entrant.id, board, outcome, reply.machine, is_alone=False)

    def _postpone(self, job: Job, turn: int, refusal: Refusal) -> None:
        entrant, retries = job.entrant, job.retries
        advice = f"The same command asks for the rest. The last failure: {refusal.message}"
        if refusal.cause is Cause.REJECTED:
            retries.drop(turn)
            self._leave(entrant, turn, f"were rejected. {advice}", is_rejected=True)
            return
        if not (retries or retries.given_up):
            entrant.warn(f"a board will be asked again, after: {refusal.message}")
        given_up = retries.given_up
        retries.failed(turn, refusal)
        if retries.given_up > given_up:
            self._leave(entrant, turn, f"failed {MOST_ATTEMPTS} times. {advice}", is_rejected=False)
        if (refusal.retry_after or 0) > LONGEST_PAUSE:
            entrant.stop(f"was told to wait {refusal.retry_after:,.0f} s. {advice}")
        elif retries.is_hopeless:
            entrant.stop(f"was stopped, as no board gets through. {advice}")

    def _leave(self, entrant: Entrant, turn: int, reason: str, is_rejected: bool) -> None:
        """For a resume."""
        self._store.postpone(entrant.id, turn, is_rejected)
        if not entrant.is_stopped:
            self._store.note(entrant.id, f"is not scored on boards that {reason}")
