"""The engine's process: it holds one engine and answers requests until its channel closes."""

from __future__ import annotations

import gc
import pickle
import resource
import socket
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from engines import registry
from engines.base import Engine, EngineError, Unavailable, UnsupportedGame
from harness.execution.verdict import drained, judge
from harness.execution.workers.keeper import over_memory
from harness.execution.workers.messages import Description, Evidence, Launch, Refusal
from harness.model.outcome import Outcome
from harness.model.setup import Setup
from scenarios.board import Board, InputError

_SLICE = 1.0  # seconds after which a request is cut short, so that its results get stored
_LONGEST_MESSAGE = 1000
_LIBRARY_FOLDERS = ("<", sys.prefix, sys.base_prefix, str(Path(__file__).parent))


def serve(descriptor: int) -> None:
    """Each request names a method of `Host`, and each thing that it yields is one reply."""
    channel = socket.socket(fileno=descriptor)
    requests = channel.makefile("rb")
    host = Host()
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = pickle.load(requests)
            try:
                for reply in getattr(host, method)(*arguments):
                    channel.sendall(pickle.dumps(reply))
            except BaseException as error:  # `sys.exit` too
                is_bad_input, is_final = (isinstance(error, k) for k in (InputError, Unavailable))
                channel.sendall(pickle.dumps(Refusal(_message(error), is_bad_input, is_final)))
    if host.is_set_up:
        host.engine.close()


class Host:
    launch: Launch
    engine: Engine
    is_set_up = False

    def load(self, launch: Launch) -> Iterator[Description]:
        self._began = perf_counter()
        if launch.spec.pickled:  # it may import what lies beside its script or notebook
            sys.path.extend(launch.import_path)
        loaded = registry.load(launch.spec)
        self.launch, self.engine = launch, loaded.engine
        unsupported = unavailable = None
        try:
            self.engine.check(launch.game)
        except UnsupportedGame as error:
            unsupported = _message(error)
        except Unavailable as error:
            unavailable = _message(error)
        usage = tuple(map(str, loaded.options.values()))
        yield Description(
            loaded.summary, usage, loaded.values, loaded.fingerprint, unsupported, unavailable
        )

    def setup(self) -> Iterator[Setup]:
        launch, engine = self.launch, self.engine
        engine.setup(launch.game, launch.seed)
        seconds = perf_counter() - self._began
        self.is_set_up = True
        if launch.warm_up:
            engine.decide(Board(launch.warm_up, launch.game))
        self._check_memory()
        # A full collection would walk every library that set-up imported, on some board's time.
        gc.collect()
        gc.freeze()
        versions = {str(name): str(version) for name, version in engine.versions().items()}
        yield Setup(seconds, max(1, int(engine.batch_size)), str(engine.runs_on()), versions)

    def decide(self, boards: Sequence[str], batch_size: int) -> Iterator[tuple[object, ...] | None]:
        """An outcome for each board, as a plain tuple because that pickles fastest, then None."""
        deadline = perf_counter() + _SLICE
        for start in range(0, len(boards), batch_size):
            batch = [Board(cells, self.launch.game) for cells in boards[start : start + batch_size]]
            yield from map(tuple, self._decide(batch))
            if perf_counter() > deadline:
                break
        yield None

    def explain(self, cells: str) -> Iterator[Evidence]:
        board = Board(cells, self.launch.game)
        given = self.engine.explain(board)
        if given is None:
            yield Evidence(self._decide([board])[0])
            return
        scores = {int(cell): float(score) for cell, score in given.scores.items()}
        outcome = judge(given.decision, board, self.launch.seed)
        yield Evidence(outcome, scores, str(given.evidence), given.figure)

    def _decide(self, batch: list[Board]) -> list[Outcome]:
        engine, seed = self.engine, self.launch.seed
        began = perf_counter()
        given = engine.decide_many(batch) if len(batch) > 1 else [engine.decide(batch[0])]
        answers = [drained(answer) for answer in given]  # a generator thinks as it is read
        seconds = (perf_counter() - began) / len(batch)
        self._check_memory()
        return [judge(a, board, seed, seconds) for a, board in zip(answers, batch, strict=True)]

    def _check_memory(self) -> None:
        """The keeper only looks now and then. The peak catches what came and went in between."""
        if limit := self.launch.limits.memory:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            if peak * (1 if sys.platform == "darwin" else 1024) > limit << 20:
                raise EngineError(over_memory(limit))


def _message(error: BaseException) -> str:
    """One line that names the error and the innermost place in the engine's own code."""
    if isinstance(error, EngineError | InputError):
        text = str(error)
    else:
        text = traceback.format_exception_only(error)[-1].strip()
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if not frame.filename.startswith(_LIBRARY_FOLDERS)]
        place = (own or frames)[-1]
        text += f" ({Path(place.filename).name}, line {place.lineno})"
    return text[:_LONGEST_MESSAGE].encode(errors="replace").decode()
