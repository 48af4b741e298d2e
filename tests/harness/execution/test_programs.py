"""`cmd:` engines: a line of output is never credited to the wrong board."""

import json
import os
import shlex
import signal
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from engines.base import OutOfStep
from engines.command import Command
from scenarios.board import Board
from scenarios.game import STANDARD, Game

BOT = f"cmd:{shlex.quote(sys.executable)} bot.py"
SUITE = ("--suite", "sample:30")  # with one board of ply 1
PROGRAM = """
import os, pathlib, sys, threading, time
{start}
for board in sys.stdin:
    is_special = board.count(".") == 8
    {before}
    print(board.index("."), flush=True)
    {after}
"""


@pytest.fixture
def program_with(write):
    def write_program(start="", before="", after=""):
        write("bot.py", PROGRAM.format(start=start, before=before, after=after))

    return write_program


def is_own_answer(row):
    return (row["status"], row["move"]) == ("ok", str(row["board"].index(".")))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "status", "message"),
    [
        ("sys.exit(0)", "error", "exited with status 0"),
        ("time.sleep(600)", "timeout", "flush"),
        ("print('thinking...')", "illegal", "thinking..."),
        ("print('banana', flush=True); continue", "illegal", "banana"),
        ("print(flush=True); continue", "no_move", ""),
    ],
)
def test_a_fault_costs_one_board(run, program_with, exported, act, status, message):
    program_with(before=f"if is_special: {act}")
    run("-e", BOT, *SUITE, "--timeout", 3, "--jobs", 1)
    [failed] = [row for row in exported() if not is_own_answer(row)]
    assert (failed["board"].count("."), failed["status"], len(exported())) == (8, status, 30)
    assert message in failed["message"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "parts",
    [
        {"after": "print(flush=True)"},
        {"after": "time.sleep(0.1); print(0, flush=True)"},
        {"after": "if is_special: time.sleep(0.3); print(0, flush=True)"},
        {"after": "if is_special: time.sleep(0.3); print('done', flush=True)"},
        {"before": "time.sleep(0.1)", "after": "if is_special: time.sleep(0.1); print(7)"},
        {
            "before": "time.sleep(0.1)",
            "start": "threading.Timer(1, os.write, (1, b'0\\n')).start()",
        },
        {"before": "time.sleep(0.02)", "start": "print(0, flush=True)"},
    ],
    ids=str,
)
def test_a_surplus_line_is_reported_and_credited_to_no_board(run, program_with, exported, parts):
    program_with(**parts)
    ran = run("-e", BOT, *SUITE, "--jobs", 1)
    assert ran.status == 1
    assert "surplus output" in ran.err
    assert [row for row in exported() if row["board"]] == []


def answers(command=BOT, game=STANDARD):
    """To three boards, with no harness around the engine, and confirmed after each."""
    with closing(Command(command.removeprefix("cmd:"))) as engine:
        engine.setup(game, 7)
        found = []
        for cells in ("", "x", "xo"):
            found.append(engine.decide(Board(cells.ljust(game.size, "."), game)))
            engine.confirm()
        return found


BANNER = "print({!r}, flush=True)"
READ_AHEAD = """
import queue
boards, stdin = queue.Queue(), sys.stdin
def read():
    for board in stdin: boards.put(board)
    boards.put(None)
threading.Thread(target=read, daemon=True).start()
sys.stdin = iter(boards.get, None)
"""


@pytest.mark.slow
@pytest.mark.parametrize("banner", ["player ready", "4"])
@pytest.mark.parametrize(
    "parts",
    [
        {"start": "{}"},
        {"start": "{}; time.sleep(600)"},
        {"start": "time.sleep(0.2); {}", "before": "time.sleep(0.4)"},
        {"start": "{}", "before": "time.sleep(0.3)", "after": "break"},
        {"before": "if 'x' not in board: {}; time.sleep(0.5)"},
        {"start": READ_AHEAD, "before": "'x' in board or {}; time.sleep(0.3)"},
    ],
    ids=["at once", "slow start", "slow answers", "one answer", "on reading", "reading ahead"],
)
def test_a_banner_is_named_whatever_the_timing(program_with, banner, parts):
    program_with(**{name: code.format(BANNER.format(banner)) for name, code in parts.items()})
    with pytest.raises(OutOfStep, match=f'"{banner}"'):
        answers()


