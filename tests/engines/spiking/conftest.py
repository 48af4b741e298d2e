import nengo
import pytest

from engines.spiking import NetworkEngine
from scenarios.board import STANDARD


@pytest.fixture
def ready():
    """Set an engine up, and close it after the test."""
    engines = []

    def set_up(engine, game=STANDARD, seed=0):
        engines.append(engine)
        engine.check(game)
        engine.setup(game, seed)
        return engine

    yield set_up
    for engine in engines:
        engine.close()


@pytest.fixture
def custom(ready):
    """A ready engine whose network `fill` makes, between a given input and output."""

    def make(fill, seed=0, limit=40, **options):
        class Custom(NetworkEngine):
            def build(self, game):
                with nengo.Network() as self.network:
                    self.network.input = nengo.Node(size_in=2 * game.size)
                    self.network.output = nengo.Node(size_in=game.size)
                    fill(self.network)
                return self.network

            def time_limit_ms(self, game):
                return limit

        return ready(Custom(**options), seed=seed)

    return make
