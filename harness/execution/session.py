"""One engine, asked board by board, for the commands that store nothing."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from time import sleep

from harness.execution.plan import NO_LEARNER, Training
from harness.execution.scheduling import LONGEST_PAUSE, MOST_ATTEMPTS, pause_after
from harness.execution.workers.messages import CannotStart, Cause, Evidence, Launch, Refusal
from harness.execution.workers.worker import Worker
from harness.model.outcome import Outcome
from harness.model.run import RunStopped
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.suites import Suite

logger = logging.getLogger(__name__)


class Session:
    """A running engine. Its methods raise `RunStopped` if it cannot go on."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.batch_size = worker.start().batch_size
        self.traits = worker.traits
        self.warnings: list[str] = []  # each is logged too
        self._warn(worker.take_warnings())

    def ask(self, board: str) -> Outcome:
        return self.ask_many([board])[0]

    def ask_many(self, boards: Sequence[str]) -> list[Outcome]:
        """In batches, if the engine takes them."""
        outcomes: list[Outcome] = []
        attempts = 0
        while len(outcomes) < len(boards):
            reply = self._worker.decide(boards[len(outcomes) :])
            self._warn(reply.warnings)
            outcomes += reply.outcomes
            if reply.refusal:
                attempts = self._wait_or_stop(reply.refusal, attempts)
        return outcomes

    def explain(self, board: str) -> Evidence:
        attempts = 0
        while isinstance(evidence := self._worker.explain(board), Refusal):
            attempts = self._wait_or_stop(evidence, attempts)
        self._warn(self._worker.take_warnings())
        return evidence

    def _wait_or_stop(self, refusal: Refusal, attempts: int) -> int:
        """Returns how many attempts have now failed in a row."""
        attempts = 0 if refusal.made_progress else attempts + 1
        pause, is_passing = pause_after(attempts, refusal), refusal.cause is Cause.TRANSIENT
        if not is_passing or attempts >= MOST_ATTEMPTS or pause > LONGEST_PAUSE:
            raise RunStopped(f"{self._worker.launch.spec.label} stopped: {refusal.message}")
        self._warn([f"will be asked again: {refusal.message}"])
        sleep(pause)
        return attempts

    def _warn(self, warnings: Sequence[str]) -> None:
        for warning in warnings:
            if warning not in self.warnings:
                self.warnings.append(warning)
                logger.warning("%s: %s", self._worker.launch.spec.label, warning)


@contextmanager
def started(launch: Launch) -> Iterator[Session]:
    game = launch.game
    with Worker(launch) as worker:
        try:
            if (count := worker.describe().examples) is not None:
                boards = [Board(launch.held_out, game)] if launch.held_out else []
                training = Training(launch.train_game or game, Suite.of("held out", game, boards))
                worker.launch = replace(launch, examples=training.pickled(count, launch.seed))
            elif launch.train_game:
                raise InputError(NO_LEARNER)
            yield Session(worker)
        except CannotStart as error:
            raise RunStopped(f"{launch.spec.label} could not start: {error}") from None
