"""Beliefs, the evidence behind them, and the memory that holds them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engines.nars.reasoner.index import Index
from engines.nars.reasoner.terms import (
    ANYTHING,
    CONJUNCTION,
    DEPENDENT,
    IMPLICATION,
    Term,
    compound,
    is_vacuous,
)
from engines.nars.reasoner.truth import Truth, revision
from engines.nars.reasoner.variables import free_variables, normalised

MIN_CONFIDENCE = 0.01  # of a conclusion worth drawing
MAX_SIZE = 100  # of a derived term
BELIEFS_PER_TERM = 12
BELIEFS_PER_BASE = 2  # the best from one body of evidence, and its runner-up


@dataclass(slots=True, eq=False)
class Belief:
    """A judgment, with where it came from."""

    term: Term
    truth: Truth
    stamp: int  # the evidential base: a bit for each input judgment that it rests on
    rule: str = "input"
    premises: tuple[Belief, ...] = ()
    depth: int = 0  # of its derivation, not counting revisions
    is_runner_up: bool = False  # whether the same evidence supports a more confident belief
    is_active: bool = False  # whether forward inference has taken it up

    def __str__(self) -> str:
        return f"{self.term}. {self.truth}"

    @property
    def spent(self) -> int:
        """The evidence that applying this belief as a law uses up.

        A general law that was given as input holds for each instance, so none is used up.
        """
        return self.stamp if self.depth or not self.term.variables else 0

    def derivation(self) -> str:
        """The tree of premises that led here, one belief to a line."""
        lines = []
        shown: set[Belief] = set()
        waiting = [(self, "", "")]
        while waiting:
            belief, branch, indent = waiting.pop()
            repeated = belief in shown and bool(belief.premises)
            shown.add(belief)
            lines.append(f"{branch}{belief}  [{'as above' if repeated else belief.rule}]")
            for n, premise in enumerate(() if repeated else belief.premises[::-1]):
                here, below = ("├─ ", "│  ") if n else ("└─ ", "   ")
                waiting.append((premise, indent + here, indent + below))
        return "\n".join(lines)


def derive(term: Term, truth: Truth, rule: str, premises: Sequence[Belief]) -> Belief | None:
    """A conclusion as a belief, unless it says nothing or is too large."""
    if truth.confidence < MIN_CONFIDENCE or term.size > MAX_SIZE or is_vacuous(term):
        return None
    if term.variables and free_variables(term):
        return None
    return _concluded(normalised(term), truth, rule, premises)


def _concluded(term: Term, truth: Truth, rule: str, premises: Sequence[Belief]) -> Belief:
    stamp = depth = 0
    for premise in premises:
        stamp |= premise.stamp
        depth = max(depth, premise.depth)
    return Belief(term, truth, stamp, rule, tuple(premises), depth + (rule != "revision"))


def keys(term: Term) -> tuple[Term, ...]:
    """What a belief in `term` is evidence for at first hand: itself, and its conjuncts."""
    return (term, *term.args) if term.op == CONJUNCTION else (term,)


class Memory:
    """For each term, the most confident beliefs."""

    def __init__(self) -> None:
        self.beliefs: Index[Belief] = Index()
        self._laws: Index[Belief] = Index()  # implications, by what they conclude
        self._tables: dict[Term, list[Belief]] = {}  # the most confident first
        self._numbers: dict[Belief, tuple[int, int | None]] = {}  # in the two indexes

    def __iter__(self) -> Iterator[Belief]:
        return iter(self._numbers)

    def __contains__(self, belief: Belief) -> bool:
        return belief in self._numbers

    def add(self, belief: Belief) -> bool:
        """Keep `belief`, unless it is a repeat or too many are more confident."""
        term, confidence = belief.term, belief.truth.confidence
        table = self._tables.setdefault(term, [])
        stronger = [old for old in table if old.truth.confidence > confidence - 1e-9]
        rivals = [old for old in stronger if not old.stamp & ~belief.stamp]  # need no more evidence
        is_repeat = any(rival.truth.confidence < confidence + 1e-9 for rival in rivals)
        if is_repeat or len(rivals) >= BELIEFS_PER_BASE or len(stronger) == BELIEFS_PER_TERM:
            return False
        belief.is_runner_up = bool(rivals)
        table.insert(len(stronger), belief)
        law = self._laws.add(belief, *keys(term.args[1])) if term.op == IMPLICATION else None
        self._numbers[belief] = self.beliefs.add(belief, *keys(term)), law
        if len(table) > BELIEFS_PER_TERM:
            self.remove(table[-1])
        return True

    def remove(self, belief: Belief) -> None:
        if belief in self:
            self._tables[belief.term].remove(belief)
            number, law = self._numbers.pop(belief)
            self.beliefs.remove(number)
            if law is not None:
                self._laws.remove(law)

    def laws_for(self, question: Term) -> list[Belief]:
        """The implications that may conclude `question`, or that may have it as a special case."""
        laws = self._laws.find(question)
        if question.op == IMPLICATION:
            supposed, goal = question.args
            conditions = (supposed, compound(CONJUNCTION, supposed, ANYTHING))
            shapes = (compound(IMPLICATION, condition, ANYTHING) for condition in conditions)
            supposing = set(self.beliefs.find(*shapes)).difference(laws)
            laws += [law for law in self._laws.find(goal) if law in supposing]
        return laws

    def revised(self, belief: Belief) -> Belief | None:
        """`belief` pooled with the most confident one that rests on separate evidence."""
        for old in self._tables.get(belief.term, ()):
            if not old.stamp & belief.stamp:
                # Two claims that something exists need not be about the same thing.
                if any(v.op == DEPENDENT for v in belief.term.variables):
                    return None
                truth = revision(belief.truth, old.truth)
                return _concluded(belief.term, truth, "revision", (old, belief))
        return None
