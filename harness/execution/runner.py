"""Carrying out a plan: enrol the engines, have them decide, then time them."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from engines.counters import describe_counters
from harness.execution.deciding import Deciding
from harness.execution.entrant import Entrant
from harness.execution.loading import load_entrants, require_transfer
from harness.execution.plan import Plan
from harness.execution.progress import Progress, counted
from harness.execution.resuming import enrol, require_same_answers
from harness.execution.schedule import Order, jobs_of, requests_left
from harness.execution.timing import Timing
from harness.execution.verdict import hint
from harness.execution.workers.cluster import ClusterPool
from harness.execution.workers.messages import CannotStart
from harness.execution.workers.pool import LocalPool, Pool
from harness.execution.workers.worker import Worker
from harness.model.run import RunStopped
from harness.storage import database
from harness.storage.writer import Store
from scenarios.board import Board

logger = logging.getLogger(__name__)

_LARGE_RUN = 1_000_000  # decisions
_BYTES_A_DECISION = 100  # in the store, roughly
_BOARDS_TO_DIAGNOSE = 200
_PAID_FOR = ("tokens", "cost_usd")  # how the names of such counters end


def execute(
    plan: Plan, folder: Path, command: str, jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Do whatever part of the plan the folder's store lacks."""
    with ClusterPool(scheduler) if scheduler else LocalPool(jobs) as pool:
        entrants = load_entrants(plan, pool)
        require_transfer(entrants, plan, pool)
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
            for entrant in entrants:
                _sum_up(entrant, plan, store)


def _enrol(entrants: Sequence[Entrant], plan: Plan, pool: Pool, store: Store) -> None:
    """Enter the engines in the store: all of them, or none if one conflicts with it."""
    for entrant in entrants:
        enrol(entrant, plan, store)
    for entrant in entrants:
        require_same_answers(entrant, plan, pool, store)
        if plan.retry_faults and not entrant.is_stopped:
            store.forget_failed_timings(entrant.id)
    store.commit()


def _decide_and_time(entrants: Sequence[Entrant], plan: Plan, pool: Pool, store: Store) -> None:
    by_entrant = {each: jobs_of(each, plan, store) for each in entrants if not each.is_stopped}
    jobs = sorted(chain(*by_entrant.values()), key=lambda job: job.rank)
    missing = sum(job.turns_left for job in jobs)
    _announce(missing, stored=len(by_entrant) * plan.seeds * len(plan.suite) - missing)
    for entrant in by_entrant:
        if entrant.traits.costly:
            count = requests_left(by_entrant[entrant], Order(plan.suite), store)
            logger.warning(f"{entrant.label} will make {counted(count, 'request')}.")
    timing = Timing(plan, pool, store)
    progress = Progress(jobs, {entrant: len(timing.untimed(entrant)) for entrant in entrants})
    progress.begin("Deciding", missing)
    Deciding(jobs, plan, pool, store, progress).run()
    timing.run(entrants, progress)


def _announce(missing: int, stored: int) -> None:
    if stored:
        logger.info(f"{stored:,} decisions are stored already; {missing:,} to go.")
    if missing >= _LARGE_RUN:
        logger.warning(
            f"This is a large run: {missing:,} decisions, and about "
            f"{missing * _BYTES_A_DECISION / 1e9:.1f} GB on disk. Ctrl-C stops it and loses "
            "nothing; --suite sample:N is smaller."
        )


def _finish(entrants: Sequence[Entrant], pool: Pool, store: Store) -> None:
    store.commit()
    written = pool.written_files()
    pool.kill_all()
    for entrant in entrants:
        entrant.note_written_files(written.get(entrant.label, set()))
    store.commit()


def _sum_up(entrant: Entrant, plan: Plan, store: Store) -> None:
    """Log any hint of a slip in its interface, and what it has cost if someone pays for it."""
    rows = store.first_answers(entrant.id, plan.seed, _BOARDS_TO_DIAGNOSE)
    if text := hint({Board(row.board, plan.suite.game): row.outcome for row in rows}):
        logger.warning("%s: %s", entrant.label, text)
    names = {name for row in rows for name in row.outcome.costs or ()}
    if not (entrant.traits.costly or any(name.endswith(_PAID_FOR) for name in names)):
        return
    decisions, totals = store.totals(entrant.id)
    figures = []
    for counter in describe_counters(totals, entrant.traits.counters):
        total, count = totals[counter.name]
        if not counter.is_share:
            partly = f" (reported for {count:,})" if count < decisions else ""
            figures.append(f"{counter.title}: {round(total, 9):,.12g}{partly}.")
    if figures:
        whole = counted(decisions, "stored decision")
        logger.info(f"{entrant.label}, in all of its {whole}. {' '.join(figures)}")


class Forecast(NamedTuple):
    """What one engine has left to do."""

    engine: str
    decisions: int
    requests: int | None  # None unless it is costly
    prompt: str | None  # all that it would send for one board, if it can say
    problem: str | None  # why it could not start

    def __str__(self) -> str:
        count = counted(self.decisions, "decision")
        if self.requests is not None:
            count = f"{counted(self.requests, 'request')}, for {count}"
        problem = f"\nBut it could not start: {self.problem}" if self.problem else ""
        prompt = f"\nOne request:\n\n{self.prompt}\n" if self.prompt else ""
        return f"{self.engine} would make {count}.{problem}{prompt}"


def forecast(plan: Plan, folder: Path, jobs: int | None) -> list[Forecast]:
    """It works on a copy of the folder's store, and refuses a changed engine as a run would."""
    with LocalPool(jobs) as pool:
        entrants = load_entrants(plan, pool)
    with TemporaryDirectory() as scratch:
        for file in folder.glob(f"{database.FILE_NAME}*"):  # with a killed run's journal
            shutil.copyfile(file, Path(scratch, file.name))
        with database.writing(Path(scratch)) as connection:
            store = Store(connection, folder)
            store.begin(plan.header, plan.suite, command="")
            return [_forecast(entrant, plan, store) for entrant in entrants]


def _forecast(entrant: Entrant, plan: Plan, store: Store) -> Forecast:
    enrol(entrant, plan, store)
    jobs, order = jobs_of(entrant, plan, store), Order(plan.suite)
    requests = prompt = None
    if entrant.traits.costly:
        requests = requests_left(jobs, order, store)
        try:
            with Worker(entrant.launch(plan.seed)) as worker:
                prompt = worker.request_text(order.boards(range(1))[0])
        except CannotStart as error:
            raise RunStopped(f"{entrant.label} could not start: {error}") from None
    decisions = sum(len(turns) for job in jobs for turns in job.pending)
    return Forecast(entrant.label, decisions, requests, prompt, entrant.description.unavailable)
