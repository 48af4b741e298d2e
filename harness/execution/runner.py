"""Carrying out a plan: enrol the engines, have them decide, then time them."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

from harness.execution.deciding import Deciding
from harness.execution.diagnoses import hint
from harness.execution.entrant import Entrant
from harness.execution.loading import load_entrants
from harness.execution.plan import Plan
from harness.execution.progress import Progress
from harness.execution.resuming import require_same_answers
from harness.execution.schedule import Job, Order
from harness.execution.timing import Timing
from harness.execution.workers.cluster import ClusterPool
from harness.execution.workers.pool import LocalPool, Pool
from harness.model.limits import MAX_JOBS, require_whole
from harness.model.provenance import usable_cores
from harness.storage import database
from harness.storage.writer import Store
from scenarios.board import Board

logger = logging.getLogger(__name__)

_LARGE_RUN = 1_000_000  # decisions
_BYTES_A_DECISION = 100  # in the store, roughly
_BOARDS_TO_DIAGNOSE = 200


def execute(
    plan: Plan, folder: Path, command: str, jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Do whatever part of the plan the folder's store lacks."""
    if jobs is not None:
        require_whole("jobs", jobs, 1, MAX_JOBS)
    with ClusterPool(scheduler) if scheduler else LocalPool(jobs or usable_cores()) as pool:
        entrants = load_entrants(plan, pool)
        with database.writing(folder) as connection:
            store = Store(connection, folder)
            store.begin(plan.header, plan.suite, command)
            _enrol(entrants, plan, pool, store)
            try:
                _decide_and_time(entrants, plan, pool, store)
            except KeyboardInterrupt:
                _finish(entrants, pool, store)
                raise
            _finish(entrants, pool, store)
            _give_hints(entrants, plan, store)


def _enrol(entrants: Sequence[Entrant], plan: Plan, pool: Pool, store: Store) -> None:
    """Enter the engines in the store: all of them, or none if one conflicts with it."""
    for entrant in entrants:
        entrant.enrol(store)
    for entrant in entrants:
        require_same_answers(entrant, pool, store)
        if plan.retry_faults and not entrant.is_stopped:
            store.forget_failed_timings(entrant.id)
    store.commit()


def _decide_and_time(entrants: Sequence[Entrant], plan: Plan, pool: Pool, store: Store) -> None:
    size, order = len(plan.suite), Order(plan.suite)
    jobs = [
        Job(entrant, seed, store.missing_turns(entrant.id, seed, size, plan.retry_faults))
        for entrant in entrants
        if not entrant.is_stopped
        for seed in range(plan.seed, plan.seed + plan.seeds)
    ]
    _announce(jobs, size)
    timing = Timing(plan, order, pool, store)
    progress = Progress(jobs, {engine: len(timing.untimed(engine)) for engine in entrants})
    progress.begin("Deciding", sum(job.turns_left for job in jobs))
    Deciding(jobs, order, pool, store, progress).run()
    timing.run(entrants, progress)


def _announce(jobs: Sequence[Job], positions: int) -> None:
    missing = sum(job.turns_left for job in jobs)
    if stored := len(jobs) * positions - missing:
        logger.info(f"{stored:,} decisions are stored already; {missing:,} to go.")
    if missing >= _LARGE_RUN:
        logger.warning(
            f"This is a large run: {missing:,} decisions, and about "
            f"{missing * _BYTES_A_DECISION / 1e9:.1f} GB on disk. Ctrl-C stops it and loses "
            "nothing; --suite sample:N is smaller."
        )
    for engine in dict.fromkeys(job.entrant for job in jobs if job.entrant.traits.costly):
        boards = sum(job.turns_left for job in jobs if job.entrant is engine)
        count = boards * engine.traits.requests
        logger.warning(f"{engine.label} will make {count:,} request{'' if count == 1 else 's'}.")


def _finish(entrants: Sequence[Entrant], pool: Pool, store: Store) -> None:
    store.commit()
    written = pool.written_files()
    pool.kill_all()
    for entrant in entrants:
        entrant.note_written_files(written.get(entrant.label, set()))
    store.commit()


def _give_hints(entrants: Sequence[Entrant], plan: Plan, store: Store) -> None:
    for entrant in entrants:
        rows = store.first_answers(entrant.id, plan.seed, _BOARDS_TO_DIAGNOSE)
        if text := hint({Board(row.board, plan.suite.game): row.outcome for row in rows}):
            logger.warning("%s: %s", entrant.label, text)
