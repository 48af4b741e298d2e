"""What a reader sees at a glance."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from harness import testing
from scenarios.errors import InputError
from tests.harness.stored_runs import alter, any_move, rules, store

pytestmark = pytest.mark.usefixtures("write")


@pytest.mark.parametrize("form", [None, "markdown", "latex", "csv", "json", "html"])
@pytest.mark.parametrize("source", ["out", "out.csv"])
def test_an_engines_footnote_is_in_every_format(cli, form, source):
    store("out", {"fitted": rules, "plain": any_move}, "graded:2")
    alter("out", "UPDATE engines SET footnote = 'Tuned on 100%' WHERE label = 'fitted'")
    cli("export", "out", "-o", "out.csv")
    words = ["--table", "depths"] * (form != "html") + ["--format", form] * bool(form)
    assert "Tuned on 100" in " ".join(cli("report", source, *words).out.split())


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


def test_assert_horizon():
    testing.assert_horizon("rules", 2, suite="ladder:5")
    with pytest.raises(AssertionError, match="on suite all is 2, below 3"):
        testing.assert_horizon("rules", 3)
    with pytest.raises(InputError, match="no position of depth 1"):
        testing.assert_horizon("rules", 2, suite="deep:3")
