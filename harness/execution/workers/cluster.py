"""A pool on a Dask cluster. Each Dask thread tends an engine process, as a local thread would."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from operator import methodcaller
from threading import Lock, Timer
from time import monotonic
from typing import Any
from uuid import uuid4

from harness.execution.workers.messages import CannotStart, Description, Launch, Reply
from harness.execution.workers.pool import LocalPool, Pool
from harness.model.limits import MAX_JOBS
from harness.model.run import RunStopped
from scenarios.errors import InputError

logger = logging.getLogger(__name__)

_CONNECT_TIMEOUT = 10  # seconds
_RECOUNT = 2.0  # seconds between looks at the cluster's size
_IDLE = 5.0  # seconds without a request after which a run's engines close: its client may be dead


class ClusterPool(Pool):
    """The workers of the scheduler at an address."""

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

    def kill_all(self) -> None:
        self._on_every_worker("kill_all", timeout=1)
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


# The rest runs on the Dask workers, each of which keeps a local pool for each run.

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
