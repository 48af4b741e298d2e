"""Turns Nengo's built model into a circuit for the kernel. `circuit.py` has the glossary."""

from collections.abc import Iterable, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import nengo
import numpy as np
from scipy import sparse

from engines.spiking.executor.circuit import (
    WIDE,
    Circuit,
    Encoding,
    Indices,
    Kind,
    Neurons,
    OtherNeurons,
    Spans,
    SparseRows,
)
from engines.spiking.executor.graph import Graph, Links, Matrix, reach
from engines.spiking.executor.support import LOOP, NEURON_KINDS, UnsupportedModel, require_supported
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
    starts = _run_starts(ensemble.n_neurons for ensemble in ensembles)
    drive_starts = _run_starts(ensemble.dimensions for ensemble in ensembles)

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
    heights = _by_neuron(ensembles, [spike_height(ensemble) or 1.0 for ensemble in ensembles])
    circuit = Circuit(
        first_switched=first_switched,
        first_drive=first_drive,
        first_filter=first_filter,
        first_decoded=first_decoded,
        registers=registers,
        switched=_pack_rows(switched),
        schedule=schedule.astype(np.uint32),
        drives=_pack_rows(graph.links[drives] @ rows),
        plain_drives=int(drive_starts[plain]),
        encoding=_pack_encoding(ensembles, starts, rows[currents]),
        neurons=_pack_neurons(rig, ensembles, starts, plain, fan_out[neuron_order]),
        decoders=_pack_rows(sparse.diags_array(heights) @ decoders),
        filters=_pack_rows(filter_links[filters] @ rows),
        probes=_pack_rows(rows[probed]),
        levels=levels,
    )
    is_all_plain = plain == len(ensembles)
    others = None if is_all_plain else _pack_others(rig, ensembles, starts, drive_starts, decoders)
    return circuit, others, neuron_order


def _stepping_order(rig: Rig, graph: Graph) -> tuple[list[nengo.Ensemble], int]:
    """The ensembles, each after those that it hears with no synapse; and how many are plain."""
    signals = rig.model.sig
    outputs = graph.gather(signals[ensemble.neurons]["out"] for ensemble in rig.ensembles)
    currents = graph.gather(signals[ensemble.neurons]["in"] for ensemble in rig.ensembles)
    owners = _by_neuron(rig.ensembles, range(len(rig.ensembles)))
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


def _pack_encoding(
    ensembles: Sequence[nengo.Ensemble], starts: Indices, currents: Matrix
) -> Encoding:
    """Split the rows of the currents into a bias, each ensemble's first register, and the rest."""
    entries = currents.tocoo()
    neuron, register, weight = entries.row, entries.col, entries.data
    bias, lead_weights = np.zeros((2, starts[-1]))
    bias[neuron[register == 0]] = weight[register == 0]

    leads = np.zeros(len(ensembles), np.uint32)  # an ensemble that reads nothing has the constant
    for number, (start, stop) in enumerate(pairwise(currents.indptr[starts])):
        if len(read := np.setdiff1d(register[start:stop], [0])):
            leads[number] = read[0]
    is_lead = (register == _by_neuron(ensembles, leads)[neuron]) & (register > 0)
    lead_weights[neuron[is_lead]] = weight[is_lead]
    rest = (register > 0) & ~is_lead
    further = sparse.coo_array((weight[rest], (neuron[rest], register[rest])), shape=currents.shape)
    spans = _pack_spans(further, starts)

    quiet = np.tile([np.inf, -np.inf], (len(ensembles), 1))  # an empty range
    for number, (start, stop) in enumerate(pairwise(starts)):
        weights = lead_weights[start:stop]
        if weights.all() and spans.starts[number] == spans.starts[number + 1]:
            floor = getattr(ensembles[number].neuron_type, "min_voltage", -np.inf)
            quiet[number] = _quiet_range(weights, floor - bias[start:stop])
    return Encoding(bias, leads, lead_weights, spans, quiet)


def _quiet_range(weights: Floats, headroom: Floats) -> tuple[float, float]:
    """The values of a lone register for which `weight * value <= headroom` in every neuron."""
    limits, rising = headroom / weights, weights > 0
    return limits[~rising].max(initial=-np.inf), limits[rising].min(initial=np.inf)


