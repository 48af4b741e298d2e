"""Rule files, and the Narsese that they and a board become."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scenarios.board import EMPTY, Board, Game, InputError, Line

if TYPE_CHECKING:
    from jinja2 import Template

Vocabulary = Literal["v1", "v2"]
Reading = Literal["completed", "printed"]

RULES = Path(__file__).parent / "rules"


@dataclass(frozen=True)
class RuleSet:
    """Rule files, and the vocabulary in which they expect a board."""

    vocabulary: Vocabulary
    files: tuple[Path, ...]

    @classmethod
    def of_paper(cls, vocabulary: Vocabulary, reading: Reading) -> RuleSet:
        completions = [f"{vocabulary}-completions"] if reading == "completed" else []
        return cls(vocabulary, tuple(RULES / f"{name}.nal" for name in [vocabulary, *completions]))

    @classmethod
    def of_file(cls, path: Path, vocabulary: Vocabulary | None = None) -> RuleSet:
        return cls(vocabulary or _vocabulary_of(path), (path,))

    def judgments(self, game: Game) -> tuple[str, ...]:
        """The rules for this game, one sentence each."""
        places = [f"${n + 1}" for n in range(game.k)]
        names = {
            "lines": [_named(line, game) for line in game.lines],
            "cells": [cell_name(cell, game) for cell in range(game.size)],
            "places": places,
            "last": places[-1],
        }
        texts = (_template(path.read_text()).render(names) for path in self.files)
        return tuple(sentence for text in texts for sentence in _sentences(text))

    def describe(self, board: Board) -> tuple[list[str], list[str]]:
        """One fact for each cell, and one question for each empty cell in ascending order."""
        marks = {"mine": board.to_move, "theirs": board.opponent, "empty": EMPTY}
        names = {
            group: [cell_name(cell, board.game) for cell, held in enumerate(board) if held == mark]
            for group, mark in marks.items()
        }
        sentences = list(_sentences(_board_template(self.vocabulary).render(names)))
        return [s for s in sentences if s[-1] != "?"], [s for s in sentences if s[-1] == "?"]


def cell_name(cell: int, game: Game) -> str:
    """The paper's name for a cell: x counts columns from the left, y rows from the bottom."""
    row, column = divmod(cell, game.columns)
    return f"x{column}y{game.rows - 1 - row}"


@dataclass(frozen=True)
class _NamedLine:
    """A winning line, as the templates see it."""

    axis: str  # the coordinate that its cells share: x, y, or d for a diagonal
    name: str  # the value of that coordinate, which no other line has
    cells: list[str]

    @property
    def rotations(self) -> list[list[str]]:
        return [self.cells[n:] + self.cells[:n] for n in range(1, len(self.cells))]


def _named(line: Line, game: Game) -> _NamedLine:
    cells = sorted(cell_name(cell, game) for cell in line)
    columns = {cell % game.columns for cell in line}
    heights = {game.rows - 1 - cell // game.columns for cell in line}
    for axis, shared, along, length in (
        ("x", columns, heights, game.rows),
        ("y", heights, columns, game.columns),
    ):
        if len(shared) == 1:
            stretch = "" if length == game.k else f"from{min(along)}"
            return _NamedLine(axis, f"{axis}{min(shared)}{stretch}", cells)
    return _NamedLine("d", f"{cells[0]}to{cells[-1]}", cells)


def _each(items: Iterable[str], pattern: str) -> str:
    return ",".join(pattern.replace("_", item) for item in items)


def _template(text: str) -> Template:
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        variable_start_string="`",
        variable_end_string="`",
        block_start_string="@{",
        block_end_string="}@",
        comment_start_string="@#",
        comment_end_string="#@",
        line_statement_prefix="@",
        undefined=StrictUndefined,
    )
    environment.filters["each"] = _each
    return environment.from_string(text)


@cache
def _board_template(vocabulary: Vocabulary) -> Template:
    return _template((RULES / f"{vocabulary}-board.nal").read_text())


def _sentences(text: str) -> Iterator[str]:
    return (line for line in map(str.strip, text.splitlines()) if line and line[0] not in "/'")


def _vocabulary_of(path: Path) -> Vocabulary:
    words = set(re.findall(r"\w+", " ".join(_sentences(path.read_text()))))
    v1, v2 = "board" in words, bool(words & {"black", "white"})
    if v1 == v2:
        raise InputError(f"{path}: add the option vocabulary=v1 or vocabulary=v2.")
    return "v1" if v1 else "v2"
