"""Turns Nengo's built model into a circuit for the kernel. `circuit.py` has the glossary."""

from functools import cache
from graphlib import CycleError, TopologicalSorter

import nengo
import numpy as np
from scipy import sparse

from engines.spiking.executor.circuit import Circuit, OtherNeurons
from engines.spiking.executor.graph import Graph, Links, Matrix, reach
from engines.spiking.executor.packing import (
    by_neuron,
    pack_encoding,
    pack_neurons,
    pack_others,
    pack_rows,
    run_starts,
)
from engines.spiking.executor.support import LOOP, UnsupportedModel, require_supported
from engines.spiking.readout import Levels
from engines.spiking.rig import DT, Floats, Ints, Rig, spike_height


def compile_model(
    rig: Rig, graph: Graph, fan_out: Ints, steps: int, levels: Levels
) -> tuple[Circuit, OtherNeurons | None, Ints]:
    """Fold everything linear between one register and the next into sparse rows.

    Returns the circuit, any ensembles that are not plain, and each neuron's number in the rig.
    """
    require_supported(rig, graph)
    signals = rig.model.sig
    ensembles, plain = _stepping_order(rig, graph)
    numbers = np.arange(rig.neurons)
    neuron_order = np.concatenate([numbers[rig.slices[ensemble]] for ensemble in ensembles])
    starts = run_starts(ensemble.n_neurons for ensemble in ensembles)
    drive_starts = run_starts(ensemble.dimensions for ensemble in ensembles)

    outputs = graph.gather(signals[ensemble.neurons]["out"] for ensemble in ensembles)
    currents = graph.gather(signals[ensemble.neurons]["in"] for ensemble in ensembles)
    drives = graph.gather(signals[ensemble]["in"] for ensemble in ensembles)
    probed = graph.gather(signals[probe]["in"] for probe in rig.probes)
    filters, filter_links = _filters(graph)
    read = graph.gather(op.input for op in graph.synapses + graph.multiplexers)
    decoded, decoders = _decoders(graph, outputs, np.union1d(read, probed))

    stimulus = graph.elements(signals[rig.feed]["out"])
    multiplexed = graph.gather(op.output for op in graph.multiplexers)
    banks = [stimulus, multiplexed, drives, filters, decoded]
    bank_starts = np.cumsum([1, *map(len, banks)]).tolist()
    _, first_switched, first_drive, first_filter, first_decoded, registers = bank_starts
    rows = _fold(graph, np.concatenate(banks), drives)
    switched, schedule = _switched_rows(graph, rows, steps)

    if np.isin(probed, filters).any():
        raise UnsupportedModel(("a panel", "shows a connection", "give it a synapse"))
    if switched[:, first_switched:first_filter].nnz or switched[:, first_decoded:].nnz:
        fault = "reads neurons or a multiplexer directly"
        raise UnsupportedModel(("a multiplexer", fault, "put a synapse between them"))

    decoders = sparse.hstack([sparse.csr_array((rig.neurons, first_decoded)), decoders])
    heights = by_neuron(ensembles, [spike_height(ensemble) or 1.0 for ensemble in ensembles])
    circuit = Circuit(
        first_switched=first_switched,
        first_drive=first_drive,
        first_filter=first_filter,
        first_decoded=first_decoded,
        registers=registers,
        switched=pack_rows(switched),
        schedule=schedule.astype(np.uint32),
        drives=pack_rows(graph.links[drives] @ rows),
        plain_drives=int(drive_starts[plain]),
        encoding=pack_encoding(ensembles, starts, rows[currents]),
        neurons=pack_neurons(rig, ensembles, starts, plain, fan_out[neuron_order]),
        decoders=pack_rows(sparse.diags_array(heights) @ decoders),
        filters=pack_rows(filter_links[filters] @ rows),
        probes=pack_rows(rows[probed]),
        levels=levels,
    )
    is_all_plain = plain == len(ensembles)
    others = None if is_all_plain else pack_others(rig, ensembles, starts, drive_starts, decoders)
    return circuit, others, neuron_order


