import gc
from functools import cache
from random import Random
from statistics import fmean

import nengo
import pytest

from engines import Example
from engines.spiking import NetworkEngine
from scenarios.board import Board
from scenarios.game import STANDARD, cells_of
from scenarios.suites import Suite


@pytest.fixture(autouse=True)
def _frozen_survivors():
    """Nengo's objects outlive their tests. Unless frozen, every later collection walks them all."""
    yield
    gc.collect()
    gc.freeze()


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


@pytest.fixture(scope="session")
def built_in():
    """A built-in engine with its defaults, set up once for all tests."""

    @cache
    def set_up(kind):
        engine = kind()
        engine.setup(STANDARD, 0)
        return engine

    return set_up


@pytest.fixture(scope="session")
def from_random_games():
    """At least so many boards of a game, with no need to solve it."""

    def draw(game, count):
        random, boards = Random(0), []
        while len(boards) < count:
            board = Board.empty(game)
            while not board.is_finished:
                boards.append(board)
                board = board.play(random.choice(board.legal_moves))
        return boards

    return draw


@pytest.fixture(scope="session")
def solved():
    """A suite as examples, by depth. The oracle is far quicker for all its boards at once."""

    @cache
    def solve(name, game=STANDARD):
        suite, by_depth = Suite.named(name, game), {}
        labels = suite.oracle.labels(suite.ids)
        for board in suite:
            depth, winning, drawing = labels[board.cells]
            moves = tuple(cells_of(winning or drawing)) or board.legal_moves
            value = 1 if winning else 0 if drawing else -1
            by_depth.setdefault(depth, []).append(Example(board, moves, value))
        return by_depth

    return solve


@pytest.fixture(scope="session")
def accuracy():
    """The mean share of candidates that are optimal. No move, or any illegal one, scores 0."""

    def score(engine, examples):
        decisions, shares = engine.decide_many([example.board for example in examples]), []
        for example, decision in zip(examples, decisions, strict=True):
            cells = set(decision.candidates)
            is_legal = cells and all(example.board[cell] == "." for cell in cells)
            shares.append(len(cells & set(example.optimal_moves)) / len(cells) if is_legal else 0)
        return fmean(shares)

    return score


@pytest.fixture
def custom(ready):
    """A ready engine whose network `fill` makes, between a given input and output."""

    def make(fill, seed=0, limit=40, readout=None, **options):
        class Custom(NetworkEngine):
            def build(self, game):
                with nengo.Network() as self.network:
                    self.network.input = nengo.Node(size_in=2 * game.size)
                    self.network.output = nengo.Node(size_in=game.size)
                    fill(self.network)
                return self.network

            def time_limit_ms(self, game):
                return limit

            def make_readout(self, game):
                return readout or super().make_readout(game)

        return ready(Custom(**options), seed=seed)

    return make