def _pack_spans(matrix: Matrix, starts: Indices) -> Spans:
    """Cut weights by neuron and register into a span for each ensemble and register."""
    entries, width = sparse.coo_array(matrix), matrix.shape[1]
    neuron = entries.row.astype(np.int64)
    ensemble = np.searchsorted(starts, neuron, side="right") - 1
    keys, span = np.unique(ensemble * width + entries.col, return_inverse=True)
    first, last = np.full(len(keys), starts[-1], np.int64), np.zeros(len(keys), np.int64)
    np.minimum.at(first, span, neuron)
    np.maximum.at(last, span, neuron)
    weight_starts = _run_starts(last - first + 1)
    weights = np.zeros(weight_starts[-1])
    weights[weight_starts[span] + neuron - first[span]] = entries.data
    return Spans(
        starts=np.searchsorted(keys // width, np.arange(len(starts))).astype(np.uint32),
        registers=(keys % width).astype(np.uint32),
        first_neurons=first.astype(np.uint32),
        weight_starts=weight_starts,
        weights=weights,
    )


def _pack_neurons(
    rig: Rig, ensembles: Sequence[nengo.Ensemble], starts: Indices, plain: int, fan_out: Ints
) -> Neurons:
    is_lif = [NEURON_KINDS[type(ensemble.neuron_type)] is Kind.LIF for ensemble in ensembles]
    tau_rc = np.where(is_lif, _parameter(ensembles, "tau_rc"), np.inf)
    time_left = _initial(rig, ensembles, "refractory_time")
    return Neurons(
        starts=starts,
        plain_ensembles=plain,
        leak=np.exp(-DT / tau_rc),
        floor=_parameter(ensembles, "min_voltage"),
        rest=_by_neuron(ensembles, np.exp(_parameter(ensembles, "tau_ref") / tau_rc)),
        voltage=_initial(rig, ensembles, "voltage"),
        refractory=np.exp((time_left - DT) / _by_neuron(ensembles, tau_rc)),
        fan_out=fan_out,
    )


def _pack_others(
    rig: Rig,
    ensembles: Sequence[nengo.Ensemble],
    starts: Indices,
    drive_starts: Indices,
    decoders: Matrix,
) -> OtherNeurons:
    weights = np.diff(decoders.tocsr().indptr[starts].astype(np.int64))  # how many, by ensemble
    has_rates = np.array([not ensemble.neuron_type.spiking for ensemble in ensembles])
    is_narrow = has_rates & (weights < WIDE * np.diff(starts))
    narrow_decoders = sparse.diags_array(_by_neuron(ensembles, is_narrow * 1.0)) @ decoders
    amplitude = _parameter(ensembles, "amplitude")
    return OtherNeurons(
        dt=DT,
        kinds=np.array([NEURON_KINDS[type(e.neuron_type)] for e in ensembles], np.int64),
        drive_starts=drive_starts,
        amplitude=amplitude,
        tau_rc=_parameter(ensembles, "tau_rc"),
        tau_ref=_parameter(ensembles, "tau_ref"),
        adaptation_rate=DT / _parameter(ensembles, "tau_n", default=np.inf),
        adaptation_target=_parameter(ensembles, "inc_n") * (amplitude / DT),
        adaptation=_initial(rig, ensembles, "adaptation"),
        is_narrow=is_narrow,
        narrow_decoders=_pack_spans(narrow_decoders, starts),
    )


def _parameter(ensembles: Sequence[nengo.Ensemble], name: str, default: float = 0) -> Floats:
    """By ensemble: a parameter of its type of neuron."""
    return np.array([getattr(e.neuron_type, name, default) for e in ensembles], np.float64)


def _initial(rig: Rig, ensembles: Sequence[nengo.Ensemble], name: str) -> Floats:
    """By neuron: the state that Nengo drew for it, or 0 if it has no such state."""
    values = []
    for ensemble in ensembles:
        state = rig.model.sig[ensemble.neurons].get(name)
        values.append(np.zeros(ensemble.n_neurons) if state is None else state.initial_value)
    return np.concatenate(values)


def _by_neuron(ensembles: Sequence[nengo.Ensemble], by_ensemble: Any) -> Any:
    """Each ensemble's value, repeated for each of its neurons."""
    return np.repeat(by_ensemble, [ensemble.n_neurons for ensemble in ensembles])


def _run_starts(lengths: Iterable[int]) -> Indices:
    """Where each run of these lengths starts when they are laid end to end, and then the end."""
    return np.cumsum([0, *lengths], dtype=np.uint32)


def _pack_rows(matrix: Matrix) -> SparseRows:
    matrix = sparse.csr_array(matrix).sorted_indices()
    starts, columns = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    return SparseRows(starts, columns, matrix.data)
