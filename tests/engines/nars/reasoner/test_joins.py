"""Compiled laws, against the plain chains that they stand for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.nars.reasoner import compiler
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.joins import Join
from engines.nars.reasoner.narsese import parse_sentence, parse_term

NAMES = ["a", "b", "{a}", "(*,a,b)"]
SHAPES = ["<{} --> p>", "<{} --> q>", "<(*,{},{}) --> r>", "(--,<{} --> q>)", "<{} --> (/,r,_,{})>"]


def statements(*terms):
    parts = st.sampled_from(terms)
    return st.builds(str.format, st.sampled_from(SHAPES), parts, parts)


def conjunctions(parts):
    return st.lists(parts, min_size=1, max_size=3).map(lambda chosen: f"(&&,{','.join(chosen)})")


patterns = statements("$x", "$y", "{$x}", "#z", "a")
laws = st.builds("<{} ==> {}>".format, conjunctions(patterns), statements("$x", "$y", "b"))
facts = statements(*NAMES) | conjunctions(statements(*NAMES, "#z"))
asked = statements(*NAMES, "?x", "?y")
questions = asked | st.builds("<{} ==> {}>".format, statements(*NAMES), asked)


def settled(judgments, question):
    """Each conclusion in order, and the number of steps."""
    reasoner = Reasoner()
    reasoner.trace = []
    for judgment in judgments:
        reasoner.tell(*parse_sentence(f"{judgment}."))
    reasoner.ask(parse_term(question))
    reasoner.settle(300)
    return [(str(belief), belief.stamp, belief.spent) for belief in reasoner.trace], reasoner.steps


def settled_without_compiling(judgments, question):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiler, "compile_chain", lambda *_: None)
        return settled(judgments, question)


@given(st.lists(laws, min_size=3, max_size=8), st.lists(facts, min_size=8, max_size=20), questions)
def test_joins_conclude_what_chains_do(laws, facts, question):
    assert settled(laws + facts, question) == settled_without_compiling(laws + facts, question)


@pytest.mark.parametrize(
    ("conditions", "facts", "conclusions"),
    [
        ("<(*,$x,$x) --> r>", ["<(*,a,b) --> r>", "<(*,b,b) --> r>"], ["b"]),
        ("<$x --> p>,<$x --> q>", ["<(*,a,b) --> p>", "<(*,a,b) --> q>"], ["(*,a,b)"]),
        ("<$x --> p>,<$x --> q>", ["(&&,<a --> p>,<a --> q>)", "<b --> p>"], ["a"]),
        ("<$x --> p>,<(*,$x,#y) --> r>", ["<a --> p>", "<(*,$any,c) --> r>"], ["a"]),
    ],
    ids=["a variable twice", "a compound value", "a conjunction", "a general premise"],
)
def test_a_join_takes_any_premise_that_fits(conditions, facts, conclusions, monkeypatch):
    joins = []
    wanted = Join.wanted
    monkeypatch.setattr(Join, "wanted", lambda join: joins.append(join) or wanted(join))
    drawn, _ = settled([f"<(&&,{conditions}) ==> <$x --> s>>", *facts], "<?who --> s>")
    assert joins
    assert [text.partition(" --> s>")[0][1:] for text, _, _ in drawn] == conclusions


def test_a_condition_whose_parts_may_change_places_is_left_to_unification():
    law = "<<$x <-> m> ==> <$x --> s>>"
    drawn, _ = settled([law, "<a <-> m>", "<z <-> m>"], "<?who --> s>")
    assert [text for text, _, _ in drawn] == ["<a --> s>. %1.00;0.81%", "<z --> s>. %1.00;0.81%"]
