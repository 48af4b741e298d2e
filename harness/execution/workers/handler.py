"""An engine as its own process holds it. Each public method answers one kind of request.

Whatever text leaves here is redacted first, since only this process knows the keys that it loaded.
"""

import gc
import pickle
import resource
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import perf_counter

from engines import registry
from engines.base import (
    Answer,
    ConfirmingEngine,
    Decision,
    EngineError,
    RequestingEngine,
    TransientError,
    Unavailable,
    UnsupportedGame,
)
from engines.secrets import redact
from harness.execution.verdict import as_message, evaluated, judge
from harness.execution.workers.messages import Description, Evidence, FileUse, Launch
from harness.execution.workers.watcher import Watcher
from harness.model.limits import over_memory
from harness.model.outcome import Outcome
from harness.model.run import Setup
from scenarios.board import Board
from scenarios.errors import InputError

_SLICE = 1.0  # seconds after which a request is cut short, so that its results get stored
_STARTING_THRESHOLD = 50_000  # objects between collections; imports make many, and little garbage


class Handler:
    """The first calls are `load`, `setup`, `fit` if there are examples, and `finish_setup`."""

    def __init__(self, send: Callable[[int | None, object], None]) -> None:
        self._send = send  # a reply that goes ahead of what a method returns
        self._usual_threshold = gc.get_threshold()[0]
        gc.set_threshold(_STARTING_THRESHOLD)

    def load(self, launch: Launch) -> Description:
        redact.add(launch.spec.secrets)
        self._watcher = Watcher(launch.folder) if launch.watches_files else None
        began = perf_counter()
        if launch.spec.pickled or launch.spec.is_module:  # it may lie beside a script or notebook
            sys.path.extend(launch.import_path)
        if launch.spec.pickled or launch.spec.target not in registry.BUILT_IN:
            sys.dont_write_bytecode = True  # into the user's folder
        loaded = self._loaded = registry.load(launch.spec)
        self._launch, self._engine = launch, loaded.engine
        unsupported = unavailable = None
        try:
            self._engine.check(launch.game)
        except UnsupportedGame as error:
            unsupported = as_message(str(error))
        except Unavailable as error:
            unavailable = as_message(str(error))
        self._setup_seconds = perf_counter() - began
        self._files()  # as they are now, since the process may wait long for its set-up
        return Description(
            summary=as_message(loaded.summary),
            usage={name: redact(str(option)) for name, option in loaded.options.items()},
            options={name: redact.without_known(value) for name, value in loaded.values.items()},
            traits=self._engine.traits,
            examples=loaded.examples,
            digests=loaded.digests,
            fingerprint=loaded.fingerprint,
            peak_bytes=_peak_bytes(),
            unsupported=unsupported,
            unavailable=unavailable,
        )

    def has_changed(self) -> bool:
        return self._loaded.has_changed

    def setup(self, launch: Launch) -> None:
        self._launch, began = launch, perf_counter()
        if self._watcher:
            self._watcher.begin_setup()
        self._engine.setup(launch.game, launch.seed)
        if gc.get_threshold()[0] == _STARTING_THRESHOLD:  # or else the engine has set its own
            gc.set_threshold(self._usual_threshold)
        self._setup_seconds += perf_counter() - began

    def fit(self, pickled: bytes) -> float:
        """Returns the seconds that it took."""
        examples, began = pickle.loads(pickled), perf_counter()
        try:
            self._engine.fit(examples)  # type: ignore[attr-defined]  # only learners have it
        except UnsupportedGame as error:
            game = self._launch.train_game or self._launch.game
            raise InputError(f"it cannot learn from examples of game {game}: {error}") from None
        return perf_counter() - began

    def finish_setup(self, fit_seconds: float | None) -> Setup:
        engine, began = self._engine, perf_counter()
        if self._launch.warm_up:
            with suppress(TransientError):
                evaluated(engine.decide(Board(self._launch.warm_up, self._launch.game)))
        seconds = self._setup_seconds + perf_counter() - began
        self._check_memory()
        if self._watcher:
            self._watcher.add_named(registry.sources_of(engine), self._loaded.values.values())
        # A full collection would walk every library that set-up imported, on some board's time.
        gc.collect(0)
        gc.freeze()
        versions = {str(n): redact.without_known(str(v)) for n, v in engine.versions().items()}
        batch_size = max(1, int(engine.batch_size))
        return Setup(seconds, batch_size, redact(str(engine.runs_on())), versions, fit_seconds)

    def request_text(self, cells: str) -> str | None:
        """In the place of `setup`: what the engine would send, if it can say."""
        if not isinstance(self._engine, RequestingEngine):
            return None
        if self._launch.examples is not None:
            self.fit(self._launch.examples)
        return redact(self._engine.request_text(Board(cells, self._launch.game)))

    def decide(self, boards: Sequence[str], batch_size: int) -> None:
        """Send an outcome for each of the first boards."""
        deadline = perf_counter() + _SLICE
        for start in range(0, len(boards), batch_size):
            for outcome in self._decide(boards[start : start + batch_size], self._engine.decide):
                self._send(None, outcome)
            if perf_counter() > deadline:
                return

    def decide_one(
        self, cells: str, parts: Sequence[str], tag: int
    ) -> tuple[Outcome, dict[str, FileUse]]:
        """One of several boards at once. Each part that it pays for is sent as it comes."""
        decide = self._engine.decide
        if isinstance(self._engine, RequestingEngine):
            decide = partial(self._engine.complete, parts=parts, keep=partial(self._send, tag))
        return self._decide([cells], decide)[0], self._files()

    def confirm(self) -> dict[str, FileUse]:
        """Make sure that the answers so far stand, and say which files they rest on."""
        if isinstance(self._engine, ConfirmingEngine):
            self._engine.confirm()
        return self._files()

    def explain(self, cells: str) -> Evidence:
        board = Board(cells, self._launch.game)
        given = self._engine.explain(board)
        if given is None:
            return Evidence(self._decide([cells], self._engine.decide)[0])
        scores = {int(cell): float(score) for cell, score in given.scores.items()}
        outcome = self._judge(given.decision, board)
        script = redact.without_known(str(given.script))
        return Evidence(outcome, scores, redact(str(given.evidence)), given.figure, script)

    def close(self) -> dict[str, FileUse]:
        """An engine may write a file only now, such as a cache that its next set-up will read."""
        self._engine.close()
        return self._files()

    def _decide(self, boards: Sequence[str], decide: Callable[[Board], Answer]) -> list[Outcome]:
        batch = [Board(cells, self._launch.game) for cells in boards]
        began = perf_counter()
        given = self._engine.decide_many(batch) if len(batch) > 1 else [decide(batch[0])]
        answers = [evaluated(answer) for answer in given]
        seconds = (perf_counter() - began) / len(batch)
        if len(answers) != len(batch):
            raise EngineError(f"it gave {len(answers)} answers for {len(batch)} boards")
        self._check_memory()
        return [self._judge(a, board, seconds) for a, board in zip(answers, batch, strict=True)]

    def _judge(self, answer: object, board: Board, seconds: float | None = None) -> Outcome:
        if isinstance(answer, Decision) and answer.transcript is not None:
            answer = replace(answer, transcript=redact(str(answer.transcript)))
        return judge(answer, board, self._launch.seed, seconds)

    def _files(self) -> dict[str, FileUse]:
        return self._watcher.report() if self._watcher else {}

    def _check_memory(self) -> None:
        """The supervisor only looks now and then. The peak catches what came and went."""
        if (limit := self._launch.limits.memory) and _peak_bytes() > limit << 20:
            raise _OverMemory(over_memory(limit))


class _OverMemory(EngineError, MemoryError):
    """A process's peak never falls, so this one is of no further use."""


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024)
