"""Questions, and the choice between their answers."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from engines.nars.reasoner.backward.attempts import Attempt
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language.terms import CONDITIONAL, COPULAS, Term, subterms
from engines.nars.reasoner.language.variables import fits

RAZOR = 1 / 8  # the power of its size by which an answer's expectation is divided, as in OpenNARS
INVENTION_FACTOR = 2 / 3  # for an answer with a compound that the reasoner made up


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
            if not old and not fits(self.term, belief.term, fill=True):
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
