"""Telling plain facts and laws, which chains can use, from those that need the inference rules.

Chains are urgent work, and come to an end. The work of the inference rules seldom does.
"""

from collections.abc import Iterable

from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.narsese import Sentence
from engines.nars.reasoner.language.terms import Term, components
from engines.nars.reasoner.language.variables import apart, unify

_INSTANCE, _PROPERTY = "{", "["


class Plainness:
    """Judges sentences in the light of all that the reasoner is told and asked."""

    def __init__(self, told: Iterable[Term], asked: Iterable[Term]) -> None:
        self._conjuncts = {part for term in told for part in _concluded_together(term)}
        hypothetical = [question for question in asked if question.op == terms.IMPLICATION]
        self._suppositions = {part for term in hypothetical for part in components(term.args[0])}
        self._goals = {term.args[1] for term in hypothetical}

    def is_plain(self, judgment: Sentence) -> bool:
        """Whether it affirms a fact about individuals, or leads from such facts to one more."""
        term, truth = judgment
        if truth and truth.frequency < 0.5:
            return False
        if term.op != terms.IMPLICATION:
            return _is_fact(term)
        conditions, conclusion = components(term.args[0]), term.args[1]
        if not all(map(_is_fact, (*conditions, conclusion))):
            return False
        # A chain takes a conjunction only whole, and supposes a condition only of its own law.
        if _meet(conditions, self._conjuncts):
            return False
        return _meet(conditions, self._suppositions) or not _meet([conclusion], self._goals)


def _concluded_together(term: Term) -> list[Term]:
    """The parts of each conjunction that `term` may give."""
    if term.op == terms.IMPLICATION:
        given = term.args[1:]
    else:
        given = term.args if term.op == terms.EQUIVALENCE else (term,)
    return [part for whole in given if whole.op == terms.CONJUNCTION for part in whole.args]


def _meet(patterns: Iterable[Term], others: set[Term]) -> bool:
    return any(unify(apart(pattern), other, {}) for pattern in patterns for other in others)


def _is_fact(statement: Term) -> bool:
    """Whether it puts an individual, or a tuple, in one named class. It may be negated."""
    if statement.op == terms.NEGATION:
        statement = statement.args[0]
    if statement.op != terms.INHERITANCE:
        return False
    subject, predicate = statement.args
    if subject.op == terms.PRODUCT:
        is_individual = all(_is_name(part, _INSTANCE, _PROPERTY) for part in subject.args)
    else:  # a bare word on the left is a class, from which others may inherit
        is_individual = bool(subject.op) and _is_name(subject, _INSTANCE)
    return is_individual and _is_name(predicate, _PROPERTY)


def _is_name(term: Term, *brackets: str) -> bool:
    """Whether it is a word or a variable, bare or alone in one of these kinds of set."""
    if term.op in brackets and len(term.args) == 1:
        term = term.args[0]
    return not term.args
