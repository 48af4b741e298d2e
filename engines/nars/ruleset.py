"""A rule set, and the Narsese that it and a board become."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from engines.base import UnsupportedGame
from engines.nars.conditions import find_faults
from engines.nars.names import cell_name, template_names
from engines.nars.reasoner.language.narsese import Sentence, parse_sentence
from engines.nars.reasoner.language.tokens import NarseseError
from engines.nars.reasoner.scripts.commands import Control, parse_command
from engines.nars.rulefile import RULES, Origin, RuleFile, SourceLine, built_in_files
from engines.nars.templates import expand
from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.game import Game, cells_of
from scenarios.text import MAX_BYTES

logger = logging.getLogger(__name__)

Vocabulary = Literal["v1", "v2"]
Edition = Literal["completed", "printed"]

MAX_JUDGMENTS = 20_000  # in one file, with those that it includes
MAX_WARNINGS = 10

_HOLDERS = ("mine", "theirs", "empty")  # the names that a board's template is given


class PlacedRule(NamedTuple):
    """One judgment of a rule set, and where it is written."""

    sentence: Sentence
    source: SourceLine

    @property
    def text(self) -> str:
        return plain_spelling(self.sentence)


@dataclass(frozen=True)
class RuleSet:
    """Rule files, and the vocabulary in which they expect a board."""

    vocabulary: str  # `rules/VOCABULARY-board.nal` describes a board
    files: tuple[Path, ...]

    @classmethod
    def of_paper(cls, vocabulary: str, edition: Edition) -> Self:
        printed, completions = built_in_files(vocabulary)
        return cls(vocabulary, (printed, completions) if edition == "completed" else (printed,))

    @classmethod
    def of_file(cls, path: Path, vocabulary: Vocabulary | None = None) -> Self:
        return cls(vocabulary or _vocabulary_of(RuleFile.read(path)), (path,))

    @property
    def is_built_in(self) -> bool:
        return all(path.parent == RULES for path in self.files)

    def rules(self, game: Game) -> tuple[PlacedRule, ...]:
        """The judgments for this game, in the order in which they are written."""
        files = [RuleFile.read(path) for path in self.files]
        try:
            return tuple(rule for file in files for rule in _rules(file, game))
        except InputError as error:
            if self.is_built_in:  # so all that can be wrong is their number
                raise UnsupportedGame(
                    f"The lines of game {game} are too many or too long for these rules, which may "
                    f"take {MAX_JUDGMENTS:,} judgments or {MAX_BYTES:,} characters."
                ) from error
            raise

    def describe(self, board: Board) -> tuple[list[str], list[str]]:
        """The facts of each cell, and one question for each empty cell in ascending order."""
        marks = (board.to_move, board.opponent, EMPTY)
        return self._describe([cells_of(board.mask(mark)) for mark in marks], board.game)

    def describe_all(self, game: Game) -> tuple[list[str], list[str]]:
        """Every fact and every question that a board of this game can give."""
        return self._describe([range(game.size)] * len(_HOLDERS), game)

    def sources(self) -> list[Path]:
        """The rule files, and those that they include."""
        return [path for file in self.files for path in RuleFile.read(file).paths]

    def note(self) -> str:
        """What the files say of themselves, to go with the engine's figures."""
        return " ".join(note for file in self.files for note in RuleFile.read(file).notes)

    def warn(self, game: Game) -> None:
        """Log each line of the user's own that has a fault."""
        if self.is_built_in:
            return
        warnings = [
            f"{origin}: {fault}" for origin, fault in self.faults(game) if not origin.is_built_in
        ]
        for warning in warnings[:MAX_WARNINGS]:
            logger.warning("%s", warning)
        if len(warnings) > MAX_WARNINGS:
            logger.warning("%s: more lines than these %d have faults.", self.files[0], MAX_WARNINGS)

    def faults(self, game: Game) -> list[tuple[Origin, str]]:
        """Conditions that nothing supplies, conclusions that look misspelt, and repeats."""
        rules = [(rule.source.origin, rule.sentence) for rule in self.rules(game)]
        facts, questions = self.describe_all(game)
        return find_faults(rules, [parse_sentence(text) for text in (*facts, *questions)])

    def _describe(self, held: Sequence[Iterable[int]], game: Game) -> tuple[list[str], list[str]]:
        sentences = [
            sentence
            for holder, cells in zip(_HOLDERS, held, strict=True)
            for name in [cell_name(cell, game) for cell in cells]
            for sentence in _describe_cell(self.vocabulary, holder, name, game.gravity)
        ]
        return [s for s in sentences if s[-1] != "?"], [s for s in sentences if s[-1] == "?"]


@cache
def _describe_cell(vocabulary: str, holder: str, name: str, gravity: bool) -> list[str]:
    names = dict.fromkeys(_HOLDERS, ()) | {holder: (name,), "gravity": gravity}
    return [text for _, text in expand(RuleFile.read(RULES / f"{vocabulary}-board.nal"), names)]


@lru_cache(maxsize=8)  # by the file's text, not its path
def _rules(file: RuleFile, game: Game) -> list[PlacedRule]:
    rules: list[PlacedRule] = []
    for source, text in expand(file, template_names(game)):
        try:
            command = parse_command(text)
        except NarseseError as error:
            raise _syntax_error(error, source, text) from None
        if command is Control.IDLE:
            continue
        if not isinstance(command, Sentence) or not command.truth:
            raise InputError(
                f"{source.origin}: a rule file holds only judgments. "
                "The engine asks the questions and counts the steps."
            )
        if len(rules) == MAX_JUDGMENTS:
            raise InputError(f"{source.origin}: the limit is {MAX_JUDGMENTS:,} judgments.")
        rules.append(PlacedRule(command, source))
    return rules


def plain_spelling(judgment: Sentence) -> str:
    """The judgment with its exact truth value, as every reasoner reads it alike."""
    assert judgment.truth
    frequency, confidence = (format(Decimal(str(number)), "f") for number in judgment.truth)
    return f"{judgment.term}. %{frequency};{confidence}%"


def _syntax_error(error: NarseseError, source: SourceLine, expanded: str) -> InputError:
    message = str(error.at(str(source.origin.path), source.origin.line))
    if expanded != source.text:
        message += f" The column is that of the line once expanded: {expanded[:300]}"
    return InputError(message)


def _vocabulary_of(file: RuleFile) -> Vocabulary:
    path = file.paths[0]
    if not file.lines:
        raise InputError(f"{path}: there are no rules in this file.")
    text = " ".join(line.text.partition("//")[0] for line in file.lines)
    words = set(re.findall(r"\w+(?:-\w+)*", text))
    is_v1, is_v2 = "board" in words, "black" in words or "white" in words
    if is_v1 == is_v2:
        which = "both vocabularies" if is_v1 else "neither vocabulary"
        raise InputError(
            f"{path}: the file has words of {which}"
            ' ("board" in v1, "black" and "white" in v2). Add vocabulary=v1 or vocabulary=v2.'
        )
    return "v1" if is_v1 else "v2"
