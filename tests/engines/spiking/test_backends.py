"""The batch executor against `nengo.Simulator`."""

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
from engines.spiking.backends import Batch, Reference
from engines.spiking.engine import NengoFull, NengoPE
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.rig import Rig
from scenarios.board import STANDARD, Board
from scenarios.suites import Suite

WIN, BLOCK, QUIET = Board("xx.oo...."), Board("o...x.x.."), Board("....x....")


def generated(seed):
    """A random recurrent network that uses everything that the executor supports."""
    rng = np.random.RandomState(seed)

    def pick(*choices):
        return choices[rng.randint(len(choices))]

    def part(obj, size):
        start = rng.randint(size)
        return pick(obj, obj[start:], obj[::-1], obj[rng.permutation(size)[:3].tolist()])

    def connect(pre, post, synapses=(0, 0.002, 0.01)):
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
                neuron_type=nengo.LIF(
                    tau_rc=pick(0.005, 0.02),
                    tau_ref=pick(0, 0.0005, 0.002, 0.004),
                    min_voltage=pick(0, -1, -np.inf),
                    amplitude=pick(1, 0.5),
                    initial_state=pick(None, {"refractory_time": nengo.dists.Uniform(0, 0.005)}),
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
        nengo.Connection(b.neurons[:4], c.neurons[:4], synapse=0.1)
        sparse = nengo.Sparse((3, 4), indices=[[0, 1], [2, 3]], init=[0.1, -0.2])
        nengo.Connection(network.input, network.output, transform=sparse)
    return network


@pytest.mark.parametrize("seed", range(25))
def test_generated_networks_spike_as_in_the_stock_simulator(seed):
    rig = Rig(generated(seed), seed)
    stimulus = np.random.RandomState(seed).uniform(-1, 1, (8, 4)).repeat(10, axis=0)
    _, recording = Batch(rig, len(stimulus)).record(stimulus)

    # Nothing of ours takes part in this run, but for the multiplexer.
    with nengo.Network() as outer:
        network = generated(seed)
        feed = nengo.Node(nengo.processes.PresentInput(stimulus, 0.001))
        nengo.Connection(feed, network.input, synapse=None)
        probes = [nengo.Probe(ensemble.neurons) for ensemble in network.ensembles[:4]]
        output = nengo.Probe(network.output)
    # Nengo's optimizer can fail on a reversed slice.
    with nengo.Simulator(
        outer, model=nengo.builder.Model(), progress_bar=False, optimize=False
    ) as simulator:
        simulator.run_steps(len(recording.spikes))

    assert recording.spikes.any()
    assert np.array_equal(recording.spikes, np.hstack([simulator.data[p] for p in probes]) != 0)
    assert np.allclose(recording.probed[0], simulator.data[output], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("engine", [NengoFull(), NengoPE()], ids=["full", "pe"])
@pytest.mark.parametrize(("noise", "silenced"), [(0, 0), (0.2, 0.1)])
def test_both_networks_spike_and_cost_the_same_on_both_back_ends(engine, noise, silenced):
    rig = Rig(engine.build(STANDARD), seed=1)
    rig.silence(silenced)
    limit = engine.time_limit_ms(STANDARD)
    batch, reference = Batch(rig, limit), Reference(rig, limit)
    for board in (WIN, BLOCK, QUIET):
        stimulus = rig.stimulus(engine.encode(board), board.cells, noise, limit)
        (ours, our_run), (theirs, their_run) = batch.record(stimulus), reference.record(stimulus)
        assert ours == theirs
        assert ours.costs["spikes"] > 500
        assert np.array_equal(our_run.spikes, their_run.spikes)
        assert np.allclose(our_run.probed[0], their_run.probed[0], rtol=0, atol=1e-9)
    reference.close()


def test_the_backend_option_changes_nothing_but_the_back_end(ready):
    batch, reference = (
        ready(NengoPE(backend=name, noise=0.3, silenced=0.1), seed=3)
        for name in ("batch", "reference")
    )
    assert batch.decide_many([WIN, BLOCK]) == reference.decide_many([WIN, BLOCK])
    assert (batch.runs_on(), reference.runs_on()) == ("batch executor", "nengo.Simulator")
    assert batch.batch_size > reference.batch_size == 1


def two_ensembles(network, first=None, **link):
    a, b = nengo.Ensemble(20, 1, **first or {}), nengo.Ensemble(20, 1)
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


REFUSED = {
    "AdaptiveLIF neurons": lambda n: two_ensembles(n, {"neuron_type": nengo.AdaptiveLIF()}),
    "OwnLIF neurons": lambda n: two_ensembles(n, {"neuron_type": OwnLIF()}),
    "LIFRate neurons": lambda n: two_ensembles(
        n, {"neuron_type": nengo.PoissonSpiking(nengo.LIFRate())}
    ),
    "tau_rc=0.0005": lambda n: two_ensembles(n, {"neuron_type": nengo.LIF(tau_rc=0.0005)}),
    "WhiteNoise": lambda n: two_ensembles(n, {"noise": nengo.processes.WhiteNoise()}),
    "Alpha": lambda n: two_ensembles(n, synapse=nengo.Alpha(0.005)),
    "zero-order hold": lambda n: two_ensembles(n, synapse=nengo.Lowpass(0.005, method="euler")),
    "between neurons has no synapse": lambda n: two_ensembles(n, synapse=None),
    "learning rule": lambda n: two_ensembles(n, learning_rule_type=nengo.PES()),
    "Python function sin": python_node,
    "multiplexer reads neurons": switched_spikes,
    "ConvInc": convolution,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refused_model_runs_on_the_stock_simulator_and_says_why(custom, capsys, reason):
    engine = custom(REFUSED[reason])
    assert reason in capsys.readouterr().err
    assert (engine.runs_on(), engine.batch_size) == ("nengo.Simulator (fallback)", 1)
    first, _, again = engine.decide_many([WIN, BLOCK, WIN])
    assert first == again
    assert first.costs["synaptic_ops"] > first.costs["spikes"] > 0


def test_single_precision_is_refused(custom, capsys):
    nengo.rc["precision"]["bits"] = "32"
    try:
        custom(two_ensembles)
    finally:
        nengo.rc["precision"]["bits"] = "64"
    assert "float32" in capsys.readouterr().err


def test_unseeded_noise_processes_follow_the_seed_of_the_run(custom):
    def noisy(network):
        for _ in range(4):
            two_ensembles(network, {"noise": nengo.processes.WhiteNoise()})

    first, *others = (custom(noisy).decide(WIN) for _ in range(4))
    assert others == [first] * 3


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
from engines.spiking import kernel
from engines.spiking.engine import NengoPE
from scenarios.board import STANDARD, Board
engine = NengoPE()
engine.setup(STANDARD, 0)
print(engine.decide(Board("o...x.x..")))
print(kernel.__file__, sum(kernel.run.stats.cache_hits.values()))
"""


def play_in(folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PLAY],
        cwd=folder,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout.splitlines()


@pytest.fixture
def unwritable_install(tmp_path):
    """A file in place of a folder stops even root from writing there."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(engines.__file__).parent, tmp_path / "engines", ignore=ignore)
    (tmp_path / "engines/spiking/__pycache__").touch()
    return tmp_path


def test_a_read_only_install_caches_the_kernel_for_the_user(unwritable_install):
    home = str(unwritable_install / "home")
    kernel = unwritable_install / "engines/spiking/kernel.py"
    runs = [
        play_in(unwritable_install, HOME=home, XDG_CACHE_HOME=home, NUMBA_CACHE_DIR="")
        for _ in range(2)
    ]
    assert [run[1] for run in runs] == [f"{kernel} 0", f"{kernel} 1"]


def test_with_no_cache_and_no_simd_the_decision_and_its_costs_are_the_same(
    unwritable_install, ready
):
    nowhere = str(unwritable_install / "engines/spiking/__pycache__")
    decision, _ = play_in(
        unwritable_install,
        HOME=nowhere,
        XDG_CACHE_HOME=nowhere,
        NUMBA_CACHE_DIR="",
        NUMBA_CPU_NAME="generic",
        NUMBA_LOOP_VECTORIZE="0",
    )
    assert decision == str(ready(NengoPE()).decide(BLOCK))
