"""One engine of a run: what it is, and how it is faring over all its seeds."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from engines.spec import Spec
from harness.execution.dependencies import Dependencies
from harness.execution.plan import Plan
from harness.execution.workers.messages import WRITTEN, Cause, Description, Launch, Reply
from harness.model.outcome import FAULTS, Outcome
from harness.model.run import Identity
from harness.storage.writer import DecisionRow, Store

logger = logging.getLogger(__name__)

_REQUEST_SECONDS = 0.3  # long enough to hide the cost of a request, short enough to lose little
_MOST_BOARDS = 1024  # in one request
_MOST_WARNINGS = 20


class Entrant:
    """An engine of the run. Once it is enrolled, all that it sends passes through `accepts`."""

    id: int  # in the store
    dependencies: Dependencies
    _store: Store

    def __init__(self, spec: Spec, description: Description, plan: Plan) -> None:
        self.spec, self.description, self.traits = spec, description, description.traits
        self._plan = plan
        self._essential_spec = spec.without_options(self.traits.incidental_options)
        self.label = self._essential_spec.label
        labelled = replace(spec, given_label=self.label)
        self.launch = Launch(
            labelled, plan.suite.game, plan.seed, plan.limits, description.fingerprint
        )
        self.is_stopped = False
        self.boards_per_request = 1
        self.setup_seconds = 0.0
        self._added: list[tuple[int, range]] = []  # the seeds and turns that this command stored
        self._is_withdrawn = False
        self._faults_in_a_row = 0
        self._boards, self._seconds = 0, 0.0  # so far, for the time left
        self._setups_seen: set[float | None] = set()  # by their seconds
        self._warnings: set[str] = set()

    def enrol(self, store: Store) -> None:
        """Raises `InputError` if the store holds another engine's decisions under its label."""
        options, incidental = self.description.options, self.traits.incidental_options
        identity = Identity(
            spec=str(self._essential_spec),
            fingerprint=self.description.fingerprint,
            options={name: value for name, value in options.items() if name not in incidental},
            limits=self._plan.limits.settled(self.traits.timeout),
        )
        changed = Dependencies(store.files(self.label)).changed_on_disk()
        self._store = store
        self.id = store.enrol(self.label, identity, self._plan.seeds, self.traits, changed)
        # Read again, since enrolling forgets the files of an engine that has no decisions yet.
        self.dependencies = Dependencies(store.files(self.label))
        if problem := self.description.unavailable:
            self.stop(f"could not start: {problem}")

    @property
    def seconds_per_board(self) -> float | None:
        return self._seconds / self._boards if self._boards else None

    def accepts(self, reply: Reply, is_alone: bool = False) -> bool:
        """Whether the reply's outcomes may be stored. It may also stop the engine."""
        for warning in reply.warnings:
            self.warn(warning)
        if reply.refusal and reply.refusal.cause is Cause.OUT_OF_STEP:
            self._withdraw(reply.refusal.message)
        elif reply.refusal and reply.refusal.cause is Cause.UNAVAILABLE:
            verb = "was stopped" if reply.setup else "could not start"
            self.stop(
                f"{verb}{' in the latency pass' if is_alone else ''}: {reply.refusal.message}"
            )
        if changed := self.dependencies.changed(reply.files):
            self.stop(
                f"was stopped: its files are not those that the run began with ({changed[0]})"
            )
            return False
        if self._is_withdrawn or reply.setup is None:
            return False
        self._store.add_files(self.id, self.dependencies.update(reply.files))
        self._store.add_setup(self.id, reply.machine, reply.setup, is_alone)
        self.setup_seconds = reply.setup.seconds or 0
        return True

    def add_decisions(self, seed: int, rows: Sequence[DecisionRow], batch_size: int) -> None:
        """Store the decisions of consecutive turns."""
        self._store.add_decisions(self.id, seed, rows)
        self._added.append((seed, range(rows[0].turn, rows[-1].turn + 1)))
        self._count_faults(rows)
        self._adapt_request_size([row.outcome for row in rows], batch_size)

    def note_pace(self, reply: Reply, seconds: float) -> None:
        """`seconds` ran from the request to its storing, so they hold the harness's time too."""
        if reply.setup and reply.setup.seconds not in self._setups_seen:  # and that of a set-up
            self._setups_seen.add(reply.setup.seconds)
            seconds = sum(outcome.seconds or 0 for outcome in reply.outcomes)
        self._boards += len(reply.outcomes)
        self._seconds += seconds

    def note_written_files(self, paths: set[str]) -> None:
        """Call this once its processes have ended, with what they are known to have written."""
        written = dict.fromkeys(paths | self.dependencies.written_by_programs(), WRITTEN)
        self._store.add_files(self.id, self.dependencies.update(written))

    def warn(self, text: str) -> None:
        """Log a warning, unless it was logged before."""
        if text not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(text)
            last = " (No more are shown.)" if len(self._warnings) == _MOST_WARNINGS else ""
            logger.warning("%s: %s%s", self.label, text, last)

    def stop(self, reason: str) -> None:
        if not self.is_stopped:
            self.is_stopped = True
            self._store.note(self.id, reason)

    def _withdraw(self, message: str) -> None:
        for seed, turns in self._added:
            self._store.withdraw(self.id, seed, turns)
        self._added.clear()
        self._is_withdrawn = True
        self.stop(f"was stopped, and its answers were discarded: {message}")

    def _count_faults(self, rows: Sequence[DecisionRow]) -> None:
        for row in rows:
            is_fault = row.outcome.status in FAULTS
            self._faults_in_a_row = self._faults_in_a_row + 1 if is_fault else 0
        message = rows[-1].outcome.message
        if self._faults_in_a_row == self._boards + len(rows) == 1:  # it may be a long wait
            self.warn(f'failed on its first board, "{rows[-1].board}": {message}')
        if 0 < self._plan.max_failures <= self._faults_in_a_row:
            reason = f"was stopped after {self._plan.max_failures} failures in a row"
            self.stop(f"{reason} (see --max-failures): {message}")

    def _adapt_request_size(self, outcomes: Sequence[Outcome], batch_size: int) -> None:
        if self.traits.concurrency:
            return
        seconds = sum(outcome.seconds or 0 for outcome in outcomes)
        fitting = _REQUEST_SECONDS * len(outcomes) / max(seconds, 1e-9)
        # What a costly engine has answered must be stored before it is asked anything else.
        most = 1 if self.traits.costly else min(8 * self.boards_per_request, _MOST_BOARDS)
        batches = max(1, int(min(fitting, most)) // batch_size)
        self.boards_per_request = batches * batch_size
