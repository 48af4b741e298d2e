"""Reports on many engines, against those of the last release; and what proofs add to a page."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.benchmark(group="page")

BOT = """
def choose(board, effort=0):
    moves = board.legal_moves
    return moves[(effort + board.cells.count("x") * (effort // 9)) % len(moves)]
"""

# A fresh Python, so that the proofs pay for loading the search, as they do for a user. Only the
# first such page compiles it, which takes a few seconds.
PROOFS_OVER_THE_REST = """
import sys, time
import noughts
from harness.reporting.page.explorer import Explorer

def timed(*arguments, proofs=Explorer._proofs):
    global seconds
    start = time.process_time()
    found = proofs(*arguments)
    seconds = time.process_time() - start
    return found

Explorer._proofs = timed
noughts.report(sys.argv[1], format="html", output=sys.argv[2])
print(seconds / (time.process_time() - seconds))
"""


@pytest.fixture(scope="module")
def hundred_engines(measure, released, tmp_path_factory):
    """A folder with their run on all of 3,3,3. The release makes it, so that both can read it."""
    folder = tmp_path_factory.mktemp("hundred")
    (folder / "bot.py").write_text(BOT)
    sweep = ("--sweep", f"effort={','.join(map(str, range(100)))}")
    run = ("run", "-e", "bot.py:choose", *sweep, "--no-html", "--out", "run")
    measure(*run, folder=folder, PYTHONPATH=str(released))
    return folder


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_hundred_engines(benchmark, ratio, measure, released, hundred_engines, form):
    report = ("report", hundred_engines / "run", "--format", form, "--output", form)
    before = measure(*report, PYTHONPATH=str(released)).seconds
    after = benchmark.pedantic(measure, report).seconds
    ratio(f"CPU seconds for {form} of 100 engines", after)
    ratio(f"time for {form} of 100 engines over the release's", after / before, target="≤ 1.2")


@pytest.mark.parametrize(
    ("game", "suite"), [("3,3,3", "all"), ("5,5,4", "ladder:25"), ("connect4", "ladder:25")]
)
def test_proofs(benchmark, ratio, measure, tmp_path, game, suite):
    engines = ("-e", "random", "-e", "rules", "-e", "greedy", "-e", "lookahead,plies=3")
    measure("run", *engines, "--game", game, "--suite", suite, "--no-html", "--out", tmp_path)
    command = [sys.executable, "-c", PROOFS_OVER_THE_REST, tmp_path, tmp_path / "page.html"]
    share = float(benchmark.pedantic(subprocess.check_output, [command], warmup_rounds=1))
    ratio(f"time for proofs over the rest of a page of {game}", share, target="≤ 0.2")
