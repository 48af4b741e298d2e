"""Real processes and real signals: a broken-off run loses nothing and leaves nothing behind."""

import resource
import signal
from pathlib import Path

import psutil
import pytest

# It stalls on its hundredth board, with a detached child, for as long as the file `stall` exists.
BOT = """
import ctypes, os, pathlib, subprocess, time

asked = 0

def choose(board):
    global asked
    asked += 1
    if asked == 50 and os.path.exists("stall"):
        time.sleep(1.1)  # so that the earlier answers are due to be stored
    if asked == 100 and os.path.exists("stall"):
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        pathlib.Path(f"stalled-{child.pid}").touch()
        ctypes.PyDLL(None).sleep(600)
    return board.legal_moves
"""
ARGUMENTS = ("-e", "bot.py:choose", "--suite", "sample:600", "--seed", 5)


@pytest.fixture
def stalled(program, spawn, write, until):
    write("bot.py", BOT)
    write("stall", "")
    quiet = ("--no-html", "--latency-sample", 0)
    process = spawn(program, "run", *ARGUMENTS, *quiet, "--jobs", 1, "--out", "out")
    until(lambda: list(Path().glob("stalled-*")))
    Path("stall").unlink()
    return process


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_ended_resumes_to_the_same_decisions(
    stalled, run, exported, until, is_gone, ending
):
    descendants = psutil.Process(stalled.pid).children(recursive=True)
    assert "sleep" in [process.name() for process in descendants]
    stalled.send_signal(ending)
    _, errors = stalled.communicate()
    until(lambda: all(is_gone(process.pid) for process in descendants))
    if ending != signal.SIGKILL:
        assert stalled.returncode == 130
        assert "To resume:\n  noughts run -e bot.py:choose" in errors
        assert "Traceback" not in errors
    assert 0 < len(exported()) < 100

    assert "stored already" in run(*ARGUMENTS, "--jobs", 3).err
    assert run(*ARGUMENTS, "--jobs", 2, "--out", "unbroken").status == 0
    assert exported() == exported("unbroken")


@pytest.mark.slow
def test_a_second_run_on_the_folder_is_refused(stalled, run):
    ran = run(*ARGUMENTS)
    assert ran.status == 2
    assert "Another run is using out" in ran.err


@pytest.mark.slow
def test_a_run_that_is_going_can_be_reported(stalled, cli):
    assert "bot.py:choose (incomplete)" in cli("report", "out").out


@pytest.mark.slow
def test_a_run_that_fills_the_disk_resumes(program, spawn, run, exported):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))

    command = ("run", "-e", "rules", "--no-html", "--latency-sample", 0, "--out", "out")
    process = spawn(program, *command, preexec_fn=small_disk)
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "Is the disk full?" in errors
    assert "To resume" in errors
    assert "Traceback" not in errors
    assert run("-e", "rules").status == run("-e", "rules", "--out", "unbroken").status == 0
    assert exported() == exported("unbroken")


COUNTING = """
import helper

def choose(board, depth=1):
    with open("asked", "a") as log:
        print(board, file=log)
    return board.legal_moves[helper.INDEX]
"""


@pytest.fixture
def first_run(run, write):
    write("bot.py", COUNTING)
    write("helper.py", "INDEX = 0")
    assert run("-e", "bot.py:choose", "--suite", "sample:20").status == 0


def test_adding_an_engine_runs_only_that_engine(first_run, run, exported):
    ran = run("-e", "bot.py:choose", "-e", "rules", "--suite", "sample:20")
    assert ran.status == 0
    assert len(Path("asked").read_text().split()) == 20
    assert len(exported()) == 40


def test_adding_seeds_runs_only_those_seeds(first_run, run):
    assert run("-e", "bot.py:choose", "--suite", "sample:20", "--seeds", 3).status == 0
    assert len(Path("asked").read_text().split()) == 60 + 20  # the stored ones are asked again


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "words", "cause"),
    [
        (("bot.py", COUNTING + "# edited"), (), "files have changed since: bot.py"),
        (("helper.py", "INDEX =-1"), (), "files have changed since: helper.py"),
        (("bot.py", COUNTING.replace("depth=1", "depth=2")), (), "had depth 1, not 2"),
        (None, ("--timeout", 5), "had timeout 30.0, not 5.0"),
        (None, ("--seed", 1), "the seed is 0, not 1"),
        (None, ("--suite", "sample:21"), "the positions are other ones"),
        (None, ("--game", "3,4,3"), "the game is 3,3,3"),
    ],
)
def test_a_change_is_noticed_and_the_store_left_alone(first_run, run, write, edit, words, cause):
    before = Path("out/run.sqlite").read_bytes()
    if edit:
        write(*edit)
    ran = run("-e", "rules", "-e", "bot.py:choose", "--suite", "sample:20", *words)
    assert ran.status == 2
    assert cause in ran.err
    assert Path("out/run.sqlite").read_bytes() == before


@pytest.mark.slow
def test_a_file_edited_during_the_run_is_not_mixed_in(run, write, exported):
    write(
        "bot.py",
        """
        def choose(board):
            with open(__file__, "a") as source:
                source.write("# edited")
            raise ValueError
        """,
    )
    ran = run("-e", "bot.py:choose", "--jobs", 1)
    assert "not those that the run began with" in ran.err
    assert len(exported()) == 1
