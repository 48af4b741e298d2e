"""Questions, the choice between their answers, and attempts to answer them by inference rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from engines.nars.reasoner import attention
from engines.nars.reasoner.attention import URGENT
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language import terms, variables
from engines.nars.reasoner.language.patterns import Bindings, fill, match
from engines.nars.reasoner.language.terms import CONDITIONAL, COPULAS, Term, is_vacuous, subterms
from engines.nars.reasoner.language.variables import Substitution, apart, unify
from engines.nars.reasoner.rules import InferenceRule, rules_for

RAZOR = 1 / 8  # the power of its size by which an answer's expectation is divided, as in OpenNARS
INVENTION_FACTOR = 2 / 3  # for an answer with a compound that the reasoner made up


class Attempt(Protocol):
    """A derivation that still lacks premises, and waits for the next."""

    priority: float

    def wanted(self) -> tuple[Term, float] | None:
        """The question to ask next, and its priority. None if asking would be idle."""

    def worth(self, belief: Belief) -> float:
        """The priority of trying `belief` as the wanted premise: 0 if it cannot serve."""

    def advance(self, belief: Belief) -> "Iterable[Attempt | Belief]":
        """With `belief` as that premise: the attempts one further on, or the conclusions."""


@dataclass(slots=True, eq=False)
class Question:
    """A question, whether input or derived, and the state of the search for its answer."""

    term: Term
    candidates: list[Belief]  # that may answer it
    priority: float = 0.0
    attempts: list[Attempt] = field(default_factory=list)  # that want an answer as a premise
    is_input: bool = False
    answer: Belief | None = None  # the best so far; kept only for an input question
    answers: dict[Term, Belief] = field(default_factory=dict)  # the best for each statement

    def consider(self, beliefs: Iterable[Belief]) -> None:
        """The choice rule: of one statement the most confident belief, of several the best."""
        for belief in beliefs:
            old = self.answers.get(belief.term)
            if old and old.truth.confidence >= belief.truth.confidence:
                continue
            if not old and not variables.fits(self.term, belief.term, fill=True):
                continue
            self.answers[belief.term] = belief
            if self.answer is None or len(self.answers) == 1:
                self.answer = belief
            elif old is self.answer:  # more evidence may have made it less likely
                self.answer = max(self.answers.values(), key=self._quality)
            else:
                self.answer = max(self.answer, belief, key=self._quality)

    def _quality(self, answer: Belief) -> float:
        """Expectation, weighed by simplicity."""
        quality: float = answer.truth.expectation / answer.term.size**RAZOR
        supplied = set(subterms(answer.term)).difference(subterms(self.term))
        if any(supplied & _invented(belief) for belief in answer.ancestry()):
            return quality * INVENTION_FACTOR
        return quality


def _invented(belief: Belief) -> set[Term]:
    """The compounds that an inference rule built for this conclusion, which no premise names.

    An instance of a law's conclusion is the law's doing, and no invention.
    """
    if not belief.premises or any(premise.term.op in CONDITIONAL for premise in belief.premises):
        return set()
    named = {part for premise in belief.premises for part in subterms(premise.term)}
    return {part for part in subterms(belief.term) if part.args and part.op not in COPULAS} - named


@dataclass(slots=True, eq=False)
class RuleAttempt:
    """An attempt to answer a question by one inference rule."""

    rule: InferenceRule
    bindings: Bindings  # from the question, and from the premise in hand
    place: int  # of the wanted premise in the rule
    in_hand: Belief | None  # the other premise
    size: int  # of the question
    priority: float

    def wanted(self) -> tuple[Term, float] | None:
        term = variables.as_question(fill(self.rule.premises[self.place], self.bindings), {})
        if is_vacuous(term) or all(part.op for part in subterms(term)):
            return None
        priority = self.priority * attention.simplification(self.size, term.size)
        if term.variables and not self.in_hand:
            priority *= attention.OPEN_PREMISE_FACTOR
        return term, priority

    def worth(self, belief: Belief) -> float:
        rule = self.rule
        if rule.premises[self.place].op not in ("", belief.term.op):
            return 0.0
        if self.in_hand and not rule.may_combine(*self._premises(belief)):
            return 0.0
        priority = self._priority_with(belief) * URGENT * attention.relevance(belief, self.size)
        return priority * attention.CONCLUSION_FACTOR if self._wants_last_premise() else priority

    def advance(self, belief: Belief) -> "Iterator[RuleAttempt | Belief]":
        rule, priority = self.rule, self._priority_with(belief) * belief.truth.confidence
        if self._wants_last_premise():
            yield from rule.apply(self._premises(belief), self.bindings)
            return
        for found in match(rule.premises[self.place], apart(belief.term)):
            if (bindings := _merged(self.bindings, found)) is not None:
                yield RuleAttempt(rule, bindings, 1 - self.place, belief, self.size, priority)

    def _wants_last_premise(self) -> bool:
        return self.in_hand is not None or len(self.rule.premises) == 1

    def _priority_with(self, belief: Belief) -> float:
        if self.in_hand or belief.depth:
            return self.priority
        return self.priority * self.rule.strength / self.rule.promise  # input is no guess

    def _premises(self, belief: Belief) -> tuple[Belief, ...]:
        if self.in_hand is None:
            return (belief,)
        return (self.in_hand, belief) if self.place else (belief, self.in_hand)


def _merged(asked: Bindings, found: Bindings) -> Bindings | None:
    """What a question and a premise say together, if they agree."""
    known: Substitution = {}
    for letter, value in found.items():
        other = asked.get(letter)
        if isinstance(value, Term) and isinstance(other, Term):
            if not (ways := unify(value, other, known)):
                return None
            known = ways[0]
    return {
        letter: variables.substitute(value, known) if isinstance(value, Term) else value
        for letter, value in {**asked, **found}.items()
    }


def rule_attempts(question: Term, priority: float) -> Iterator[RuleAttempt]:
    """An attempt for each rule that could conclude `question`, and each premise to start from."""
    for rule in rules_for(question.op):
        # Composing every pair of beliefs to fill a query variable would never end.
        if len(rule.premises) == 2 and _is_blank(question, rule.conclusion):
            continue
        share = priority * attention.DECAY * rule.promise
        for bindings in match(rule.conclusion, question):
            if all(letter in bindings for letter in rule.unsupplied):
                for place in rule.starts:
                    yield RuleAttempt(rule, bindings, place, None, question.size, share)


def _is_blank(question: Term, pattern: Term) -> bool:
    """Whether the question has only a query variable where the pattern has a compound."""
    pairs = zip(question.args, pattern.args, strict=False)
    return any(asked.op == terms.QUERY and part.args for asked, part in pairs)
