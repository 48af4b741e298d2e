import pytest

from engines.baselines import Rules, cell_ranks
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.oracle import optimal_moves
from scenarios.suites import Suite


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


def test_the_lowest_cell_of_the_rules_is_optimal_on_4305_positions():
    right = [min(Rules().decide(b).candidates) in optimal_moves(b) for b in Suite.named("all")]
    assert sum(right) == 4305


def test_cells_rank_as_centre_corners_sides():
    assert cell_ranks(STANDARD) == ((4,), (0, 2, 6, 8), (1, 3, 5, 7))
