"""Telling the judgments that chains can use in full from those that need the inference rules."""

from engines.nars.reasoner.terms import (
    IMPLICATION,
    INHERITANCE,
    NEGATION,
    PRODUCT,
    Term,
    components,
)
from engines.nars.reasoner.truth import Truth


def is_horn(term: Term, truth: Truth) -> bool:
    """Whether this is a fact about individuals, or a law from such facts to others.

    From such judgments alone, chains make every deduction. With `<corner --> good>`, a similarity,
    an equivalence, a disjunction, a set of several members or a denial, they may not.
    """
    sides = term.args if term.op == IMPLICATION else (term,)
    statements = [statement for side in sides for statement in components(side)]
    return truth.frequency >= 0.5 and all(map(_is_fact, statements))


def _is_fact(statement: Term) -> bool:
    """Whether it puts an individual, or a tuple, in one named class. It may be negated."""
    if statement.op == NEGATION:
        statement = statement.args[0]
    if statement.op != INHERITANCE:
        return False
    subject, predicate = statement.args
    if subject.op == PRODUCT:
        is_individual = all(_is_single(part) or not part.args for part in subject.args)
    else:
        is_individual = _is_single(subject, "{") or subject in subject.variables
    return is_individual and (_is_single(predicate, "[") or not predicate.args)


def _is_single(term: Term, *brackets: str) -> bool:
    """Whether it is a set of one atom or variable."""
    return term.op in (brackets or ("{", "[")) and len(term.args) == 1 and not term.args[0].args
