"""Warnings about lines of a rule set that can have no effect."""

from pathlib import Path

import pytest

from engines.nars.engine import NarsFile
from engines.nars.ruleset import MAX_WARNINGS, RuleSet
from scenarios.game import STANDARD, Game

EXAMPLES = Path(__file__).parents[3] / "examples"
GEOMETRY = "<{x0y0} --> corner>.\n<(*,{x0y0},{x1y1},{x2y2}) --> line>.\n"
WINS = "<{player1} --> win>"


@pytest.fixture
def warnings(tmp_path, caplog):
    def warnings_about(text):
        path = tmp_path / "mine.nal"
        path.write_text(text)
        RuleSet.of_file(path, "v2").warn(STANDARD)
        return [message.removeprefix(f"{path}, ") for message in caplog.messages]

    return warnings_about


def rule(condition, conclusion=WINS):
    return f"<(&&,{condition},<{{$c}} --> [black]>) ==> {conclusion}>.\n"


@pytest.mark.parametrize(
    ("condition", "hint"),
    [
        ("<{$c} --> [emtpy]>", "term is [empty]."),
        ("<{$c} --> [Empty]>", "term is [empty]."),
        ("<{$c} --> [black,whtie]>", "term is [white]."),
        ("(--,<{$c} --> conrer>)", "term is corner."),
        ("<{x1y3} --> [empty]>", "term is {x1y"),
        ("<{$c} --> empty>", "} --> [empty]>."),
        ("<{$c} --> [corner]>", "term is <{x0y0} --> corner>."),
        ("<x1y1 --> [white]>", "} --> [white]>."),
        ("<(*,{$c},{$d}) --> line>", "term is <(*,{x0y0},{x1y1},{x2y2}) --> line>."),
        ("(--,<{$c} --> [white]>)", "just because it was not told it."),
    ],
)
def test_a_condition_that_nothing_supplies_is_named_with_its_line(warnings, condition, hint):
    (warning,) = warnings(f"{GEOMETRY}\n{rule(condition)}")
    assert warning.startswith(f"line 4: nothing can supply the condition {condition},")
    assert hint in warning


@pytest.mark.parametrize(
    ("supply", "condition"),
    [
        ("<corner --> good>.", "<{$c} --> good>"),
        ("<corner <-> good>.", "<{$c} --> good>"),
        ("<{x0y0,x2y2} --> good>.", "<{$c} --> good>"),
        ("<{x0y0} --> [good,safe]>.", "<{$c} --> [good]>"),
        ("<<{$x} --> corner> <=> <{$x} --> good>>.", "<{$c} --> good>"),
        ("<<$x --> corner> ==> (&&,<$x --> good>,<$x --> safe>)>.", "<{$c} --> good>"),
        ("(--,<{x0y0} --> edge>).", "(--,<{$c} --> edge>)"),
        ("<{x0y0} --> edge>. %0%", "(--,<{$c} --> edge>)"),
        ("<<{$x} --> corner> ==> <{$x} --> edge>>. %0.2%", "(--,<{$c} --> edge>)"),
        ("<<{$x} --> a> ==> <{$x} --> edge>>.\n<{x0y0} --> a>. %0.4%", "(--,<{$c} --> edge>)"),
        ("a.", "<{$c} --> (/,line,_,{x1y1},{x2y2})>"),
        ("a.", "<{$c} --> (|,corner,unheard-of)>"),
        ("a.", "(||,<{$c} --> corner>,<{$c} --> unheard-of>)"),
        ("a.", "<{$c} --> $kind>"),
        ("<sunny ==> <{x0y0} --> good>>.\nsunny.", "<sunny ==> <{$c} --> good>>"),
    ],
)
def test_a_condition_that_inference_can_supply_passes(warnings, supply, condition):
    assert warnings(f"{GEOMETRY}{supply}\n{rule(condition)}") == []


def test_the_negation_of_what_rules_only_affirm_is_named(warnings):
    (warning,) = warnings(f'@ include "tactics-3"\n{rule("(--,<{$c} --> [fork]>)")}')
    assert warning.startswith("line 2: nothing can supply the condition (--,<{$c} --> [fork]>)")
    assert warning.endswith("just because it was not told it.")


CORNER = rule("<{$c} --> corner>")


@pytest.mark.parametrize(
    ("text", "start", "words"),
    [
        (f"{GEOMETRY}@ for cell in cells\n{CORNER}@ endfor", "line 4:", "more than once"),
        (GEOMETRY + CORNER + CORNER.replace("$c", "$d"), "line 4:", "mine.nal, line 3."),
        (f'<{{x0y0}} --> corner>.\n@ include "kinds"\n{CORNER}', "line 1:", "kinds.nal, line"),
    ],
    ids=["in a loop", "renamed", "built in"],
)
def test_a_judgment_that_would_pool_with_its_copy_is_named(warnings, text, start, words):
    (warning,) = warnings(text)
    assert warning.startswith(start)
    assert words in warning


def test_rules_that_wait_for_one_another_are_named(warnings):
    found = warnings(rule("<{$c} --> a>", "<{$c} --> b>") + rule("<{$c} --> b>", "<{$c} --> a>"))
    assert [warning[:6] for warning in found] == ["line 1", "line 2"]
    assert "waiting" in found[0]


@pytest.mark.parametrize(
    ("conclusion", "nearest"),
    [("<{player1} --> wins>", "win"), ("<player1 --> win>", WINS), ("<{player1} --> [win]>", WINS)],
)
def test_a_misspelt_conclusion_is_named(warnings, conclusion, nearest):
    (warning,) = warnings(rule("<{$c} --> [empty]>", conclusion))
    assert warning.startswith("line 1: no rule or question reads the conclusion")
    assert warning.endswith(f"The nearest known term is {nearest}.")


def test_a_conclusion_that_is_read_by_way_of_a_syllogism_passes(warnings):
    assert warnings(rule("<{$c} --> [empty]>", "<{player1} --> wins>") + "<wins --> win>.") == []


def test_a_line_in_a_loop_is_named_once_and_included_built_in_lines_never(warnings):
    loop = f"@ for cell in cells\n{rule('<{`cell`} --> [emtpy]>')}@ endfor\n"
    assert [warning[:7] for warning in warnings(f'@ include "v2"\n{loop}')] == ["line 3:"]


def test_an_engine_warns_as_it_is_set_up(tmp_path, caplog):
    path = tmp_path / "mine.nal"
    path.write_text(f'@ include "nars-tactics"\n{rule("<{$c} --> [emtpy]>")}')
    NarsFile(path).setup(STANDARD, 0)
    (warning,) = caplog.messages
    assert warning.startswith(f"{path}, line 2:")


def test_warnings_have_a_limit(warnings):
    found = warnings("".join(rule(f"<{{$c}} --> typo{n}>") for n in range(500)))
    assert len(found) == MAX_WARNINGS + 1
    assert "more lines" in found[-1]


@pytest.mark.parametrize("game", [STANDARD, Game(4, 4, 4)], ids=str)
@pytest.mark.parametrize("vocabulary", ["v1", "v2"])
def test_the_completed_rule_sets_have_no_faults(vocabulary, game):
    assert RuleSet.of_paper(vocabulary, "completed").faults(game) == []


def test_the_gap_in_the_printed_version_2_is_found():
    faults = RuleSet.of_paper("v2", "printed").faults(STANDARD)
    assert len(faults) == 2
    assert all("offense" in fault and fault.endswith("defense.") for _, fault in faults)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.nal")), ids=lambda path: path.name)
def test_the_examples_have_no_faults(path):
    assert RuleSet.of_file(path).faults(STANDARD) == []
