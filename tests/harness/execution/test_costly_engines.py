"""Engines that are costly to ask, take many boards at once, or fail for a while."""

from collections import Counter
from pathlib import Path

import pytest

BOT = """
import os, threading, time
from engines import Engine, Traits, TransientError, Unavailable

class Bot(Engine):
    def __init__(self, port=1, api_key=""):
        self.traits = Traits(costly=True, requests=2, incidental_options=["port"], {traits})
        self.api_key, self.out, self.seen, self.lock = api_key, 0, [], threading.Lock()

    def decide(self, board):
        with self.lock, open("asked", "a") as log:
            self.out += 1
            self.seen.append(board)
            print(board, os.getpid(), self.out, time.time(), file=log)
        try:
            {act}
            return board.legal_moves
        finally:
            with self.lock:
                self.out -= 1
"""
SUITE = ("--suite", "sample:20")  # with one board of ply 1


@pytest.fixture
def bot(write):
    return lambda traits="", act="pass": write("bot.py", BOT.format(traits=traits, act=act))


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("harness.execution.scheduling._FIRST_PAUSE", 0.005)


def asked():
    """Each question's board, process, number of boards then out, and time."""
    lines = [line.split() for line in Path("asked").read_text().splitlines()]
    return [(board, int(pid), int(out), float(at)) for board, pid, out, at in lines]


@pytest.mark.parametrize("traits", ["", "concurrency=4"])
def test_nothing_is_paid_for_twice(run, bot, exported, traits):
    bot(traits)
    ran = run("-e", "bot.py:Bot,port=1", *SUITE, "--latency-sample", 100)
    assert ran.err.startswith("bot.py:Bot will make 40 requests.")
    assert run("-e", "bot.py:Bot,port=2", *SUITE, "--latency-sample", 100).status == 0
    assert len(asked()) == 20
    assert {row["engine"] for row in exported()} == {"bot.py:Bot"}
    assert all(row["latency_seconds"] for row in exported())


@pytest.mark.slow
def test_concurrency_is_the_limit_for_the_whole_run(run, bot):
    bot("concurrency=5", "time.sleep(0.2)")
    assert run("-e", "bot.py:Bot", *SUITE, "--jobs", 3, "--seeds", 2).status == 0
    pids = [pid for _, pid, _, _ in asked()]
    assert pids == [pids[0]] * 20 + [pids[-1]] * 20
    assert max(out for _, _, out, _ in asked()) == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "status"),
    [("time.sleep(600)", "timeout"), ("1 / 0", "error"), ("os._exit(1)", "error")],
)
def test_one_bad_board_among_concurrent_ones_costs_no_other(run, bot, exported, act, status):
    bot("concurrency=2, timeout=2", f"{act} if board.ply == 1 else time.sleep(0.01)")
    run("-e", "bot.py:Bot", *SUITE)
    failed = {(r["board"].count("."), r["status"]) for r in exported() if r["status"] != "ok"}
    assert failed <= {(8, status)}
    if act != "os._exit(1)":  # a crash beside another board is nobody's, and both are tried again
        assert (len(failed), len(exported()), len(asked())) == (1, 20, 20)


@pytest.mark.parametrize("traits", ["", "concurrency=4"])
def test_a_passing_failure_is_retried_and_counted(run, bot, exported, traits):
    bot(traits, "if self.seen.count(board) < 3: raise TransientError('busy')")
    assert run("-e", "bot.py:Bot", *SUITE).status == 0
    assert {row["status"] for row in exported()} == {"ok"}
    assert {row["board"]: int(row["attempts"]) for row in exported()} == Counter(
        board for board, *_ in asked()
    )


@pytest.mark.slow
def test_an_attempt_that_made_progress_is_not_held_against_the_board(run, bot, exported):
    failure = "error = TransientError('partly'); error.made_progress = True; raise error"
    bot("concurrency=1", f"if len(self.seen) < 10: {failure}")
    assert run("-e", "bot.py:Bot", "--suite", "sample:1").status == 0
    assert [row["attempts"] for row in exported()] == ["10"]


@pytest.mark.slow
def test_a_named_wait_holds_for_every_board(run, bot):
    bot("concurrency=1", "if len(self.seen) == 1: raise TransientError('limit', retry_after=1)")
    assert run("-e", "bot.py:Bot", *SUITE).status == 0
    assert asked()[1][3] - asked()[0][3] >= 1


def test_what_keeps_failing_is_left_for_a_resume_and_not_scored(run, bot, exported, write):
    bot(
        "concurrency=2", "if board.ply == 4 and os.path.exists('down'): raise TransientError('503')"
    )
    write("down", "")
    ran = run("-e", "bot.py:Bot", *SUITE)
    assert ran.status == 1
    assert "is not scored on boards that failed 6 times" in ran.err
    assert 0 < len(exported()) < 20
    assert {row["status"] for row in exported()} == {"ok"}
    Path("down").unlink()
    assert (run("-e", "bot.py:Bot", *SUITE).status, len(exported())) == (0, 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("error", "most", "cause"),
    [
        ("Unavailable('bad key')", 2, "bad key"),
        ("TransientError('quota', retry_after=86400)", 2, "told to wait 86,400 s"),
        ("TransientError('refused')", 100, "no board gets through"),
    ],
)
def test_an_engine_that_cannot_go_on_is_stopped(run, bot, error, most, cause):
    bot("concurrency=2", f"raise {error}")
    ran = run("-e", "bot.py:Bot")
    assert (ran.status, cause in ran.err) == (1, True)
    assert len(asked()) <= most
