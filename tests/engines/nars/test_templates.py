"""Rule files: includes, templates and their limits."""

import re
import sys

import pytest

from engines.nars import templates
from engines.nars.engine import NarsFile, NarsV2
from engines.nars.rulefile import MAX_FILES, RULES
from engines.nars.ruleset import RuleSet
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

CENTRE = "<<{x1y1} --> [black]> ==> <{player1} --> win>>. %0.7;0.2%"
V2 = RuleSet.of_paper("v2", "completed")

# From Python 3.14, Path.is_file hides the error.
NAME_TOO_LONG = "there is no file" if sys.version_info >= (3, 14) else "cannot look for .*too long"


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="mine.nal"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write_file


def rules_of(path, game=STANDARD):
    return RuleSet.of_file(path, "v2").rules(game)


@pytest.mark.parametrize(
    "includes",
    ['@ include "nars-v2"', "@include 'v2.nal' // as printed\n  @ include \"v2-completions\""],
)
def test_a_file_includes_built_in_rules_and_takes_their_vocabulary(write, includes):
    rule_set = RuleSet.of_file(write(f"{includes}\n<a --> b>.\n"))
    game = Game(3, 4, 3)
    assert rule_set.vocabulary == "v2"
    *included, own = rule_set.rules(game)
    assert (tuple(included), own.text) == (V2.rules(game), "<a --> b>. %1.0;0.9%")


def test_an_added_rule_changes_the_play_of_the_included_ones(write):
    corner = "<<{x0y0} --> [black]> ==> <{player1} --> win>>. %0.8;0.3%"
    engine = NarsFile(write(f'@ include "nars-v2"\n{corner}\n'))
    assert NarsV2().decide(Board.empty()).candidates != (6,)
    assert engine.decide(Board.empty()).candidates == (6,)
    assert engine.decide(Board("xx.oo....")).candidates == (2,)


def test_a_users_file_is_found_beside_its_includer_and_is_a_source(write):
    inner = write("<a --> b>. // a plain file may have a ` in it\n", "parts/inner.nal")
    outer = write('@ set word = "c"\n@ include "inner"\n', "parts/outer.nal")
    path = write('@ include "parts/outer.nal"\n@ include "v2"\n<`word` --> d>.\n')
    rules = rules_of(path)
    assert (*rules[0].source.origin, rules[0].sentence.term) == (inner, 1, "<a --> b>")
    assert (*rules[-1].source.origin, rules[-1].sentence.term) == (path, 3, "<c --> d>")
    assert {path, outer, inner, RULES / "v2.nal"} <= set(NarsFile(path).sources())


def test_an_edit_to_an_included_file_is_seen(write):
    path = write('@ include "part.nal"\n')
    for term in ("a", "b"):
        write(f"{term}.\n", "part.nal")
        assert rules_of(path)[0].sentence.term == term


