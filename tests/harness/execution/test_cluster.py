"""A real Dask scheduler and workers, on loopback."""

import json
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

pytest.importorskip("distributed", reason="needs the dask extra")
pytestmark = pytest.mark.slow

BOT = """
import os, pathlib, time

def choose(board):
    if board.ply == 1:
        os.abort()
    if board.ply == 2 and os.path.exists("stall"):
        pathlib.Path(f"stalled-{os.getpid()}").touch()
        while os.path.exists("stall"):
            time.sleep(0.05)
    return int(next(iter({str(cell) for cell in board.legal_moves})))
"""
ARGUMENTS = ("-e", "bot.py:choose", "-e", "rules", "--suite", "sample:200", "--latency-sample", 9)
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(spawn, write, until, tmp_path):
    """The scheduler's address, its process, and those of two workers in another folder."""
    write("bot.py", BOT)
    file = tmp_path / "dask" / "scheduler.json"
    file.parent.mkdir()

    def dask(*words):
        environment = os.environ | {"PYTHONHASHSEED": "6640"}  # as Dask's nanny sets it
        with (file.parent / "log").open("a") as log:
            command = (sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file", file)
            return spawn(*command, stdout=log, stderr=log, cwd=file.parent, env=environment)

    scheduler = dask("scheduler", "--port", 0)
    workers = [dask("worker", "--nthreads", 1, "--no-nanny") for _ in range(2)]
    until(lambda: (file.parent / "log").read_text().count("Registered to") == 2)
    return json.loads(file.read_text())["address"], scheduler, workers


@pytest.fixture
def stalled(cluster, spawn, program, write, until):
    """A run on the cluster, and an engine process of it that is in the middle of a board."""
    write("stall", "")
    process = spawn(
        program, "run", *ARGUMENTS, "--no-html", "--scheduler", cluster[0], "--out", "far"
    )
    marker = until(lambda: next(Path().glob("stalled-*"), None))
    return process, int(marker.name.removeprefix("stalled-"))


def test_killing_a_worker_changes_no_decision(cluster, stalled, run, exported, until, is_gone):
    process, engine = stalled
    ancestors = [ancestor.pid for ancestor in psutil.Process(engine).parents()]
    [victim] = [worker for worker in cluster[2] if worker.pid in ancestors]
    victim.kill()
    until(lambda: is_gone(engine))
    Path("stall").unlink()
    _, errors = process.communicate()
    assert process.returncode == run(*ARGUMENTS).status == 1, errors

    far, near = exported("far"), exported()
    assert len(far) == 400
    assert [row["status"] for row in far].count("error") == 1
    incidental = {"latency_seconds": "", "run": ""}  # the latter holds the command and its time
    assert [row | incidental for row in far] == [row | incidental for row in near]
    timed = [row["machine"] for row in far if row["latency_seconds"]]
    assert len(timed) == 17
    assert all(machine.startswith(os.uname().nodename) for machine in timed)


def test_an_interrupt_ends_the_engines_on_the_cluster(stalled, until, is_gone):
    process, engine = stalled
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert "To resume" in errors
    assert "Traceback" not in errors
    until(lambda: is_gone(engine))


def test_losing_the_scheduler_says_how_to_resume(cluster, stalled):
    process, _ = stalled
    cluster[1].kill()
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "The Dask cluster failed" in errors
    assert "To resume" in errors
    assert "Traceback" not in errors


def test_a_malformed_address_is_refused(run):
    ran = run("-e", "rules", "--scheduler", "nonsense://127.0.0.1:1")
    assert ran.status == 2
    assert "No Dask scheduler answers" in ran.err
