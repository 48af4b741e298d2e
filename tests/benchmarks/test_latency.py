"""One board alone, for each engine: warm, and with no harness in between."""

from contextlib import closing

import pytest

from engines import Unavailable
from engines.registry import BUILT_IN, load
from engines.spec import Spec
from scenarios.board import Board
from scenarios.game import STANDARD

BOARD = Board("o...x.x..")


@pytest.mark.benchmark(group="latency", max_time=0.5, min_rounds=3)
@pytest.mark.parametrize("name", BUILT_IN)
def test_latency(benchmark, name):
    with closing(load(Spec(name)).engine) as engine:
        try:
            engine.check(STANDARD)
            engine.setup(STANDARD, seed=0)
        except Unavailable as error:
            pytest.skip(str(error))
        first = engine.decide(BOARD)
        assert benchmark(engine.decide, BOARD) == first
