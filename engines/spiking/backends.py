"""Two ways to run trials on a rig, with the same spikes and so the same decisions."""

import sys
from collections.abc import Sequence

import nengo
import numpy as np
from nengo.builder.neurons import SimNeurons
from nengo.builder.processes import SimProcess
from nengo.exceptions import BuildError
from numpy.typing import NDArray

from engines.base import Decision, EngineError
from engines.spiking import kernel
from engines.spiking.compiler import UnsupportedModel, compile_program
from engines.spiking.costs import Meter
from engines.spiking.graph import Graph
from engines.spiking.rig import HOLD, OFF, ON, Floats, Recording, Rig


class Batch:
    """The compiled kernel. Raises `UnsupportedModel` for a model that it cannot run exactly."""

    name = "batch"

    def __init__(self, rig: Rig, limit: int) -> None:
        self.limit = limit  # steps
        graph = Graph(rig.model)
        self._meter = Meter(rig, graph)
        self._program = compile_program(rig, graph, self._meter.fan_out, limit)
        self._neurons = rig.neurons
        self._probe_ends = np.cumsum([probe.size_in for probe in rig.probes])

    def run(self, stimuli: Sequence[Floats]) -> list[Decision]:
        return self._run(stimuli, np.zeros((0, 0), np.uint8), np.zeros((0, 0)))

    def record(self, stimulus: Floats) -> tuple[Decision, Recording]:
        raster = np.zeros((self.limit, self._neurons), np.uint8)
        probed = np.zeros((self.limit, self._probe_ends[-1]))
        [decision] = self._run([stimulus], raster, probed)
        steps = int(decision.costs["simulated_ms"])
        by_probe = np.hsplit(probed[:steps], self._probe_ends[:-1])
        return decision, Recording(raster[:steps].astype(bool), by_probe)

    def close(self) -> None:
        pass

    def _run(
        self, stimuli: Sequence[Floats], raster: kernel.Bytes, probed: Floats
    ) -> list[Decision]:
        results = np.empty((len(stimuli), 4), np.int64)
        kernel.run(self._program, np.array(stimuli), results, raster, probed)
        cells = range(self._program.outputs)
        return [
            Decision(tuple(cell for cell in cells if bits >> cell & 1), self._meter.costs(*counts))
            for bits, *counts in results.tolist()
        ]


class Reference:
    """The stock `nengo.Simulator`."""

    name = "reference"

    def __init__(self, rig: Rig, limit: int) -> None:
        self.limit = limit  # steps
        self._rig = rig
        self._meter = Meter(rig, Graph(rig.model))
        for number, op in enumerate(rig.model.operators):
            if isinstance(op, SimProcess) and not isinstance(op.process, nengo.synapses.Synapse):
                _seed_process(op, [rig.seed % 2**32, number])
        try:
            self._simulator = nengo.Simulator(None, model=rig.model, progress_bar=False)
        except BuildError as error:
            raise EngineError(f"Nengo cannot simulate the network: {error}") from error
        signals = self._simulator.signals
        self._outputs = [signals[rig.model.sig[e.neurons]["out"]] for e in rig.ensembles]
        # A reset leaves out the generators of stochastic neurons.
        self._generators = [
            (generator, generator.get_state())
            for op in rig.model.operators
            if isinstance(op, SimNeurons)
            for generator in op.state_extra.values()
        ]

    def run(self, stimuli: Sequence[Floats]) -> list[Decision]:
        return [self.record(stimulus)[0] for stimulus in stimuli]

    def record(self, stimulus: Floats) -> tuple[Decision, Recording]:
        simulator, rig = self._simulator, self._rig
        simulator.reset()
        for generator, state in self._generators:
            generator.set_state(state)
        raster: list[NDArray[np.bool_]] = []
        readings = []
        cells: tuple[int, ...] = ()
        while not cells and len(raster) < self.limit:
            rig.presented[:] = stimulus[min(len(raster), len(stimulus) - 1)]
            simulator.step()
            raster.append(np.concatenate(self._outputs) != 0)
            readings.append(_reading(rig.model.params[rig.probes[0]][-1]))
            if readings[-HOLD:] == readings[-1:] * HOLD:
                cells = readings[-1]
        spikes = np.array(raster)
        counts = spikes.sum(axis=0)
        costs = self._meter.costs(len(spikes), int(counts.sum()), int(counts @ self._meter.fan_out))
        return Decision(cells, costs), Recording(spikes, [simulator.data[p] for p in rig.probes])

    def close(self) -> None:
        self._simulator.close()


def open_backend(name: str, rig: Rig, limit: int) -> Batch | Reference:
    """The named back end, or the stock simulator if the batch executor refuses the model."""
    if not (isinstance(limit, int) and limit > 0):
        raise EngineError(f"The time limit must be a whole number of ms above 0, not {limit}.")
    if name == "batch":
        try:
            return Batch(rig, limit)
        except UnsupportedModel as reason:
            print(
                f"The batch executor cannot run this network: {reason}. "
                "Using nengo.Simulator, which is much slower.",
                file=sys.stderr,
            )
    return Reference(rig, limit)


def _seed_process(op: SimProcess, seed: list[int]) -> None:
    """Nengo seeds processes in the order of its operators, which differs from build to build."""
    make_step = op.make_step
    op.make_step = lambda signals, dt, _: make_step(signals, dt, np.random.RandomState(seed))


def _reading(output: Floats) -> tuple[int, ...]:
    """The cells that are on, provided that all the others are off."""
    on = output > ON
    return tuple(np.flatnonzero(on).tolist()) if (on | (output < OFF)).all() else ()
