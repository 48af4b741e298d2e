"""Laws that the truth functions must obey."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.nars.reasoner import truth
from engines.nars.reasoner.rules import table
from engines.nars.reasoner.truth import Truth

truths = st.builds(Truth, st.floats(0, 1), st.floats(0, 0.99))
FUNCTIONS = {rule.function: len(rule.premises) for rule in table()}


@given(truths, truths)
def test_a_conclusion_is_a_truth_value_no_surer_than_its_premises(a, b):
    for function, count in FUNCTIONS.items():
        premises = (a, b)[:count]
        frequency, confidence = function(*premises)
        assert 0 <= frequency <= 1
        assert 0 <= confidence <= min(premise.confidence for premise in premises)


@given(truths, truths)
def test_weak_inference_yields_less_than_one_unit_of_evidence(a, b):
    for weak in (truth.induction, truth.abduction, truth.exemplification, truth.comparison):
        assert weak(a, b).confidence < 0.5


@given(truths, truths)
def test_revision_adds_evidence(a, b):
    pooled = truth.revision(a, b)
    assert pooled.evidence == pytest.approx(a.evidence + b.evidence)
    assert pooled.frequency * pooled.evidence == pytest.approx(
        a.frequency * a.evidence + b.frequency * b.evidence
    )


@given(truths, truths)
def test_symmetric_rules_ignore_the_order_of_premises(a, b):
    for function in (truth.comparison, truth.resemblance, truth.intersection, truth.union):
        assert function(a, b) == pytest.approx(function(b, a))


@given(truths, truths)
def test_de_morgan(a, b):
    neither = truth.intersection(truth.negation(a), truth.negation(b))
    assert truth.negation(neither) == pytest.approx(truth.union(a, b))


def test_endless_revision_never_reaches_certainty():
    pooled = truth.DEFAULT
    for _ in range(100):
        pooled = truth.revision(pooled, pooled)
    assert pooled.confidence < 1
    assert str(pooled) == "%1.00;0.99%"
