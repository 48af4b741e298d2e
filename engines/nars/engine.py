"""The engines that play on the built-in reasoner."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from engines.counters import CostCounter
from engines.nars.answers import Answers, RuleReporter
from engines.nars.player import ANSWER_COUNTERS, FilePlayer, PaperPlayer, Player
from engines.nars.reasoner.backward.diagnosis import diagnose
from engines.nars.reasoner.backward.plain import Plainness
from engines.nars.reasoner.backward.questions import Question
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.language.narsese import parse_sentence
from engines.nars.reasoner.language.terms import Term, forget_terms
from engines.nars.reasoner.language.variables import canonical
from engines.nars.reasoner.rules import load_table
from engines.nars.reasoner.truth import Truth
from engines.nars.rulefile import RULES
from engines.nars.ruleset import PlacedRule, RuleSet
from scenarios.game import Game

OPEN_ENDED_STEPS = 1_200  # for a rule set that needs the inference rules, whose work has no end

COUNTERS = (
    CostCounter("steps", "Steps", "steps"),
    CostCounter("derivations", "Derivations", "derivations"),
    *ANSWER_COUNTERS,
    CostCounter("cut_short", "Cut short", is_share=True),
)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A board's reasoning leaves no cycles, and looking for them takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass
class BuiltIn(Player):
    """Loads the rules into the built-in reasoner once, and puts each board to a new copy of it.

    Each board starts from what `_load` made of the rules and the game, and adds nothing to that.
    """

    counters = COUNTERS
    steps: int | Literal["auto"] = field(default="auto", kw_only=True)  # for a board's questions

    def __post_init__(self) -> None:
        if self.steps != "auto" and self.steps < 0:
            raise ValueError(f"steps must be 0 or more, not {self.steps}.")

    @_collector_paused()
    def ask(self, facts: Sequence[str], questions: Sequence[str], explain: bool) -> Answers:
        forget_terms()
        reasoner = self._told(facts)
        reasoner.trace = [] if explain else None
        asked = [reasoner.ask(self._parsed[question].term) for question in questions]
        is_cut_short = self._reason(reasoner)
        answers = Answers(
            [self._truth_of_claim(q.answer) if q.answer else None for q in asked],
            {
                "steps": reasoner.steps,
                "derivations": reasoner.derivations,
                "cut_short": int(is_cut_short),
            },
            ending=self._ending(reasoner, is_cut_short),
        )
        reasoner.drop_work()
        return self._with_evidence(answers, reasoner, asked) if explain else answers

    def runs_on(self) -> str:
        return "built-in NARS"

    def _load(self, game: Game) -> None:
        super()._load(game)
        facts, questions = self._rule_set.describe_all(game)
        self._parsed = {text: parse_sentence(text) for text in (*self._learned, *facts, *questions)}
        asked = [self._parsed[question].term for question in questions]
        self._open_ended_rule = self._first_open_ended(game, asked)
        self._loaded = Reasoner()
        for rule in self._placed_rules:
            self._loaded.take(rule.sentence)
        self._loaded.prepare(self._parsed.values())
        if self.steps != "auto" or self._open_ended_rule:
            load_table()

    def _told(self, facts: Sequence[str]) -> Reasoner:
        """A new reasoner that knows the rules and these facts."""
        reasoner = self._loaded.copy()
        for fact in facts:
            reasoner.take(self._parsed[fact])
        return reasoner

    def _truth_of_claim(self, answer: Belief) -> Truth:
        return answer.truth

    def _first_open_ended(self, game: Game, questions: list[Term]) -> PlacedRule | None:
        """The first rule that is not plain. The paper's are known to play by chains alone."""
        plainness = Plainness((rule.sentence.term for rule in self._placed_rules), questions)
        suspects = [rule for rule in self._placed_rules if not plainness.is_plain(rule.sentence)]
        if not suspects:
            return None
        paper = RuleSet.of_paper(self._rule_set.vocabulary, "completed")
        ordinary = replace(game, misere=False, gravity=False)
        known = {canonical(rule.sentence.term) for rule in paper.rules(ordinary)}
        return next((rule for rule in suspects if canonical(rule.sentence.term) not in known), None)

    def _reason(self, reasoner: Reasoner) -> bool:
        """Run the reasoner, and say whether it stopped short of work that the rules need."""
        # Reasoning that has not settled in as many steps as there is room for may never do so.
        reasoner.settle(reasoner.room if self.steps == "auto" else self.steps)
        has_settled = reasoner.is_settled
        if self.steps != "auto":
            reasoner.run(self.steps - reasoner.steps)
        elif self._open_ended_rule:
            reasoner.run(OPEN_ENDED_STEPS - reasoner.steps)
        if self._open_ended_rule and not reasoner.is_idle:
            return True
        return not has_settled

    def _ending(self, reasoner: Reasoner, is_cut_short: bool) -> str:
        steps = f"{reasoner.steps:,} steps"
        if not is_cut_short:
            return f"The reasoning settled within {steps}."
        if reasoner.has_dropped_urgent_work:
            return f"The reasoning was cut short: in {steps}, more work arose than it can hold."
        ending = f"The budget of {steps} ran out with work left. Raise it with steps=N."
        if self._open_ended_rule:
            path, line = self._open_ended_rule.source.origin
            ending += (
                f" The work may have no end, because {path.name}, line {line},"
                " is neither a plain fact nor a plain rule."
            )
        return ending

    def _with_evidence(
        self, answers: Answers, reasoner: Reasoner, asked: Sequence[Question]
    ) -> Answers:
        reporter = RuleReporter(self._placed_rules)
        diagnoses = [diagnose(q.term, reasoner.memory, reasoner.trace or ()) for q in asked]
        return replace(
            answers,
            derivations=[q.answer.derivation() if q.answer else "" for q in asked],
            reports=[reporter.of_cell(diagnosis) for diagnosis in diagnoses],
            unfired=reporter.of_unfired(diagnoses),
        )


@dataclass
class NarsV1(BuiltIn, PaperPlayer):
    """Published rules for winning and blocking, run by a logic engine (NARS)."""

    version = "v1"


@dataclass
class NarsV2(BuiltIn, PaperPlayer):
    """A revision of published rules for winning and blocking, run by a logic engine (NARS)."""

    version = "v2"


@dataclass
class NarsTactics(BuiltIn):
    """This project's rules for winning, blocking and forking, run by a logic engine (NARS)."""

    plies: Literal[1, 2, 3] | None = None  # to win, also to block, also to fork; or every rule

    def rule_set(self) -> RuleSet:
        name = "tactics" if self.plies is None else f"tactics-{self.plies}"
        return RuleSet("v2", (RULES / f"{name}.nal",))


@dataclass
class NarsFile(BuiltIn, FilePlayer):
    """Rules from a file, run by a logic engine (NARS)."""