def _stepping_order(rig: Rig, graph: Graph) -> tuple[list[nengo.Ensemble], int]:
    """The ensembles, each after those that it hears with no synapse; and how many are plain."""
    signals = rig.model.sig
    outputs = graph.gather(signals[ensemble.neurons]["out"] for ensemble in rig.ensembles)
    currents = graph.gather(signals[ensemble.neurons]["in"] for ensemble in rig.ensembles)
    owners = by_neuron(rig.ensembles, range(len(rig.ensembles)))
    members = sparse.eye_array(len(rig.ensembles), dtype=bool, format="csr")[owners]

    feeds = graph.links.T.tocsr().astype(bool)
    reached = reach(feeds, members.T @ feeds[outputs])
    heard: dict[nengo.Ensemble, list[nengo.Ensemble]] = {e: [] for e in rig.ensembles}
    for speaker, listener in zip(*(reached[:, currents] @ members).nonzero(), strict=True):
        heard[rig.ensembles[listener]].append(rig.ensembles[speaker])

    plain = [e for e in rig.ensembles if type(e.neuron_type) is nengo.LIF and not heard[e]]
    try:
        order = list(TopologicalSorter(heard).static_order())
    except CycleError:
        raise UnsupportedModel(LOOP) from None
    return list(dict.fromkeys(plain + order)), len(plain)


def _filters(graph: Graph) -> tuple[Ints, Matrix]:
    """The elements that synapses keep from step to step, and the links to their next values."""
    kept: list[Ints] = []
    links: list[Links] = []
    for op in graph.synapses:
        output, source = graph.elements(op.output), graph.elements(op.input)
        update = _filter_update(op.process)
        states = graph.elements(op.state["X"]).reshape(-1, len(output))
        # Where the output stands for a state variable, one of the states is not needed.
        variables = [output, *states][: len(update)]
        kept += variables
        for to, weights in zip(variables, update, strict=True):
            for origin, weight in zip([*variables, source], weights, strict=True):
                links.append((to, origin, np.full(len(to), weight)))
    return np.concatenate([np.zeros(0, np.int64), *kept]), graph.matrix(links)


@cache
def _filter_update(synapse: nengo.LinearFilter) -> Floats:
    """The matrix that takes (output, state, input) to the next (output, state), as Nengo does."""
    a, b, c, d = synapse._get_ss(DT)
    if not c.any():
        return np.array([[0.0, d.item()]])
    if d.any():
        return np.block([[np.zeros((1, 1)), c, d], [np.zeros_like(b), a, b]])
    # Without a direct term, Nengo reads the output from the new state. So the output can take the
    # place of the state variable that weighs most in it.
    replaced = abs(c).argmax()
    basis = np.vstack([c, np.delete(np.eye(len(a)), replaced, axis=0)])
    return np.hstack([basis @ a @ np.linalg.inv(basis), basis @ b])


def _decoders(graph: Graph, outputs: Ints, read: Ints) -> tuple[Ints, Matrix]:
    """The elements that neurons write to, and the weights by neuron and such element.

    A neuron's output that a synapse or probe reads as it stands is itself such an element.
    """
    is_read = np.isin(outputs, read)
    onward = graph.links[:, outputs] @ sparse.diags_array(1.0 - is_read)
    itself = graph.selector(outputs).T @ sparse.diags_array(is_read * 1.0)
    weights = sparse.csr_array(onward + itself)
    decoded = np.unique(weights.nonzero()[0])
    return decoded, weights[decoded].T


def _fold(graph: Graph, held: Ints, drives: Ints) -> Matrix:
    """Each element as a row over the registers: the constant 1, then one for each of `held`."""
    own = graph.selector(held).T
    rows = term = sparse.hstack([sparse.csc_array(graph.constants[:, None]), own], format="csr")
    # A drive's register stands for all its inputs, which keeps the encoders factored.
    passes = np.ones(graph.size)
    passes[drives] = 0
    links = sparse.diags_array(passes) @ graph.links
    while (term := links @ term).nnz:
        rows = rows + term
    return rows


def _switched_rows(graph: Graph, rows: Matrix, steps: int) -> tuple[Matrix, Ints]:
    """The rows of every wiring, and which of them each multiplexer's output takes in each step."""
    switched, schedule = rows[:0], np.zeros((steps, 0), np.int64)
    for op in graph.multiplexers:
        _, outputs, inputs = op.process.wirings.shape
        first_rows = switched.shape[0] + outputs * op.process.selected(steps)
        schedule = np.hstack([schedule, first_rows[:, None] + np.arange(outputs)])
        wirings = sparse.csr_array(op.process.wirings.reshape(-1, inputs))
        switched = sparse.vstack([switched, wirings @ rows[graph.elements(op.input)]], format="csr")
    return switched, schedule
