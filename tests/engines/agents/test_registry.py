import pytest

from engines.registry import default_engines, load
from engines.spec import Spec
from scenarios.errors import InputError
from scenarios.game import Game


@pytest.mark.parametrize(
    ("game", "searches"),
    [
        ("3,3,3", ["prolog", "prolog-safe"]),
        ("4,4,4", ["prolog", "prolog-safe"]),
        ("3,6,3", ["prolog-deepening"]),
        ("connect4", ["prolog-deepening"]),
    ],
)
def test_above_16_cells_the_default_search_deepens(game, searches):
    names = default_engines(Game.parse(game))
    assert [name for name in names if "prolog" in name] == searches
    assert len(names) == 8 + len(searches)


def test_traits_that_are_no_traits_are_refused(write):
    write("bot.py", "def choose(board): return 0\nchoose.traits = ['bold']")
    with pytest.raises(InputError, match=r"traits must be a noughts\.Traits, not a list"):
        load(Spec("bot.py:choose"))
