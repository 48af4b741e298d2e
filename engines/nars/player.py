"""How any NARS plays: tell it the rules and the board, ask about each empty cell, take the best.

An engine combines one source of rules, `PaperPlayer` or `FilePlayer`, with a subclass of `Player`
that implements `ask`.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, get_args

from engines.base import Decision, Engine, Explanation
from engines.nars.reasoner.truth import Truth
from engines.nars.ruleset import RULES, Reading, RuleSet, Vocabulary
from scenarios.board import Board, Game

UNANSWERED = 0.5  # the expectation of a statement about which nothing is known
TIE_DIGITS = 6  # the same evidence pooled in another order differs only beyond these


@dataclass(frozen=True, slots=True)
class Answers:
    """What a reasoner made of the questions about one board."""

    truths: Sequence[Truth | None]  # one for each question; None if it was not answered
    costs: Mapping[str, float]  # the reasoner's own counters
    derivations: Sequence[str] = field(default=())  # on request, how each answer was reached


class Player(Engine):
    """The part of a NARS engine that is the same for every reasoner."""

    _game: Game | None = None
    _rules: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Check the options. A subclass checks its own, and calls on."""

    @abstractmethod
    def rule_set(self) -> RuleSet:
        """The rules to play by."""

    @abstractmethod
    def ask(
        self,
        rules: tuple[str, ...],
        facts: Sequence[str],
        questions: Sequence[str],
        *,
        explain: bool = False,
    ) -> Answers:
        """Answer from a memory that holds only `rules` and `facts`. Each string is a sentence."""

    def setup(self, game: Game, seed: int) -> None:
        self._load(game)

    def decide(self, board: Board) -> Decision:
        answers = self._consult(board, explain=False)
        return _decision(_scores(board, answers), answers)

    def explain(self, board: Board) -> Explanation:
        answers = self._consult(board, explain=True)
        scores = _scores(board, answers)
        decision = _decision(scores, answers)
        truths = dict(zip(board.legal_moves, answers.truths, strict=True))
        parts = ["Truth (frequency;confidence) of “taking this cell wins”:", _grid(board, truths)]
        for cell, derivation in zip(board.legal_moves, answers.derivations, strict=False):
            if derivation and cell in decision.candidates:
                parts += [f"Derivation for cell {cell}:", derivation]
        return Explanation(decision, scores, "\n\n".join(parts))

    def sources(self) -> Iterable[Path]:
        rule_set = self.rule_set()
        here = Path(__file__)
        code = [here, here.with_name("ruleset.py"), here.with_name("templates.py")]
        # These write the rules out for any reasoner, and rank its answers.
        code += [here.parent / "reasoner" / f"{name}.py" for name in ("narsese", "terms", "truth")]
        board = RULES / f"{rule_set.vocabulary}-board.nal"
        return [*super().sources(), *code, board, *rule_set.files]

    def _load(self, game: Game) -> None:
        self._rule_set = self.rule_set()
        self._rules = self._rule_set.judgments(game)
        self._game = game

    def _consult(self, board: Board, *, explain: bool) -> Answers:
        board.require_playable()
        if board.game != self._game:
            self._load(board.game)
        return self.ask(self._rules, *self._rule_set.describe(board), explain=explain)


@dataclass
class PaperPlayer(Player):
    """Plays by one of the paper's two rule sets, which a subclass names in `version`."""

    version: ClassVar[Vocabulary]
    rules: Reading = "completed"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rules not in get_args(Reading):
            raise ValueError(f'rules must be "completed" or "printed", not "{self.rules}".')

    def rule_set(self) -> RuleSet:
        return RuleSet.of_paper(self.version, self.rules)


@dataclass
class FilePlayer(Player):
    """Plays by the user's rule file."""

    path: Path
    vocabulary: Vocabulary | None = None  # inferred from the file if None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.vocabulary not in (None, *get_args(Vocabulary)):
            raise ValueError(f'vocabulary must be "v1" or "v2", not "{self.vocabulary}".')

    def rule_set(self) -> RuleSet:
        return RuleSet.of_file(Path(self.path), self.vocabulary)

    def check(self, game: Game) -> None:
        self.rule_set().judgments(game)


def _scores(board: Board, answers: Answers) -> dict[int, float]:
    return {
        cell: round(truth.expectation, TIE_DIGITS) if truth else UNANSWERED
        for cell, truth in zip(board.legal_moves, answers.truths, strict=True)
    }


def _decision(scores: Mapping[int, float], answers: Answers) -> Decision:
    best = max(scores.values())
    answered = sum(truth is not None for truth in answers.truths)
    return Decision(
        tuple(cell for cell, score in scores.items() if score == best),
        {**answers.costs, "answered": answered, "no_answer": int(not answered)},
    )


def _grid(board: Board, truths: Mapping[int, Truth | None]) -> str:
    def entry(cell: int) -> str:
        if cell not in truths:
            return board[cell]
        truth = truths[cell]
        return f"{truth.frequency:.2f};{truth.confidence:.2f}" if truth else "no answer"

    columns = board.game.columns
    rows = (range(start, start + columns) for start in range(0, len(board), columns))
    return "\n".join("  ".join(f"{entry(cell):^9}" for cell in row).rstrip() for row in rows)
