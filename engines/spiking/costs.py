"""What a decision costs, after NeuroBench. docs/spiking.md defines each counter."""

from typing import Any

import numpy as np
from nengo.builder import Operator
from nengo.builder.neurons import SimNeurons
from nengo.builder.processes import SimProcess
from nengo.synapses import Synapse
from scipy import sparse

from engines.spiking.graph import Graph, Links
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.rig import DT, Ints, Rig


class Meter:
    """Prices the trials of one model."""

    def __init__(self, rig: Rig, graph: Graph) -> None:
        self.fan_out = _fan_out(rig, graph)
        self._neurons = rig.neurons
        self._footprint = _footprint_bytes(rig)

    def costs(self, steps: int, spikes: int, synaptic_ops: int) -> dict[str, float]:
        updates = self._neurons * steps
        return {
            "neurons": self._neurons,
            "simulated_ms": steps,
            "spikes": spikes,
            "synaptic_ops": synaptic_ops,
            "neuron_updates": updates,
            "activation_sparsity": 1 - spikes / updates,
            "footprint_bytes": self._footprint,
        }


def _footprint_bytes(rig: Rig) -> int:
    """The size of the parameters and state, with decoded connections left factored."""
    signals = rig.model.sig
    held = [
        s for op in rig.model.operators if isinstance(op, SimNeurons) for s in op.state.values()
    ]
    for ensemble in rig.ensembles:
        held += [signals[ensemble]["encoders"], signals[ensemble.neurons]["bias"]]
    held += [signals[connection]["weights"] for connection in rig.network.all_connections]
    arrays = [signal.initial_value for signal in held if signal is not None]
    for connection in rig.network.all_connections:
        if connection.synapse is not None:
            shape = signals[connection]["weighted"].shape
            arrays += connection.synapse.make_state(shape, shape, DT).values()
    return sum(array.data.nbytes for array in arrays)


def _fan_out(rig: Rig, graph: Graph) -> Ints:
    """For each neuron, how many neurons and outputs its spike reaches by non-zero weights."""
    signals = rig.model.sig
    spikes = graph.gather(signals[ensemble.neurons]["out"] for ensemble in rig.ensembles)
    currents = [signals[ensemble.neurons]["in"] for ensemble in rig.ensembles]
    targets = graph.gather([*currents, signals[rig.probes[0]]["in"]])

    passing = [_passage(op, graph) for op in graph.others if not isinstance(op, SimNeurons)]
    feeds = (abs(graph.links) + graph.matrix(passing)).T.tocsr().astype(bool)

    # A whole ensemble shares a few decoded values, so follow those and not each neuron.
    decoded = np.unique(feeds[spikes].indices)
    reached = frontier = sparse.eye_array(graph.size, dtype=bool, format="csr")[decoded]
    while frontier.nnz:
        frontier = (frontier @ feeds) > reached
        reached = reached + frontier
    reached = reached[:, targets]
    first = feeds[spikes][:, decoded]
    blocks = (first[start : start + 1024] @ reached for start in range(0, len(spikes), 1024))
    return np.concatenate([np.diff(block.indptr) for block in blocks]).astype(np.int64)


def _passage(op: Operator, graph: Graph) -> Links:
    """Which inputs of an operator can affect which of its outputs."""
    process: Any = op.process if isinstance(op, SimProcess) else None
    if isinstance(process, Synapse):
        to, source = graph.elements(op.output), graph.elements(op.input)
    elif isinstance(process, Multiplexer):
        rows, columns = np.nonzero(process.wirings.any(axis=0))
        to, source = graph.elements(op.output)[rows], graph.elements(op.input)[columns]
    else:  # A function, or weights that are not a fixed matrix: take it that all can.
        outputs = graph.gather(op.sets + op.incs)
        inputs = graph.gather([op.X] if hasattr(op, "X") else op.reads)
        to, source = outputs.repeat(len(inputs)), np.tile(inputs, len(outputs))
    return to, source, np.ones(len(to))
