"""Drawing ladders and problems above 16 cells, with nothing cached but the compiled search."""

import pytest

from scenarios.game import Game
from scenarios.suites import Suite
from tests.scenarios.test_ladder import assert_guessing_does_not_pass_for_depth

pytestmark = pytest.mark.benchmark(group="ladders")


@pytest.fixture
def draw(benchmark, measure, tmp_path):
    def call(game, suite):
        Suite.problems(Game.parse(game), 8)  # so that the search is compiled
        words = ("positions", "--game", game, "--suite", suite)
        return benchmark.pedantic(measure, words, {"XDG_CACHE_HOME": str(tmp_path)})

    return call


@pytest.mark.parametrize(
    ("game", "seconds", "rows"),
    [
        ("5,5,4", 25, 225),
        ("squares", 60, 225),
        ("7,7,5", 60, 225),
        ("connect4", 45, 325),
        ("qubic", 120, 139),
    ],
)
def test_drawing_a_ladder(draw, ratio, game, seconds, rows):
    used = draw(game, "ladder:25")
    assert len(used.out.splitlines()) == 1 + rows
    ratio(
        f"CPU seconds for the command that lists ladder:25 of {game}", used.seconds, f"≤ {seconds}"
    )
    ratio("MB at its peak", used.megabytes, "< 500")


@pytest.mark.parametrize("name", ["squares", "7,7,5"])
def test_guessing_does_not_pass_for_depth(name, tmp_path):
    assert_guessing_does_not_pass_for_depth(name, tmp_path)


def test_drawing_problems(draw, ratio, measure):
    few = measure("positions", "--game", "5,5,4", "--suite", "problems:2000")
    used = draw("5,5,4", "problems:20000")
    assert len(used.out.splitlines()) == 1 + 20_000
    ratio("CPU seconds for the command that lists problems:20000 of 5,5,4", used.seconds, "< 240")
    ratio(
        "its peak of memory over that of a tenth as many", used.megabytes / few.megabytes, "< 1.2"
    )