def test_a_file_named_as_a_built_in_one_can_include_that(write):
    rules = rules_of(write('@ include "v2.nal"\n', "v2.nal"))
    assert {rule.source.origin.path for rule in rules} == {RULES / "v2.nal"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('@ include "nars-2"', 'mine.nal, line 1: there is no file.*Did you mean "nars-v2"'),
        ("@ include '" + "a" * 300 + "'", f"line 1: {NAME_TOO_LONG}"),
        ("@ for a in cells\n" * 25 + "@ endfor\n" * 25, "nested deeper than Python's limit"),
        ("@ include v2", "line 1: expected one name in quotes"),
        ('@ include "mine.nal"', "line 1: .*mine.nal is already part"),
        ('@ include "v2"\n@ include "nars-v2"', "line 2: .*v2.nal is already part"),
        ('@ include "loop"', "loop.nal, line 1: .*mine.nal is already part"),
        ('a.\n@ include "bad"', "bad.nal, line 3, column 4: expected a copula"),
        ('@ include "v2"\n\n`nothing`.', "mine.nal, line 3: bad template: 'nothing' is undefined"),
        ('a.\n@ import "v2" as v', "line 2: bad template: .*@ include"),
        ("@ set a = cells | random", "line 1: bad template: No filter named 'random'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_include_or_template_is_refused_with_its_file_and_line(write, text, message):
    write('@ include "mine"\n', "loop.nal")
    write("// bad\n\n<a -> b>.\n", "bad.nal")
    with pytest.raises(InputError, match=message):
        rules_of(write(text))


def test_a_chain_of_includes_has_a_limit(write):
    paths = [write(f'@ include "{n + 1}"\n', f"{n}.nal") for n in range(MAX_FILES + 1)]
    with pytest.raises(InputError, match=f"limit is {MAX_FILES} files"):
        rules_of(paths[0])


def test_each_rule_knows_its_line_and_title(write):
    text = """\
@ macro truth(rank)
%1.0;`0.5 ** rank`%
@ endmacro
@ macro both(word)
<`word` --> p>.
<`word` --> q>.
@ endmacro
@ set words = [
    "a", "b"]

// Ranked.
// More about them.
@ for word in words
<`word` --> r>. `truth(loop.index)`
@ endfor

`both("c")`
<`k` --> `rows * columns`>.
"""
    assert [(r.source.origin.line, r.source.comment, r.text) for r in rules_of(write(text))] == [
        (14, "Ranked.", "<a --> r>. %1.0;0.5%"),
        (14, "Ranked.", "<b --> r>. %1.0;0.25%"),
        (17, "", "<c --> p>. %1.0;0.9%"),
        (17, "", "<c --> q>. %1.0;0.9%"),
        (18, "", "<3 --> 9>. %1.0;0.9%"),
    ]


def test_onas_spellings_reach_a_reasoner_in_the_plain_one(write):
    path = write("*volume=0\n(({a} * {b}) --> [c d]). {0.5 0.00001}\n")
    assert rules_of(path)[0].text == "<(*,{a},{b}) --> [c,d]>. %0.5;0.00001%"


def test_a_syntax_error_shows_the_line_as_expanded(write):
    with pytest.raises(InputError, match=r"line 2, column 7: .*expanded: <x0y2 -> a>\.$"):
        rules_of(write("@ for cell in cells\n<`cell` -> a>.\n@ endfor"))


LOOP = "@ for a in range(99999)\n"
TIME = "limit of 0.5 seconds"
MEMORY = f"limit of {templates.MAX_MEGABYTES} MB"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "line", "limit"),
    [
        (f"{LOOP}{LOOP}@ endfor\n@ endfor", "[23]", TIME),
        ("@ set a = 1\n`9 ** (9 ** 9)`.", 3, TIME),
        ('@ set a = "a" * 10 ** 10', 2, MEMORY),
        ('@ set a = 1\n`"a" | center(10 ** 10)`.', 3, MEMORY),
        (f'@ set n = namespace(s="a" * 10 ** 8)\n{LOOP}@ set n.s = n.s ~ n.s\n@ endfor', 4, MEMORY),
        ('@ set a = "a" * 3000000\n`a`.', 3, "limit of 2,000,000 characters"),
        ("@ for a in range(10 ** 9)\n@ endfor", 2, "limit of 100,000 numbers"),
        ("@ macro f()\n`f()`\n@ endmacro\n`f()`", 3, "limit of 1,000 calls"),
    ],
    ids=["loops", "power", "product", "filter", "doubling", "output", "range", "recursion"],
)
def test_a_runaway_template_is_refused_by_a_stated_limit(write, monkeypatch, text, line, limit):
    if limit == TIME:
        monkeypatch.setattr(templates, "MAX_SECONDS", 0.5)
    with pytest.raises(InputError, match=f"line {line}: bad template: .*{re.escape(limit)}"):
        rules_of(write(f"{CENTRE}\n{text}"))


def test_a_module_in_the_users_folder_does_not_disturb_a_template(write, tmp_path, monkeypatch):
    write("raise SystemExit(1)\n", "pickle.py")
    monkeypatch.chdir(tmp_path)
    assert len(rules_of(write("@ for cell in cells\n`cell`.\n@ endfor"))) == 9
