"""Reasoning over several steps, and within limits."""

import os
import subprocess
import sys

import pytest

from engines.nars.reasoner import control
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.language.narsese import MAX_NESTING, parse_sentence, parse_term


def told(*judgments, listener=None):
    reasoner = Reasoner(listener)
    for judgment in judgments:
        reasoner.tell(*parse_sentence(judgment))
    return reasoner


def answer(question, *judgments, steps=3000):
    reasoner = told(*judgments)
    asked = reasoner.ask(parse_term(question))
    reasoner.run(steps)
    return asked.answer


def test_two_lines_through_one_cell_make_the_other_cells_alike():
    # The inference that Lin reports in section 3.5, with the truth value printed there.
    lines = ("<(*,{A},{B}) --> sameline>.", "<(*,{A},{C}) --> sameline>.")
    assert str(answer("<{B} <-> {C}>", *lines)) == "<{B} <-> {C}>. %1.00;0.45%"


def test_a_long_chain_of_deductions():
    links = [f"<t{n} --> t{n + 1}>." for n in range(7)]
    assert answer("<t0 --> t7>", *links, steps=10_000).truth == pytest.approx((1, 0.9**7))


@pytest.mark.parametrize(
    ("law", "truth"),
    [
        ("<<$x --> a> <=> (&&,<$x --> b>,<$x --> c>)>.", "%1.00;0.73%"),
        ("<(||,<$x --> b>,<$x --> d>) ==> <$x --> a>>.", "%1.00;0.73%"),
        ("<<$x --> b> ==> (--,<$x --> a>)>.", "%0.00;0.81%"),
        ("<<$x --> c> ==> (&&,<$x --> a>,<$x --> d>)>.", "%1.00;0.73%"),
        ("<(&,b,c) --> a>.", "%1.00;0.73%"),
    ],
)
def test_a_question_is_answered_through_compounds(law, truth):
    assert str(answer("<m --> a>", law, "<m --> b>.", "<m --> c>.").truth) == truth


def test_separate_observations_are_pooled():
    swans = [f"<{{s{n}}} --> swan>." for n in range(4)]
    colours = [f"<{{s{n}}} --> [white]>. %{int(n > 0)}%" for n in range(4)]
    found = answer("<swan --> [white]>", *swans, *colours).truth
    assert (found.frequency, found.evidence) == pytest.approx((3 / 4, 4 * 0.81))


def test_evidence_is_never_counted_twice():
    diamond = ("<a --> b>.", "<b --> c>.", "<b --> d>.", "<c --> e>.", "<d --> e>.")
    # Both paths use the first link, so however they are pooled, it caps the confidence.
    assert 0.72 < answer("<a --> e>", *diamond).truth.confidence < 0.9


def test_one_fact_does_not_meet_two_conditions():
    law = "<(&&,<$1 --> mark>,<$2 --> mark>) ==> <pair --> [seen]>>."
    one = answer("<pair --> [seen]>", law, "<a --> mark>.")
    two = answer("<pair --> [seen]>", law, "<a --> mark>.", "<b --> mark>.")
    assert one is None or one.truth.confidence < 0.5
    assert str(two.truth) == "%1.00;0.73%"


@pytest.mark.parametrize(
    ("laws", "confidence"),
    [
        (["<<$x --> cat> ==> <$x --> pet>>."], 0.9**5),
        (["<<$x --> cat> <=> <$x --> pet>>."], 0.9**5),
        (["<<$x --> cat> ==> (&&,<$x --> pet>,<$x --> [soft]>)>."], 0.9**7),
        (["<<$x --> cat> ==> <$x --> [tame]>>.", "<<$x --> [tame]> ==> <$x --> pet>>."], 0.9**7),
    ],
)
@pytest.mark.parametrize("steps_before_asking", [0, 300])
def test_two_conclusions_of_one_general_law_meet_two_conditions(
    laws, confidence, steps_before_asking
):
    full = "<(&&,<tom --> pet>,<kit --> pet>) ==> <house --> [full]>>."
    reasoner = told(*laws, "<tom --> cat>.", "<kit --> cat>.", full)
    reasoner.run(steps_before_asking)
    asked = reasoner.ask(parse_term("<house --> [full]>"))
    reasoner.run(1000)
    assert asked.answer.truth == pytest.approx((1, confidence))


def test_two_conclusions_of_one_general_law_are_not_pooled():
    law = "<<$x --> cat> ==> <house --> [lively]>>."
    assert (
        str(answer("<house --> [lively]>", law, "<tom --> cat>.", "<kit --> cat>.").truth)
        == "%1.00;0.81%"
    )


