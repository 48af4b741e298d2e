"""An engine as its own process holds it. Each public method answers one kind of request."""

from __future__ import annotations

import gc
import resource
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import perf_counter

from engines import registry
from engines.base import (
    ConfirmingEngine,
    Engine,
    EngineError,
    TransientError,
    Unavailable,
    UnsupportedGame,
)
from harness.execution.verdict import as_message, drained, judge
from harness.execution.workers.messages import Description, Evidence, FileUse, Launch
from harness.execution.workers.watcher import Watcher
from harness.model.limits import over_memory
from harness.model.outcome import Outcome
from harness.model.run import Setup
from scenarios.board import Board

_SLICE = 1.0  # seconds after which a request is cut short, so that its results get stored


class Handler:
    """`load` comes first, then `setup`. A method yields each of its replies."""

    _launch: Launch
    _engine: Engine
    _watcher: Watcher | None = None
    _is_set_up = False

    def load(self, launch: Launch) -> Iterator[Description]:
        self._watcher = Watcher(launch.folder) if launch.watches_files else None
        self._began = perf_counter()
        if launch.spec.pickled:  # it may import what lies beside its script or notebook
            sys.path.extend(launch.import_path)
        loaded = registry.load(launch.spec)
        self._launch, self._engine = launch, loaded.engine
        unsupported = unavailable = None
        try:
            self._engine.check(launch.game)
        except UnsupportedGame as error:
            unsupported = as_message(str(error))
        except Unavailable as error:
            unavailable = as_message(str(error))
        yield Description(
            summary=loaded.summary,
            usage=tuple(map(str, loaded.options.values())),
            options=loaded.values,
            traits=loaded.traits,
            fingerprint=loaded.fingerprint,
            unsupported=unsupported,
            unavailable=unavailable,
        )

    def setup(self) -> Iterator[Setup]:
        launch, engine = self._launch, self._engine
        engine.setup(launch.game, launch.seed)
        self._is_set_up = True
        if launch.warm_up:
            with suppress(TransientError):
                drained(engine.decide(Board(launch.warm_up, launch.game)))
        seconds = perf_counter() - self._began
        self._check_memory()
        if self._watcher:
            self._watcher.end_setup(registry.sources_of(engine))
        # A full collection would walk every library that set-up imported, on some board's time.
        gc.collect()
        gc.freeze()
        versions = {str(name): str(version) for name, version in engine.versions().items()}
        yield Setup(seconds, max(1, int(engine.batch_size)), str(engine.runs_on()), versions)

    def decide(self, boards: Sequence[str], batch_size: int) -> Iterator[Outcome | None]:
        """An outcome for each of the first boards, then None."""
        deadline = perf_counter() + _SLICE
        for start in range(0, len(boards), batch_size):
            yield from self._decide(boards[start : start + batch_size])
            if perf_counter() > deadline:
                break
        yield None

    def decide_one(self, cells: str) -> Iterator[Outcome]:
        yield from self._decide([cells])

    def confirm(self) -> Iterator[dict[str, FileUse]]:
        """Make sure that the answers so far stand, and say which files they rest on."""
        if isinstance(self._engine, ConfirmingEngine):
            self._engine.confirm()
        yield self._watcher.report() if self._watcher else {}

    def explain(self, cells: str) -> Iterator[Evidence]:
        board = Board(cells, self._launch.game)
        given = self._engine.explain(board)
        if given is None:
            yield Evidence(self._decide([cells])[0])
            return
        scores = {int(cell): float(score) for cell, score in given.scores.items()}
        outcome = judge(given.decision, board, self._launch.seed)
        yield Evidence(outcome, scores, str(given.evidence), given.figure, str(given.script))

    def close(self) -> Iterator[dict[str, FileUse]]:
        """An engine may write a file only now, such as a cache that its next set-up will read."""
        if self._is_set_up:
            self._is_set_up = False
            self._engine.close()
        yield self._watcher.report() if self._watcher else {}

    def _decide(self, boards: Sequence[str]) -> list[Outcome]:
        engine, seed = self._engine, self._launch.seed
        batch = [Board(cells, self._launch.game) for cells in boards]
        began = perf_counter()
        given = engine.decide_many(batch) if len(batch) > 1 else [engine.decide(batch[0])]
        answers = [drained(answer) for answer in given]
        seconds = (perf_counter() - began) / len(batch)
        if len(answers) != len(batch):
            raise EngineError(f"it gave {len(answers)} answers for {len(batch)} boards")
        self._check_memory()
        return [judge(a, board, seed, seconds) for a, board in zip(answers, batch, strict=True)]

    def _check_memory(self) -> None:
        """The supervisor only looks now and then. The peak catches what came and went."""
        if limit := self._launch.limits.memory:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            if peak * (1 if sys.platform == "darwin" else 1024) > limit << 20:
                raise EngineError(over_memory(limit))
