"""Any program as an engine: it reads a board per line and writes a cell per line."""

from __future__ import annotations

import os
import re
import select
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from engines.base import Answer, Engine, EngineError, Unavailable
from scenarios.board import Board, Game, InputError

FLUSH_ADVICE = "It must flush its output after each line (in Python: print(cell, flush=True))."
_MAX_LINE = 4096  # bytes
_PATIENCE = 1.0  # seconds of silence on a first board before looking for a missing flush
_SCRIPT = re.compile(r".*\.(py|pl|nal|[cm]?js|ts|rb|sh|jar|java|lua|r|jl|php|lisp|scm|hs)", re.I)


class Command(Engine):
    """A program, run without a shell."""

    def __init__(self, command: str) -> None:
        self._words = shlex.split(command)
        if not self._words:
            raise InputError("give the command to run, as in cmd:python bot.py")
        program = shutil.which(self._words[0])
        if program is None:
            raise InputError(f'"{self._words[0]}" is not a program that can be run here.')
        self._program = Path(program)
        self._environment: dict[str, str] = {}
        self._running: _Conversation | None = None

    def setup(self, game: Game, seed: int) -> None:
        self._environment = {**os.environ, "NOUGHTS_GAME": str(game), "NOUGHTS_SEED": str(seed)}
        self._running = self._start()

    def decide(self, board: Board) -> Answer:
        board.require_playable()
        if self._running and self._running.is_out_of_step():
            self.close()
        program = self._running = self._running or self._start()
        program.ask(board)
        if not program.has_answered and not program.has_output(_PATIENCE):
            self._look_for_missing_flush(program, board)
        line = program.read_line()
        try:
            return [int(word) for word in line.replace(",", " ").split()]
        except ValueError:
            self.close()  # its real answer may still follow, and be taken for the next board's
            return line  # type: ignore[return-value]  # the harness records what was said

    def close(self) -> None:
        if self._running:
            self._running.end()
            self._running = None

    def sources(self) -> Iterable[Path]:
        """The program and its scripts. Other files among the arguments may be its own output."""
        scripts = [Path(word) for word in self._words[1:] if _SCRIPT.fullmatch(word)]
        return [self._program, *filter(os.path.isfile, scripts)]

    def runs_on(self) -> str:
        return self._program.name

    def _start(self) -> _Conversation:
        try:
            return _Conversation(self._words, self._environment)
        except OSError as error:
            raise Unavailable(f"{self._words[0]} cannot be run: {error.strerror}.") from None

    def _look_for_missing_flush(self, program: _Conversation, board: Board) -> None:
        """A slow program is left alone: only one whose twin answers at once is put to the test."""
        twin = self._start()
        twin.ask(board)
        twin.end_input()
        twin_is_quick = twin.has_output(_PATIENCE)
        twin.end()
        if twin_is_quick and not program.has_output(2 * _PATIENCE):
            program.end_input()
            if program.has_output(_PATIENCE):
                raise Unavailable(f"the program answers only once its input ends. {FLUSH_ADVICE}")


class _Conversation:
    """One run of the program."""

    def __init__(self, words: list[str], environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(words, 0, stdin=pipe, stdout=pipe, env=environment)
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self.has_answered = False

    def ask(self, board: Board) -> None:
        with suppress(BrokenPipeError):  # reading reports that it has ended
            self._input.write(f"{board}\n".encode())

    def has_output(self, within: float) -> bool:
        return bool(select.select([self._output], [], [], within)[0])

    def is_out_of_step(self) -> bool:
        """Whether it has ended, or said more than it was asked, since its last answer."""
        return self.has_answered and (self._input.closed or self.has_output(0))

    def read_line(self) -> str:
        line = self._output.readline(_MAX_LINE)
        if not line:
            status = self._process.wait()
            ending = f"exited with status {status}" if status >= 0 else f"got signal {-status}"
            raise EngineError(f"the program {ending} without an answer")
        self.has_answered = True
        return line.decode("utf-8-sig", "replace").strip()

    def end_input(self) -> None:
        self._input.close()

    def end(self) -> None:
        self.end_input()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        self._process.kill()
        self._process.wait()
        self._output.close()
