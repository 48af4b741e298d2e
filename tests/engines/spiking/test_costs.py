"""Each counter against a count made another way, on a network small enough to draw."""

import os
import platform
import subprocess
import sys

import llvmlite.binding as llvm
import nengo
import numpy as np
import pytest

from engines.spiking.engine import NengoFull, NengoPE
from engines.spiking.multiplexer import Multiplexer
from scenarios.board import Board
from scenarios.suites import Suite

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
        "input_synaptic_ops": 5 * steps,
        "neuron_updates": 15 * steps,
        "activation_sparsity": pytest.approx(np.mean(np.hstack([a, b, c]) == 0)),
        # Encoder, bias, voltage and refractory time; five sets of weights; four synapses.
        "footprint_bytes": 8 * (4 * 15 + (5 + 1 + 5 + 3 + 7) + (1 + 1 + 3 + 1)),
    }


def test_a_network_that_never_settles_makes_no_move_and_pays_for_all_its_time(custom):
    decision = custom(tiny, limit=70).decide(Board("....x...."))
    assert decision.candidates == ()
    assert decision.costs["simulated_ms"] == 70


def layer(bias, neurons=None):
    """Neurons whose current is their bias, plus whatever is connected to them."""
    kind = neurons or nengo.LIF()
    return nengo.Ensemble(
        len(bias), 1, gain=np.ones(len(bias)), bias=bias, neuron_type=kind
    ).neurons


def priced(engine, costs):
    """The counters among `costs` that have an energy. All must have been declared."""
    declared = {counter.name: counter for counter in engine.traits.counters}
    return {name for name in costs if declared[name].joules}


def test_rounding_residue_is_no_synapse(custom):
    def weak(network):
        weights = [[1e-3], [1e-12], [1e-17], [-1e-14], [0]]
        nengo.Connection(layer([5]), layer(np.zeros(5)), transform=weights)

    costs = custom(weak).decide(BOARD).costs
    assert costs["synaptic_ops"] == 2 * costs["spikes"] > 0


OTHER_BLAS = """
from engines.spiking.engine import NengoFull
from scenarios.game import STANDARD
from scenarios.suites import Suite
engine = NengoFull()
engine.setup(STANDARD, 0)
print(engine.decide_many(list(Suite.named("sample:400"))))
"""


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names one of OpenBLAS's x86 kernels")
def test_costs_are_the_same_when_another_blas_kernel_solves_the_decoders(built_in):
    # The kernel for AVX2 leaves other residue than those before and after it.
    other = "Haswell" if llvm.get_host_cpu_features().get("avx512f") else "Nehalem"
    environment = {**os.environ, "OPENBLAS_CORETYPE": other}
    theirs = subprocess.check_output([sys.executable, "-c", OTHER_BLAS], env=environment, text=True)
    ours = built_in(NengoFull).decide_many(list(Suite.named("sample:400")))
    assert theirs.strip().split("Decision") == str(ours).split("Decision")


@pytest.mark.parametrize(("noise", "live_inputs"), [(0, 2), (0.1, 18)])
def test_each_input_that_is_not_zero_pays_for_its_synapses_in_each_step(custom, noise, live_inputs):
    def dense(network):
        nengo.Connection(network.input, layer(np.zeros(3)), transform=np.ones((3, 18)))

    engine = custom(dense, limit=40, noise=noise)
    costs = engine.decide(BOARD).costs
    assert costs["input_synaptic_ops"] == live_inputs * 3 * 40
    assert priced(engine, costs) == {"synaptic_ops", "input_synaptic_ops", "neuron_updates"}


def test_an_input_pays_only_while_a_multiplexer_passes_it_on(custom):
    def switched(network):
        one_step_in_four = nengo.Node(Multiplexer([[[0]], [[1]]], [0, 0, 0, 1]))
        nengo.Connection(network.input[0], one_step_in_four, synapse=None)
        nengo.Connection(one_step_in_four, nengo.Ensemble(5, 1), synapse=None)

    assert custom(switched, limit=40).decide(BOARD).costs["input_synaptic_ops"] == 5 * 10


def test_the_processing_element_reads_a_mark_only_while_its_line_is_shown(built_in):
    costs = built_in(NengoPE).decide(Board("....x....")).costs
    # The centre is on 4 lines, each shown twice for 40 ms to a side gate (32) and the veto (12).
    # It also reaches the priority ensembles of all 9 cells (12 each) all the time.
    assert costs["input_synaptic_ops"] == 4 * 2 * 40 * (32 + 12) + 9 * 12 * costs["simulated_ms"]


@pytest.mark.parametrize("backend", ["batch", "reference"])
def test_rate_neurons_cost_multiply_accumulates_and_have_no_spikes_or_energy(custom, backend):
    def rates(network):
        relus = layer([0, 2, -5, 0], nengo.RectifiedLinear())
        nengo.Connection(network.input[0], relus[:3], transform=np.ones((3, 1)), synapse=None)
        nengo.Connection(relus, network.output[:3], transform=np.full((3, 4), 1e-3))

    engine = custom(rates, limit=40, backend=backend)
    costs = engine.decide(BOARD).costs
    assert priced(engine, costs) == set()
    del costs["footprint_bytes"]
    assert costs == {
        "neurons": 4,
        "simulated_ms": 40,
        "multiply_accumulates": 2 * 3 * 40,
        "input_multiply_accumulates": 3 * 40,
        "activation_sparsity": 0.5,
    }


@pytest.mark.parametrize("backend", ["batch", "reference"])
def test_a_mixed_network_counts_each_kind_of_work_apart_and_has_no_energy(custom, backend):
    def mixed(network):
        at_rest = {"voltage": nengo.dists.Choice([0.25])}
        two_spikes_a_step = layer([2000], nengo.SpikingRectifiedLinear(0.5, initial_state=at_rest))
        rates = layer([2, 2, 2], nengo.LIFRate())
        nengo.Connection(two_spikes_a_step, rates, transform=np.ones((3, 1)))
        nengo.Connection(rates, network.output[0], transform=np.full((1, 3), 1e-6))

    engine = custom(mixed, limit=40, backend=backend)
    costs = engine.decide(BOARD).costs
    assert priced(engine, costs) == set()
    assert (costs["spikes"], costs["accumulates"]) == (80, 3 * 80)
    assert (costs["multiply_accumulates"], costs["activation_sparsity"]) == (3 * 40, 0)
