"""One engine of a run: what it is, and how it is faring over all its seeds."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engines.spec import Spec
from harness.execution.dependencies import Dependencies
from harness.execution.plan import Plan
from harness.execution.workers.messages import WRITTEN, Cause, Description, Launch, Reply
from harness.model.outcome import FAULTS, Outcome, Status
from harness.model.run import Identity
from harness.storage.writer import DecisionRow, Store

logger = logging.getLogger(__name__)

EXAMPLES_DIGEST, _TRAIN_GAME = "examples_digest", "train_game"  # stored among its options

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
        self.examples, self.examples_digests = description.examples, list[str]()
        self.train_game = None  # unless it learns from another game than it plays
        if self.examples is not None and plan.train_game not in (None, plan.suite.game):
            self.train_game = plan.train_game
            self._essential_spec = self._essential_spec.with_option(
                _TRAIN_GAME, str(self.train_game)
            )
            self.label = spec.given_label or str(self._essential_spec)
            note = f"{self.traits.note} Trained on game {self.train_game}."
            self.traits = replace(self.traits, note=note.strip())
        self.is_stopped = False
        self.boards_per_request = 1
        self.setup_seconds = 0.0
        self._added: list[tuple[int, range]] = []  # the seeds and turns that this command stored
        self._is_withdrawn = False
        self._faults_in_a_row = 0
        self._boards, self._seconds = 0, 0.0  # so far, for the time left
        self._setups_seen: set[float | None] = set()  # by their seconds
        self._warnings: set[str] = set()

    def launch(self, seed: int) -> Launch:
        plan, count = self._plan, self.examples
        return Launch(
            replace(self.spec, given_label=self.label),
            plan.suite.game,
            seed,
            plan.limits,
            self.description.fingerprint,
            watches_files=True,
            examples=None if count is None else plan.training.pickled(count, seed),
            train_game=self.train_game,
        )

    def enrol(self, store: Store) -> Identity:
        """Enter it in the store, under the identity that is returned."""
        plan, options = self._plan, dict(self.description.options)
        for name in self.traits.incidental_options:
            options.pop(name, None)
        if self.examples is not None:
            seeds = range(plan.seed, plan.seed + max(plan.seeds, store.seeds(self.label)))
            self.examples_digests = plan.training.digests(self.examples, seeds)
            options |= {"examples": str(self.examples), EXAMPLES_DIGEST: self.examples_digests[-1]}
            options |= {_TRAIN_GAME: str(self.train_game)} if self.train_game else {}
        identity = Identity(
            spec=str(self._essential_spec),
            fingerprint=self.description.fingerprint,
            options=options,
            limits=plan.limits.settled(self.traits.timeout),
            secrets=self._essential_spec.secrets_digest(salt=self.label),
        )
        self._store = store
        self.id = store.enrol(self.label, identity, plan.seeds, self.traits)
        self.dependencies = Dependencies(store.files(self.label))
        if problem := self.description.unavailable:
            self.stop(f"could not start: {problem}")
        return identity

    def unless_ignored(self, changed_files: Sequence[str]) -> list[str]:
        """Those whose changes the user has not let pass. The others are recorded as they are."""
        kept = []
        for path in changed_files:
            places = (Path(each).expanduser().resolve() for each in self._plan.ignore_change)
            if any(map(Path(path).resolve().is_relative_to, places)):
                self._store.add_files(self.id, self.dependencies.refresh(path))
                self._store.add_ignored_change(self.id, path)
            else:
                kept.append(path)
        return kept

    @property
    def seconds_per_board(self) -> float | None:
        return self._seconds / self._boards if self._boards else None

    def accepts(self, reply: Reply, is_alone: bool = False) -> bool:
        """Whether the reply's outcomes may be stored. It may also stop the engine."""
        for warning in reply.warnings:
            self.warn(warning)
        if reply.refusal and reply.refusal.cause is Cause.OUT_OF_STEP:
            self._withdraw(reply.refusal.message)
        elif reply.refusal and reply.refusal.cause in (Cause.UNAVAILABLE, Cause.BAD_INPUT):
            verb = "was stopped" if reply.setup else "could not start"
            self.stop(
                f"{verb}{' in the latency pass' if is_alone else ''}: {reply.refusal.message}"
            )
        if changed := self.unless_ignored(self.dependencies.changed(reply.files)):
            self.stop(
                f"was stopped: its files are not those that the run began with ({changed[0]})"
            )
            return False
        if self._is_withdrawn or reply.setup is None:
            return False
        self._store.add_files(self.id, self.dependencies.update(reply.files))
        self._store.add_setup(self.id, reply.machine, reply.setup, is_alone)
        self.setup_seconds = (reply.setup.seconds or 0) + (reply.setup.fit_seconds or 0)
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
            is_expected = self.traits.may_time_out and row.outcome.status is Status.TIMEOUT
            is_fault = row.outcome.status in FAULTS and not is_expected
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