@pytest.mark.slow
def test_a_banner_may_begin_with_an_empty_line(program_with):
    program_with(before="print(flush=True); time.sleep(0.2)")
    with pytest.raises(OutOfStep, match="an empty line, before its first answer"):
        answers()


def test_a_banner_fails_the_run(run, program_with, exported):
    program_with(start=BANNER.format("player ready"))
    ran = run("-e", BOT, *SUITE, "--jobs", 1)
    assert (ran.status, 'surplus output: "player ready"' in ran.err) == (1, True)
    assert [row for row in exported() if row["board"]] == []


@pytest.mark.parametrize(("line", "answer"), [("pass", "pass"), ("", [])])
def test_a_first_answer_with_no_cell_is_no_banner(program_with, line, answer):
    program_with(before=f"if 'x' not in board: print({line!r}, flush=True); continue")
    assert answers() == [answer, [1], [2]]


def test_a_program_that_always_says_the_same_need_not_read():
    assert answers("echo 4") == [[4]] * 3


def test_a_program_is_told_the_game(program_with):
    program_with(start="os.system('env | grep ^NOUGHTS_ > told')")
    game = Game.parse("cubes,misere")
    answers(game=game)
    told = dict(line.split("=", 1) for line in Path("told").read_text().splitlines())
    names = ("GAME", "ROWS", "COLUMNS", "LINE_VALUE", "SEED", "GRAVITY")
    assert [told[f"NOUGHTS_{name}"] for name in names] == ["cubes,misere", "4", "3", "-1", "7", "0"]
    assert json.loads(told["NOUGHTS_LINES"]) == list(map(list, game.lines))


@pytest.mark.slow
def test_a_program_may_end_after_each_answer(run, program_with, exported):
    program_with(after="break")
    assert run("-e", BOT, "--suite", "sample:10", "--jobs", 1).status == 0
    assert list(map(is_own_answer, exported())) == [True] * 10


@pytest.mark.slow
def test_a_missing_flush_is_named_at_the_first_timeout(run, write, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    write("bot.py", "import sys\nfor board in sys.stdin: print(board.index('.'))")
    ran = run("-e", BOT, "--timeout", 0.5, "--max-failures", 1)
    assert ran.status == 1
    [first] = [line for line in ran.err.splitlines() if "failed on its first board" in line]
    assert "It must flush" in first


@pytest.mark.slow
def test_a_slow_start_needs_one_copy_and_one_question_for_each_board(run, program_with):
    log = "log = open('log', 'a', buffering=1); print('start', file=log); time.sleep(3.6)"
    program_with(start=log, before="log.write(board)")
    assert run("-e", BOT, *SUITE, "--jobs", 1).status == 0
    lines = Path("log").read_text().split()
    assert len(lines) == len(set(lines)) == 31


@pytest.mark.slow
def test_set_up_includes_the_programs_start(cli, run, program_with):
    program_with(start="time.sleep(1)")
    run("-e", BOT, "--suite", "sample:3", "--latency-sample", 3, "--jobs", 1)
    assert cli("report", "out", "--format", "json").by_engine[BOT]["setup_seconds"] >= 1


def test_there_is_no_shell(run, program_with):
    program_with()
    assert run("-e", f"{BOT} ; touch a $(touch b) > c", *SUITE, "--jobs", 1).status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["bot.py", "out"]


@pytest.mark.slow
def test_a_program_ends_when_its_supervisor_is_killed(program, spawn, program_with, until, is_gone):
    stall = "pathlib.Path(f'stalled-{os.getpid()}').touch(); time.sleep(600)"
    program_with(start="os.setsid()", before=f"if is_special: {stall}")
    run = spawn(program, "run", "-e", BOT, *SUITE, "--no-html", "--latency-sample", 0)
    stalled = int(until(lambda: next(Path().glob("stalled-*"), None)).name.removeprefix("stalled-"))
    supervisor = psutil.Process(stalled).parent().parent()
    assert supervisor.ppid() == run.pid
    os.kill(supervisor.pid, signal.SIGKILL)
    run.communicate()
    until(lambda: is_gone(stalled))
