"""Many boards at once in one process, for an engine that mostly waits on a server."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from harness.execution.workers.clock import TICK, clock
from harness.execution.workers.messages import CannotStart, Cause, Launch, Part, Refusal, Reply
from harness.execution.workers.process import Refused
from harness.execution.workers.worker import Worker
from harness.model.outcome import Outcome
from scenarios.errors import InputError

_LOOK_EVERY = 0.002  # seconds between looks for new boards, while others are out


class _Submission(NamedTuple):
    """A board to ask, with what has been paid for already."""

    board: str
    parts: Sequence[str]
    keep: Callable[[str], None]  # is given each further part
    future: Future[Reply]


@dataclass(frozen=True, slots=True)
class _Question:
    """A board that the engine is thinking about."""

    future: Future[Reply]
    asked: float  # by the clock that leaves suspensions out
    suspended: float  # seconds that the job had been suspended by then


class ConcurrentWorker:
    """Puts each submitted board to the engine at once. The caller limits how many are out."""

    def __init__(self, launch: Launch) -> None:
        self._worker = Worker(launch)
        self._submitted: SimpleQueue[_Submission] = SimpleQueue()
        self._questions: dict[int, _Question] = {}  # by tag
        self._keep: dict[int, Callable[[str], None]] = {}  # a part may come after a timeout
        self._tags = count()
        self._has_stuck_thread = False
        self._is_closing = False
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(
        self, board: str, parts: Sequence[str], keep: Callable[[str], None]
    ) -> Future[Reply]:
        future: Future[Reply] = Future()
        self._submitted.put(_Submission(board, parts, keep, future))
        return future

    def close(self) -> set[str]:
        """Returns the files that the engine has written."""
        self._is_closing = True
        self._thread.join()
        return self._worker.written_files

    def kill(self) -> None:
        self._worker.kill()
        self.close()

    def _run(self) -> None:
        with self._worker:
            while not self._is_closing:
                # A thread cannot be stopped, so its process goes, once the other boards are in.
                if self._has_stuck_thread and not self._questions:
                    self._worker.close(grace=0)
                    self._has_stuck_thread = False
                if not self._has_stuck_thread:
                    self._ask_submitted()
                if self._questions:
                    self._receive()
                    self._expire()

    def _ask_submitted(self) -> None:
        try:
            board, parts, keep, future = self._submitted.get(
                block=not self._questions, timeout=TICK
            )
        except Empty:
            return
        try:
            process = self._worker.process
        except (CannotStart, InputError, OSError) as error:
            failure = self._worker.reply([], None, Refusal(Cause.UNAVAILABLE, str(error)))
            future.set_result(failure)
            while not self._submitted.empty():
                self._submitted.get().future.set_result(failure)
            return
        tag = next(self._tags)
        self._questions[tag] = _Question(future, clock().now(), clock().suspended())
        self._keep[tag] = keep
        process.send("decide_one", board, parts, tag, tag=tag)

    def _receive(self) -> None:
        has_more_to_ask = not (self._submitted.empty() or self._has_stuck_thread)
        try:
            tag, reply = self._worker.process.receive_tagged(0 if has_more_to_ask else _LOOK_EVERY)
        except Refused as refused:
            if refused.refusal.cause is not Cause.TIMEOUT:
                self._give_up(refused.refusal)
        else:
            if tag is not None and isinstance(reply, Part):
                self._keep[tag](reply.text)
            elif tag in self._questions:  # or else it came too late
                del self._keep[tag]
                if not isinstance(reply, Refusal):
                    reply, self._worker.files = reply
                self._finish(tag, reply)

    def _expire(self) -> None:
        too_early = clock().now() - self._worker.timeout
        for tag in [tag for tag, q in self._questions.items() if q.asked < too_early]:
            self._has_stuck_thread = True
            self._finish(tag, Refusal(Cause.TIMEOUT))

    def _give_up(self, death: Refusal) -> None:
        """The process has died. With several boards out, none is known to be the cause."""
        refusal = death if len(self._questions) == 1 else Refusal(Cause.TRANSIENT, death.message)
        for tag in list(self._questions):
            self._finish(tag, refusal)
        self._worker.close(grace=0)

    def _finish(self, tag: int, result: Outcome | Refusal) -> None:
        worker, question = self._worker, self._questions.pop(tag)
        if isinstance(result, Outcome):
            was_suspended = clock().suspended() > question.suspended
            outcome = result._replace(seconds=None) if was_suspended else result
            reply = worker.reply([outcome], worker.setup)
        elif fault := worker.fault(result):
            reply = worker.reply([fault], worker.setup)
        else:
            reply = worker.reply([], worker.setup, result)
        question.future.set_result(reply)
