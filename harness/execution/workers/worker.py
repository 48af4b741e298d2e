"""The harness's handle on one engine: a process that is replaced whenever it is in doubt."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import Any, Self

from engines.base import Traits
from harness.execution.workers.messages import (
    CannotStart,
    Cause,
    Description,
    Evidence,
    FileUse,
    Launch,
    Refusal,
    Reply,
)
from harness.execution.workers.process import (
    GRACE,
    SHORTEST_SUSPENSION,
    EngineProcess,
    Refused,
    Relay,
    clock,
)
from harness.model.outcome import Outcome, Status
from harness.model.run import Setup, this_machine
from scenarios.errors import InputError

_EXCEPTIONS = (Cause.ERROR, Cause.BAD_INPUT)
_MOST_BLIND_RESTARTS = 3  # after exceptions, of an engine that has answered nothing yet


class Worker:
    """An engine in a process of its own, which is started on demand."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.setup: Setup | None = None  # of the running process
        self.traits = Traits()  # the engine's own, once it is loaded
        self.loaded: Description | None = None  # of a process that waits to be set up
        self.has_started = False  # whether any process of it has been set up
        self.files: dict[str, FileUse] = {}  # once it is closed, with those written as it closed
        self._relay = Relay(launch.spec)
        self._process: EngineProcess | None = None
        self._last_answer: tuple[str, Outcome] | None = None
        self._is_repeatable = True  # as far as is known
        self._blind_restarts = 0
        self._warnings: list[str] = []
        self._largest_batch = sys.maxsize
        self._is_killed = False
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.close(grace=0 if error else GRACE)

    @property
    def timeout(self) -> float:
        """Seconds for one board."""
        return self.launch.limits.settled(self.traits.timeout).board_seconds

    @property
    def process(self) -> EngineProcess:
        """The running process, set up. Raises `InputError` for a bad spec, and `CannotStart`."""
        self.start()
        assert self._process
        return self._process

    def describe(self) -> Description:
        """Load the engine. Raises `InputError` for a bad spec, and `CannotStart`."""
        self.close()
        with self._lock:
            if self._is_killed:
                raise CannotStart("the run was stopped")
            self._process = EngineProcess(self.launch, self._relay, self._warnings)
        description: Description = self.prepare("load", self.launch)
        self.traits, self.loaded = description.traits, description
        return description

    def can_serve(self, launch: Launch) -> bool:
        """A process that has only been loaded is as good as new, for any seed and label."""
        if self.loaded is None:
            return launch == self.launch
        spec = replace(self.launch.spec, given_label=launch.spec.given_label)
        return (launch.spec, launch.watches_files) == (spec, self.launch.watches_files)

    def start(self) -> Setup:
        """Load the engine and set it up, as far as that is still to do."""
        if self.setup:
            return self.setup
        launch, description, suspended = self.launch, self.loaded, clock().suspended()
        self._relay.label = launch.spec.label
        if description is None or self.prepare("has_changed"):
            description = self.describe()
        self.loaded = None
        if reason := description.unsupported:
            raise InputError(f"{launch.spec.label} cannot play this game: {reason}")
        if description.unavailable:
            raise CannotStart(description.unavailable)
        if launch.fingerprint not in (None, description.fingerprint):
            raise CannotStart("its source or rule files are not those that the run began with")
        self.prepare("setup", launch)
        fit_seconds = None if launch.examples is None else self.prepare("fit", launch.examples)
        setup: Setup = self.prepare("finish_setup", fit_seconds)
        if launch.watches_files:
            self.files = self.prepare("confirm")
        if clock().suspended() > suspended:
            setup = replace(setup, seconds=None, fit_seconds=None)
        self.setup, self.has_started = setup, True
        return setup

    def prepare(self, method: str, *arguments: object) -> Any:
        """Call the handler before any board is asked, within the time limit of set-up."""
        assert self._process
        limit = self.launch.limits.setup_timeout
        try:
            return self._process.call(method, *arguments, timeout=limit)
        except Refused as refused:
            self.close(grace=0)
            cause, message = refused.refusal.cause, refused.refusal.message
            if cause is Cause.TIMEOUT:
                step = "fit" if method == "fit" else "set-up"
                message = f"{step} took more than {limit:g} s (the setup timeout)"
            raise (InputError if cause is Cause.BAD_INPUT else CannotStart)(message) from None

    def decide(self, boards: Sequence[str]) -> Reply:
        """Decide the first boards, up to a fault or for about a second."""
        outcomes: list[Outcome] = []
        setup = None
        try:
            setup = self.start()
            batch_size = 1 if self.launch.warm_up else min(setup.batch_size, self._largest_batch)
            refusal = self._decide(boards, batch_size, outcomes)
        except CannotStart as error:
            refusal = Refusal(Cause.UNAVAILABLE, str(error))
        except InputError as error:
            refusal = Refusal(Cause.BAD_INPUT, str(error))
        return self.reply(outcomes, setup, refusal)

    def explain(self, board: str) -> Evidence | Refusal:
        try:
            evidence: Evidence = self.process.call("explain", board, timeout=self.timeout)
        except Refused as refused:
            outcomes: list[Outcome] = []
            return self._recover(refused.refusal, outcomes) or Evidence(outcomes[0])
        return self._confirm() or evidence

    def reply(self, outcomes: list[Outcome], setup: Setup | None, refusal: Refusal | None) -> Reply:
        return Reply(outcomes, setup, refusal, self.files, self.take_warnings(), this_machine())

    def take_warnings(self) -> list[str]:
        return [self._warnings.pop(0) for _ in range(len(self._warnings))]

    def fault(self, refusal: Refusal) -> Outcome | None:
        """The outcome that a refusal amounts to. None if the board is not to blame."""
        if refusal.cause is Cause.TIMEOUT:
            advice = f". {self.traits.timeout_advice}" if self.traits.timeout_advice else ""
            message = f"no answer within {self.timeout:g} s{advice}"
            return Outcome(Status.TIMEOUT, message=message, seconds=self.timeout)
        is_error = refusal.cause in (*_EXCEPTIONS, Cause.CRASH)
        return Outcome(Status.ERROR, message=refusal.message) if is_error else None

    def close(self, grace: float = GRACE) -> None:
        """End the process, and all that it started. A later call starts another."""
        if process := self._process:
            try:
                if grace and self.setup:
                    with suppress(Refused):
                        self.files = process.call("close", timeout=grace)
            finally:
                self._process = self.loaded = self.setup = None
                process.end(grace)

    def kill(self) -> None:
        """From any thread: make the process end now, and start no other."""
        with self._lock:
            self._is_killed = True
            if process := self._process:
                process.kill()

    def _decide(self, boards: Sequence[str], size: int, outcomes: list[Outcome]) -> Refusal | None:
        """Ask in batches of a size. Add to `outcomes`, so that they outlast any fault."""
        before = len(outcomes)
        try:
            self._ask(boards, size, outcomes)
        except Refused as refused:
            batch = boards[len(outcomes) - before :][:size]
            fault = self.fault(refused.refusal)
            if fault is None or len(batch) == 1:
                return self._recover(refused.refusal, outcomes)
            self._close_unless_sound(refused.refusal)
            # Any board of the batch may be to blame, so each of them now goes alone. Or none
            # may be, and the batch too large for the limits, so later ones are smaller.
            self._largest_batch = max(1, len(batch) // 2)
            self._warnings.append(
                f"decide_many failed, so its boards were asked one by one: {fault.message}"
            )
            return self._decide(batch, 1, outcomes)
        return self._confirm()

    def _ask(self, boards: Sequence[str], batch_size: int, outcomes: list[Outcome]) -> None:
        process, timeout, suspended = self.process, self.timeout, clock().suspended()
        process.send("decide", boards, batch_size)
        asked = iter(boards)
        while (outcome := process.receive(timeout)) is not None:
            is_long = outcome.seconds * batch_size > SHORTEST_SUSPENSION / 2
            if is_long and clock().suspended() > suspended:
                outcome = outcome._replace(seconds=None)
            elif outcome.seconds > timeout:
                raise Refused(Refusal(Cause.TIMEOUT))
            outcomes.append(outcome)
            self._last_answer = next(asked), outcome

    def _confirm(self) -> Refusal | None:
        """Learn which files the answers rest on, or that the answers do not stand."""
        try:
            self.files = self.process.call("confirm", timeout=self.launch.limits.setup_timeout)
        except Refused as refused:
            self.close(grace=0)
            return None if self.fault(refused.refusal) else refused.refusal  # no board is in hand
        return None

    def _recover(self, refusal: Refusal, outcomes: list[Outcome]) -> Refusal | None:
        """Count a refusal against the board in hand, or else return it."""
        if fault := self.fault(refusal):
            outcomes.append(fault)
        self._close_unless_sound(refusal)
        if not fault:
            return refusal
        return self._confirm() if self.setup else None

    def _close_unless_sound(self, refusal: Refusal) -> None:
        is_passing = refusal.cause in (Cause.TRANSIENT, Cause.REJECTED)
        if not (is_passing or (refusal.cause in _EXCEPTIONS and self._is_sound())):
            self.close(grace=0)

    def _is_sound(self) -> bool:
        """Whether it repeats its last answer. An exception can leave an engine half changed."""
        if self.traits.costly:
            return False
        if self._last_answer is None:  # one that fails on every board would gain from no restart
            self._blind_restarts += 1
            return self._blind_restarts > _MOST_BLIND_RESTARTS
        try:
            if self._contradicts(*self._last_answer) and self._is_repeatable:
                self.close(grace=0)
                # If a new process does so too, it plays at random, and need only answer.
                self._is_repeatable = not self._contradicts(*self._last_answer)
        except Refused:
            return False
        return True

    def _contradicts(self, board: str, before: Outcome) -> bool:
        again: list[Outcome] = []
        self._ask([board], 1, again)
        self._last_answer = board, before
        return self.traits.deterministic and before.contradicts(again[0])
