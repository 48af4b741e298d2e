"""Carrying out a plan, or saying what that would take."""

import logging
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from engines.counters import describe_counters
from harness.execution.asking import ask_all
from harness.execution.enrolling import enrol, require_same_answers
from harness.execution.loading import load_entrants, require_transfer
from harness.execution.plan import Plan
from harness.execution.recording import Recorder
from harness.execution.scheduling import Job, Order, jobs_of, requests_left
from harness.execution.verdict import hint
from harness.execution.workers.messages import CannotStart
from harness.execution.workers.pool import ClusterPool, LocalPool, Pool
from harness.execution.workers.worker import Worker
from harness.model.run import RunStopped
from harness.storage import database
from harness.storage.writer import Store
from scenarios.board import Board
from scenarios.errors import counted

logger = logging.getLogger(__name__)

_LARGE_RUN = 1_000_000  # decisions
_BYTES_A_DECISION = 100  # in the store, roughly
_BOARDS_FOR_HINTS = 200
_PAID_FOR = ("tokens", "cost_usd")  # how the names of such counters end


def execute(
    plan: Plan, folder: Path, command: str, jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Do whatever part of the plan the folder's store lacks."""
    pool: Pool = ClusterPool(scheduler) if scheduler else LocalPool(jobs)
    with closing(pool):
        entrants = load_entrants(plan, pool)
        require_transfer(entrants, plan, pool)
        with database.writing(folder) as connection:
            store = Store(connection, folder)
            store.begin(plan.header, plan.suite, command)
            recorders = [enrol(entrant, store, pool) for entrant in entrants]
            work = {each: jobs_of(each, store) for each in recorders if not each.is_stopped}
            for recorder in work:
                if work[recorder]:
                    require_same_answers(recorder, store, pool)
                if plan.retry_faults:
                    store.forget_failed_timings(recorder.id)
            store.commit()  # only now, so that a refusal leaves the store as it was
            _announce(work, plan, store)
            try:
                ask_all(work, plan, pool, store)
            except KeyboardInterrupt:
                _finish(recorders, pool, store)
                raise
            _finish(recorders, pool, store)
            for recorder in recorders:
                _sum_up(recorder, store)


def _announce(work: dict[Recorder, list[Job]], plan: Plan, store: Store) -> None:
    missing = sum(job.turns_left for jobs in work.values() for job in jobs)
    if stored := len(work) * plan.seeds * len(plan.suite) - missing:
        logger.info(f"{stored:,} decisions are stored already; {missing:,} to go.")
    if missing >= _LARGE_RUN:
        logger.warning(
            f"This is a large run: {missing:,} decisions, and about "
            f"{missing * _BYTES_A_DECISION / 1e9:.1f} GB on disk. Ctrl-C stops it and loses "
            "nothing; --suite sample:N is smaller."
        )
    for recorder, jobs in work.items():
        if recorder.entrant.traits.costly:
            requests = counted(requests_left(jobs, store), "request")
            logger.warning(f"{recorder.entrant.label} will make {requests}.")


def _finish(recorders: list[Recorder], pool: Pool, store: Store) -> None:
    store.commit()
    written = pool.written_files()
    pool.close()
    for each in recorders:
        each.files.add_written(path for label, path in written if label == each.entrant.label)
    store.commit()


def _sum_up(recorder: Recorder, store: Store) -> None:
    """Log any hint of a slip in an engine's interface, and its costs if someone pays for them."""
    entrant, plan = recorder.entrant, recorder.entrant.plan
    rows = store.first_answers(recorder.id, plan.seed, _BOARDS_FOR_HINTS)
    if text := hint({Board(row.board, plan.suite.game): row.outcome for row in rows}):
        logger.warning("%s: %s", entrant.label, text)
    names = {name for row in rows for name in row.outcome.costs or ()}
    if not (entrant.traits.costly or any(name.endswith(_PAID_FOR) for name in names)):
        return
    decisions, totals = store.totals(recorder.id)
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
    """A dry run. It works on a copy of the store, and refuses a changed engine as a run would."""
    with closing(LocalPool(jobs)) as pool, TemporaryDirectory() as scratch:
        entrants = load_entrants(plan, pool)
        for file in folder.glob(f"{database.FILE_NAME}*"):  # with a killed run's journal
            shutil.copyfile(file, Path(scratch, file.name))
        with database.writing(Path(scratch)) as connection:
            store = Store(connection, folder)
            store.begin(plan.header, plan.suite, command="")
            return [_forecast(enrol(entrant, store, pool), store) for entrant in entrants]


def _forecast(recorder: Recorder, store: Store) -> Forecast:
    entrant, jobs = recorder.entrant, jobs_of(recorder, store)
    requests = prompt = None
    if entrant.traits.costly:
        requests, [board] = requests_left(jobs, store), Order(entrant.plan.suite).boards(range(1))
        try:
            with Worker(entrant.launch(entrant.plan.seed)) as worker:
                worker.describe()
                prompt = worker.prepare("request_text", board)
        except CannotStart as error:
            raise RunStopped(f"{entrant.label} could not start: {error}") from None
    decisions = sum(len(turns) for job in jobs for turns in job.pending)
    return Forecast(entrant.label, decisions, requests, prompt, entrant.description.unavailable)
