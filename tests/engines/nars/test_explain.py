"""What the NARS engines say of a board: which rules fired, why not, and the script."""

import re

import pytest

from engines.nars.engine import NarsFile, NarsTactics, NarsV1, NarsV2
from engines.nars.reasoner.backward import diagnosis
from engines.nars.reasoner.scripts.script import Script
from scenarios.board import Board

FORKS = Board("xo..x...o")  # x forks at 3 and 6, only threatens at 2 and 5, and has nothing at 7


def sections(explanation):
    """Each paragraph of the evidence, by its first line."""
    paragraphs = (paragraph.partition("\n") for paragraph in explanation.evidence.split("\n\n"))
    return {heading: body for heading, _, body in paragraphs}


def explain_with(tmp_path, text, board=FORKS):
    path = tmp_path / "mine.nal"
    path.write_text(f'@ include "geometry"\n@ include "priorities"\n{text}')
    return sections(NarsFile(path).explain(board))


def test_explain_gives_the_grid_and_the_derivation():
    board, engine = Board("xx.oo...."), NarsV2()
    explanation = engine.explain(board)
    assert explanation.decision == engine.decide(board)
    assert explanation.scores[2] == pytest.approx(0.5 + 0.9**3 / 2, abs=0.01)
    assert "    x          x      1.00;0.73" in explanation.evidence
    assert "─ <{x1y2} --> [black]>. %1.00;0.90%  [input]" in explanation.evidence


def test_every_free_cell_has_the_rules_that_fired_and_those_that_came_closest():
    shown = sections(NarsTactics().explain(FORKS))
    cells = {int(heading.split()[1]): shown[heading] for heading in shown if heading[:5] == "Cell "}
    assert tuple(cells) == FORKS.legal_moves
    assert [cell for cell, account in cells.items() if "fired    Fork (" in account] == [3, 6]
    assert re.search(r"missed   Fork .*2 of 3 conditions; .*threat> is known only", cells[5])
    assert re.search(r"closest  Win .*3 of 4 .*nothing gives <{x\dy\d} --> \[black\]>", cells[7])
    unfired = shown["Rules that fired for no cell:"]
    assert "Block (tactics-2.nal, line" in unfired
    assert "Play a fork" not in unfired


def test_a_misspelt_condition_is_the_one_that_fails(tmp_path):
    rule = "<(&&,<{$c} --> corner>,<{$c} --> [emtpy]>) ==> <{$c} --> [good]>>."
    shown = explain_with(tmp_path, f"// A corner\n{rule}")
    why = "(mine.nal, line 4): stopped after 1 of 2 conditions; nothing gives <{x2y2} --> [emtpy]>"
    assert f"A corner {why}" in shown["Cell 2 (x2y2):"]
    assert why in shown["Rules that fired for no cell:"]
    assert any("No question was answered, so all free cells tie" in line for line in shown)


def test_the_users_own_rule_is_accounted_for_however_far_off(tmp_path):
    path = tmp_path / "mine.nal"
    conditions = "<{$c} --> centre>,<{$c} --> [empty]>,<{$a} --> corner>,<{$a} --> [white]>"
    path.write_text(f'@ include "tactics"\n<(&&,{conditions}) ==> <{{$c}} --> [good]>>.')
    account = sections(NarsFile(path).explain(FORKS))["Cell 7 (x1y0):"]
    assert "mine.nal, line 2: stopped after 0 of 4 conditions" in account.splitlines()[-1]


def test_a_rule_whose_conclusion_nothing_uses_is_named(tmp_path):
    shown = explain_with(tmp_path, "<<{$c} --> corner> ==> <{$c} --> [god]>>.")
    assert "mine.nal, line 3: no chain asked for" in shown["Rules that fired for no cell:"]


def test_a_rule_too_weak_to_conclude_anything_says_so(tmp_path):
    shown = explain_with(tmp_path, "<<{$c} --> corner> ==> <{$c} --> [good]>>. %1;0.005%")
    assert re.search("1 of 1 conditions; .*confidence under 0.01", shown["Cell 2 (x2y2):"])


def test_a_budget_that_ran_out_is_named_with_the_rule_that_it_stopped():
    shown = sections(NarsTactics(steps=20).explain(Board("xx.oo....")))
    assert any("The budget of 20 steps ran out with work left" in line for line in shown)
    stopped = "Win .*4 of 4 conditions; the reasoning ended before its turn"
    assert re.search(stopped, shown["Cell 2 (x2y2):"])


def test_an_account_that_is_not_whole_says_so(monkeypatch):
    monkeypatch.setattr(diagnosis, "MAX_CHAINS", 5)
    shown = sections(NarsTactics().explain(FORKS))
    assert "There may be more" in shown["Cell 3 (x0y1):"]
    assert "Rules that fired for no cell:" not in shown


@pytest.mark.parametrize(
    "engine", [NarsV1(), NarsV2(steps=400), NarsTactics(), NarsTactics(steps=250)]
)
def test_the_script_repeats_the_engines_run(engine):
    explanation = engine.explain(FORKS)
    events = []
    Script.parse(explanation.script).run(lambda *event: events.append(event), extra_steps=0)

    questions = [s.term for event, s in events if event == "input" and not s.truth]
    answers = {s.term: s.truth.expectation for event, s in events if event == "answer"}
    scores = [answers.get(question, 0.5) for question in questions]
    assert scores == pytest.approx(list(explanation.scores.values()), abs=1e-6)
    derived = [s for event, s in events if event == "derived" and s.truth]
    assert len(derived) == explanation.decision.costs["derivations"] > 0
