"""Compiled laws, against the plain chains that they stand for."""

import random

import pytest

from engines.nars.reasoner.backward import compiled
from engines.nars.reasoner.backward.compiled import CompiledChain
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.language.narsese import parse_sentence, parse_term

NAMES = ["a", "b", "{a}", "(*,a,b)"]
SHAPES = ["<{} --> p>", "<{} --> q>", "<(*,{},{}) --> r>", "(--,<{} --> q>)", "<{} --> (/,r,_,{})>"]


def random_problem(generator):
    """Some laws and facts, all different, and a question."""

    def statement(*terms):
        return generator.choice(SHAPES).format(*generator.choices(terms, k=2))

    def conjunction(*terms):
        return f"(&&,{','.join(statement(*terms) for _ in range(generator.randint(1, 3)))})"

    patterns = ("$x", "$y", "{$x}", "#z", "a")
    laws = [f"<{conjunction(*patterns)} ==> {statement('$x', '$y', 'b')}>" for _ in range(6)]
    facts = [statement(*NAMES) for _ in range(12)] + [conjunction(*NAMES, "#z") for _ in range(2)]
    question = statement(*NAMES, "?x", "?y", "?x", "?y")
    if generator.random() < 0.3:
        question = f"<{statement(*NAMES, '?x')} ==> {question}>"
    return list(dict.fromkeys(laws + facts)), question


def settled(judgments, question):
    """Each conclusion in order, and the number of steps."""
    reasoner = Reasoner()
    for judgment in judgments:
        reasoner.tell(*parse_sentence(f"{judgment}."))
    reasoner.trace = []
    reasoner.ask(parse_term(question))
    reasoner.settle(300)
    return [(str(belief), belief.stamp, belief.spent) for belief in reasoner.trace], reasoner.steps


def settled_without_compiling(judgments, question):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "compile_chain", lambda *_: None)
        return settled(judgments, question)


@pytest.mark.slow
def test_compiled_chains_conclude_what_plain_ones_do():
    generator, fruitful = random.Random(0), 0
    for _ in range(150):
        problem = random_problem(generator)
        drawn, steps = settled(*problem)
        assert (drawn, steps) == settled_without_compiling(*problem), problem
        fruitful += bool(drawn)
    assert fruitful > 40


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
def test_a_compiled_chain_takes_any_premise_that_fits(conditions, facts, conclusions, monkeypatch):
    seen = []
    wanted = CompiledChain.wanted
    monkeypatch.setattr(CompiledChain, "wanted", lambda chain: seen.append(chain) or wanted(chain))
    drawn, _ = settled([f"<(&&,{conditions}) ==> <$x --> s>>", *facts], "<?who --> s>")
    assert seen
    assert [text.partition(" --> s>")[0][1:] for text, _, _ in drawn] == conclusions


def test_a_condition_whose_parts_may_change_places_is_left_to_unification():
    law = "<<$x <-> m> ==> <$x --> s>>"
    drawn, _ = settled([law, "<a <-> m>", "<z <-> m>"], "<?who --> s>")
    assert [text for text, _, _ in drawn] == ["<a --> s>. %1.00;0.81%", "<z --> s>. %1.00;0.81%"]