def test_two_conclusions_from_one_fact_do_not_meet_two_conditions():
    law = "<<$x --> cat> ==> <$x --> pet>>."
    pair = "<(&&,<$1 --> pet>,<$2 --> pet>) ==> <house --> [full]>>."
    found = answer("<house --> [full]>", law, pair, "<tom --> cat>.")
    assert found is None or found.truth.confidence < 0.5


def test_a_general_law_applies_to_its_own_consequences():
    law = "<(&&,<(*,$x,$y) --> above>,<(*,$y,$z) --> on>) ==> <(*,$x,$z) --> above>>."
    stack = ("<(*,a,b) --> above>.", "<(*,b,c) --> on>.", "<(*,c,d) --> on>.")
    assert answer("<(*,a,d) --> above>", law, *stack).truth == pytest.approx((1, 0.9**5))


def test_a_chain_concludes_what_single_conditional_deductions_do():
    judgments = (
        "<(&&,<$x --> a>,<$x --> b>,<$x --> c>) ==> <$x --> d>>. %0.8;0.7%",
        *("<m --> a>.", "<m --> b>. %1;0.8%"),
    )
    unasked = []
    told(*judgments, listener=lambda _, sentence: unasked.append(str(sentence))).run(3000)
    chained = answer("<<m --> c> ==> <m --> d>>", *judgments, steps=3)
    assert chained.rule == "2 deductions"
    assert str(chained) in unasked


def test_something_that_exists_is_not_anything_you_name():
    law = "<<$x --> lock> ==> (&&,<#y --> key>,<(*,#y,$x) --> opens>)>."
    found = answer("<spoon --> key>", law, "<door --> lock>.")
    assert found is None or found.truth.confidence < 0.5


def test_which_takes_the_likeliest_answer_and_whether_the_most_confident():
    judgments = ("<a --> bird>. %0.2;0.95%", "<b --> bird>. %0.9;0.6%")
    assert answer("<?x --> bird>", *judgments, steps=0).term == "<b --> bird>"
    assert answer("<a --> bird>", *judgments, steps=0).truth == (0.2, 0.95)


GRANDFATHER = (
    "<(&&,<(*,$a,#b) --> father>,<(*,#b,$c) --> father>) ==> <(*,$a,$c) --> grandfather>>.",
    "<(*,al,bo) --> father>.",
    "<(*,bo,cy) --> father>.",
)
BLACK_CATS = ("<tom --> cat>.", "<tom --> [black]>.", "<kit --> cat>.", "<rex --> [black]>.")
LIKES = ("<(*,{a},{b}) --> friend>.", "<(*,{a},{b}) --> likes>.")


@pytest.mark.parametrize(
    ("question", "judgments", "plain"),
    [
        ("<?x --> (&,cat,[black])>", BLACK_CATS, "<tom --> (&,[black],cat)>. %1.00;0.81%"),
        ("<?x --> cat>", BLACK_CATS, "<tom --> cat>. %1.00;0.90%"),
        ("<tom --> ?x>", BLACK_CATS, "<tom --> cat>. %1.00;0.90%"),
        ("<(*,al,cy) --> ?r>", GRANDFATHER, "<(*,al,cy) --> grandfather>. %1.00;0.73%"),
        (
            "<(*,al,cy) --> ?r>",
            (*GRANDFATHER, "<al --> man>."),
            "<(*,al,cy) --> grandfather>. %1.00;0.73%",
        ),
        ("<?x --> grandfather>", GRANDFATHER, "<(*,al,cy) --> grandfather>. %1.00;0.73%"),
        # A short guess, that liking is friendship, does not beat a longer fact.
        ("<?x --> friend>", LIKES, "<(*,{a},{b}) --> friend>. %1.00;0.90%"),
        ("<?x --> b>", ("<(&,p,q,r) --> b>.", "<a --> b>. %1;0.85%"), "<a --> b>. %1.00;0.85%"),
    ],
)
def test_a_query_variable_gets_the_plain_answer(question, judgments, plain):
    assert str(answer(question, *judgments)) == plain


def test_contradicted_input_is_not_relied_on():
    disputed = ("<tim --> local>.", "<tim --> local>. %0%")
    others = ("<tom --> local>. %0.9%", "<<$x --> local> ==> <$x --> suspect>>.")
    assert answer("<?who --> suspect>", *disputed, *others, steps=200).term == "<tom --> suspect>"


def test_an_answer_gives_way_when_it_is_contradicted():
    reasoner = told("<a --> bird>.", "<b --> bird>. %0.8%")
    asked = reasoner.ask(parse_term("<?x --> bird>"))
    assert asked.answer.term == "<a --> bird>"
    reasoner.tell(*parse_sentence("<a --> bird>. %0%"))
    assert asked.answer.term == "<b --> bird>"


