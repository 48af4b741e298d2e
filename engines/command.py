"""Any program as an engine: it reads a board per line and writes a cell per line.

The protocol has no numbers on its lines, so one line too many would hand every later answer to the
wrong board. Most of this module guards against that.
"""

import fcntl
import json
import os
import select
import shlex
import shutil
import subprocess
import sys
import termios
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from engines.base import Answer, ConfirmingEngine, EngineError, OutOfStep, Traits, Unavailable
from engines.secrets import redact
from engines.spec import SCRIPT
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game

_LONGEST_LINE = 4096  # bytes
_LOOK_EVERY = 0.002  # seconds between looks at whether the program has taken its question
_LEAST_SILENCE = 0.05  # seconds that show that no further line is on its way
_MOST_SILENCE = 1.0  # seconds to wait beyond that, where little is in doubt
_EXIT_GRACE = 0.2  # seconds


class _Ended(EngineError):
    """The program ended without an answer."""


class _Surplus(OutOfStep):
    """The program wrote a line that answers no question."""

    def __init__(self, which: str) -> None:
        super().__init__(
            f"the program wrote surplus output: {which}. It must write one line for each board, "
            "and all else to standard error."
        )


class _Conversation:
    """A running program."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str]) -> None:
        # We keep the program's end of its input too, to see whether it has read what we wrote.
        self._its_input, ours = os.pipe()
        self._input = os.fdopen(ours, "wb", buffering=0)
        self._process = subprocess.Popen(
            words, stdin=self._its_input, stdout=subprocess.PIPE, env=environment
        )
        assert self._process.stdout
        self._output = self._process.stdout
        self._unread = b""
        self._has_ended = False
        self._first_line = ""
        self._may_lag = True  # whether a banner may have put every answer one line late
        self._lag = 0.0  # further seconds of silence that would rule that out
        self._thinking = 0.0  # seconds, over all answers but the first
        self._silence_needed = 0.0  # seconds, before the last answer is beyond doubt
        self.answers = 0

    def ask(self, question: str) -> str:
        if self.answers:
            self._require_silence(0)
        asked = monotonic()
        self._input.write(f"{question}\n".encode())
        was_seen_thinking = self._wait_for_output()
        is_unasked = self.has_unread_question()
        line = self._read_line()
        if not self.answers:
            self._first_line = line
            # Only a program such as `echo 4`, which writes one line and ends, need not read.
            if is_unasked and self._exit_status(_MOST_SILENCE) != 0:
                raise _Surplus(f"{_quoted(line)}, before it had read a board")
        elif is_unasked:
            raise self._one_too_many(line)
        self._note_timing(monotonic() - asked, was_seen_thinking)
        self.answers += 1
        return line

    def confirm(self) -> None:
        """Raise `OutOfStep` if the last line was a surplus one, with the true answer behind it."""
        self._require_silence(self._silence_needed + self._lag)
        if self._lag:
            self._may_lag = False
        self._silence_needed = self._lag = 0.0

    def has_more_to_say(self) -> bool:
        """End its input, and wait for its next line or its own end, however long that takes."""
        self._input.close()
        return self._has_output(None) and bool(self._unread)

    def has_unread_question(self) -> bool:
        count = fcntl.ioctl(self._its_input, termios.FIONREAD, bytes(4))
        return int.from_bytes(count, sys.byteorder) > 1  # it may leave the end of the line

    def end(self) -> None:
        self._input.close()
        os.close(self._its_input)
        self._exit_status(_EXIT_GRACE)
        self._process.kill()
        self._process.wait()
        self._output.close()

    def _exit_status(self, within: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(within)
        return None

    def _wait_for_output(self) -> bool:
        """Whether the program was seen to have taken the question, with nothing left to say.

        It had then finished with all earlier questions, and had written one line for each.
        """
        while True:
            is_taken = not self.has_unread_question()
            if self._has_output(0 if is_taken else _LOOK_EVERY):
                return False
            if is_taken:
                return True

    def _note_timing(self, seconds: float, was_seen_thinking: bool) -> None:
        if not self.answers:  # the first time includes the program's start
            self._silence_needed = _LEAST_SILENCE + min(seconds, _MOST_SILENCE)
            return
        if self._may_lag and seconds > _LEAST_SILENCE:
            # If it lags, it began this answer early, and the next may take a good deal longer.
            self._lag = max(self._lag, 2 * seconds + _MOST_SILENCE)
        self._thinking += seconds
        usual = self._thinking / self.answers
        # If it was seen thinking, only another thread of it could have slipped a line in early.
        further = min(max(usual - seconds, 0), _MOST_SILENCE) if was_seen_thinking else 2 * usual
        self._silence_needed = _LEAST_SILENCE + further

    def _require_silence(self, seconds: float) -> None:
        if self._has_output(seconds) and self._unread:
            raise self._one_too_many(_text(self._unread.partition(b"\n")[0]))

    def _one_too_many(self, last: str) -> _Surplus:
        """Any line so far may be the surplus one, and the first and the last are the likeliest."""
        first = _quoted(self._first_line)
        return _Surplus(f"more lines than boards, from {first} to {_quoted(last)}")

    def _has_output(self, within: float | None) -> bool:
        """Whether there is anything to read, be it only the end of the output."""
        return bool(self._unread) or self._has_ended or self._receive(within)

    def _receive(self, within: float | None) -> bool:
        if not select.select([self._output], [], [], within)[0]:
            return False
        data = os.read(self._output.fileno(), _LONGEST_LINE)
        self._unread += data
        self._has_ended = not data
        return True

    def _read_line(self) -> str:
        while not (b"\n" in self._unread or self._has_ended or len(self._unread) > _LONGEST_LINE):
            self._receive(None)
        if not self._unread:
            status = self._process.wait()
            ending = f"exited with status {status}" if status >= 0 else f"got signal {-status}"
            raise _Ended(f"the program {ending} without an answer")
        line, _, self._unread = self._unread.partition(b"\n")
        return _text(line)


class Command(ConfirmingEngine):
    """A program, run without a shell."""

    traits = Traits(
        timeout_advice="Is it slow, or silent? It must flush its output after each line "
        "(in Python: print(cell, flush=True))."
    )

    def __init__(self, command: str) -> None:
        self._words = shlex.split(command)
        if not self._words:
            raise InputError("give the command to run, as in cmd:python bot.py")
        program = shutil.which(self._words[0])
        if program is None:
            raise InputError("its first word is not a program that can be run here.")
        self._program = Path(program)
        self._environment: dict[str, str] = {}
        self._running: _Conversation | None = None
        self._has_answered = False

    def setup(self, game: Game, seed: int) -> None:
        self._environment = {
            **os.environ,
            "NOUGHTS_GAME": str(game),
            "NOUGHTS_ROWS": str(game.rows),
            "NOUGHTS_COLUMNS": str(game.columns),
            "NOUGHTS_LINES": json.dumps(game.lines, separators=(",", ":")),
            "NOUGHTS_LINE_VALUE": str(game.line_value),
            "NOUGHTS_GRAVITY": str(int(game.gravity)),
            "NOUGHTS_SEED": str(seed),
        }
        self._conversation()

    def decide(self, board: Board) -> Answer:
        board.require_playable()
        line = self._ask(board)
        cells = _cells(line)
        if not cells and not self._has_answered:
            self._require_no_banner(line)
        elif cells is None:
            self._require_own(line, board)
        self._has_answered = True
        # The harness records a line that holds no cells as what was said.
        return line if cells is None else cells  # type: ignore[return-value]

    def confirm(self) -> None:
        if self._running:
            self._running.confirm()

    def close(self) -> None:
        if self._running:
            self._running.end()
            self._running = None

    def sources(self) -> Iterable[Path]:
        """The program and its scripts. Other files among the arguments may be its own output."""
        scripts = [Path(word) for word in self._words[1:] if SCRIPT.fullmatch(word)]
        return [self._program, *filter(os.path.isfile, scripts)]

    def runs_on(self) -> str:
        return self._program.name

    def _conversation(self) -> _Conversation:
        if self._running is None:
            try:
                self._running = _Conversation(self._words, self._environment)
            except OSError as error:
                raise Unavailable(f"{self._words[0]} cannot be run: {error.strerror}.") from None
        return self._running

    def _ask(self, board: Board) -> str:
        program = self._conversation()
        try:
            return program.ask(board.cells)
        except _Ended:
            if not (program.answers and program.has_unread_question()):
                raise
        self.close()  # it ended after its last answer, and never saw this board
        return self._conversation().ask(board.cells)

    def _require_no_banner(self, line: str) -> None:
        """A first line with no cells is an answer only if it is all that the program has to say."""
        is_banner = self._conversation().has_more_to_say()
        self.close()
        if is_banner:
            raise _Surplus(f"{_quoted(line)}, before its first answer")

    def _require_own(self, line: str, board: Board) -> None:
        """Make sure that a line with no cells is this board's, and did not trail the last one's."""
        program = self._conversation()
        is_first = program.answers == 1
        try:
            program.confirm()
        except OutOfStep:
            if not is_first:
                self.close()
                if _cells(self._ask(board)) is not None:
                    raise _Surplus(f"{_quoted(line)}, after an answer") from None
        finally:
            self.close()  # its real answer may still follow


def _cells(line: str) -> list[int] | None:
    try:
        return [int(word) for word in line.replace(",", " ").split()]
    except ValueError:
        return None


def _quoted(line: str) -> str:
    return f'"{redact(line)[:60]}"' if line else "an empty line"


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace").strip()
