"""A user's own network."""

import runpy
from pathlib import Path

import nengo
import numpy as np
import pytest

from engines.base import EngineError
from engines.spiking import NetworkEngine
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.pe import PENetwork
from scenarios.board import Board
from scenarios.suites import Suite

EXAMPLE = Path(__file__).parents[3] / "examples" / "network.py"
BLOCK = Board("o...x.x..")


def returning(network):
    class Own(NetworkEngine):
        def build(self, game):
            return network

    return Own()


def test_the_example_takes_the_middle_or_ties_the_free_cells(ready):
    engine = ready(runpy.run_path(str(EXAMPLE))["Network"]())
    boards = list(Suite.named("sample:200"))
    assert [decision.candidates for decision in engine.decide_many(boards)] == [
        (4,) if board[4] == "." else board.legal_moves for board in boards
    ]
    assert engine.runs_on() == "batch executor"
    assert engine.decide(BLOCK).costs["neurons"] == 900
    assert "cell 1 or 2 or 3 or 5 or 7 or 8" in engine.explain(BLOCK).evidence


def test_the_users_file_is_among_the_sources():
    class Own(NetworkEngine):
        def build(self, game):
            raise NotImplementedError

    assert Path(__file__) in Own().sources()


@pytest.mark.parametrize("backend", ["batch", "reference"])
@pytest.mark.parametrize(
    ("levels", "candidates", "ms"),
    [
        ([[0.6, 0.2]], (0,), 10),
        ([[0.6, 0.3]], (), 40),
        ([[0.6, 0.6]], (0, 1), 10),
        ([[0.4, 0.0]], (), 40),
        ([[1, 0]] * 9 + [[0, 1]] * 10, (1,), 19),
        ([[1, 0]] * 9 + [[0, 0]], (), 40),
        ([[0, 0]] * 30 + [[1, 0]] * 10, (0,), 40),
    ],
)
def test_a_move_must_stand_clear_of_the_rest_for_10_ms(custom, backend, levels, candidates, ms):
    def scripted(network):
        nengo.Ensemble(1, 1)
        script = nengo.Node(Multiplexer(np.array(levels)[..., None], np.arange(len(levels))))
        nengo.Connection(nengo.Node(1), script, synapse=None)
        nengo.Connection(script, network.output[:2], synapse=None)

    decision = custom(scripted, backend=backend).decide(BLOCK)
    assert (decision.candidates, decision.costs["simulated_ms"]) == (candidates, ms)


def test_a_network_keeps_its_own_seed_or_takes_the_runs(ready):
    def spikes(network, seed):
        return ready(returning(network), seed=seed).decide(BLOCK).costs["spikes"]

    unseeded = PENetwork()
    assert spikes(unseeded, 1) != spikes(unseeded, 2) == spikes(PENetwork(seed=2), 1)


def ports(inputs=18, outputs=9):
    with nengo.Network() as network:
        network.input, network.output = nengo.Node(size_in=inputs), nengo.Node(size_in=outputs)
    return network


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (None, "must return a nengo.Network, not NoneType"),
        (nengo.Network(), "`input` node or ensemble with size_in=18, and has none"),
        (ports(inputs=9), "size_in=18, and has one with size_in=9"),
        (ports(outputs=1), "size_out=9, and has one with size_out=1"),
        (ports(), "has no neurons"),
    ],
)
def test_a_network_that_does_not_fit_is_refused_with_the_cause(ready, network, message):
    with pytest.raises(EngineError, match=message):
        ready(returning(network))


def test_a_loop_without_a_synapse_is_refused(custom):
    def loop(network):
        nengo.Ensemble(1, 1)
        nengo.Connection(network.input[:9], network.output, synapse=None)
        nengo.Connection(network.output, network.input[:9], synapse=None)

    with pytest.raises(EngineError, match="Nengo cannot"):
        custom(loop)


def test_a_schedule_must_name_wirings_that_exist():
    with pytest.raises(ValueError, match="from 0 to 0"):
        Multiplexer([[[1]]], [0, 1])
