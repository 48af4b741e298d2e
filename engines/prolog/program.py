"""A Prolog program, loaded into this process's SWI-Prolog."""

import logging
from contextlib import suppress
from itertools import count
from pathlib import Path

from engines.base import EngineError
from engines.prolog.runtime import QueryError, from_codes, query, to_codes
from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.game import Game

UNLIMITED = 2**62  # inferences
WARM_UP = 100_000  # inferences
MAX_MESSAGES = 5  # errors, or warnings, that are shown for one program

logger = logging.getLogger(__name__)
_module_numbers = count(1)


class Program:
    """One copy of a program, in a module of its own, with the facts of one game.

    `entry` names the predicate that gives the moves. `options` are further clauses for it to use.
    """

    def __init__(self, path: Path, entry: str, game: Game, options: list[str]) -> None:
        self.path = path
        self._entry = entry
        self._module = f"player_{next(_module_numbers)}"
        try:
            self._load(game, options)
        except InputError:
            self.close()
            raise
        self._warm_up(game)

    def defines(self, name: str, arity: int) -> bool:
        """Whether the program has a predicate, such as `move_score/4`."""
        found = query(f"findall(1, current_predicate({self._module}:({name})/{arity}), Found)")
        return bool(found["Found"])

    def solve(
        self, predicate: str, outputs: list[str], board: Board, seed: int | None, budget: int
    ) -> tuple[list[str], int]:
        """The answers to `predicate(Board, Player, *outputs)`, and the inferences that they took.

        An answer is the outputs, joined by colons. There are none if the budget runs out.
        """
        result = query(self._solve_goal(predicate, outputs, board, seed, budget))
        if result["Error"]:
            raise EngineError(f'{self.path} failed on "{board}": {self._text(result["Error"])}')
        answers = [
            from_codes(answer) if isinstance(answer, list) else str(answer)
            for answer in result["Answers"]
        ]
        return answers, result["Inferences"]

    def files(self) -> list[Path]:
        """The files that it read while loading and warming up, apart from SWI-Prolog's own."""
        paths = query(f"files_read({self._module}, Paths)")["Paths"]
        return [Path(from_codes(codes)) for codes in paths]

    def close(self) -> None:
        query(f"unload({self._module})")

    def _load(self, game: Game, options: list[str]) -> None:
        facts = [
            f"game({game.rows}, {game.columns}, {game.k})",
            f"line_value({game.line_value})",
            *(f"line({list(line)})" for line in game.lines),
            f"(gravity :- {str(game.gravity).lower()})",
            *options,
        ]
        try:
            query(f"load({self._module}, {to_codes(self.path.absolute())}, [{', '.join(facts)}])")
        except QueryError as error:
            errors = self._take_messages()[0] or [f"{self.path}: {error}"]
            raise InputError(_first_few(errors)) from None
        errors, warnings = self._take_messages()
        if errors:
            raise InputError(_first_few(errors))
        if warnings:
            logger.warning("%s", _first_few(warnings))
        if not self.defines(self._entry, 3):
            raise InputError(
                f"{self.path} does not define {self._entry}/3. "
                f"It needs a predicate {self._entry}(+Board, +Player, -Cell), or the option "
                "entry=NAME to name another. docs/prolog.md shows how to adapt a program."
            )

    def _take_messages(self) -> tuple[list[str], list[str]]:
        """The errors and the warnings of the load, each with its file and line."""
        errors: list[str] = []
        warnings: list[str] = []
        for kind, file, line, codes in query("load_messages(Messages)")["Messages"]:
            place, text = self._place(from_codes(file), line), self._text(codes)
            if kind == "error":
                errors.append(f"{place}: {text}")
            elif kind == "warning":
                warnings.append(f"{place}: {text}")
            elif kind == "encoding":
                (errors or warnings).append(
                    f"{self._place(from_codes(file), 0)} is not UTF-8, which does no harm in "
                    "comments. Save it as UTF-8, or begin it with :- encoding(iso_latin_1)."
                )
            elif text == f"{self._entry}/3":
                errors.append(
                    f"{place}: {text} is also defined in another file, and one would replace the "
                    "other. Rename the one that gives the move, say to choose/3, and add "
                    ",entry=choose to the engine's spec."
                )
            else:
                warnings.append(f"{place}: {text} replaces the {text} of another file.")
        return errors, warnings

    def _warm_up(self, game: Game) -> None:
        """Start one search, so that no board's time includes loading a library."""
        goal = self._solve_goal(self._entry, ["Cell"], Board.empty(game), 0, WARM_UP)
        with suppress(QueryError):  # a fault will be reported with the board that meets it
            query(f"watching_files({self._module}, {goal})")

    def _solve_goal(
        self, predicate: str, outputs: list[str], board: Board, seed: int | None, budget: int
    ) -> str:
        cells = ",".join("empty" if mark == EMPTY else mark for mark in board)
        goal = f"{self._module}:{predicate}([{cells}], {board.to_move}, {', '.join(outputs)})"
        return (
            f"solve({':'.join(outputs)}, {goal}, {'none' if seed is None else seed}, {budget}, "
            "Answers, Inferences, Error)"
        )

    def _place(self, file: str, line: int) -> str:
        name = str(self.path) if file in ("", str(self.path.absolute())) else file
        return f"{name}, line {line}" if line else name

    def _text(self, codes: list[int]) -> str:
        return from_codes(codes).replace(f"{self._module}:", "").strip()


def _first_few(messages: list[str]) -> str:
    distinct = list(dict.fromkeys(messages))
    shown = distinct[:MAX_MESSAGES]
    if len(distinct) > MAX_MESSAGES:
        shown.append(f"… and {len(distinct) - MAX_MESSAGES:,} more.")
    return "\n".join(shown)
