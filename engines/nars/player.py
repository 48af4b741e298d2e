"""How any NARS plays: tell it the rules and the board, ask about each empty cell, take the best.

An engine combines one source of rules, such as `PaperPlayer` or `FilePlayer`, with a subclass of
`Player` that implements `ask`.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from engines.base import Decision, Engine, Explanation, Traits
from engines.counters import CostCounter
from engines.nars.answers import Answers, asked_cells, evidence, script
from engines.nars.ruleset import Edition, PlacedRule, RuleSet, Vocabulary
from scenarios.board import Board
from scenarios.game import Game

UNANSWERED = 0.5  # the expectation of a statement about which nothing is known
TIE_DIGITS = 6  # the same evidence pooled in another order differs only beyond these
ANSWER_COUNTERS = (
    CostCounter("answered", "Answered", higher_is_better=True),
    CostCounter("no_answer", "No answer", is_share=True),
)


class Player(Engine):
    """The part of a NARS engine that is the same for every reasoner."""

    counters: ClassVar[Sequence[CostCounter]]
    claim: ClassVar[str] = "taking this cell wins"  # what is asked of each empty cell

    _game: Game | None = None
    _rule_set: RuleSet
    _learned: Sequence[str] = ()  # judgments that are told with every board
    _placed_rules: tuple[PlacedRule, ...] = ()

    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        return Traits(counters=self.counters, note=self.rule_set().note())

    @abstractmethod
    def rule_set(self) -> RuleSet:
        """The rules to play by."""

    @abstractmethod
    def ask(self, facts: Sequence[str], questions: Sequence[str], explain: bool) -> Answers:
        """Answer from a memory that holds only the rules and `facts`. Each string is a sentence."""

    def check(self, game: Game) -> None:
        self.rule_set().rules(game)

    def setup(self, game: Game, seed: int) -> None:
        self._load(game)
        self._rule_set.warn(game)

    def decide(self, board: Board) -> Decision:
        answers = self.ask(*self._describe(board), explain=False)
        return _decision(board, answers)

    def explain(self, board: Board) -> Explanation:
        facts, questions = self._describe(board)
        answers = self.ask(facts, questions, explain=True)
        decision = _decision(board, answers)
        steps = answers.costs.get("steps")
        return Explanation(
            decision,
            _scores(board, answers),
            evidence(board, answers, decision, self.claim),
            script=script(board, self._placed_rules, [*facts, *questions], steps),
        )

    def sources(self) -> Iterable[Path]:
        return [*super().sources(), Path(__file__).parent, *self.rule_set().sources()]

    def _load(self, game: Game) -> None:
        """Read the rules for this game."""
        self._rule_set = self.rule_set()
        self._placed_rules = self._rule_set.rules(game)
        self._game = game

    def _describe(self, board: Board) -> tuple[list[str], list[str]]:
        board.require_playable()
        if board.game != self._game:
            self._load(board.game)
        facts, questions = self._rule_set.describe(board)
        return [*self._learned, *facts], questions


@dataclass
class PaperPlayer(Player):
    """Plays by one of the paper's two rule sets, which a subclass names in `version`."""

    version: ClassVar[Vocabulary]
    rules: Edition = "completed"

    def rule_set(self) -> RuleSet:
        return RuleSet.of_paper(self.version, self.rules)


@dataclass
class FilePlayer(Player):
    """Plays by the user's rule file."""

    path: Path
    vocabulary: Vocabulary | None = None  # inferred from the file if None

    def rule_set(self) -> RuleSet:
        return RuleSet.of_file(Path(self.path), self.vocabulary)


def _scores(board: Board, answers: Answers) -> dict[int, float]:
    return {
        cell: round(truth.expectation, TIE_DIGITS) if truth else UNANSWERED
        for cell, truth in zip(asked_cells(board), answers.truths, strict=True)
    }


def _decision(board: Board, answers: Answers) -> Decision:
    scores = _scores(board, answers)
    best = max(scores.values())
    candidates = tuple(cell for cell, score in scores.items() if score == best)
    answered = sum(truth is not None for truth in answers.truths)
    costs = {**answers.costs, "answered": answered, "no_answer": int(not answered)}
    if answered:
        return Decision(candidates, costs)
    silence = f"{answers.ending} No question was answered".lstrip()
    if board.game.gravity:  # where an empty cell need not be a move
        return Decision((), costs, message=f"{silence}.")
    return Decision(candidates, costs, message=f"{silence}, so all free cells tie.")
