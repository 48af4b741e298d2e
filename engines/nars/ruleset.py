"""Rule files, and the Narsese that they and a board become."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Literal

from engines.nars.reasoner.errors import NarseseError
from engines.nars.reasoner.narsese import Sentence
from engines.nars.reasoner.script import parse_command
from engines.nars.templates import RuleFile
from scenarios.board import EMPTY, Board, Game, InputError, Line

Vocabulary = Literal["v1", "v2"]
Reading = Literal["completed", "printed"]

RULES = Path(__file__).parent / "rules"
MAX_RULES = 5_000  # in one file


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
        return cls(vocabulary or _vocabulary_of(RuleFile(path)), (path,))

    def judgments(self, game: Game) -> tuple[str, ...]:
        """The rules for this game, one sentence each."""
        places = [f"${n + 1}" for n in range(game.k)]
        names = {
            "lines": [_named(line, game) for line in game.lines],
            "cells": [cell_name(cell, game) for cell in range(game.size)],
            "places": places,
            "last": places[-1],
        }
        return tuple(rule for path in self.files for rule in _judgments(RuleFile(path), names))

    def describe(self, board: Board) -> tuple[list[str], list[str]]:
        """One fact for each cell, and one question for each empty cell in ascending order."""
        marks = {"mine": board.to_move, "theirs": board.opponent, "empty": EMPTY}
        names = {
            group: [cell_name(cell, board.game) for cell, held in enumerate(board) if held == mark]
            for group, mark in marks.items()
        }
        sentences = [line for _, line in _board_file(self.vocabulary).expand(names)]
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


@cache
def _board_file(vocabulary: Vocabulary) -> RuleFile:
    return RuleFile(RULES / f"{vocabulary}-board.nal")


def _judgments(file: RuleFile, names: Mapping[str, object]) -> list[str]:
    """The file's sentences in one plain spelling, which every reasoner reads alike."""
    judgments = []
    for number, line in file.expand(names):
        try:
            command = parse_command(line)
        except NarseseError as error:
            raise InputError(str(error.at(str(file.path), number))) from None
        if not isinstance(command, Sentence) or not command.truth:
            raise InputError(
                f"{file.path}, line {number}: a rule file holds only judgments. "
                "The engine asks the questions and counts the steps."
            )
        frequency, confidence = (format(Decimal(str(x)), "f") for x in command.truth)
        judgments.append(f"{command.term}. %{frequency};{confidence}%")
        if len(judgments) > MAX_RULES:
            raise InputError(f"{file.path}, line {number}: the limit is {MAX_RULES:,} judgments.")
    return judgments


def _vocabulary_of(file: RuleFile) -> Vocabulary:
    if not file.lines:
        raise InputError(f"{file.path}: there are no rules in this file.")
    text = " ".join(line.partition("//")[0] for line in file.lines.values())
    words = set(re.findall(r"\w+(?:-\w+)*", text))
    v1, v2 = "board" in words, bool(words & {"black", "white"})
    if v1 == v2:
        which = "both vocabularies" if v1 else "neither vocabulary"
        raise InputError(
            f"{file.path}: the file has words of {which}"
            ' ("board" in v1, "black" and "white" in v2). Add vocabulary=v1 or vocabulary=v2.'
        )
    return "v1" if v1 else "v2"
