"""The parser, and the canonical form of terms."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.nars.reasoner.language.narsese import MAX_NESTING, Sentence, parse_sentence, parse_term
from engines.nars.reasoner.language.terms import COPULAS, PLACEHOLDER, atom, compound, variable
from engines.nars.reasoner.language.tokens import NarseseError
from engines.nars.reasoner.language.variables import (
    apart,
    canonical,
    fits,
    normalised,
    substitute,
    unify,
)
from engines.nars.reasoner.truth import Truth


def compounds(parts):
    several = st.lists(parts, min_size=1, max_size=3)
    return st.one_of(
        st.builds(compound, st.sampled_from([*sorted(COPULAS), "-", "~"]), parts, parts),
        st.builds(compound, st.just("--"), parts),
        st.builds(
            lambda op, args: compound(op, *args),
            st.sampled_from(["&&", "||", "&", "|", "*", "{", "["]),
            several,
        ),
        st.builds(
            lambda op, before, after: compound(op, *before, PLACEHOLDER, *after),
            st.sampled_from("/\\"),
            several,
            st.lists(parts, max_size=2),
        ),
    )


atoms = st.sampled_from(["a", "b", "0", "ready-to-win", "lock_1", "äpfel", '"a, b"']).map(atom)
variables = st.builds(variable, st.sampled_from("$#?"), st.sampled_from("12x"))
terms = st.recursive(atoms | variables, compounds, max_leaves=10)
ground_terms = st.recursive(atoms, compounds, max_leaves=6)
SIGNS = [*"<>(){}[],.?%;$#_ab1/\\*&|-~ ", "-->", "<=>", "{--", "&&", "--", "(*,", "%0.5;0.5%"]
SIGNS += ["!", "/1", "\\2", " * ", "{1 .5}", "{0 : 1}", "Truth: frequency=1, confidence="]


def structure(term):
    return (term.op, *map(structure, term.args)) if term.args else (term.op, str(term))


@pytest.mark.slow
@settings(max_examples=300)
@given(terms)
def test_a_printed_term_parses_to_the_same_term(term):
    assert structure(parse_term(str(term))) == structure(term)


@given(ground_terms, st.integers(0, 100), st.integers(0, 99))
def test_a_printed_judgment_parses_to_the_same_judgment(term, frequency, confidence):
    sentence = Sentence(term, Truth(frequency / 100, confidence / 100))
    assert parse_sentence(str(sentence)) == sentence


@pytest.mark.slow
@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(SIGNS)).map("".join), terms, st.integers(0, 60))
def test_any_text_gives_a_sentence_or_an_error_that_points_into_it(noise, term, cut):
    for text in (noise, f"{term[:cut]}{noise}{term[cut:]}.", f"{term[:cut]}{term[cut + 1 :]}?"):
        try:
            column = parse_sentence(text) and 1
        except NarseseError as error:
            column = error.column
        assert 1 <= column <= len(text) + 1


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("<a-->b>", "<a --> b>"),
        ("<b <-> a>", "<a <-> b>"),
        ("<a {-- b>", "<{a} --> b>"),
        ("<a --] b>", "<a --> [b]>"),
        ("<a {-] b>", "<{a} --> [b]>"),
        ("( *, { $1 }, b )", "(*,{$1},b)"),
        ("(&&,c,(&&,b,a),a)", "(&&,a,b,c)"),
        ("(--,(--,a))", "a"),
        ("(|,{a,b},{b,c})", "{a,b,c}"),
        ("(&,{a,b},{b,c})", "{b}"),
        ("(&,[a],[b])", "[a,b]"),
        ("(~,[a,b],[b])", "[a]"),
    ],
)
def test_terms_are_reduced(text, meaning):
    assert parse_term(text) == meaning


@pytest.mark.parametrize(
    ("ona", "opennars"),
    [
        ("(a * b)", "(*,a,b)"),
        ("((a * b) * c)", "(*,(*,a,b),c)"),
        ("(a*b*c)", "(*,a,b,c)"),
        ("(* a b)", "(*,a,b)"),
        ("((a && b) && c)", "(&&,a,b,c)"),
        ("(a || b)", "(||,a,b)"),
        ("((a & b) | (c - d))", "(|,(&,a,b),(-,c,d))"),
        ("(b ~ a)", "(~,b,a)"),
        ("(r /1 b)", "(/,r,_,b)"),
        ("(r /2 a)", "(/,r,a,_)"),
        ("(r \\1 b)", "(\\,r,_,b)"),
        ("(r \\2 a)", "(\\,r,a,_)"),
        ("(! x)", "(--,x)"),
        ("(!<a --> b>)", "(--,<a --> b>)"),
        ("(-- x)", "(--,x)"),
        ("[a b]", "[a,b]"),
        ("{1 2}", "{1,2}"),
        ("[(ill * ?n) {a}]", "[(*,ill,?n),{a}]"),
        ("((a --> b) ==> (c <-> d))", "<<a --> b> ==> <c <-> d>>"),
    ],
)
def test_onas_spellings_mean_what_opennars_writes(ona, opennars):
    assert structure(parse_term(ona)) == structure(parse_term(opennars))
    assert parse_term(ona) == opennars


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("a.", (1, 0.9)),
        ("a. %0.3%", (0.3, 0.9)),
        ("$0.5;0.5$ a. %0; .2% // why", (0, 0.2)),
        ("a?", None),
        ("a. {0.8 0.7}", (0.8, 0.7)),
        ("a.{0, 1e-05} // why", (0, 0.00001)),
        ("a. %0.80;0.70% {4 : (-92,1);(-92,0)} ", (0.8, 0.7)),
        ("a. {0 : 1}", (1, 0.9)),
        ("a? {16 : 1;2}", None),
        ("a. Priority=1.0 Stamp=[5,4] Truth: frequency=0.800000, confidence=0.630000", (0.8, 0.63)),
    ],
)
def test_truth_values_have_defaults(text, truth):
    assert parse_sentence(text) == ("a", truth)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("<a --> b", 9, 'expected ">"'),
        ("<a --> b>", 10, 'expected "." or "?"'),
        ("<a -> b>.", 4, "a copula"),
        ("<a --> b>. junk", 12, "the end of the line"),
        ("<a --> b>. %1.5%", 12, "from 0 to 1"),
        ("<a --> b>. %1;1%", 12, "below 1"),
        ("<a --> b>. %nan%", 12, "a truth value"),
        ("<?x --> b>.", 2, "belongs in a question"),
        ("(--,a,b).", 2, "takes 1"),
        ("<a --> (/,r,b)>.", 9, 'exactly one "_"'),
        ("<_ --> b>.", 2, "image"),
        ("{}.", 2, "a term"),
        ("a. {1.0 1.0}", 4, "below 1"),
        ("a. {high}", 4, "a truth value"),
        ("(a && b || c).", 9, "add brackets"),
        ("(a b).", 4, "a connector"),
        ("(a - b - c).", 4, "takes 2"),
        ("(! a b).", 2, "takes 1"),
        ("(r /1 _).", 7, "image"),
        ("[a b", 5, 'expected "," or "]"'),
        ("{" * 10_000, 2_001, "limit"),
        ("{" * 100, MAX_NESTING + 1, "limit of 50"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_give_column_and_cause(text, column, cause):
    with pytest.raises(NarseseError) as caught:
        parse_sentence(text)
    assert caught.value.column == column
    assert cause in caught.value.cause


LATER_LEVELS = {
    "time": [
        *("<a =/> b>.", "<a =|> b>.", "<a =\\> b>.", "<a </> b>.", "<a <|> b>."),
        *("(&/,a,b).", "(&|,a,b).", "(#,a,b).", "(a &/ b).", "dt=5 <a =/> b>."),
        *("a. :|:", "a? :/:", "a. :\\:", "a. :!5:", "a. :-13: %1.0%", "(! a). :|: {1.0 0.9}"),
    ],
    "a goal": ["<a --> b>!", "a! :|:", "(! a)! {1.0 0.9}"],
    "a quest": ["<a --> b>@"],
    "an operation": ["(^pick,a).", "<(*,a) --> ^pick>.", "pick(a).", "^left. :|:"],
    "a continuous property": ["<{a} |-> [red]>.", "<(a * b) --> (+ red)>.", "<a --> (= red)>?"],
}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [(text, meaning) for meaning, texts in LATER_LEVELS.items() for text in texts],
)
def test_later_levels_are_refused_by_name(text, meaning):
    with pytest.raises(NarseseError, match=f"marks {meaning}.*covers NAL 1 to 6"):
        parse_sentence(text)


@given(terms)
def test_renaming_variables_changes_nothing(term):
    assert fits(term, normalised(apart(term)))


@pytest.mark.parametrize(
    ("a", "b"),
    [("(*,$1,$2)", "(*,$1,$1)"), ("(*,?1,?2)", "(*,?1,?1)"), ("{$1}", "{#1}"), ("{?1}", "{a}")],
)
def test_terms_that_differ_in_more_than_names_do_not_fit(a, b):
    assert not fits(parse_term(a), parse_term(b))
    assert not fits(parse_term(b), parse_term(a))


@pytest.mark.slow
@settings(max_examples=200)
@given(terms, terms)
def test_a_unifier_makes_terms_equal(a, b):
    for x, y in ((a, b), (a, apart(a))):
        for found in unify(x, y, {}):
            assert substitute(x, found) == substitute(y, found)
    assert unify(a, apart(a), {})


def test_every_naming_of_variables_has_one_canonical_form():
    law = "<(&&,<A --> p>,<B --> p>,<(*,A,C) --> r>,<(*,B,D) --> r>,<(*,D,E) --> r>) ==> q>"
    forms = {
        canonical(parse_term(law.translate(dict(zip(b"ABCDE", names, strict=True)))))
        for names in permutations(["$a", "$b", "$c", "$d", "$e"])
    }
    assert len(forms) == 1
