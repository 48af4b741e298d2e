"""The batch executor against the stock simulator, on the same boards."""

import time
import tracemalloc

import nengo
import numpy as np
import pytest

from engines.spiking.engine import NengoFull, NengoPE
from scenarios.board import STANDARD
from scenarios.suites import Suite


def stock_seconds(engine, boards, decisions):
    """CPU time for `nengo.Simulator` to step each board as far as its decision.

    It is given every advantage: building and resetting are not timed, and it counts no spikes.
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
            assert (simulator.data[output][-1].argmax(),) == decision.candidates
    return seconds


@pytest.mark.benchmark(group="spiking: 16 boards", timer=time.process_time)
@pytest.mark.parametrize(
    ("name", "engine", "target"),
    [("nengo-full", NengoFull(), 50), ("nengo-pe", NengoPE(), 200)],
    ids=["nengo-full", "nengo-pe"],
)
def test_batch_executor(benchmark, ratio, name, engine, target):
    boards = list(Suite.named("sample:16"))
    engine.setup(STANDARD, 0)
    decisions = benchmark(engine.decide_many, boards)
    if benchmark.stats:
        speed_up = stock_seconds(engine, boards, decisions) / benchmark.stats["median"]
        ratio(
            f"{name}: boards per second, batch executor / nengo.Simulator", speed_up, f"≥ {target}"
        )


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

    ratio("nengo-pe: peak memory, 640 boards / 64 boards", peak(640) / peak(64), "about 1")
