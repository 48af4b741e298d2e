"""The batch executor against `nengo.Simulator`."""

import math
import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import nengo
import numpy as np
import pytest

import engines
from engines.base import EngineError
from engines.spiking import GreatestReadout, ThresholdReadout
from engines.spiking.backends import BatchExecutor, StockSimulator
from engines.spiking.engine import NengoFull, NengoPE, NengoRace
from engines.spiking.executor import kernel
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.rig import Rig, spike_height
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.suites import Suite

WIN, BLOCK, QUIET = Board("xx.oo...."), Board("o...x.x.."), Board("....x....")
READOUT = ThresholdReadout()

LOWPASSES = (0, 0.002, 0.01)
FILTERS = (
    nengo.Alpha(0.003),
    nengo.Lowpass(0.005, method="bilinear"),  # passes some of its input straight through
    nengo.Lowpass(0.005, method="euler"),
    nengo.LinearFilter([0.004, 1], [2e-5, 0.012, 1]),
    nengo.LinearFilter([0.01, 0], [0.01, 1]),  # high-pass
    nengo.LinearFilter([1], [1, 0, 0, 0], analog=False),  # a delay
    nengo.Alpha(0.002).combine(nengo.Alpha(0.004)),
    nengo.LinearFilter([0.5], [1]),
)
OTHER_NEURONS = (
    nengo.AdaptiveLIF(tau_n=0.03, inc_n=0.02, amplitude=0.5, min_voltage=-1),
    nengo.SpikingRectifiedLinear(amplitude=0.5),
    nengo.LIFRate(tau_rc=0.03, tau_ref=0.001, amplitude=2),
    nengo.RectifiedLinear(amplitude=0.5),
)


