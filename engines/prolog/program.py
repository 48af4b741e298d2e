"""A Prolog program, loaded into this process's SWI-Prolog through pyswip."""

import os
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from engines.base import EngineError, Unavailable
from engines.prolog import install
from scenarios.board import EMPTY, Board, Game, InputError

UNLIMITED = 2**62  # inferences

_module_numbers = count(1)


@dataclass(frozen=True, slots=True)
class Solutions:
    """All that a goal gave on one board."""

    answers: list[str]  # as Prolog writes them; none if the budget ran out
    inferences: int


class Program:
    """One copy of a program, in a module of its own, with the facts of one game."""

    def __init__(self, path: Path, game: Game, tabling: bool) -> None:
        self.path = path
        self._module = f"player_{next(_module_numbers)}"
        lines = [list(line) for line in game.lines]
        errors = _query(
            f"load({self._module}, {_codes(path.absolute())}, game({game}), {lines}, "
            f"{str(tabling).lower()}, Errors)"
        )["Errors"]
        if errors:
            self.close()
            raise InputError("\n".join(self._describe(*error) for error in errors[:5]))

    def defines(self, indicator: str) -> bool:
        """Whether the program has a predicate, such as `best_move/3`."""
        found = _query(f"findall(1, current_predicate({self._module}:{indicator}), Found)")
        return bool(found["Found"])

    def solve(
        self, predicate: str, outputs: list[str], board: Board, seed: int | None, budget: int
    ) -> Solutions:
        """Call `predicate(Board, Player, *outputs)`. An answer is the outputs, joined by colons."""
        cells = ",".join("empty" if mark == EMPTY else mark for mark in board)
        goal = f"{self._module}:{predicate}([{cells}], {board.to_move}, {', '.join(outputs)})"
        result = _query(
            f"solve({':'.join(outputs)}, {goal}, {'none' if seed is None else seed}, {budget}, "
            "Answers, Inferences, Error)"
        )
        if result["Error"]:
            raise EngineError(f'{self.path} failed on "{board}": {self._message(result["Error"])}')
        answers = [_text(a) if isinstance(a, list) else str(a) for a in result["Answers"]]
        return Solutions(answers, result["Inferences"])

    def close(self) -> None:
        _query(f"unload({self._module})")

    def _describe(self, file: list[int], line: int, message: list[int]) -> str:
        name = self.path if _text(file) in ("", str(self.path.absolute())) else _text(file)
        return f"{name}{f', line {line}' if line else ''}: {self._message(message)}"

    def _message(self, codes: list[int]) -> str:
        return _text(codes).replace(f"{self._module}:", "").strip()


def version() -> str:
    """SWI-Prolog's, such as 9.2.9."""
    number = _query("current_prolog_flag(version, Number)")["Number"]
    return f"{number // 10_000}.{number // 100 % 100}.{number % 100}"


def _query(goal: str) -> dict[str, Any]:
    # A query left open breaks the next one and crashes at exit, so each is run to its end.
    [bindings] = _prolog().query(f"once(noughts_host:({goal}))")
    return dict(bindings)


@cache
def _prolog() -> Any:
    """Start SWI-Prolog, once for the life of the process."""
    swipl = install.obtain()
    # On import, pyswip starts the first swipl on PATH, unless these settings point elsewhere.
    saved = {name: os.environ.pop(name, None) for name in ("PATH", "SWI_HOME_DIR", "LIBSWIPL_PATH")}
    os.environ["PATH"] = os.pathsep.join([str(swipl.parent), saved["PATH"] or os.defpath])
    try:
        from pyswip import Prolog
    except Exception as error:  # pyswip's own exception classes cannot be imported either
        raise Unavailable(f"pyswip could not start {swipl}: {error}") from error
    finally:
        del os.environ["PATH"]
        os.environ.update({name: value for name, value in saved.items() if value is not None})
    host = _codes(Path(__file__).with_name("host.pl"))
    list(Prolog.query(f"atom_codes(File, {host}), use_module(File)"))
    return Prolog


def _codes(path: Path) -> list[int]:
    return [ord(character) for character in str(path)]


def _text(codes: list[int]) -> str:
    return "".join(map(chr, codes))
