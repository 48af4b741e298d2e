"""An engine as its own process holds it. Each public method answers one kind of request."""

from __future__ import annotations

import gc
import pickle
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter

from engines import registry
from engines.base import (
    Answer,
    ConfirmingEngine,
    Engine,
    EngineError,
    RequestingEngine,
    TransientError,
    Unavailable,
    UnsupportedGame,
)
from harness.execution.verdict import as_message, drained, judge
from harness.execution.workers.messages import Description, Evidence, FileUse, Launch, Part, Step
from harness.execution.workers.watcher import Watcher
from harness.model.limits import over_memory
from harness.model.outcome import Outcome
from harness.model.run import Setup
from scenarios.board import Board
from scenarios.errors import InputError

_SLICE = 1.0  # seconds after which a request is cut short, so that its results get stored
_STARTING_THRESHOLD = 50_000  # objects between collections; imports make many, and little garbage


class Handler:
    """`load` comes first, then `setup`. A method yields each of its replies."""

    _launch: Launch
    _engine: Engine
    _watcher: Watcher | None = None
    _is_set_up = False

    def __init__(self, send: Callable[[int, object], None]) -> None:
        self._send = send  # a reply under a tag, from within the engine
        self._usual_threshold = gc.get_threshold()[0]
        gc.set_threshold(_STARTING_THRESHOLD)

    def load(self, launch: Launch) -> Iterator[Description]:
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
        self._load_seconds = perf_counter() - began
        self._files()  # as they are now, since the process may wait long for its set-up
        yield Description(
            summary=loaded.summary,
            usage={name: str(option) for name, option in loaded.options.items()},
            options=loaded.values,
            traits=loaded.traits,
            examples=loaded.examples,
            digests=loaded.digests,
            fingerprint=loaded.fingerprint,
            peak_bytes=_peak_bytes(),
            unsupported=unsupported,
            unavailable=unavailable,
        )

    def has_changed(self) -> Iterator[bool]:
        yield self._loaded.has_changed

    def setup(self, launch: Launch) -> Iterator[Step | Setup]:
        self._launch, engine, began = launch, self._engine, perf_counter()
        if self._watcher:
            self._watcher.begin_setup()
        engine.setup(launch.game, launch.seed)
        self._is_set_up = True
        if gc.get_threshold()[0] == _STARTING_THRESHOLD:  # or else the engine has set its own
            gc.set_threshold(self._usual_threshold)
        fit_seconds = None
        if launch.examples is not None:
            yield Step("fit")
            fit_seconds = self._fit(launch)
            yield Step("set-up")
        if launch.warm_up:
            with suppress(TransientError):
                drained(engine.decide(Board(launch.warm_up, launch.game)))
        seconds = self._load_seconds + perf_counter() - began - (fit_seconds or 0)
        self._check_memory()
        if self._watcher:
            self._watcher.end_setup(registry.sources_of(engine), self._loaded.values.values())
        # A full collection would walk every library that set-up imported, on some board's time.
        gc.collect(0)
        gc.freeze()
        versions = {str(name): str(version) for name, version in engine.versions().items()}
        batch_size = max(1, int(engine.batch_size))
        yield Setup(seconds, batch_size, str(engine.runs_on()), versions, fit_seconds)

    def request_text(self, launch: Launch, cells: str) -> Iterator[str | None]:
        """In the place of `setup`: what the engine would send, if it can say."""
        if not isinstance(self._engine, RequestingEngine):
            yield None
            return
        if launch.examples is not None:
            self._fit(launch)
        yield self._engine.request_text(Board(cells, launch.game))

    def decide(self, boards: Sequence[str], batch_size: int) -> Iterator[Outcome | None]:
        """An outcome for each of the first boards, then None."""
        deadline = perf_counter() + _SLICE
        for start in range(0, len(boards), batch_size):
            yield from self._decide(boards[start : start + batch_size], self._engine.decide)
            if perf_counter() > deadline:
                break
        yield None

    def decide_one(
        self, cells: str, parts: Sequence[str], tag: int
    ) -> Iterator[tuple[Outcome, dict[str, FileUse]]]:
        """One of several boards at once. Each part that it pays for is sent as it comes."""
        decide = self._engine.decide
        if isinstance(self._engine, RequestingEngine):
            decide = partial(
                self._engine.complete, parts=parts, keep=lambda part: self._send(tag, Part(part))
            )
        yield self._decide([cells], decide)[0], self._files()

    def confirm(self) -> Iterator[dict[str, FileUse]]:
        """Make sure that the answers so far stand, and say which files they rest on."""
        if isinstance(self._engine, ConfirmingEngine):
            self._engine.confirm()
        yield self._files()

    def explain(self, cells: str) -> Iterator[Evidence]:
        board = Board(cells, self._launch.game)
        given = self._engine.explain(board)
        if given is None:
            yield Evidence(self._decide([cells], self._engine.decide)[0])
            return
        scores = {int(cell): float(score) for cell, score in given.scores.items()}
        outcome = judge(given.decision, board, self._launch.seed)
        yield Evidence(outcome, scores, str(given.evidence), given.figure, str(given.script))

    def close(self) -> Iterator[dict[str, FileUse]]:
        """An engine may write a file only now, such as a cache that its next set-up will read."""
        if self._is_set_up:
            self._is_set_up = False
            self._engine.close()
        yield self._files()

    def _fit(self, launch: Launch) -> float:
        """Returns the seconds that it took."""
        assert launch.examples is not None
        examples, began = pickle.loads(launch.examples), perf_counter()
        try:
            self._engine.fit(examples)  # type: ignore[attr-defined]  # only learners have it
        except UnsupportedGame as error:
            game = launch.train_game or launch.game
            raise InputError(f"it cannot learn from examples of game {game}: {error}") from None
        return perf_counter() - began

    def _decide(self, boards: Sequence[str], decide: Callable[[Board], Answer]) -> list[Outcome]:
        batch = [Board(cells, self._launch.game) for cells in boards]
        began = perf_counter()
        given = self._engine.decide_many(batch) if len(batch) > 1 else [decide(batch[0])]
        answers = [drained(answer) for answer in given]
        seconds = (perf_counter() - began) / len(batch)
        if len(answers) != len(batch):
            raise EngineError(f"it gave {len(answers)} answers for {len(batch)} boards")
        self._check_memory()
        seed = self._launch.seed
        return [judge(a, board, seed, seconds) for a, board in zip(answers, batch, strict=True)]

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
