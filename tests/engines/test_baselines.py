import pytest

from engines.baselines import Rules, cell_ranks
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import optimal_moves


@pytest.mark.parametrize(
    ("cells", "candidates"),
    [
        ("xx.oo....", (2,)),  # a win before a block
        ("xx..o....", (2,)),
        ("x........", (4,)),
        ("....x....", (0, 2, 6, 8)),
        ("xox.x.oxo", (3, 5)),
    ],
)
def test_rules_apply_in_order(cells, candidates):
    assert Rules().decide(Board(cells)).candidates == candidates


def test_under_gravity_a_line_is_completed_only_where_a_mark_can_land():
    game = Game.parse("connect4")
    board = Board.parse("23344727", game)  # x has columns 2, 3 and 4 of the second row
    assert Rules().decide(board).candidates == (board.landing(3),)  # on the most lines
    assert Rules().decide(Board.parse("2334472715", game)).candidates == (28, 32)


def test_the_lowest_cell_of_the_rules_is_optimal_on_4305_positions():
    right = [min(Rules().decide(b).candidates) in optimal_moves(b) for b in Suite.named("all")]
    assert sum(right) == 4305


def test_cells_rank_as_centre_corners_sides():
    assert cell_ranks(STANDARD) == ((4,), (0, 2, 6, 8), (1, 3, 5, 7))
