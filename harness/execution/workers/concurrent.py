"""Many boards at once in one process, for an engine that mostly waits on a server."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from queue import Empty, SimpleQueue
from threading import Thread

from harness.execution.workers.messages import CannotStart, Cause, FileUse, Launch, Refusal, Reply
from harness.execution.workers.process import TICK, Refused, clock
from harness.execution.workers.worker import Worker
from harness.model.outcome import Outcome
from scenarios.errors import InputError

_LOOK_EVERY = 0.002  # seconds between looks for new boards, while others are out


@dataclass
class _Question:
    """A board to ask, with what has been paid for already."""

    board: str
    parts: Sequence[str]
    keep: Callable[[str], None]  # is given each further part
    future: Future[Reply] = field(default_factory=Future)
    asked: float = 0.0  # by the clock that leaves suspensions out
    suspended: float = 0.0  # seconds that the job had been suspended by then


class ConcurrentWorker:
    """Puts each submitted board to the engine at once. The caller limits how many are out."""

    def __init__(self, launch: Launch) -> None:
        self._worker = Worker(launch)
        self._submitted: SimpleQueue[_Question] = SimpleQueue()
        self._questions: dict[int, _Question] = {}  # those that are out, by tag
        self._keep: dict[int, Callable[[str], None]] = {}  # a part may come after a timeout
        self._tags = count()
        self._has_stuck_thread = self._is_closing = False
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, board: str, parts: list[str], keep: Callable[[str], None]) -> Future[Reply]:
        self._submitted.put(question := _Question(board, parts, keep))
        return question.future

    def close(self, at_once: bool = False) -> dict[str, FileUse]:
        """Returns the files that the engine has used."""
        if at_once:
            self._worker.kill()
        self._is_closing = True
        self._thread.join()
        return self._worker.files

    def _run(self) -> None:
        with self._worker:
            while not self._is_closing:
                # A thread cannot be stopped, so its process goes, once the other boards are in.
                if self._has_stuck_thread and not self._questions:
                    self._worker.close(grace=0)
                    self._has_stuck_thread = False
                if not self._has_stuck_thread:
                    with suppress(Empty):
                        self._ask(self._submitted.get(block=not self._questions, timeout=TICK))
                if self._questions:
                    self._receive()
                    self._expire()

    def _ask(self, question: _Question) -> None:
        try:
            process = self._worker.process
        except (CannotStart, InputError, OSError) as error:
            failure = self._worker.reply([], None, Refusal(Cause.UNAVAILABLE, str(error)))
            question.future.set_result(failure)
            while not self._submitted.empty():
                self._submitted.get().future.set_result(failure)
            return
        tag = next(self._tags)
        question.asked, question.suspended = clock().now(), clock().suspended()
        self._questions[tag], self._keep[tag] = question, question.keep
        process.send("decide_one", question.board, question.parts, tag, tag=tag)

    def _receive(self) -> None:
        has_more_to_ask = not (self._submitted.empty() or self._has_stuck_thread)
        try:
            tag, reply = self._worker.process.receive_tagged(0 if has_more_to_ask else _LOOK_EVERY)
        except Refused as refused:
            if refused.refusal.cause is not Cause.TIMEOUT:
                self._give_up(refused.refusal)
            return
        if tag is not None and isinstance(reply, str):
            self._keep[tag](reply)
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
        if isinstance(result, Refusal):
            result = worker.fault(result) or result
        elif clock().suspended() > question.suspended:
            result = result._replace(seconds=None)
        outcomes, refusal = ([], result) if isinstance(result, Refusal) else ([result], None)
        question.future.set_result(worker.reply(outcomes, worker.setup, refusal))
