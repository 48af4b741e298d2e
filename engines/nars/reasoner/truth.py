"""Truth values, and the functions that give a conclusion's truth from its premises'.

The functions take their premises in the order in which `rules.txt` writes them.
"""

from typing import NamedTuple

HORIZON = 1.0  # the amount of future evidence against which present evidence is weighed
RELIANCE = 0.9  # the confidence placed in a theorem of the logic when it serves as a premise
MAX_CONFIDENCE = 0.9999  # keeps pooled evidence finite


class Truth(NamedTuple):
    """How far the evidence supports a statement."""

    frequency: float  # share of the evidence that is positive, 0 to 1
    confidence: float  # share of all future evidence already seen, 0 to below 1

    @property
    def expectation(self) -> float:
        return self.confidence * (self.frequency - 0.5) + 0.5

    @property
    def evidence(self) -> float:
        """The amount of evidence, positive and negative."""
        return HORIZON * self.confidence / (1 - self.confidence)

    def __str__(self) -> str:
        # Halves round up, and no confidence is shown as certainty.
        frequency, confidence = self.frequency + 1e-9, min(self.confidence + 1e-9, 0.99)
        return f"%{frequency:.2f};{confidence:.2f}%"


DEFAULT = Truth(1.0, 0.9)
_THEOREM = Truth(1.0, RELIANCE)
_DEFINITION = Truth(1.0, 1.0)


def _weighed(frequency: float, evidence: float) -> Truth:
    """The truth value of this amount of evidence."""
    return Truth(frequency, min(evidence / (evidence + HORIZON), MAX_CONFIDENCE))


def revision(a: Truth, b: Truth) -> Truth:
    """Pool two separate bodies of evidence about one statement."""
    total = a.evidence + b.evidence
    if not total:
        return a
    return _weighed((a.evidence * a.frequency + b.evidence * b.frequency) / total, total)


# Strong syllogisms


def deduction(a: Truth, b: Truth) -> Truth:
    frequency = a.frequency * b.frequency
    return Truth(frequency, frequency * a.confidence * b.confidence)


def analogy(a: Truth, b: Truth) -> Truth:
    return Truth(a.frequency * b.frequency, b.frequency * a.confidence * b.confidence)


def resemblance(a: Truth, b: Truth) -> Truth:
    return Truth(a.frequency * b.frequency, _either(a, b) * a.confidence * b.confidence)


# Weak syllogisms: at most one unit of evidence


def induction(a: Truth, b: Truth) -> Truth:
    return _weighed(a.frequency, b.frequency * a.confidence * b.confidence)


def abduction(a: Truth, b: Truth) -> Truth:
    return induction(b, a)


def exemplification(a: Truth, b: Truth) -> Truth:
    return _weighed(1.0, deduction(a, b).confidence)


def comparison(a: Truth, b: Truth) -> Truth:
    either = _either(a, b)
    frequency = min(a.frequency * b.frequency / either, 1.0) if either else 0.0
    return _weighed(frequency, either * a.confidence * b.confidence)


def anonymous_analogy(a: Truth, b: Truth) -> Truth:
    return analogy(b, _weighed(a.frequency, a.confidence))


# Composition


def intersection(a: Truth, b: Truth) -> Truth:
    return Truth(a.frequency * b.frequency, a.confidence * b.confidence)


def union(a: Truth, b: Truth) -> Truth:
    return Truth(_either(a, b), a.confidence * b.confidence)


def difference(a: Truth, b: Truth) -> Truth:
    return intersection(a, negation(b))


# Decomposition. The letters say whether the whole, the known part and the concluded part are
# positive or negative.


def decomposition_pnp(whole: Truth, part: Truth) -> Truth:
    return deduction(whole, negation(part))


def decomposition_npp(whole: Truth, part: Truth) -> Truth:
    return deduction(negation(whole), part)


def decomposition_npn(whole: Truth, part: Truth) -> Truth:
    return negation(decomposition_npp(whole, part))


def decomposition_nnn(whole: Truth, part: Truth) -> Truth:
    return negation(deduction(negation(whole), negation(part)))


# One premise


def identity(a: Truth) -> Truth:
    return a


def negation(a: Truth) -> Truth:
    return Truth(1 - a.frequency, a.confidence)


def conversion(a: Truth) -> Truth:
    return _weighed(1.0, a.frequency * a.confidence)


def contraposition(a: Truth) -> Truth:
    return _weighed(0.0, (1 - a.frequency) * a.confidence)


def structural_deduction(a: Truth) -> Truth:
    return deduction(a, _THEOREM)


def structural_denial(a: Truth) -> Truth:
    return negation(structural_deduction(a))


def structural_refutation(a: Truth) -> Truth:
    return structural_denial(negation(a))


def analytic_deduction(a: Truth) -> Truth:
    return deduction(a, _DEFINITION)


def analytic_abduction(a: Truth) -> Truth:
    return abduction(_DEFINITION, a)


def generalisation(a: Truth) -> Truth:
    return analogy(a, _THEOREM)


def _either(a: Truth, b: Truth) -> float:
    return 1 - (1 - a.frequency) * (1 - b.frequency)
