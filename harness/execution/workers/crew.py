"""The workers of one machine."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from threading import Lock

from harness.execution.workers.messages import (
    WRITTEN,
    CannotStart,
    Description,
    Launch,
    Reply,
    Request,
)
from harness.execution.workers.worker import Worker


class Crew:
    """Keeps engines set up between requests. Each calling thread gets a worker to itself."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._written: defaultdict[str, set[str]] = defaultdict(set)  # by closed workers, by label
        self._is_killed = False
        self._lock = Lock()

    def describe(self, launch: Launch) -> Description:
        worker = self._take(launch)
        try:
            return worker.describe()
        finally:
            self._release(worker)

    def decide(self, request: Request) -> Reply:
        worker = self._take(request.launch)
        try:
            reply = worker.decide(request.boards, request.one_by_one)
        finally:
            self._release(worker)
        written = self.written_files().get(request.launch.spec.label, ())
        return replace(reply, files={**reply.files, **dict.fromkeys(written, WRITTEN)})

    def written_files(self) -> dict[str, set[str]]:
        """The files that each engine's closed workers have written, by label."""
        with self._lock:
            return {label: set(paths) for label, paths in self._written.items()}

    def close_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            self._close(worker)

    def kill_all(self) -> None:
        with self._lock:
            self._is_killed = True
            for worker in [*self._busy, *self._idle]:
                worker.kill()
        self.close_idle()

    def _take(self, launch: Launch) -> Worker:
        """An idle worker for this launch, or else a new one in the place of the longest idle."""
        with self._lock:
            if self._is_killed:
                raise CannotStart("the run was stopped")
            matching = [worker for worker in self._idle if worker.launch == launch]
            worker = matching[0] if matching else Worker(launch)
            taken = next(iter(matching or self._idle), None)
            if taken:
                self._idle.remove(taken)
            self._busy.add(worker)
        if taken and taken is not worker:
            self._close(taken)
        return worker

    def _close(self, worker: Worker) -> None:
        worker.close()
        if written := worker.written_files:
            with self._lock:
                self._written[worker.launch.spec.label] |= written

    def _release(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if worker.has_started and not self._is_killed:
                self._idle.append(worker)
                return
        worker.close()
