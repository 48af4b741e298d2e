"""Backward inference by a law: an implication whose conclusion would answer the question."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

from engines.nars.reasoner.beliefs import Belief, derive, keys
from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.terms import Term, components, compound
from engines.nars.reasoner.language.variables import (
    Pairing,
    Substitution,
    apart,
    as_question,
    normalised,
    pair_off,
    substitute,
    unify,
)
from engines.nars.reasoner.rules import existential
from engines.nars.reasoner.truth import deduction


@dataclass(slots=True, eq=False)
class Chain:
    """An attempt to discharge the conditions of a law, one conditional deduction each.

    It draws the conclusion that the inference rules would, without storing the steps between.
    """

    conditions: tuple[Term, ...]  # still open, in the order in which to try them
    conclusion: Term
    known: Substitution
    premises: tuple[Belief, ...]  # the law, and then a belief for each step
    spent: int  # the evidence that these have used up
    priority: float

    def wanted(self) -> tuple[Term, float]:
        return as_question(self.conditions[0], self.known), self.priority

    def worth(self, belief: Belief) -> float:
        return 0.0 if belief.spent & self.spent else self.priority * belief.truth.confidence

    def advance(self, belief: Belief) -> "Iterator[Chain | Belief]":
        return _finished(self.extensions(belief))

    def extensions(self, belief: Belief) -> "Iterator[Chain]":
        """This chain with its next condition met by `belief`, in each way that it can be."""
        term = apart(belief.term, len(self.premises))
        if term.op == terms.CONJUNCTION:  # its parts share their evidence, so they go together
            ways = pair_off(term.args, self.conditions, self.known, term.variables)
        else:
            unifiers = unify(self.conditions[0], term, self.known)
            ways = [(known, self.conditions[1:]) for known in unifiers]
        premises = (*self.premises, belief)
        spent, priority = self.spent | belief.spent, self.worth(belief)
        for known, left in ways:
            yield Chain(left, self.conclusion, known, premises, spent, priority)

    def conclude(self) -> Belief | None:
        """What follows once no condition is open."""
        return deduce(substitute(self.conclusion, self.known), self.premises)


def deduce(conclusion: Term, premises: tuple[Belief, ...]) -> Belief | None:
    """The belief that follows from a law and a premise for each of its conditions."""
    truth = reduce(deduction, [premise.truth for premise in premises])
    steps = len(premises) - 1
    name = {0: "instantiation", 1: "deduction"}.get(steps, f"{steps} deductions")
    return derive(conclusion, truth, name, premises, law=premises[0])


def apply_law(question: Term, law: Belief, priority: float) -> Iterator[Chain | Belief]:
    """The chains that may answer `question` from `law`, and the answers that need no premise."""
    return _finished(chains(question, law, priority))


def chains(question: Term, law: Belief, priority: float) -> Iterator[Chain]:
    """A chain for each way in which `law` may conclude `question`.

    If the question is itself an implication, its conditions are supposed, not asked about.
    """
    question_variables = [v for v in question.variables if v.op != terms.QUERY]
    term = apart(law.term) if question_variables else law.term
    fixed = question_variables + existential(term)
    conditions, consequent = components(term.args[0]), term.args[1]

    for supposed, goal in _goals(question):
        for key in keys(consequent):
            for reached in unify(key, goal, {}, fixed):
                for known, left in _distinct(pair_off(supposed, conditions, reached, fixed), term):
                    kept = [condition for condition in conditions if condition not in left]
                    conclusion = _supposing(kept, consequent)
                    order = _ordered(left, known)
                    yield Chain(order, conclusion, known, (law,), law.spent_as_law, priority)


def _finished(started: Iterable[Chain]) -> Iterator[Chain | Belief]:
    """The chains that have a condition open, and the conclusions of the others."""
    for chain in started:
        if chain.conditions:
            yield chain
        elif belief := chain.conclude():
            yield belief


def _goals(question: Term) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """What may be supposed, and what is then left to conclude."""
    yield (), question
    if question.op == terms.IMPLICATION:
        yield components(question.args[0]), question.args[1]


def _supposing(conditions: list[Term], consequent: Term) -> Term:
    if not conditions:
        return consequent
    return compound(terms.IMPLICATION, compound(terms.CONJUNCTION, *conditions), consequent)


def _distinct(ways: list[Pairing], law: Term) -> Iterable[Pairing]:
    """One of each group of ways that leave the same instance of a law with symmetric conditions."""
    if len(ways) < 2:
        return ways
    return {normalised(substitute(law, known)): (known, left) for known, left in ways}.values()


def _ordered(conditions: tuple[Term, ...], known: Substitution) -> tuple[Term, ...]:
    """The conditions with the most constrained first, given what the earlier ones will bind."""
    bound = {v for v, value in known.items() if not value.variables}

    def looseness(condition: Term) -> tuple[bool, int, int, int]:
        given = len(bound.intersection(condition.variables))
        free = len(condition.variables) - given
        return free > 0, -given if free else 0, free, condition.size

    left, ordered = list(conditions), []
    while left:
        best = min(left, key=looseness)
        ordered.append(best)
        left.remove(best)
        bound.update(best.variables)
    return tuple(ordered)
