"""Labelling boards of more than 16 cells."""

from time import process_time

import pytest

from engines.openspiel import AlphaBeta
from scenarios.board import Board
from scenarios.game import Game
from scenarios.oracle import label
from scenarios.suites import Suite
from tests.truth import value

pytestmark = pytest.mark.benchmark(group="search")

LATE = Board("x...oo...xo.xo.x.oo.oxxx.", Game(5, 5, 4))


@pytest.mark.parametrize("free", [11, 12])
def test_solving_positions_against_openspiels_alpha_beta(ratio, free):
    """On those of a ladder with few free cells. With more, OpenSpiel takes minutes for one."""
    pytest.importorskip("pyspiel", reason="needs the openspiel extra")
    ladder = Suite.named("ladder:25", LATE.game)
    boards = [board for board in ladder if len(board.legal_moves) == free][:4]
    engine = AlphaBeta()
    engine.setup(LATE.game, 0)
    label(LATE)
    began = process_time()
    ours = list(map(value, boards))
    middle = process_time()
    theirs = [max(engine.explain(board).scores.values()) for board in boards]
    assert ours == theirs
    speed = (process_time() - middle) / (middle - began)
    ratio(f"OpenSpiel's alpha-beta over our search, with {free} free cells", speed, "≥ 1,000")
