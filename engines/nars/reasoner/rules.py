"""The table of inference rules, read once from `rules.txt`, and how one rule is applied."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path

from engines.nars.reasoner import truth
from engines.nars.reasoner.attention import DECOMPOSITION_FACTOR
from engines.nars.reasoner.beliefs import Belief, derive
from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.narsese import parse_term
from engines.nars.reasoner.language.patterns import Bindings, fill, letters, match
from engines.nars.reasoner.language.terms import CONDITIONAL, DEPENDENT, Term
from engines.nars.reasoner.language.variables import (
    Substitution,
    apart,
    generalised,
    substitute,
    unify,
)
from engines.nars.reasoner.truth import Truth

TABLE = Path(__file__).with_name("rules.txt")
NOTES = frozenset({"asked", "exact", "condition", "some", "applies", "general"})


class InferenceRule:
    """One row of the table."""

    def __init__(
        self, premises: Sequence[Term], conclusion: Term, function: str, notes: Iterable[str]
    ) -> None:
        self.premises, self.conclusion, self.notes = premises, conclusion, frozenset(notes)
        assert self.notes <= NOTES, conclusion
        self.function: Callable[..., Truth] = getattr(truth, function)
        self.name = re.sub(r"_[pn]{3}$", "", function).replace("_", " ")

        # The share of its premises' confidence that the rule can keep.
        cases = product((truth.DEFAULT, truth.negation(truth.DEFAULT)), repeat=len(premises))
        best = max(self.function(*case).confidence for case in cases)
        self.strength: float = round(best / truth.DEFAULT.confidence ** len(premises), 6)
        # How worth trying backward it is: less if it takes a premise apart.
        largest = max(premise.size for premise in premises)
        takes_apart = largest > conclusion.size
        self.promise: float = self.strength * DECOMPOSITION_FACTOR if takes_apart else self.strength
        # The premises from which to start backward: the largest, which settle the most.
        self.starts = [n for n, premise in enumerate(premises) if premise.size == largest]

        # The letters that two premises share, and those that only a question can supply.
        first, last = letters(premises[0]), letters(premises[-1])
        self.shared = [letter for letter in first if letter in last]
        self.unsupplied = [letter for letter in letters(conclusion) if letter not in first + last]
        # Which premise is a law that the rule applies to the other, if either is.
        place = 0 if premises[0].op in CONDITIONAL else 1
        self.law_place = place if "applies" in self.notes else None

    def may_combine(self, first: Belief, second: Belief) -> bool:
        """Whether the two rest on separate evidence."""
        if self.law_place is None:
            return not first.stamp & second.stamp
        law, case = (first, second) if self.law_place == 0 else (second, first)
        return not law.spent_as_law & case.spent

    def apply(self, premises: Sequence[Belief], supplied: Bindings) -> Iterator[Belief]:
        """Every conclusion from these premises. `supplied` holds the `unsupplied` letters."""
        value = self.function(*(premise.truth for premise in premises))
        law = None if self.law_place is None else premises[self.law_place]
        for bindings, substitution in self._matches(*(premise.term for premise in premises)):
            instance = substitute(fill(self.conclusion, {**supplied, **bindings}), substitution)
            term = generalised(instance) if "general" in self.notes else instance
            if term and (belief := derive(term, value, self.name, premises, law)):
                yield belief

    def _matches(
        self, first: Term, second: Term | None = None
    ) -> Iterator[tuple[Bindings, Substitution]]:
        """Each way to read the premises: the values of the letters, and those of the variables."""
        lefts = match(self.premises[0], first)
        if second is None:
            yield from ((left, {}) for left in lefts)
        elif lefts:
            second = apart(second)
            fixed = self._fixed(first, second)
            for left, right in product(lefts, match(self.premises[1], second)):
                for substitution in self._unifiers(left, right, fixed):
                    if "some" not in self.notes or any(v.op == DEPENDENT for v in substitution):
                        yield {**right, **left}, substitution

    def _fixed(self, first: Term, second: Term) -> list[Term]:
        """The variables that may not be given a value."""
        guarded = [second] if self.notes & {"condition", "some"} else [first, second]
        fixed = [v for term in guarded for v in term.variables if v.op == DEPENDENT]
        return fixed + (existential(first) if "condition" in self.notes else [])

    def _unifiers(self, left: Bindings, right: Bindings, fixed: list[Term]) -> list[Substitution]:
        found: list[Substitution] = [{}]
        for letter in self.shared:
            a, b = left[letter], right[letter]
            if isinstance(a, Term) and isinstance(b, Term) and "exact" not in self.notes:
                found = [more for some in found for more in unify(a, b, some, fixed)]
            elif a != b:
                return []
        return found


def existential(implication: Term) -> list[Term]:
    """The dependent variables that only the consequent has. They name no term in particular."""
    condition, consequent = implication.args
    return [v for v in consequent.variables if v.op == DEPENDENT and v not in condition.variables]


@cache
def table() -> tuple[InferenceRule, ...]:
    """Every inference rule, in the order of the file."""
    rules = []
    premises: tuple[Term, ...] = ()
    for line in TABLE.read_text(encoding="utf-8").splitlines():
        given, _, concluded = line.partition("//")[0].partition("|-")
        if given.strip():
            premises = tuple(map(parse_term, given.split(";")))
        if concluded:
            conclusion, function, *notes = re.split(r"\s{2,}", concluded.strip())
            words = " ".join(notes).split()
            rules.append(InferenceRule(premises, parse_term(conclusion), function, words))
    return tuple(rules)


@cache
def rules_from(op: str, premises: int) -> tuple[tuple[InferenceRule, int], ...]:
    """The rules that a belief with this connector sets off unasked, and its place in each."""
    return tuple(
        (rule, place)
        for rule in table()
        if len(rule.premises) == premises and "asked" not in rule.notes
        for place, premise in enumerate(rule.premises)
        if premise.op in (op, "")
    )


@cache
def rules_for(op: str) -> tuple[InferenceRule, ...]:
    """The rules that may conclude a term with this connector, the most promising first."""
    fitting = (r for r in table() if r.conclusion.op in (op, "") and "general" not in r.notes)
    return tuple(sorted(fitting, key=lambda rule: -rule.promise))


def load_table() -> None:
    """Read and sort the table now, and not when the first inference needs it."""
    for op in ("", *terms.VARIABLES, *terms.COPULAS, *terms.CONNECTORS, *terms.SETS):
        rules_for(op), rules_from(op, premises=1), rules_from(op, premises=2)
