"""Pools: where the runner's requests are carried out."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import Protocol, Self

from harness.execution.workers.messages import WRITTEN, CannotStart, Description, Launch, Reply
from harness.execution.workers.worker import Worker
from harness.model.provenance import usable_cores

# The process that has described an engine goes on to play it. If small, it may wait for its turn.
_SMALL = 100 << 20  # bytes
_MOST_WAITING = 16


class Pool(Protocol):
    """Runs requests on this machine or on a cluster."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill_all()

    def slots(self) -> int:
        """How many requests can run at once."""

    def describe(self, launch: Launch) -> Future[Description]: ...

    def submit(self, launch: Launch, boards: Sequence[str]) -> Future[Reply]: ...

    def close_idle(self) -> None:
        """Close the engine processes that have no request."""

    def written_files(self) -> set[tuple[str, str]]:
        """What closed processes have written, as labels and paths. No reply has the last writes."""

    def kill_all(self) -> None:
        """End every engine process now."""


class LocalPool(Pool):
    """This machine's cores. Engines stay set up between requests, and a thread waits on each."""

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = usable_cores() if jobs is None else jobs
        self._threads = ThreadPoolExecutor(self._jobs)
        self._idle: list[Worker] = []
        self._waiting: list[Worker] = []  # loaded, and not yet set up
        self._busy: set[Worker] = set()
        self._written: set[tuple[str, str]] = set()
        self._is_killed = False
        self._lock = Lock()

    def slots(self) -> int:
        return self._jobs

    def describe(self, launch: Launch) -> Future[Description]:
        return self._threads.submit(self._describe, launch)

    def submit(self, launch: Launch, boards: Sequence[str]) -> Future[Reply]:
        return self._threads.submit(self._decide, launch, boards)

    def written_files(self) -> set[tuple[str, str]]:
        return self._written.copy()

    def close_idle(self) -> None:
        with self._lock:
            idle, self._idle, self._waiting = [*self._idle, *self._waiting], [], []
        for worker in idle:
            self._close(worker)

    def kill_all(self) -> None:
        with self._lock:
            self._is_killed = True
            for worker in [*self._busy, *self._idle, *self._waiting]:
                worker.kill()
        self.close_idle()
        self._threads.shutdown(cancel_futures=True)

    def _describe(self, launch: Launch) -> Description:
        worker = self._take(launch)
        try:
            return worker.loaded or worker.describe()
        finally:
            self._release(worker)

    def _decide(self, launch: Launch, boards: Sequence[str]) -> Reply:
        worker, label = self._take(launch), launch.spec.label
        try:
            reply = worker.decide(boards)
        finally:
            self._release(worker)
        written = {path: WRITTEN for by, path in self.written_files() if by == label}
        return reply._replace(files={**reply.files, **written})

    def _take(self, launch: Launch) -> Worker:
        """An idle worker for this launch, or else a new one in the place of the longest idle."""
        with self._lock:
            if self._is_killed:
                raise CannotStart("the run was stopped")
            able = (worker for worker in self._idle + self._waiting if worker.can_serve(launch))
            worker = next(able, None) or Worker(launch)
            worker.launch = launch
            if worker in self._waiting:
                self._waiting.remove(worker)
            taken = worker if worker in self._idle else next(iter(self._idle), None)
            if taken:
                self._idle.remove(taken)
            self._busy.add(worker)
        if taken and taken is not worker:
            self._close(taken)
        return worker

    def _close(self, worker: Worker) -> None:
        worker.close()
        written = [path for path, use in worker.files.items() if use == WRITTEN]
        self._written.update([(worker.launch.spec.label, path) for path in written])

    def _release(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if (worker.has_started or worker.loaded) and not self._is_killed:
                is_small = worker.loaded and worker.loaded.peak_bytes < _SMALL
                may_wait = is_small and len(self._waiting) < _MOST_WAITING
                (self._waiting if may_wait else self._idle).append(worker)
                return
        worker.close()
