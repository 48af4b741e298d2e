"""No secret reaches the log, the store, the page or an export."""

import shlex
import sys
from pathlib import Path

import pytest

KEY = "not-a-real-swordfish"
BOT = f"""
import logging, os, subprocess, sys
from engines import Decision

def choose(board, api_key=""):
    if not api_key:
        api_key = os.environ["SERVICE_API_KEY"] = {KEY!r}
    print(api_key)
    subprocess.run(["echo", "a child has", api_key])
    logging.getLogger("mine").warning("using %s", api_key)
    if board.ply == 1:
        raise RuntimeError("." * 970 + api_key)
    return api_key * 2 if board.ply == 2 else Decision(board.legal_moves, transcript=api_key)

if __name__ == "__main__":
    print(sys.argv, file=sys.stderr)
    for board in sys.stdin:
        print(board.index("."), flush=True)
"""
COMMAND = f"cmd:{shlex.quote(sys.executable)} bot.py"


@pytest.mark.parametrize(
    "engine",
    [
        "bot.py:choose",
        pytest.param(f"bot.py:choose,api_key={KEY}", marks=pytest.mark.slow),
        pytest.param(f"{COMMAND} -u me:{KEY} -H 'X-Pin: {KEY}'", marks=pytest.mark.slow),
    ],
    ids=["loaded late", "option", "command"],
)
def test_a_secret_reaches_the_engine_and_nothing_else(cli, write, engine):
    write("bot.py", BOT)
    ran = cli("run", f"--engine={engine}", "--suite", "sample:20", "--jobs", 1, "--out", "out")
    assert "***" in ran.err
    files = [path.read_bytes() for path in Path("out").rglob("*") if path.is_file()]
    assert len(files) > 2
    shown = (ran.out + ran.err + cli("export", "out").out).encode()
    assert not any(b"not-a" in data or b"swordfish" in data for data in [*files, shown])


def test_a_harmless_key_can_be_swept(run, write, exported):
    write("bot.py", "def choose(board, key=''): return board.legal_moves")
    run("-e", "bot.py:choose", "--sweep", "key=distance,centrality", "--suite", "sample:1")
    assert [row["engine"].partition("=")[2] for row in exported()] == ["distance", "centrality"]
