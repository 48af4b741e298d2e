"""What a reader sees at a glance."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from harness import testing
from harness.model.outcome import Outcome, Status
from scenarios.errors import InputError
from scenarios.game import Game
from tests.harness.stored_runs import alter, answer, any_move, rules, store
from tests.truth import depth

pytestmark = pytest.mark.usefixtures("write")


@pytest.mark.slow
@pytest.mark.parametrize("form", [None, "markdown", "latex", "csv", "json", "html"])
@pytest.mark.parametrize("source", ["out", "out.csv"])
def test_an_engines_footnote_is_in_every_format(cli, form, source):
    store("out", {"fitted": rules, "plain": any_move}, "graded:2")
    alter("out", "UPDATE engines SET footnote = 'Tuned on 100%' WHERE label = 'fitted'")
    cli("export", "out", "-o", "out.csv")
    words = ["--table", "depths"] * (form != "html") + ["--format", form] * bool(form)
    assert "Tuned on 100" in " ".join(cli("report", source, *words).out.split())


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["all", "sample:30", "graded:3", "ladder:3", "test"])
def test_one_engines_headline_is_one_table(cli, suite):
    store("out", {"a-label-of-twenty-eight-char": rules}, suite)
    out = cli("report", "out").out
    accuracy = out.split("COSTS")[0]
    assert max(map(len, out.splitlines())) <= 100
    assert accuracy.count("\nEngine ") == 1
    assert ("Decisive" in accuracy) == (suite == "all")
    assert "LATENCY" not in out


def test_a_counter_that_is_always_0_is_left_to_the_records(cli):
    def player(board, seed):
        return rules(board, seed)._replace(costs={"steps": 3, "slips": 0})

    store("out", {"bot": player}, "graded:2")
    out = cli("report", "out").out
    assert ("Steps" in out, "Slips" in out) == (True, False)
    assert json.loads(cli("report", "out", "--format=json").out)[0]["cost_slips"] == 0


@pytest.mark.slow
def test_an_ascii_terminal_gets_plain_signs(program):
    store("out", {"rules": rules}, "graded:20")
    words = ["report", "out", "--columns", "horizon"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([program, *words], env=environment).decode("ascii")
    assert "<= 2" in out
    assert "?" not in out


def test_latex_notes_name_runs_without_their_paths_in_a_float(cli):
    folders = [
        Path(store(name, {"bot": rules}, suite)).resolve()
        for name, suite in (("a", "deep"), ("b", "test"))
    ]
    out = cli("report", *folders, "--format=latex", "--table=accuracy").out
    assert "positions of a" in out
    assert Path.cwd().name[:8] not in out
    assert out.rstrip().endswith(r"\end{table}")


@pytest.mark.slow
def test_assert_horizon():
    testing.assert_horizon("rules", 2, suite="ladder:5")
    with pytest.raises(AssertionError, match="on suite all is 2, below 3"):
        testing.assert_horizon("rules", 3)
    with pytest.raises(InputError, match="no position of depth 1"):
        testing.assert_horizon("rules", 2, suite="deep:3")


def said(cli, form, *words):
    ran = cli("report", *words, *["--format", form] * bool(form))
    assert ran.status == 0, ran.err
    return " ".join(ran.out.replace("\\allowbreak{}", "").split())


@pytest.mark.parametrize("form", ["markdown", "latex"])
def test_a_document_gives_each_definition_and_footnote_once_and_no_flag(cli, form):
    store("out", {"fitted": rules, "plain": any_move}, "graded:2")
    alter("out", "UPDATE engines SET footnote = 'Tuned by hand', summary = 'A bot of its own'")
    text = said(cli, form, "out").replace("{}", "")
    phrases = ["Reach is", "Ply means", "Tuned by hand", "Brackets hold", "A bot of its own"]
    assert [text.count(phrase) for phrase in phrases] == [1] * 5
    assert "--suite" not in text
    chosen = said(cli, form, "out", "--columns", "accuracy")
    assert ("Accuracy is" in chosen, "Reach" in chosen, "Deep" in chosen) == (True, False, False)


def test_a_terminal_has_the_advice_and_one_line_that_points_to_the_definitions(cli):
    store("out", {"bot": rules}, "graded:2")
    text = said(cli, None, "out")
    assert ("--suite ladder:25" in text, "Reach is" in text) == (True, False)
    assert text.count("docs/metrics.md") == 1


def test_failures_stand_beside_reach_across_games(cli):
    def slow(board, seed):
        return Outcome(Status.TIMEOUT) if depth(board) > 1 else rules(board, seed)

    store("a", {"bot": rules}, "graded:3", game=Game(3, 3, 2))
    store("b", {"bot": slow}, "graded:3")
    for form in (None, "markdown", "latex"):
        assert "15 of 18" in said(cli, form, "a", "b")
    rows = json.loads(said(cli, "json", "a", "b", "--table=games"))
    assert [row["failed"] for row in rows] == [0, 15]
    assert "Reach Failed decisions" in said(cli, None, "b")


def test_counts_of_failures_have_their_units(cli):
    def unsure(board, seed):
        if board.ply == 0:
            return Outcome(Status.NO_MOVE)
        return answer(board.legal_moves[:1], weights=(0.5 if board.ply == 1 else 1.0,))

    store("out", {"bot": unsure}, [".........", "x........", "xo......."], seeds=2)
    row = cli("report", "out", "--format=json").by_engine["bot"]
    assert (row["failed"], row["no_move"], row["no_move_boards"]) == (2, 2, 2)
    assert "Failed decisions No move mass" in said(cli, None, "out", "--table=summary")
    assert "Boards with weight on no move" in said(cli, None, "out", "--table=failures")


@pytest.mark.parametrize("form", [None, "markdown", "latex"])
def test_a_join_gives_each_engines_seeds(cli, form):
    store("one", {"a": rules}, "deep:5")
    store("two", {"b": rules}, "deep:5", seeds=2)
    assert "seed 0 (a) and 2 seeds from 0 (b)" in said(cli, form, "one", "two", "--table=accuracy")


def test_a_games_name_is_text_in_a_markdown_heading(cli, write):
    name = "<b>_x_ #.toml"
    write(name, "rows = 2\ncolumns = 2\nlines = [[0, 1], [2, 3]]")
    store("a", {"bot": rules}, "all", game=Game.parse(name))
    store("b", {"bot": rules}, "deep:2")
    out = cli("report", "a", "b", "--format=markdown").out
    assert r"## \<b\>\_x\_ \#.toml: Provenance" in out
    assert "<b>" not in out
