"""Pools: where the runner's requests are carried out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from harness.execution.workers.crew import Crew
from harness.execution.workers.messages import Description, Launch, Reply, Request


class Pool(ABC):
    """Runs requests on this machine or on a cluster."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill_all()

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many requests can run at once."""

    @abstractmethod
    def describe(self, launch: Launch) -> Future[Description]: ...

    @abstractmethod
    def submit(self, request: Request) -> Future[Reply]: ...

    @abstractmethod
    def close_idle(self) -> None:
        """Close the engine processes that have no request."""

    @abstractmethod
    def written_files(self) -> dict[str, set[str]]:
        """By label, what closed processes have written. No reply tells of their last writes."""

    @abstractmethod
    def kill_all(self) -> None:
        """End every engine process now."""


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

    def submit(self, request: Request) -> Future[Reply]:
        return self._threads.submit(self._crew.decide, request)

    def close_idle(self) -> None:
        self._crew.close_idle()

    def written_files(self) -> dict[str, set[str]]:
        return self._crew.written_files()

    def kill_all(self) -> None:
        self._crew.kill_all()
        self._threads.shutdown(cancel_futures=True)
