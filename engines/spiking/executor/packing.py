"""Packs weights and neurons into the arrays of a circuit. `circuit.py` has the glossary."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import nengo
import numpy as np
from scipy import sparse

from engines.spiking.executor.circuit import (
    WIDE,
    Encoding,
    Indices,
    Kind,
    Neurons,
    OtherNeurons,
    Spans,
    SparseRows,
)
from engines.spiking.executor.graph import Matrix
from engines.spiking.executor.support import NEURON_KINDS
from engines.spiking.rig import DT, Floats, Ints, Rig


def pack_encoding(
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
    is_lead = (register == by_neuron(ensembles, leads)[neuron]) & (register > 0)
    lead_weights[neuron[is_lead]] = weight[is_lead]
    rest = (register > 0) & ~is_lead
    further = sparse.coo_array((weight[rest], (neuron[rest], register[rest])), shape=currents.shape)
    spans = pack_spans(further, starts)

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


def pack_spans(matrix: Matrix, starts: Indices) -> Spans:
    """Cut weights by neuron and register into a span for each ensemble and register."""
    entries, width = sparse.coo_array(matrix), matrix.shape[1]
    neuron = entries.row.astype(np.int64)
    ensemble = np.searchsorted(starts, neuron, side="right") - 1
    keys, span = np.unique(ensemble * width + entries.col, return_inverse=True)
    first, last = np.full(len(keys), starts[-1], np.int64), np.zeros(len(keys), np.int64)
    np.minimum.at(first, span, neuron)
    np.maximum.at(last, span, neuron)
    weight_starts = run_starts(last - first + 1)
    weights = np.zeros(weight_starts[-1])
    weights[weight_starts[span] + neuron - first[span]] = entries.data
    return Spans(
        starts=np.searchsorted(keys // width, np.arange(len(starts))).astype(np.uint32),
        registers=(keys % width).astype(np.uint32),
        first_neurons=first.astype(np.uint32),
        weight_starts=weight_starts,
        weights=weights,
    )


def pack_neurons(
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
        rest=by_neuron(ensembles, np.exp(_parameter(ensembles, "tau_ref") / tau_rc)),
        voltage=_initial(rig, ensembles, "voltage"),
        refractory=np.exp((time_left - DT) / by_neuron(ensembles, tau_rc)),
        fan_out=fan_out,
    )


def pack_others(
    rig: Rig,
    ensembles: Sequence[nengo.Ensemble],
    starts: Indices,
    drive_starts: Indices,
    decoders: Matrix,
) -> OtherNeurons:
    weights = np.diff(decoders.tocsr().indptr[starts].astype(np.int64))  # how many, by ensemble
    has_rates = np.array([not ensemble.neuron_type.spiking for ensemble in ensembles])
    is_narrow = has_rates & (weights < WIDE * np.diff(starts))
    narrow_decoders = sparse.diags_array(by_neuron(ensembles, is_narrow * 1.0)) @ decoders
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
        narrow_decoders=pack_spans(narrow_decoders, starts),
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


def by_neuron(ensembles: Sequence[nengo.Ensemble], by_ensemble: Any) -> Any:
    """Each ensemble's value, repeated for each of its neurons."""
    return np.repeat(by_ensemble, [ensemble.n_neurons for ensemble in ensembles])


def run_starts(lengths: Iterable[int]) -> Indices:
    """Where each run of these lengths starts when they are laid end to end, and then the end."""
    return np.cumsum([0, *lengths], dtype=np.uint32)


def pack_rows(matrix: Matrix) -> SparseRows:
    matrix = sparse.csr_array(matrix).sorted_indices()
    starts, columns = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    return SparseRows(starts, columns, matrix.data)
