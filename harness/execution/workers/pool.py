"""Pools: where the runner's tasks are carried out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import Self

from harness.execution.workers.messages import CannotStart, Description, Launch
from harness.execution.workers.worker import Worker
from harness.model.machine import Machine, this_machine
from harness.model.outcome import Outcome
from harness.model.setup import Setup
from scenarios.board import InputError


@dataclass(frozen=True, slots=True)
class Task:
    launch: Launch
    boards: Sequence[str]
    alone: bool = False  # one board at a time, to be timed


@dataclass(frozen=True, slots=True)
class Reply:
    outcomes: list[Outcome]  # of the task's first boards; the others are still to do
    machine: Machine
    setup: Setup  # of the process that the task began on


class Pool(ABC):
    """Runs tasks on this machine or on a cluster."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def describe(self, launch: Launch) -> Future[Description]: ...

    @abstractmethod
    def submit(self, task: Task) -> Future[Reply]: ...

    @abstractmethod
    def rest(self) -> None:
        """Close the idle engine processes."""

    @abstractmethod
    def close(self) -> None:
        """End every engine process now."""


class Crew:
    """One machine's workers. Any thread may call it, and gets a worker to itself."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._is_dismissed = False
        self._lock = Lock()

    def describe(self, launch: Launch) -> Description:
        worker = self._take(launch)
        try:
            return worker.describe()
        finally:
            self._release(worker)

    def perform(self, task: Task) -> Reply:
        worker = self._take(task.launch)
        try:
            setup = worker.start()
            return Reply(worker.decide(task.boards, task.alone), this_machine(), setup)
        except InputError as error:  # the run has begun, so the other engines go on
            raise CannotStart(str(error)) from None
        finally:
            self._release(worker)

    def rest(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.close()

    def dismiss(self) -> None:
        with self._lock:
            self._is_dismissed = True
            for worker in [*self._busy, *self._idle]:
                worker.kill()
        self.rest()

    def _take(self, launch: Launch) -> Worker:
        """An idle worker for this launch, or else a new one in the place of an idle one."""
        with self._lock:
            if self._is_dismissed:
                raise CannotStart("the run was stopped")
            self._idle.sort(key=lambda worker: worker.launch == launch)
            idle = self._idle.pop() if self._idle else None
            worker = idle if idle and idle.launch == launch else Worker(launch)
            self._busy.add(worker)
        if idle and idle is not worker:
            idle.close()
        return worker

    def _release(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if worker.setup and not self._is_dismissed:
                self._idle.append(worker)
                return
        worker.close(grace=0)


class LocalPool(Pool):
    """This machine's cores. Each thread only waits on an engine process."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._crew = Crew()

    @property
    def slots(self) -> int:
        return self._jobs

    def describe(self, launch: Launch) -> Future[Description]:
        return self._threads.submit(self._crew.describe, launch)

    def submit(self, task: Task) -> Future[Reply]:
        return self._threads.submit(self._crew.perform, task)

    def rest(self) -> None:
        self._crew.rest()

    def close(self) -> None:
        self._crew.dismiss()
        self._threads.shutdown(cancel_futures=True)
