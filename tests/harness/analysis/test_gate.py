import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

BOT = """
from engines import Decision
from engines.baselines import Rules

def choose(board):
    cells, steps = Rules().decide(board).candidates, 100
    {}
    return Decision(cells, {{"steps": steps}})
"""
BOARDS = "o...x.x..\nxx.oo....\nx...o...x\n.........\n"


@pytest.fixture
def runs(run, write):
    """Make the run `base`; then, on each call, the run `new` with one line of the bot changed."""
    write("boards.txt", BOARDS)

    def make(change="pass", *words, out="new"):
        write("bot.py", BOT.format(change))
        run("-e", "bot.py:choose", "--positions", "boards.txt", "--out", out, *words)

    make("pass", "--latency-sample", 4, out="base")
    return make


def test_worse_and_better_positions_are_listed(cli, runs):
    runs("cells = {'o...x.x..': [1], 'xx.oo....': [8], 'x...o...x': [1]}.get(str(board), cells)")
    ran = cli("compare", "base", "new")
    worse, better = ran.out.split("better on 1:")
    assert ran.status == 1
    assert "accuracy 75.00% → 50.00% (-25.00 points)" in worse
    assert "o...x.x..  2 (100%) → 1 (0%)" in worse
    assert "x...o...x  2 6 (0%) → 1 (100%)" in better
    assert cli("compare", "base", "new", "--max-accuracy-drop", 0.25).status == 0
    assert cli("compare", "new", "base").status == 0


def test_a_new_failure_fails_even_at_the_same_accuracy(cli, runs):
    runs("cells = [] if str(board) == 'x...o...x' else cells")
    assert "newly fails on 1" in cli("compare", "base", "new").out
    assert cli("compare", "base", "new").status == 1
    assert cli("compare", "base", "new", "--max-new-failures", 1).status == 0


def test_a_missing_engine_fails(cli, runs):
    runs("pass", "-e", "rules")
    assert cli("compare", "base", "new").status == 0
    assert "rules: it is missing" in cli("compare", "new", "base").out
    assert cli("compare", "new", "base").status == 1
    assert cli("compare", "new", "base", "--allow-missing").status == 0


def test_an_unfinished_run_does_not_pass(cli, runs):
    runs()
    with closing(sqlite3.connect("new/run.sqlite")) as db, db:
        db.execute("DELETE FROM decisions WHERE turn > 1")
    assert "incomplete" in cli("compare", "base", "new").out
    assert cli("compare", "base", "new").status == 1


def test_costs_gate_only_on_request(cli, runs):
    runs("steps = 150")
    assert "steps 100 → 150 (+50.0%)" in cli("compare", "base", "new").out
    statuses = [
        cli("compare", "base", "new", *words).status
        for words in ([], ["--max-cost-increase", 0.4], ["--max-cost-increase", 0.5])
    ]
    assert statuses == [0, 1, 0]


def test_latency_gates_only_on_request_and_warns_of_another_machine(cli, runs):
    runs("pass", "--latency-sample", 4)
    assert cli("compare", "base", "new").err == ""
    with closing(sqlite3.connect("new/run.sqlite")) as db, db:
        db.executescript("UPDATE latencies SET seconds = 100; UPDATE machines SET cpu = 'Z80'")
    assert cli("compare", "base", "new").status == 0
    ran = cli("compare", "base", "new", "--max-latency-increase", 1)
    assert "(4 timed in both)" in ran.out
    assert ran.status == 1
    assert "different machines" in ran.err


def test_a_latency_gate_with_nothing_to_measure_fails(cli, runs):
    runs()
    assert cli("compare", "base", "new", "--max-latency-increase", 1).status == 1


def test_other_positions_are_compared_where_they_overlap(cli, runs, write):
    write("boards.txt", "o...x.x..\nx........\n")
    runs()
    ran = cli("compare", "base", "new")
    assert ran.status == 0
    assert "compared on the 1 positions that the runs share" in ran.out


def test_runs_with_nothing_in_common_are_refused(cli, runs, write):
    write("boards.txt", "x........\n")
    runs()
    assert cli("compare", "base", "new") == (2, "", "The runs have no position in common.\n")


@pytest.mark.parametrize("name", ["base.csv", "base.csv.gz", "base.jsonl", "base.parquet"])
def test_an_export_serves_as_the_base(cli, runs, name):
    cli("export", "base", "-o", name)
    runs("cells = board.legal_moves[-1:]")
    assert cli("compare", name, "base").status == 0
    assert cli("compare", name, "new") == cli("compare", "base", "new")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_reads_the_same(cli, runs, encoding):
    Path("base.csv").write_text(cli("export", "base").out, encoding, newline="\r\n")
    assert cli("compare", "base.csv", "base") == cli("compare", "base", "base")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("candidates", "cells", 'no column "candidates"'),
        (",ok,", ",fine,", '"fine" is not a status'),
        ("xx.oo....", "xx.xx....", "cannot arise in play"),
        (",ok,2,2,", ",ok,0,0,", "no legal answer"),
    ],
)
def test_a_spoilt_export_is_refused(cli, runs, write, old, new, cause):
    write("base.csv", cli("export", "base").out.replace(old, new))
    ran = cli("compare", "base.csv", "base")
    assert ran.status == 2
    assert cause in ran.err
