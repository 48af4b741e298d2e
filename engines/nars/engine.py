"""The engines that play on the built-in reasoner."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Literal

from engines.nars.player import Answers, FilePlayer, PaperPlayer, Player
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.narsese import Sentence, parse_sentence
from engines.nars.reasoner.terms import compound
from scenarios.board import STANDARD, Board, Game

STEPS = 1200  # the default budget, by which the paper's rules settle on larger games


@dataclass
class BuiltIn(Player):
    """Puts each board to a new built-in reasoner."""

    standard_steps: ClassVar[int] = STEPS  # the default on 3,3,3
    steps: int | Literal["auto"] = field(default="auto", kw_only=True)  # for a board's questions

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.steps != "auto" and self.steps < 0:
            raise ValueError(f"steps must be 0 or more, not {self.steps}.")

    def setup(self, game: Game, seed: int) -> None:
        super().setup(game, seed)
        self.decide(Board.empty(game))  # reads the templates and the table of inference rules

    def ask(
        self,
        rules: tuple[str, ...],
        facts: Sequence[str],
        questions: Sequence[str],
        *,
        explain: bool = False,
    ) -> Answers:
        compound.cache_clear()  # not even interned terms pass from one board to the next
        reasoner = Reasoner()
        for term, truth in (*_parsed(rules), *map(parse_sentence, facts)):
            assert truth
            reasoner.tell(term, truth)
        asked = [reasoner.ask(parse_sentence(question).term) for question in questions]
        reasoner.run(self._budget())
        answers = [question.answer for question in asked]
        return Answers(
            [answer.truth if answer else None for answer in answers],
            {"steps": reasoner.steps, "derivations": reasoner.derivations},
            [answer.derivation() if answer else "" for answer in answers] if explain else (),
        )

    def sources(self) -> Iterable[Path]:
        return [*super().sources(), Path(__file__).with_name("reasoner")]

    def runs_on(self) -> str:
        return "built-in NARS"

    def _budget(self) -> int:
        if self.steps != "auto":
            return self.steps
        return self.standard_steps if self._game == STANDARD else STEPS


@lru_cache(maxsize=1)
def _parsed(rules: tuple[str, ...]) -> list[Sentence]:
    return [parse_sentence(rule) for rule in rules]


@dataclass
class NarsV1(BuiltIn, PaperPlayer):
    """Lin's first Narsese rule set, on the built-in NARS."""

    version = "v1"
    standard_steps = 175  # by which every 3,3,3 decision has settled


@dataclass
class NarsV2(BuiltIn, PaperPlayer):
    """Lin's revised Narsese rule set, on the built-in NARS."""

    version = "v2"
    standard_steps = 375  # by which every 3,3,3 decision has settled


@dataclass
class NarsFile(BuiltIn, FilePlayer):
    """Your own Narsese rule set, on the built-in NARS."""
