"""Every row of the rule table."""

from contextlib import suppress
from itertools import product

import pytest

from engines.nars.reasoner import truth
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.language.patterns import fill, letters
from engines.nars.reasoner.language.terms import atom, subterms
from engines.nars.reasoner.language.variables import fits
from engines.nars.reasoner.rules import table
from engines.nars.reasoner.truth import Truth

# The classical reading of a world with one individual.
CLASSICAL = {
    **dict.fromkeys(["-->", "==>"], lambda a, b: not a or b),
    **dict.fromkeys(["<->", "<=>"], lambda a, b: a == b),
    **dict.fromkeys(["&", "&&"], lambda *parts: all(parts)),
    **dict.fromkeys(["|", "||"], lambda *parts: any(parts)),
    "-": lambda a, b: a and not b,
    "~": lambda a, b: a or not b,
    "--": lambda a: not a,
}


class Reached(Exception):
    pass


def row(rule):
    return f"{' ; '.join(rule.premises)} |- {rule.conclusion}"


def is_strong_and_classical(rule):
    parts = [part for term in (*rule.premises, rule.conclusion) for part in subterms(term)]
    frequency, confidence = rule.function(*[truth.DEFAULT] * len(rule.premises))
    return frequency == 1 and confidence > 0.5 and all(p.op in CLASSICAL for p in parts if p.op)


def holds(term, world):
    return CLASSICAL[term.op](*(holds(arg, world) for arg in term.args)) if term.op else world[term]


@pytest.mark.parametrize("rule", [r for r in table() if is_strong_and_classical(r)], ids=row)
def test_a_strong_rule_is_classically_valid(rule):
    names = {name for term in (*rule.premises, rule.conclusion) for name in letters(term)}
    for values in product([False, True], repeat=len(names)):
        world = dict(zip(names, values, strict=True))
        if all(holds(premise, world) for premise in rule.premises):
            assert holds(rule.conclusion, world)


@pytest.mark.parametrize("rule", [r for r in table() if not r.notes & {"some", "general"}], ids=row)
def test_the_reasoner_can_reach_each_rule(rule):
    names = {name for term in (*rule.premises, rule.conclusion) for name in letters(term)}
    values = {n: (atom(n.lower()),) if n[1:] == "s" else atom(n.lower()) for n in names}
    truths = [Truth(0.7, 0.9), Truth(0.4, 0.8)][: len(rule.premises)]
    conclusion, expected = fill(rule.conclusion, values), str(rule.function(*truths))

    def watch(_, sentence):
        if str(sentence.truth) == expected and fits(conclusion, sentence.term):
            raise Reached

    reasoner = Reasoner(watch)
    with suppress(Reached):
        for premise, value in zip(rule.premises, truths, strict=True):
            reasoner.tell(fill(premise, values), value)
        if "asked" in rule.notes:
            reasoner.ask(conclusion)
        reasoner.run(2000)
        pytest.fail(f"never derived {conclusion}. {expected}")
