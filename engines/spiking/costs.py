"""What a decision costs, after NeuroBench. docs/spiking.md defines each counter."""

import numpy as np
from nengo.builder import Operator
from nengo.builder.neurons import SimNeurons
from nengo.builder.processes import SimProcess
from nengo.synapses import Synapse

from engines.spiking.executor.circuit import Trials
from engines.spiking.executor.graph import Graph, Links, Matrix, reach
from engines.spiking.rig import Floats, Ints, Rig

# A solver leaves weights of up to 1e-15 where it means 0, and not the same ones with every BLAS.
# The least real weight in the built-in networks is about 1e-8.
LEAST_WEIGHT = 1e-13
NEURONS_PER_BLOCK = 1024  # whose synapses are listed at once, which bounds the memory


class Meter:
    """Counts the costs of one model's trials."""

    def __init__(self, rig: Rig, graph: Graph, limit: int) -> None:
        wiring = _Wiring(rig, graph)
        self.fan_out = wiring.neuron_fan_out()
        self._input_fan_out = wiring.input_fan_out(limit)
        self._input_fan_out_so_far = self._input_fan_out.cumsum(axis=0)
        self._neurons = rig.neurons
        self._footprint = _footprint_bytes(rig, graph)
        self._has_spikes = bool(rig.is_spiking.any())
        self._has_rates = not rig.is_spiking.all()

    def costs(self, trials: Trials, stimuli: Floats) -> list[dict[str, float]]:
        """The counters of each trial."""
        updates = self._neurons * trials.steps
        input_ops = self._input_ops(stimuli, trials.steps)
        counts: dict[str, Floats | Ints] = {"simulated_ms": trials.steps}
        if self._has_spikes:
            counts["spikes"] = trials.spikes
        if self._has_rates:
            counts["multiply_accumulates"] = trials.rate_ops
            counts["input_multiply_accumulates"] = input_ops
            if self._has_spikes:
                counts["accumulates"] = trials.synaptic_ops
        else:
            counts["synaptic_ops"] = trials.synaptic_ops
            counts["input_synaptic_ops"] = input_ops
            counts["neuron_updates"] = updates
        columns = [map(int, values.tolist()) for values in counts.values()]
        sparsities = (1 - trials.active / updates).tolist()
        return [
            {
                "neurons": self._neurons,
                **dict(zip(counts, row, strict=True)),
                "activation_sparsity": sparsity,
                "footprint_bytes": self._footprint,
            }
            for sparsity, *row in zip(sparsities, *columns, strict=True)
        ]

    def _input_ops(self, stimuli: Floats, steps: Ints) -> Ints:
        """By trial: the synapses that its non-zero inputs reach, summed over its steps."""
        if stimuli.shape[1] == 1:  # the same in every step
            ops: Ints = (self._input_fan_out_so_far[steps - 1] * (stimuli[:, 0] != 0)).sum(axis=1)
        else:
            by_step = np.einsum("tsi,si->ts", stimuli != 0, self._input_fan_out)
            ops = by_step.cumsum(axis=1)[np.arange(len(steps)), steps - 1]
        return ops


class _Wiring:
    """Which neurons and outputs a signal reaches, through anything but other neurons."""

    def __init__(self, rig: Rig, graph: Graph) -> None:
        signals, self._graph = rig.model.sig, graph
        self._inputs = graph.elements(signals[rig.feed]["out"])
        self._outputs = graph.gather(signals[e.neurons]["out"] for e in rig.ensembles)
        currents = [signals[ensemble.neurons]["in"] for ensemble in rig.ensembles]
        self._targets = graph.gather([*currents, signals[rig.probes[0]]["in"]])

        passages = [
            _passage(op, graph)
            for op in graph.others
            if not isinstance(op, SimNeurons) and op not in graph.multiplexers
        ]
        self._fixed = (abs(graph.links) + graph.matrix(passages) >= LEAST_WEIGHT).T.tocsr()
        self._feeds = self._switched(
            {op: op.process.wirings.any(axis=0) for op in graph.multiplexers}
        )

    def neuron_fan_out(self) -> Ints:
        """By neuron: how many targets it reaches, by any wiring of the multiplexers."""
        # A whole ensemble shares a few decoded values, so follow those and not each neuron.
        decoded = np.unique(self._feeds[self._outputs].indices)
        reached = self._reach(self._feeds, decoded)[:, self._targets]
        decoders = self._feeds[self._outputs][:, decoded]
        counts = [
            np.diff((decoders[start : start + NEURONS_PER_BLOCK] @ reached).indptr)
            for start in range(0, len(self._outputs), NEURONS_PER_BLOCK)
        ]
        return np.concatenate(counts).astype(np.int64)

    def input_fan_out(self, steps: int) -> Ints:
        """By step and input: how many targets it reaches, as the multiplexers are then set."""
        graph, ever = self._graph, self._reach(self._feeds, self._inputs).indices
        on_the_way = [
            op for op in graph.multiplexers if np.isin(graph.elements(op.input), ever).any()
        ]
        selected = [op.process.selected(steps) for op in on_the_way]
        counts: dict[tuple[int, ...], Ints] = {}
        by_step = []
        for step in range(steps):
            setting = tuple(numbers[step] for numbers in selected)
            if setting not in counts:
                pairs = zip(on_the_way, setting, strict=True)
                feeds = self._switched({op: op.process.wirings[number] for op, number in pairs})
                counts[setting] = np.diff(self._reach(feeds, self._inputs)[:, self._targets].indptr)
            by_step.append(counts[setting])
        return np.array(by_step, np.int64)

    def _switched(self, wirings: dict[Operator, Floats]) -> Matrix:
        """By element and element: whether one feeds the other, with these multiplexers' wirings."""
        graph, links = self._graph, []
        for op, wiring in wirings.items():
            rows, columns = np.nonzero(wiring)
            to, source = graph.elements(op.output)[rows], graph.elements(op.input)[columns]
            links.append((to, source, np.ones(len(to))))
        return self._fixed + graph.matrix(links).T.astype(bool)

    def _reach(self, feeds: Matrix, sources: Ints) -> Matrix:
        return reach(feeds, self._graph.selector(sources).astype(bool))


def _passage(op: Operator, graph: Graph) -> Links:
    """Which inputs of an operator can affect which of its outputs."""
    if isinstance(op, SimProcess) and isinstance(op.process, Synapse):
        to, source = graph.elements(op.output), graph.elements(op.input)
    else:  # A function, or weights that are not a fixed matrix: take it that all can.
        outputs = graph.gather(op.sets + op.incs)
        inputs = graph.gather([op.X] if hasattr(op, "X") else op.reads)
        to, source = outputs.repeat(len(inputs)), np.tile(inputs, len(outputs))
    return to, source, np.ones(len(to))


def _footprint_bytes(rig: Rig, graph: Graph) -> int:
    """The size of the parameters and state, with decoded connections left factored."""
    signals = rig.model.sig
    synapse_states = {op.output: op.state.values() for op in graph.synapses}
    held = []
    for op in graph.others:
        if isinstance(op, SimNeurons):
            held += op.state.values()
    for ensemble in rig.ensembles:
        held += [signals[ensemble]["encoders"], signals[ensemble.neurons]["bias"]]
    for connection in rig.network.all_connections:
        held.append(signals[connection]["weights"])
        held += synapse_states.get(signals[connection]["weighted"], [])
    return sum(signal.initial_value.data.nbytes for signal in held if signal is not None)
