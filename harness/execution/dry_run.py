"""What a run would ask of each engine, found without asking or storing anything."""

from __future__ import annotations

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.execution.entrant import Entrant
from harness.execution.loading import load_entrants
from harness.execution.plan import Plan
from harness.execution.progress import counted
from harness.execution.resuming import enrol
from harness.execution.schedule import Order, jobs_of, requests_left
from harness.execution.workers.messages import CannotStart
from harness.execution.workers.pool import LocalPool
from harness.execution.workers.worker import Worker
from harness.model.run import RunStopped
from harness.storage import database
from harness.storage.writer import Store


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
