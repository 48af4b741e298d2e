"""What goes wrong around an engine is not stored as the engine's failure, or as its time."""

import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.slow

QUICK = ("--suite", "sample:20", "--no-html", "--out", "out")
CHATTY = "def choose(board):\n    print('thinking about', board)\n    return board.legal_moves"


def statuses(exported):
    return [row["status"] for row in exported()]


@pytest.mark.parametrize("how", ["broken pipe", "closed"])
def test_a_run_needs_no_standard_error(program, write, exported, how):
    write("bot.py", CHATTY)
    reading, writing = os.pipe()
    os.close(reading)
    closing = (lambda: os.close(2)) if how == "closed" else None
    command = [program, "run", "-e", "bot.py:choose", *QUICK]
    ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=writing, preexec_fn=closing)
    os.close(writing)
    assert (ran.returncode, statuses(exported)) == (0, ["ok"] * 20)
    assert b"thinking" not in ran.stdout


def test_a_suspension_is_neither_a_timeout_nor_a_latency(cli, program, spawn, write, until):
    write(
        "bot.py",
        """
        import os, pathlib, time

        def choose(board):
            if board.ply == 1 and not os.path.exists("enough"):
                pathlib.Path("thinking").touch()
                while os.path.exists("thinking"):
                    time.sleep(0.01)
            return board.legal_moves
        """,
    )
    run = spawn(program, "run", "-e", "bot.py:choose", *QUICK, "--timeout", 2, "--jobs", 1)
    for stage in ("deciding", "timing"):
        until(Path("thinking").exists)
        job = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        for process in job:
            process.suspend()
        time.sleep(2.5)
        Path("thinking").unlink()
        if stage == "timing":
            Path("enough").touch()
        for process in job:
            process.resume()
    assert run.wait() == 0
    row = cli("report", "out", "--format", "json").by_engine["bot.py:choose"]
    assert row["failed"] == 0
    assert row["latency_worst_ms"] < 2500


@pytest.mark.parametrize(
    "act",
    [
        "os.fork()",
        "assert os.waitpid(os.fork() or sys.exit(0), 0)[1] == 0",
        "assert os.waitpid(os.fork() or sys.exit(3), 0)[1] == 3 << 8",
    ],
)
def test_an_engine_may_fork(run, write, exported, act):
    write("bot.py", f"import os, sys\ndef choose(board):\n    {act}\n    return board.legal_moves")
    assert run("-e", "bot.py:choose", *QUICK).status == 0
    assert statuses(exported) == ["ok"] * 20


@pytest.mark.parametrize(
    "answer", ["cells()", "Decision(cells())", "Decision([4], weights=cells())"]
)
def test_thinking_that_is_put_off_is_on_the_clock(cli, run, write, answer):
    write(
        "bot.py",
        f"""
        import time
        from engines import Decision

        def cells():
            time.sleep(0.05)
            yield 4

        def choose(board): return {answer}
        """,
    )
    run("-e", "bot.py:choose", "--suite", "sample:2", "--latency-sample", 2)
    row = cli("report", "out", "--format", "json").by_engine["bot.py:choose"]
    assert row["latency_median_ms"] >= 50


def test_set_up_includes_a_lazy_load(cli, run, write):
    write(
        "bot.py",
        """
        import functools, time
        load = functools.cache(lambda: time.sleep(0.5))
        def choose(board): return load() or board.legal_moves
        """,
    )
    run("-e", "bot.py:choose", "--suite", "sample:2", "--latency-sample", 2)
    assert (
        cli("report", "out", "--format", "json").by_engine["bot.py:choose"]["setup_seconds"] >= 0.5
    )