def generated(seed, synapses=LOWPASSES, other_neurons=()):
    """A random recurrent network that uses everything that the executor supports."""
    rng = np.random.RandomState(seed)

    def pick(*choices):
        return choices[rng.randint(len(choices))]

    def part(obj, size):
        start = rng.randint(size)
        return pick(obj, obj[start:], obj[::-1], obj[rng.permutation(size)[:3].tolist()])

    def connect(pre, post, synapses=synapses):
        pre, post = part(pre, pre.size_out), part(post, post.size_in)
        spiking = isinstance(pre, nengo.base.ObjView) and isinstance(
            pre.obj, nengo.ensemble.Neurons
        )
        gain = 0.001 if spiking or isinstance(pre, nengo.ensemble.Neurons) else 0.4
        shape = (post.size_in, pre.size_out)
        weights = rng.normal(0, gain, shape)
        if shape[0] == shape[1]:
            weights = pick(weights, weights[0], weights[0, 0])
        nengo.Connection(pre, post, transform=weights, synapse=pick(*synapses))

    with nengo.Network(seed=seed) as network:
        network.input, network.output = nengo.Node(size_in=4), nengo.Node(size_in=3)
        ensembles = [
            nengo.Ensemble(
                rng.randint(5, 30),
                rng.randint(1, 4),
                radius=pick(1, 2),
                max_rates=nengo.dists.Uniform(80, 200),
                neuron_type=pick(
                    *other_neurons,
                    nengo.LIF(
                        tau_rc=pick(0.005, 0.02),
                        tau_ref=pick(0, 0.0005, 0.002, 0.004),
                        min_voltage=pick(0, -1, -np.inf),
                        amplitude=pick(1, 0.5),
                        initial_state=pick(
                            None, {"refractory_time": nengo.dists.Uniform(0, 0.005)}
                        ),
                    ),
                ),
            )
            for _ in range(3)
        ]
        # It falls asleep and wakes as its input changes.
        sleeper = nengo.Ensemble(10, 1, intercepts=nengo.dists.Uniform(0.3, 0.5))
        relay = nengo.Ensemble(1, 2, neuron_type=nengo.Direct())
        switch = nengo.Node(Multiplexer(rng.normal(size=(3, 2, 4)), rng.randint(3, size=7)))
        nengo.Connection(network.input, switch, synapse=pick(None, 0.005))
        nengo.Connection(switch[0], sleeper, synapse=None, transform=0.5)
        sources = [network.input, nengo.Node([0.3, -0.2]), switch]
        spiking = [sleeper, *ensembles, *(ensemble.neurons for ensemble in ensembles)]
        for target in [*spiking[1:], relay, network.output]:
            connect(pick(*sources), target, synapses=(None, 0.005))
            connect(pick(*spiking), target)
        connect(relay, ensembles[0], synapses=(None, 0.005))
        connect(pick(*spiking), network.output, synapses=(None,))
        a, b, c = ensembles
        nengo.Connection(a[0], b[0], function=np.square, solver=nengo.solvers.LstsqL2(weights=True))
        if other_neurons:  # each of these is stepped after one that was made later
            connect(pick(c, c.neurons), pick(b, b.neurons), synapses=(None,))
            connect(pick(b, b.neurons), pick(a, a.neurons), synapses=(None,))
        nengo.Connection(b.neurons[:4], c.neurons[:4], synapse=0.1)
        sparse = nengo.Sparse((3, 4), indices=[[0, 1], [2, 3]], init=[0.1, -0.2])
        nengo.Connection(network.input, network.output, transform=sparse)
    return network


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(50))
def test_generated_networks_spike_as_in_the_stock_simulator(seed):
    parts = (FILTERS, OTHER_NEURONS) if seed >= 25 else ()
    rig = Rig(generated(seed, *parts), seed)
    stimulus = np.random.RandomState(seed).uniform(-1, 1, (8, 4)).repeat(10, axis=0)
    _, recording = BatchExecutor(rig, len(stimulus), GreatestReadout()).record(stimulus)

    # Nothing of ours takes part in this run, but for the multiplexer.
    with nengo.Network() as outer:
        network = generated(seed, *parts)
        feed = nengo.Node(nengo.processes.PresentInput(stimulus, 0.001))
        nengo.Connection(feed, network.input, synapse=None)
        probes = [nengo.Probe(ensemble.neurons) for ensemble in network.ensembles[:4]]
        output = nengo.Probe(network.output)
    # Nengo's optimizer can fail on a reversed slice.
    with nengo.Simulator(
        outer, model=nengo.builder.Model(), progress_bar=False, optimize=False
    ) as simulator:
        simulator.run_steps(len(stimulus))

    assert recording.activity.any()
    for ensemble, probe in zip(rig.ensembles, probes, strict=True):
        outputs = recording.activity[:, rig.slices[ensemble]] * (spike_height(ensemble) or 1)
        assert np.allclose(outputs, simulator.data[probe], rtol=1e-9, atol=1e-7)
    assert np.allclose(recording.probed[0], simulator.data[output], rtol=1e-9, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "engine", [NengoFull(), NengoPE(), NengoRace()], ids=["full", "pe", "race"]
)
@pytest.mark.parametrize(("noise", "silenced"), [(0, 0), (0.2, 0.1)])
def test_the_built_in_networks_spike_and_cost_the_same_on_both_back_ends(engine, noise, silenced):
    rig = Rig(engine.build(STANDARD), seed=1)
    rig.silence(silenced)
    limit = engine.time_limit_ms(STANDARD)
    batch, reference = BatchExecutor(rig, limit, READOUT), StockSimulator(rig, limit, READOUT)
    for board in (WIN, BLOCK, QUIET):
        [stimulus] = rig.stimuli([engine.encode(board)], [board.cells], noise, limit)
        (ours, our_run), (theirs, their_run) = batch.record(stimulus), reference.record(stimulus)
        assert ours == theirs
        assert ours.costs["spikes"] > (5 if isinstance(engine, NengoRace) else 500)
        assert np.array_equal(our_run.activity, their_run.activity)
        assert np.allclose(our_run.probed[0], their_run.probed[0], rtol=0, atol=1e-9)
    reference.close()


@pytest.mark.slow
def test_the_backend_option_changes_nothing_but_the_back_end(ready):
    batch, reference = (
        ready(NengoPE(backend=name, noise=0.3, silenced=0.1), seed=3)
        for name in ("batch", "reference")
    )
    assert batch.decide_many([WIN, BLOCK]) == reference.decide_many([WIN, BLOCK])
    assert (batch.runs_on(), reference.runs_on()) == ("batch executor", "nengo.Simulator")
    assert batch.batch_size > reference.batch_size == 1


