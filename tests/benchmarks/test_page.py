"""Reports on many engines, against those of the last release."""

import pytest

pytestmark = pytest.mark.benchmark(group="page")

BOT = """
def choose(board, effort=0):
    moves = board.legal_moves
    return moves[(effort + board.cells.count("x") * (effort // 9)) % len(moves)]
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
    ratio(f"time for {form} of 100 engines over the release's", after / before, target="≤ 0.5")
