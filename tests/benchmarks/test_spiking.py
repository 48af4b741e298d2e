"""The batch executor against the stock simulator and against the release, on the same boards."""

import os
import runpy
import subprocess
import sys
import time
import tracemalloc
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import nengo
import numpy as np
import pytest

from engines.spiking import GreatestReadout, NetworkEngine
from engines.spiking.engine import NengoFull, NengoPE, NengoRace
from scenarios.game import STANDARD
from scenarios.suites import Suite

ROOT = Path(__file__).parents[2]
Example = runpy.run_path(str(ROOT / "examples" / "network.py"))["Network"]


class Layers(NetworkEngine):
    """Two dense layers of 64 neurons, as a trained network has. Stock Nengo is at its best here."""

    def build(self, game):
        rng = np.random.RandomState(0)
        with nengo.Network() as network:
            network.input = source = nengo.Node(size_in=2 * game.size)
            network.output = nengo.Node(size_in=game.size)
            for spread in (10, 0.01):
                layer = nengo.Ensemble(64, 1, gain=np.ones(64), bias=np.full(64, 2)).neurons
                nengo.Connection(
                    source, layer, transform=rng.normal(0, spread, (64, source.size_out))
                )
                source = layer
            nengo.Connection(source, network.output, transform=rng.normal(size=(game.size, 64)))
        return network

    def time_limit_ms(self, game):
        return 100

    def make_readout(self, game):
        return GreatestReadout(window_ms=1)


def variant(kind, part):
    """An engine of this kind, with `part` as its type of neuron or its synapse."""

    class Variant(kind):
        def build(self, game):
            with nengo.Config(nengo.Ensemble, nengo.Connection) as config:
                if isinstance(part, nengo.synapses.Synapse):
                    config[nengo.Connection].synapse = part
                else:
                    config[nengo.Ensemble].neuron_type = part
                return super().build(game)

    return Variant()


PARTS = (
    nengo.Alpha(0.003),
    nengo.AdaptiveLIF(),
    nengo.SpikingRectifiedLinear(),
    nengo.RectifiedLinear(),
    nengo.LIFRate(),
)
CASES = {
    "nengo-full": (NengoFull(), "≥ 50"),
    "nengo-pe": (NengoPE(), "≥ 200"),
    "nengo-race": (NengoRace(), ""),
    **{
        f"{name} with {type(part).__name__}": (variant(kind, part), "≥ 50")
        for name, kind in (("the example network", Example), ("dense layers", Layers))
        for part in PARTS
    },
}


def stock_seconds(engine, boards, decisions):
    """CPU time for `nengo.Simulator` to step each board as far as its decision.

    It is given every advantage: its optimizer is on, building and resetting are not timed, and it
    counts no spikes.
    """
    presented = np.zeros(2 * STANDARD.size)
    with nengo.Network() as model:
        network = engine.build(STANDARD)
        network.seed = 0
        nengo.Connection(nengo.Node(lambda _: presented), network.input, synapse=None)
        output = nengo.Probe(network.output)
    seconds = 0
    with nengo.Simulator(model, model=nengo.builder.Model(), progress_bar=False) as simulator:
        for board, decision in zip(boards, decisions, strict=True):
            presented[:] = engine.encode(board)
            simulator.reset()
            start = time.process_time()
            simulator.run_steps(decision.costs["simulated_ms"])
            seconds += time.process_time() - start
            assert simulator.data[output][-1].argmax() in decision.candidates
    return seconds


@pytest.mark.benchmark(group="spiking: 16 boards", timer=time.process_time, max_time=0.2)
@pytest.mark.parametrize("name", CASES)
def test_batch_executor(benchmark, ratio, name):
    (engine, target), boards = CASES[name], list(Suite.named("sample:16"))
    engine.setup(STANDARD, 0)
    decisions = benchmark(engine.decide_many, boards)
    if benchmark.stats:
        speed_up = stock_seconds(engine, boards, decisions) / benchmark.stats["median"]
        ratio(f"{name}: boards per second, batch executor / nengo.Simulator", speed_up, target)
        engine.backend = "reference"
        engine.setup(STANDARD, 0)
        start = time.process_time()
        assert engine.decide_many(boards[:4]) == decisions[:4]
        fallback = time.process_time() - start
        engine.close()
        steps = [decision.costs["simulated_ms"] for decision in decisions]
        speed_up = fallback * sum(steps) / sum(steps[:4]) / benchmark.stats["median"]
        ratio(f"{name}: the same, against backend=reference as a whole", speed_up)


TIMER = """
import sys, time
from engines.spiking import engine
from scenarios.suites import Suite

player, boards = getattr(engine, sys.argv[1])(), list(Suite.named("sample:192"))
player.setup(boards[0].game, 0)
for _ in sys.stdin:
    start = time.process_time()
    player.decide_many(boards)
    print(time.process_time() - start, flush=True)
"""


@pytest.mark.parametrize("kind", ["NengoFull", "NengoPE"])
def test_the_papers_networks_against_the_release(ratio, released, kind):
    """The two processes take turns, so that a change in the machine's load meets both."""

    def seconds(process):
        print(file=process.stdin, flush=True)
        return float(process.stdout.readline())

    with ExitStack() as stack:
        now, then = (
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", TIMER, kind],
                    cwd=source,
                    env={**os.environ, "PYTHONPATH": str(source)},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for source in (ROOT, released)
        )
        share = median(seconds(now) / seconds(then) for _ in range(21))
    ratio(f"{kind}: time for a board, now / released", share, "≤ 1")


def test_memory_is_flat(ratio):
    engine, boards = NengoPE(noise=0.1), list(Suite.named("all"))
    engine.setup(STANDARD, 0)

    def peak(count):
        tracemalloc.start()
        for start in range(0, count, engine.batch_size):
            engine.decide_many(boards[start : start + engine.batch_size])
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    growth = peak(640) / peak(64)
    ratio("nengo-pe: peak memory, 640 boards / 64 boards", growth, "< 1.1")
    assert growth < 1.1