def test_a_question_is_answered_by_what_is_told_later():
    reasoner = Reasoner()
    asked = reasoner.ask(parse_term("<m --> c>"))
    reasoner.run(500)
    for text in ("<m --> a>.", "<(&&,<$1 --> a>,<$1 --> b>) ==> <$1 --> c>>.", "<m --> b>."):
        reasoner.tell(*parse_sentence(text))
    reasoner.run(10)
    assert str(asked.answer.truth) == "%1.00;0.73%"


def test_steps_stop_at_the_budget_or_when_work_runs_out():
    reasoner = told("<a --> b>.", "<b --> c>.")
    reasoner.run(3)
    assert reasoner.steps == 3
    reasoner.run(10**12)
    assert reasoner.steps < 1000


def test_settling_takes_the_urgent_steps_and_no_others():
    reasoner = told(*GRANDFATHER)
    asked = reasoner.ask(parse_term("<(*,al,cy) --> grandfather>"))
    reasoner.settle(2)
    assert (reasoner.steps, reasoner.is_settled, asked.answer) == (2, False, None)
    reasoner.settle(1000)
    assert (reasoner.steps, reasoner.is_settled, reasoner.is_idle) == (3, True, False)
    assert str(asked.answer.truth) == "%1.00;0.73%"


def test_a_copy_reasons_as_the_original_would_and_leaves_it_as_it_was():
    def events_of(reasoner, events):
        events.clear()
        reasoner.tell(*parse_sentence("<(*,al,bo) --> father>. %0.6%"))
        reasoner.ask(parse_term("<?x --> grandfather>"))
        reasoner.run(500)
        return list(events)

    events = []
    original = told(*GRANDFATHER, listener=lambda *event: events.append(event))
    first, second = events_of(original.copy(), events), events_of(original.copy(), events)
    assert len(first) > 50
    assert first == second == events_of(original, events)
    with pytest.raises(ValueError, match="only before"):
        original.copy()


def test_a_derivation_shows_each_premise():
    assert answer("b", "<a ==> b>.", "(&&,a,c).").derivation().splitlines() == [
        "b. %1.00;0.73%  [deduction]",
        "├─ <a ==> b>. %1.00;0.90%  [input]",
        "└─ a. %1.00;0.81%  [structural deduction]",
        "   └─ (&&,a,c). %1.00;0.90%  [input]",
    ]


def test_a_full_memory_forgets_what_it_derived_and_keeps_working(monkeypatch):
    monkeypatch.setattr(control, "MAX_BELIEFS", 60)
    monkeypatch.setattr(control, "MIN_ROOM", 200)
    monkeypatch.setattr(control, "ROOM_PER_INPUT", 0)
    reasoner = told(*(f"<b{n} --> {kind}>." for n in range(6) for kind in ("bird", "flyer")))
    reasoner.ask(parse_term("<bird --> flyer>"))
    reasoner.run(5000)
    assert reasoner.derivations > 200
    assert len(list(reasoner.memory)) <= 13 + 60
    assert reasoner._attempts <= 200
    reasoner.tell(*parse_sentence("<flyer --> [light]>."))
    asked = reasoner.ask(parse_term("<b0 --> [light]>"))
    reasoner.run(1000)
    assert asked.answer.truth.confidence >= 0.81


def test_input_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(control, "MAX_INPUTS", 2)
    with pytest.raises(ValueError, match="limit is 2"):
        told("a.", "b.", "c.")


def test_the_deepest_and_widest_terms_can_be_reasoned_about():
    deep = "{" * (MAX_NESTING - 1) + "a" + "}" * (MAX_NESTING - 1)
    assert answer(f"<{deep} --> c>", f"<{deep} --> b>.", "<b --> c>.", steps=300)
    conditions = ",".join(f"<${n} --> p>" for n in range(12))
    facts = [f"<t{n} --> p>." for n in range(11)]
    assert not answer("q", f"<(&&,{conditions}) ==> q>.", *facts, steps=300)


@pytest.mark.slow
def test_results_do_not_depend_on_the_hash_seed():
    program = """
from engines.nars.reasoner.scripts.script import Script
text = '''<{a,b} --> [x,y]>.\\n<{b,c} --> [y]>. %0.7%\\n<(*,a,b) --> r>.\\n<(*,b,a) --> r>.
<(&&,<$1 --> [y]>,<(*,$1,$2) --> r>) ==> <$2 --> [x]>>.\\n<?who --> [x]>?'''
Script.parse(text).run(print, 3000)
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1
    assert outputs.pop().count(b"derived") > 100
