"""Pools, which carry out the runner's requests: on this machine's cores, or on a Dask cluster."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from operator import methodcaller
from threading import Lock, Timer
from time import monotonic
from typing import Any
from uuid import uuid4

from harness.execution.workers.messages import WRITTEN, CannotStart, Description, Launch, Reply
from harness.execution.workers.worker import Worker
from harness.model.limits import MAX_JOBS
from harness.model.run import RunStopped, usable_cores
from scenarios.errors import InputError

logger = logging.getLogger(__name__)

# The process that has described an engine goes on to play it. If small, it may wait for its turn.
_SMALL = 100 << 20  # bytes
_MOST_WAITING = 16
_CONNECT_TIMEOUT = 10  # seconds
_RECOUNT = 2.0  # seconds between looks at the cluster's size
_IDLE = 5.0  # seconds without a request after which a run's engines close: its client may be dead


class LocalPool:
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
        """How many requests can run at once."""
        return self._jobs

    def describe(self, launch: Launch) -> Future[Description]:
        return self._threads.submit(self._describe, launch)

    def submit(self, launch: Launch, boards: Sequence[str]) -> Future[Reply]:
        return self._threads.submit(self._decide, launch, boards)

    def written_files(self) -> set[tuple[str, str]]:
        """What closed processes have written, as labels and paths. No reply has the last writes."""
        return self._written.copy()

    def close_idle(self) -> None:
        with self._lock:
            idle, self._idle, self._waiting = [*self._idle, *self._waiting], [], []
        for worker in idle:
            self._close(worker)

    def close(self) -> None:
        """End every engine process now."""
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


class ClusterPool:
    """Passes each call to the workers of a Dask scheduler, each of which keeps a `LocalPool`."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--scheduler needs Dask: pip install ".[dask]"') from None
        # The client logs a traceback for each failure that we go on to report in a sentence.
        for name in ("distributed.client", "distributed.batched"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._run = uuid4().hex
        self._threads: dict[str, int] = {}
        self._counted = -_RECOUNT
        self._has_warned = False

    def slots(self) -> int:
        return max(1, sum(self._workers().values()))

    def describe(self, launch: Launch) -> Future[Description]:
        return self._submit(methodcaller("describe", launch), [])

    def submit(self, launch: Launch, boards: Sequence[str]) -> Future[Reply]:
        # Timed boards all go to one worker while it lives, so that engines meet the same machine.
        first = sorted(self._workers())[:1] if launch.warm_up else []
        return self._submit(methodcaller("submit", launch, boards), first)

    def close_idle(self) -> None:
        self._on_every_worker("close_idle", timeout=10)

    def written_files(self) -> set[tuple[str, str]]:
        return set().union(*filter(None, self._on_every_worker("written_files", timeout=1)))

    def close(self) -> None:
        self._on_every_worker("close", timeout=1)
        with suppress(Exception):
            self._client.close(timeout=1)

    def _workers(self) -> dict[str, int]:
        """Each worker's threads. Workers may join and leave during a run."""
        if monotonic() - self._counted > _RECOUNT:
            try:
                self._threads = self._client.nthreads()
            except Exception as error:
                raise _lost(error) from None
            self._counted = monotonic()
            if not self._threads and not self._has_warned:
                logger.warning("The cluster has no workers. Waiting for one.")
            self._has_warned = not self._threads
        return self._threads

    def _submit(self, call: methodcaller, workers: list[str]) -> Future[Any]:
        self._workers()
        placement = {"workers": workers, "allow_other_workers": True} if workers else {}
        try:
            remote = self._client.submit(_call_pool, self._run, call, pure=False, **placement)
        except Exception as error:
            raise _lost(error) from None
        # Not a done-callback: Dask runs those on a thread that Python waits for at exit, and there
        # a fetch that began as the client closed would never end.
        return asyncio.run_coroutine_threadsafe(_fetch(remote), self._client.loop.asyncio_loop)

    def _on_every_worker(self, method: str, timeout: float) -> list[Any]:
        with suppress(Exception):  # a worker that cannot be told closes its engines once idle
            by_worker = self._client.run(
                _tell_pool, self._run, method, on_error="ignore", callback_timeout=timeout
            )
            return list(by_worker.values())
        return []


Pool = LocalPool | ClusterPool


async def _fetch(remote: Awaitable[object]) -> object:
    try:
        result = await remote
    except BaseException as error:  # Dask's cancellations are not all Exceptions
        raise _lost(error) from None
    if isinstance(result, Exception):
        raise result
    return result


def _lost(error: BaseException) -> RunStopped:
    return RunStopped(f"The Dask cluster failed: {type(error).__name__}: {error}")


# The rest runs on the Dask workers, with a pool for each run.

_pools: dict[str, LocalPool] = {}
_idle_timers: dict[str, Timer] = {}
_lock = Lock()


def _call_pool(run: str, call: methodcaller) -> object:
    with _lock:
        pool = _pools.setdefault(run, LocalPool(MAX_JOBS))  # Dask's threads are the limit
    try:
        return call(pool).result()
    except (CannotStart, InputError) as error:
        return error  # a result, so that the worker does not log it as its own failure
    finally:
        with _lock:
            if timer := _idle_timers.get(run):
                timer.cancel()
            timer = _idle_timers[run] = Timer(_IDLE, pool.close_idle)
            timer.daemon = True
            timer.start()


def _tell_pool(run: str, method: str) -> object:
    return getattr(_pools[run], method)() if run in _pools else None
