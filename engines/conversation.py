"""One run of a program that answers each line of its input with a line of output.

The protocol has no numbers on its lines, so one line too many would hand every later answer to the
wrong question. This module keeps count.
"""

import array
import fcntl
import os
import select
import subprocess
import termios
from collections.abc import Mapping, Sequence
from contextlib import suppress
from time import monotonic

from engines.base import EngineError, OutOfStep
from engines.secrets import redact

_LONGEST_LINE = 4096  # bytes
_LOOK_EVERY = 0.002  # seconds between looks at whether the program has taken its question
_LEAST_SILENCE = 0.05  # seconds that show that no further line is on its way
_MOST_SILENCE = 1.0  # seconds to wait beyond that, where little is in doubt
_EXIT_GRACE = 0.2  # seconds


class Ended(EngineError):
    """The program ended without an answer."""


class Surplus(OutOfStep):
    """The program wrote a line that answers no question."""

    def __init__(self, which: str) -> None:
        super().__init__(
            f"the program wrote surplus output: {which}. It must write one line for each board, "
            "and all else to standard error."
        )


class Conversation:
    """A running program."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str]) -> None:
        # We keep the program's end of its input too, to see whether it has read what we wrote.
        self._its_input, ours = os.pipe()
        self._input = os.fdopen(ours, "wb", buffering=0)
        try:
            self._process = subprocess.Popen(
                words, stdin=self._its_input, stdout=subprocess.PIPE, env=environment
            )
        except OSError:
            os.close(self._its_input)
            self._input.close()
            raise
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
                raise Surplus(f"{quoted(line)}, before it had read a board")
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
        count = array.array("i", [0])
        fcntl.ioctl(self._its_input, termios.FIONREAD, count)
        return count[0] > 1  # it may leave the end of the line

    def end(self) -> None:
        self._input.close()
        os.close(self._its_input)
        self._exit_status(_EXIT_GRACE)
        self._process.kill()
        self._process.wait()
        self._output.close()

    def _exit_status(self, within: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(within)
        return self._process.returncode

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

    def _one_too_many(self, last: str) -> Surplus:
        """Any line so far may be the surplus one, and the first and the last are the likeliest."""
        return Surplus(f"more lines than boards, from {quoted(self._first_line)} to {quoted(last)}")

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
            raise Ended(f"the program {ending} without an answer")
        line, _, self._unread = self._unread.partition(b"\n")
        return _text(line)


def quoted(line: str) -> str:
    return f'"{redact(line)[:60]}"' if line else "an empty line"


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace").strip()
