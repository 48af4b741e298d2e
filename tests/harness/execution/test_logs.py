"""What a run says on standard error: warnings, hints and progress."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from harness.execution.workers.process import MOST_OUTPUT

SUITE = ("--suite", "sample:40")
NOISY = """
import logging, sys, warnings

def choose(board):
    logging.getLogger("mine").warning("low on coffee")
    warnings.warn("old call")
    sys.stderr.write("loading 10%\\rloading 100%\\n")
    return board.legal_moves
"""


def test_a_log_has_whole_lines_that_name_their_engine(run, write):
    write("bot.py", NOISY)
    err = run("-e", "bot.py:choose", "--label", "Bot", *SUITE, "--jobs", 2).err
    lines = err.split("\n")
    assert "\r" not in err
    assert lines.count("Bot: low on coffee") == 1
    assert lines.count("Bot: UserWarning: old call (bot.py, line 5)") == 1
    assert lines.count("Bot: loading 100%") == 40


@pytest.mark.slow
def test_on_a_terminal_a_warning_first_clears_the_progress(program, write, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    write("bot.py", NOISY)
    screen, terminal = pty.openpty()
    command = [program, "run", "-e", "rules", "-e", "bot.py:choose", *SUITE, "--jobs", "1"]
    shown = b""
    with subprocess.Popen([*command, "--no-html"], stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):
            while data := os.read(screen, 1 << 16):
                shown += data
    os.close(screen)
    standing = [line.rpartition(b"\x1b[2K")[2] for line in shown.split(b"\r\n")]
    assert re.search("━.*Deciding", shown.decode())
    assert b"bot.py:choose: low on coffee" in standing
    assert b"\x1b[?25h" in shown.rpartition(b"Timing")[2]  # the cursor is shown again


@pytest.mark.slow
def test_an_engines_output_is_bounded(run, write):
    write("bot.py", "def choose(board): return print('x' * 10**6) or board.legal_moves")
    ran = run("-e", "bot.py:choose", *SUITE, "--jobs", 1)
    assert ran.status == 0
    assert len(ran.err) < 1.1 * MOST_OUTPUT
    assert "is not shown" in ran.err


@pytest.mark.slow
def test_the_time_left_covers_the_engines_and_the_timing_still_to_come(run, write, caplog):
    write("bot.py", "import time\ndef choose(board): return time.sleep(0.1) or board.legal_moves")
    engines = ("-e", "bot.py:choose", "-e", "rules")
    run(*engines, "--suite", "sample:12", "--latency-sample", 12, "--jobs", 1)
    first = next(record.message for record in caplog.records if hasattr(record, "progress"))
    [seconds] = re.findall(r"at least 0:(\d\d) left, with 1 engine yet to start", first)
    assert int(seconds) >= 2  # 11 more decisions, and 12 to time


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        ("divmod(board.legal_moves[0], 3)", "(row, column) pairs"),
        ("[n + 1 for n in divmod(board.legal_moves[-1], 3)]", "(row - 1) * columns"),
        ("board.legal_moves[0] + 1", "count cells from 1"),
        ("None", "it never moved"),
        ("[board.legal_moves[0]] * 99 + [board.legal_moves[-1]]", "give weights"),
        ("dict.fromkeys(board.legal_moves, 5)", "do not add up to 1"),
        ("4", None),
        ("board.legal_moves[:2]", None),
    ],
)
def test_a_slip_in_the_interface_gets_one_hint(run, write, answer, hint):
    write("bot.py", f"def choose(board): return {answer}")
    ran = run("-e", "bot.py:choose", *SUITE)
    hints = [line for line in ran.err.splitlines() if re.match(r"bot.py:choose: \D", line)]
    assert ran.status == 0
    assert [hint in line for line in hints] == ([True] if hint else [])
