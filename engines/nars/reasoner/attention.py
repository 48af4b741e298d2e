"""The control policy's numbers: what is worth doing first, and what is worth doing at all.

A priority runs from 0 to 1, which is that of an input question.
"""

from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language.terms import components

URGENT = 0.01  # backward work above this goes before all else; inference rules start below it
DECAY = 0.5  # for each inference rule between an attempt and the question that it serves
DECOMPOSITION_FACTOR = 0.1  # for taking a compound apart: backward, it must guess the compound
OPEN_PREMISE_FACTOR = 0.2  # for a premise that an attempt cannot yet name
CONCLUSION_FACTOR = 8  # for a step that draws a conclusion, over one that only widens the search
DERIVED_PREMISE_FACTOR = 0.8  # for each step between a premise and the input
MAX_SIMPLIFICATION = 1.3  # the greatest ratio of sizes for which a simpler question gains
RENEWAL_RATIO = 4  # a question is pursued afresh if it is wanted this many times more than before
BACKWARD_THRESHOLD = 1e-5
FORWARD_THRESHOLD = 3e-3


def interest(belief: Belief) -> float:
    """The priority of forward inference from a belief: confident, simple and near the input."""
    return belief.truth.confidence * DECAY**belief.depth / belief.term.size


def promise(law: Belief) -> float:
    """The share of a question's priority that goes to an implication which may answer it.

    It is the confidence that the implication would have left with all conditions but one proved
    for certain. Derived implications are many and mostly idle, so they are never urgent.
    """
    frequency, confidence = law.truth
    conditions = components(law.term.args[0])
    left = confidence * frequency ** max(len(conditions) - 1, 1)
    return left * URGENT * DECAY**law.depth if law.depth else left


def relevance(belief: Belief, size: int) -> float:
    """The worth of a belief as a premise for a question of this size."""
    fit = min(1, size / belief.term.size)
    return belief.truth.confidence * fit * DERIVED_PREMISE_FACTOR**belief.depth


def simplification(size: int, new_size: int) -> float:
    """The gain or loss of priority when one question gives way to another."""
    return min(MAX_SIMPLIFICATION, size / new_size) ** 2
