"""Whatever an engine does costs only the board on which it does it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from engines.prolog import install

BOT = """
import ctypes, itertools, os, sys, time

def choose(board):
    if board.ply == 1:
        {}
    return board.legal_moves[0]
"""
SUITE = ("--suite", "sample:12")  # with one board of ply 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "status", "message"),
    [
        ("time.sleep(600)", "timeout", "no answer within 2 s"),
        ("ctypes.PyDLL(None).sleep(600)", "timeout", "no answer within 2 s"),
        ("ctypes.string_at(0)", "error", "signal 11"),
        ("os._exit(0)", "error", "exited with status 0"),
        ("sys.exit(0)", "error", "SystemExit"),
        ("input()", "error", "EOFError"),
        ("raise KeyError('lost')", "error", "KeyError: 'lost' (bot.py, line 5)"),
        ("hoard = b'x' * (300 << 20); time.sleep(600)", "error", "memory limit of 200 MiB"),
        ("b'x' * (300 << 20)", "error", "memory limit of 200 MiB"),
        ("return 'banana'", "illegal", "'banana', which is not a cell"),
        ("return itertools.count()", "illegal", "not a cell"),
        ("return str(board).index('x')", "illegal", "is taken"),
        ("return None", "no_move", ""),
    ],
)
def test_a_fault_costs_one_board(run, write, exported, act, status, message):
    write("bot.py", BOT.format(act))
    ran = run("-e", "bot.py:choose", *SUITE, "--timeout", 2, "--memory", 200, "--jobs", 1)
    rows = exported()
    [failed] = [row for row in rows if row["status"] != "ok"]
    assert (len(rows), failed["board"].count(".")) == (12, 8)
    assert (failed["status"], failed["score"]) == (status, "0.0")
    assert message in failed["message"]
    assert message in ran.err
    assert ran.status == (status in ("timeout", "error"))
    assert "ACCURACY" in ran.out


@pytest.mark.slow
def test_a_timeout_does_not_flatter_throughput_or_costs(cli, run, write):
    counting = BOT.replace("board.legal_moves[0]", "Decision(board.legal_moves, {{'looks': 1}})")
    write("bot.py", "from engines import Decision\n" + counting.format("time.sleep(600)"))
    ran = run("-e", "bot.py:choose", *SUITE, "--timeout", 1)
    assert "reports no cost" in " ".join(ran.out.split())
    row = cli("report", "out", "--format", "json").by_engine["bot.py:choose"]
    assert row["boards_per_second"] <= 11  # the boards answered, in at least the second lost


@pytest.mark.slow
def test_prolog_halting_costs_one_board(run, write, exported, monkeypatch):
    monkeypatch.setenv("PATH", str(install.obtain().parent), prepend=os.pathsep)  # for pyswip
    write("bot.py", BOT.format("from pyswip import Prolog; list(Prolog.query('halt'))"))
    assert run("-e", "bot.py:choose", *SUITE).status == 1
    assert [row["status"] for row in exported()].count("ok") == 11
    assert any("exited with status 0" in row["message"] for row in exported())


@pytest.mark.slow
def test_what_an_engine_prints_stays_out_of_the_results(program, write, exported):
    write("bot.py", BOT.format("print('chatter'); os.write(1, b'more chatter')"))
    command = [program, "run", "-e", "bot.py:choose", *SUITE, "--no-html", "--out", "out"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "chatter" not in ran.stdout
    assert "more chatter" in ran.stderr
    assert {row["status"] for row in exported()} == {"ok"}


def test_a_fault_in_a_batch_costs_one_board(run, write, exported):
    write(
        "bot.py",
        """
        import os
        from engines import Engine

        class Batched(Engine):
            batch_size = 8

            def decide(self, board):
                return os.abort() if board.ply == 1 else board.legal_moves
        """,
    )
    run("-e", "bot.py:Batched", "--suite", "sample:40")
    rows = exported()
    assert len(rows) == 40
    assert [row["board"].count(".") for row in rows if row["status"] != "ok"] == [8]


@pytest.mark.slow
def test_a_batch_that_is_only_too_large_for_the_timeout_costs_nothing(run, write, exported):
    write(
        "bot.py",
        """
        import time
        from engines import Engine

        class Batched(Engine):
            batch_size = 64

            def decide(self, board):
                time.sleep(0.02)
                return board.legal_moves
        """,
    )
    assert run("-e", "bot.py:Batched", "--suite", "sample:150", "--timeout", 1).status == 0
    assert len(exported()) == 150


def test_an_engine_that_keeps_failing_is_stopped_and_marked(cli, run, write):
    write("bot.py", "def choose(board): raise ValueError('again')")
    ran = run("-e", "bot.py:choose", "-e", "rules", "--max-failures", 4)
    assert ran.status == 1
    assert "bot.py:choose (incomplete)" in ran.out
    assert "4 failures in a row" in ran.err
    rows = cli("report", "out", "--format", "json").by_engine
    assert (rows["rules"]["complete"], rows["rules"]["positions"]) == (True, 4520)
    assert not rows["bot.py:choose"]["complete"]
    assert 4 <= rows["bot.py:choose"]["error"] < 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import missing_library", "No module named 'missing_library'"),
        ("import os; os._exit(3)", "exited with status 3"),
        ("import time; time.sleep(600)", "set-up took more than 3 s"),
        (
            "import engines\n"
            "class Bot(engines.Engine):\n"
            "    def setup(self, game, seed): raise OSError('no weights')\n"
            "    def decide(self, board): return 0",
            "no weights",
        ),
    ],
)
def test_an_engine_that_cannot_start_leaves_the_others_running(cli, run, write, source, message):
    write("bot.py", source)
    ran = run("-e", "bot.py:Bot", "-e", "rules", *SUITE, "--setup-timeout", 3)
    assert ran.status == 1
    assert message in ran.err
    rows = cli("report", "out", "--format", "json").by_engine
    assert [row["positions"] for row in rows.values()] == [0, 12]
    assert rows["bot.py:Bot"]["accuracy"] is None


@pytest.mark.slow
@pytest.mark.parametrize("form", ["markdown", "latex", "csv", "json", "html"])
def test_a_run_with_no_decision_at_all_can_be_reported(cli, run, write, form):
    write("bot.py", "raise RuntimeError('broken')")
    assert run("-e", "bot.py:choose").status == 1
    ran = cli("report", "out", "--format", form)
    assert ran.status == 0
    assert "broken" in ran.out


@pytest.mark.slow
def test_slow_set_up_is_not_charged_to_a_board(run, write):
    write("bot.py", "import time; time.sleep(1.5)\ndef choose(board): return board.legal_moves")
    assert run("-e", "bot.py:choose", *SUITE, "--timeout", 1).status == 0


@pytest.mark.slow
def test_a_timeout_counts_in_the_latency_table(cli, run, write):
    write("bot.py", BOT.format("time.sleep(600)"))
    run("-e", "bot.py:choose", *SUITE, "--timeout", 1, "--latency-sample", 12)
    [row] = json.loads(cli("report", "out", "--format", "json").out)
    assert (row["latency_timeouts"], row["latency_worst_ms"]) == (1, 1000)


def test_finished_answers_outlast_an_engine_that_becomes_unavailable(run, write, exported):
    write(
        "bot.py",
        """
        import itertools, engines
        asked = itertools.count()

        def choose(board):
            if next(asked) == 25:
                raise engines.Unavailable("the licence has run out")
            return board.legal_moves
        """,
    )
    ran = run("-e", "bot.py:choose", "--jobs", 1)
    assert (ran.status, len(exported())) == (1, 25)
    assert "the licence has run out" in ran.err


@pytest.mark.slow
def test_faults_are_asked_again_only_on_request(run, write, exported):
    write("bot.py", BOT.format("assert os.path.exists('mended')"))
    assert run("-e", "bot.py:choose", *SUITE, "--latency-sample", 12).status == 1
    write("mended", "")
    assert run("-e", "bot.py:choose", *SUITE, "--latency-sample", 12).status == 1
    assert run("-e", "bot.py:choose", *SUITE, "--latency-sample", 12, "--retry-faults").status == 0
    rows = exported()
    assert sorted(row["attempts"] for row in rows) == ["1"] * 11 + ["2"]
    assert all(row["status"] == "ok" and row["latency_seconds"] for row in rows)


def test_a_fault_in_decide_many_alone_is_shown_once(run, write):
    write(
        "bot.py",
        """
        class Batched:
            batch_size = 8
            def decide(self, board): return board.legal_moves
            def decide_many(self, boards): raise IndexError("shape")
        """,
    )
    ran = run("-e", "bot.py:Batched", "--suite", "sample:40")
    assert ran.status == 0
    assert ran.err.count("bot.py:Batched: decide_many failed") == 1
    assert "IndexError: shape (bot.py, line 4)" in ran.err


def test_an_engine_is_closed(run, write):
    write(
        "bot.py",
        """
        import pathlib, engines

        class Bot(engines.Engine):
            def decide(self, board): return board.legal_moves
            def close(self): pathlib.Path("closed").touch()
        """,
    )
    run("-e", "bot.py:Bot", *SUITE)
    assert Path("closed").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("harm", "processes"), [("pass", 1), ("shift += 1", 4)])
def test_an_exception_costs_a_process_only_if_it_does_harm(run, write, exported, harm, processes):
    write(
        "boards.txt",
        "......... x........ .x....... ..x...... xo....... x.o......".replace(" ", "\n"),
    )
    write(
        "bot.py",
        f"""
        print("started", file=open("starts", "a"))
        shift = 0

        def choose(board):
            global shift
            if board.ply == 1:
                {harm}
                raise KeyError("lost")
            return board.legal_moves[shift]
        """,
    )
    run("-e", "bot.py:choose", "--positions", "boards.txt", "--jobs", 1)
    moves = [row["move"] for row in exported()]
    assert moves == ["0", "", "", "", "2", "1"]
    assert len(Path("starts").read_text().split()) == processes


@pytest.mark.slow
def test_exceptions_cost_few_processes_of_an_engine_that_plays_at_random(run, write, exported):
    write(
        "bot.py",
        """
        import random
        print("started", file=open("starts", "a"))
        def choose(board): return {4: random.random(), 5: 1 / (board.ply % 2 == 0)}
        """,
    )
    run("-e", "bot.py:choose", "--suite", "sample:40", "--jobs", 1)
    assert [row["status"] for row in exported()].count("error") > 15
    assert len(Path("starts").read_text().split()) < 8


@pytest.mark.slow
def test_an_engine_may_choose_its_timeout_by_the_game_and_expect_to_reach_it(run, write, exported):
    write(
        "bot.py",
        """
        import time, engines

        class Bot:
            def check(self, game): self.traits = engines.Traits(timeout=0.05, may_time_out=True)
            def decide(self, board): time.sleep(600)
        """,
    )
    run("-e", "bot.py:Bot", "--suite", "sample:3", "--max-failures", 1, "--jobs", 1)
    assert [row["message"] for row in exported()] == ["no answer within 0.05 s"] * 3


@pytest.mark.slow
def test_exhaustive_search_is_scored_on_every_board_of_a_large_game(run, write, exported):
    write("boards.txt", "xxx..ooo.................\nxxx.o.oo.................")
    ran = run(
        "-e", "prolog-safe", "--game", "5,5,4", "--positions", "boards.txt", "--max-failures", 1
    )
    assert "incomplete" not in ran.err
    assert [row["message"].partition(". ")[0] for row in exported()] == [
        "no answer within 0.5 s"
    ] * 2
