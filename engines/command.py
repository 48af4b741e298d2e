"""Any program as an engine: it reads a board per line and writes a cell per line."""

import json
import os
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from engines.base import Answer, ConfirmingEngine, OutOfStep, Traits, Unavailable
from engines.conversation import Conversation, Ended, Surplus, quoted
from engines.spec import SCRIPT
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game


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
        self._running: Conversation | None = None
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

    def _conversation(self) -> Conversation:
        if self._running is None:
            try:
                self._running = Conversation(self._words, self._environment)
            except OSError as error:
                raise Unavailable(f"{self._words[0]} cannot be run: {error.strerror}.") from None
        return self._running

    def _ask(self, board: Board) -> str:
        program = self._conversation()
        try:
            return program.ask(board.cells)
        except Ended:
            if not (program.answers and program.has_unread_question()):
                raise
        self.close()  # it ended after its last answer, and never saw this board
        return self._conversation().ask(board.cells)

    def _require_no_banner(self, line: str) -> None:
        """A first line with no cells is an answer only if it is all that the program has to say."""
        is_banner = self._conversation().has_more_to_say()
        self.close()
        if is_banner:
            raise Surplus(f"{quoted(line)}, before its first answer")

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
                    raise Surplus(f"{quoted(line)}, after an answer") from None
        finally:
            self.close()  # its real answer may still follow


def _cells(line: str) -> list[int] | None:
    try:
        return [int(word) for word in line.replace(",", " ").split()]
    except ValueError:
        return None