@pytest.mark.parametrize("neurons", [nengo.LIF(), *OTHER_NEURONS], ids=lambda n: type(n).__name__)
def test_layers_of_trained_weights_decide_and_cost_the_same_on_both_back_ends(custom, neurons):
    def layers(network):
        rng, source = np.random.RandomState(0), network.input
        for spread, synapse in ((600, None), (0.01, None), (0.01, nengo.Alpha(0.002))):
            layer = nengo.Ensemble(12, 1, gain=np.ones(12), bias=np.zeros(12), neuron_type=neurons)
            weights = rng.normal(spread / 4, spread, (12, source.size_out))
            nengo.Connection(source, layer.neurons, transform=weights, synapse=synapse)
            source = layer.neurons
        nengo.Connection(source, network.output, transform=rng.normal(size=(9, 12)))

    batch, reference = (
        custom(layers, readout=GreatestReadout(), backend=name) for name in ("batch", "reference")
    )
    decisions = batch.decide_many([WIN, BLOCK, QUIET])
    assert batch.runs_on() == "batch executor"
    assert decisions == reference.decide_many([WIN, BLOCK, QUIET])
    assert len(decisions[0].candidates) == 1


def reversed_neurons(network):
    for cells in (network.input[:9], network.input[9:]):
        half = nengo.Ensemble(20, 9)
        nengo.Connection(cells, half)
        nengo.Connection(half.neurons[::-1], network.output, transform=np.full((9, 20), 1e-3))


def every_other_input(network):
    nengo.Ensemble(1, 1)
    nengo.Connection(network.input[9:13:2], network.output[:2], synapse=None)
    nengo.Connection(network.input[11:15:2], network.output[2:4], synapse=None)


@pytest.mark.parametrize("fill", [reversed_neurons, every_other_input])
def test_slices_that_nengos_optimizer_mishandles_decide_the_same_on_both_back_ends(custom, fill):
    boards = [WIN, BLOCK, QUIET]
    batch, reference = (
        custom(fill, readout=GreatestReadout(), backend=name) for name in ("batch", "reference")
    )
    assert reference.decide_many(boards) == batch.decide_many(boards)


def test_the_stock_simulator_is_optimized_where_that_is_safe():
    rig = Rig(NengoPE().build(STANDARD), seed=0)
    operators = len(rig.model.operators)
    StockSimulator(rig, 10, READOUT).close()
    assert len(rig.model.operators) < operators / 2


def test_the_kernels_logarithm_is_as_exact_as_the_librarys():
    for excess in np.geomspace(1e-15, 1e9, 2000):
        current = 1 + excess
        expected = math.log1p(1 / (current - 1))
        assert kernel._charging_time.py_func(current) == pytest.approx(expected, rel=1e-15, abs=0)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("backend", ["batch", "reference"])
def test_runaway_activity_is_an_error_and_not_a_cost(custom, backend):
    def runaway(network):
        relu = nengo.Ensemble(1, 1, gain=[1], bias=[1], neuron_type=nengo.RectifiedLinear())
        nengo.Connection(relu.neurons, relu.neurons, transform=1e20, synapse=0)
        nengo.Connection(relu.neurons, network.output[0])

    with pytest.raises(EngineError, match="overflowed"):
        custom(runaway, readout=GreatestReadout(), backend=backend)


def two_ensembles(network, first=None, **link):
    a, b = nengo.Ensemble(20, 1, label="A", **first or {}), nengo.Ensemble(20, 1)
    nengo.Connection(network.input[0], a)
    nengo.Connection(a, b, **link)
    nengo.Connection(b, network.output[8])


def python_node(network):
    two_ensembles(network)
    nengo.Connection(nengo.Node(np.sin), network.output[0])


def switched_spikes(network):
    two_ensembles(network)
    nengo.Connection(network.ensembles[0], nengo.Node(Multiplexer([[[1]]], [0])), synapse=None)


def convolution(network):
    two_ensembles(network)
    transform = nengo.Convolution(1, (18, 1), kernel_size=(10,), strides=(1,))
    nengo.Connection(network.input, network.output, transform=transform)


class OwnLIF(nengo.LIF):
    pass


def python_function(network):
    two_ensembles(network)
    nengo.Connection(nengo.Node(1, label="one"), network.output[0], function=np.square)


def with_neurons(neurons):
    return lambda network: two_ensembles(network, {"neuron_type": neurons})


