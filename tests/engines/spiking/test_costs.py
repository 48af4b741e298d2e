"""Each counter against a count made another way, on a network small enough to draw."""

import nengo
import numpy as np
import pytest

from scenarios.board import Board

BOARD = Board("xo.......")


def tiny(network):
    """The mover's mark on cell 0 → a (5) → b (7) → cell 8. Of a, one neuron also drives c (3)."""
    tuning = {"encoders": nengo.dists.Choice([[1]]), "intercepts": nengo.dists.Uniform(0, 0.3)}
    a, b, c = (nengo.Ensemble(neurons, 1, **tuning) for neurons in (5, 7, 3))
    relay = nengo.Node(size_in=1)
    nengo.Connection(network.input[0], a, synapse=None)
    nengo.Connection(a, relay)
    nengo.Connection(relay, b, synapse=None, transform=0.5)
    nengo.Connection(a, b, transform=0.5)  # a second path to the same neurons
    nengo.Connection(a.neurons[0], c.neurons, transform=[[0.01], [0], [0.01]])
    nengo.Connection(b, network.output[8])
    network.spikes = [nengo.Probe(ensemble.neurons) for ensemble in (a, b, c)]
    network.move = nengo.Probe(network.output)


@pytest.mark.parametrize("backend", ["batch", "reference"])
def test_each_counter_matches_an_independent_count(custom, backend):
    engine = custom(tiny, seed=5, limit=100, backend=backend)
    decision, network = engine.decide(BOARD), engine.network

    network.seed = 5
    with nengo.Network() as outer:
        outer.add(network)
        nengo.Connection(nengo.Node(1), network.input[0], synapse=None)
    with nengo.Simulator(outer, model=nengo.builder.Model(), progress_bar=False) as simulator:
        simulator.run_steps(100)
    above = simulator.data[network.move][:, 8] > 0.5
    steps = next(end for end in range(10, 100) if above[end - 10 : end].all())
    a, b, c = (simulator.data[probe][:steps] != 0 for probe in network.spikes)
    assert min(a[:, 0].sum(), b.sum(), c.sum()) > 0

    assert decision.candidates == (8,)
    assert decision.costs == {
        "neurons": 15,
        "simulated_ms": steps,
        "spikes": a.sum() + b.sum() + c.sum(),
        "synaptic_ops": 7 * a.sum() + 2 * a[:, 0].sum() + 1 * b.sum(),
        "neuron_updates": 15 * steps,
        "activation_sparsity": pytest.approx(np.mean(np.hstack([a, b, c]) == 0)),
        # Encoder, bias, voltage and refractory time; five sets of weights; four synapses.
        "footprint_bytes": 8 * (4 * 15 + (5 + 1 + 5 + 3 + 7) + (1 + 1 + 3 + 1)),
    }


def test_a_network_that_never_settles_makes_no_move_and_pays_for_all_its_time(custom):
    decision = custom(tiny, limit=70).decide(Board("....x...."))
    assert decision.candidates == ()
    assert decision.costs["simulated_ms"] == 70