REFUSED = {
    'Ensemble "A" has OwnLIF neurons: use LIF, AdaptiveLIF,': with_neurons(OwnLIF()),
    '"A" has PoissonSpiking neurons': with_neurons(nengo.PoissonSpiking(nengo.LIFRate())),
    '"A" has tau_rc=0.0005: make it at least 0.001': with_neurons(nengo.LIF(tau_rc=0.0005)),
    '"A" has WhiteNoise noise: use the engine': lambda network: two_ensembles(
        network, {"noise": nengo.processes.WhiteNoise()}
    ),
    'from ensemble "A" to an unlabelled ensemble of 20 neurons has a Triangle synapse: use': (
        lambda network: two_ensembles(network, synapse=nengo.synapses.Triangle(0.005))
    ),
    "has a learning rule: train first": lambda network: two_ensembles(
        network, learning_rule_type=nengo.PES()
    ),
    "An unlabelled node calls the Python function sin: use a constant": python_node,
    'from node "one" to an unlabelled node calls the Python function square': python_function,
    "A multiplexer reads neurons": switched_spikes,
    "has a Convolution transform: use Dense": convolution,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_fallback_to_the_stock_simulator_names_the_part_and_the_remedy(custom, caplog, reason):
    engine = custom(REFUSED[reason])
    [warning] = caplog.messages
    assert reason in warning
    assert (engine.runs_on(), engine.batch_size) == ("nengo.Simulator (fallback)", 1)
    first, _, again = engine.decide_many([WIN, BLOCK, WIN])
    assert first == again
    assert first.costs["synaptic_ops"] > first.costs["spikes"] > 0


def test_a_fallback_names_every_kind_of_obstacle_once(custom, caplog):
    def several(network):
        nengo.networks.EnsembleArray(2, 9, neuron_type=nengo.Sigmoid(), label="row")
        python_node(network)

    custom(several)
    assert '"row_0" (and 8 more) has Sigmoid neurons' in caplog.text
    assert "Python function sin" in caplog.text


def test_single_precision_is_refused(custom, caplog):
    nengo.rc["precision"]["bits"] = "32"
    try:
        custom(two_ensembles)
    finally:
        nengo.rc["precision"]["bits"] = "64"
    assert "float32" in caplog.text


@pytest.mark.slow
def test_unseeded_noise_processes_follow_the_seed_of_the_run(custom):
    def noisy(network):
        for _ in range(4):
            two_ensembles(network, {"noise": nengo.processes.WhiteNoise()})

    first, *others = (custom(noisy).decide(WIN) for _ in range(4))
    assert others == [first] * 3


@pytest.mark.slow
def test_working_memory_does_not_grow_with_the_number_of_boards(ready):
    engine, boards = ready(NengoPE(noise=0.1)), list(Suite.named("sample:384"))

    def working_bytes(count):
        tracemalloc.start()
        decisions = engine.decide_many(boards[:count])
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert len(decisions) == count
        return peak - kept

    assert working_bytes(384) < 1.1 * working_bytes(128)


PLAY = """
from engines.spiking.engine import NengoPE
from engines.spiking.executor import kernel
from scenarios.board import Board
from scenarios.game import STANDARD
engine = NengoPE()
engine.setup(STANDARD, 0)
print(engine.decide(Board("o...x.x..")))
print(kernel.__file__, sum(kernel.run.stats.cache_hits.values()))
"""


@pytest.fixture
def unwritable_install(tmp_path):
    """A file in place of a folder stops even root from writing there."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(engines.__file__).parent, tmp_path / "engines", ignore=ignore)
    (tmp_path / "engines/spiking/executor/__pycache__").touch()
    return tmp_path


def run_in(folder, script, home, **environment):
    homes = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    environment = {**os.environ, **homes, **environment}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).splitlines()


@pytest.mark.slow
def test_a_read_only_install_caches_the_kernel_for_the_user_and_no_simd_changes_nothing(
    unwritable_install, built_in
):
    """One test for both, as each needs the kernel compiled afresh."""
    source = unwritable_install / "engines/spiking/executor/kernel.py"
    no_simd = {"NUMBA_CPU_NAME": "generic", "NUMBA_LOOP_VECTORIZE": "0"}
    for cache_hits in (0, 1):
        printed = run_in(unwritable_install, PLAY, unwritable_install / "home", **no_simd)
        assert printed == [str(built_in(NengoPE).decide(BLOCK)), f"{source} {cache_hits}"]
