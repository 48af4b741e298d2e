"""Turns Nengo's built model into the kernel's program, or says why it cannot."""

from collections.abc import Iterable
from typing import Any

import nengo
import numpy as np
from nengo.builder import Operator
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import SimPyFunc
from nengo.builder.processes import SimProcess
from nengo.utils.functions import function_name
from scipy import sparse
from scipy.sparse import csgraph

from engines.spiking.graph import Graph
from engines.spiking.kernel import Encoding, Indices, Neurons, Program, Sparse
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.rig import DT, HOLD, OFF, ON, Floats, Ints, Rig


class UnsupportedModel(Exception):
    """The batch executor cannot run this model. The message says what is in the way."""


def compile_program(rig: Rig, graph: Graph, fan_out: Ints, steps: int) -> Program:
    """Fold everything linear between one register and the next into sparse rows."""
    _refuse_unsupported(rig, graph)
    processes = [op for op in graph.others if type(op) is SimProcess]
    lowpasses = [op for op in processes if op.mode == "update"]
    multiplexers = [op for op in processes if op.mode == "set"]
    signals = rig.model.sig
    spikes = graph.gather(signals[ensemble.neurons]["out"] for ensemble in rig.ensembles)
    currents = graph.gather(signals[ensemble.neurons]["in"] for ensemble in rig.ensembles)
    drives = graph.gather(signals[ensemble]["in"] for ensemble in rig.ensembles)
    filters = graph.gather(op.output for op in lowpasses)
    probed = [signals[probe]["in"] for probe in rig.probes]

    heights = np.array([ensemble.neuron_type.amplitude / DT for ensemble in rig.ensembles])
    # A synapse or probe may read spikes as they are. Those get a decoded register each.
    read = graph.gather([*probed, *_inputs(lowpasses), *_inputs(multiplexers)])
    raw = sparse.diags_array(np.isin(np.arange(graph.size), read).astype(float), format="csr")
    onward = graph.links[:, spikes] @ sparse.diags_array(1.0 - np.isin(spikes, read))
    from_spikes = (onward + raw[:, spikes]) @ sparse.diags_array(_by_neuron(rig, heights))
    decoded = np.unique(from_spikes.nonzero()[0])

    banks = [
        graph.elements(signals[rig.feed]["out"]),
        graph.gather(op.output for op in multiplexers),
        drives,
        filters,
        decoded,
    ]
    _, first_switched, first_drive, first_filter, first_decoded, registers = np.cumsum(
        [1, *map(len, banks)]
    ).tolist()
    value = _fold(graph, np.concatenate(banks), drives)
    drive_rows = graph.links[drives] @ value
    current_rows = value[currents]
    switched, schedule = _switched_rows(multiplexers, graph, value, steps)

    if np.isin(graph.gather(probed), filters).any():
        raise UnsupportedModel("a connection is probed without a synapse")
    if drive_rows[:, first_decoded:].nnz or current_rows[:, first_decoded:].nnz:
        raise UnsupportedModel("a connection between neurons has no synapse")
    if switched[:, first_switched:first_filter].nnz or switched[:, first_decoded:].nnz:
        raise UnsupportedModel("a multiplexer reads neurons or a multiplexer without a synapse")

    decay = np.concatenate([[], *(np.full(op.output.size, _decay(op)) for op in lowpasses)])
    filter_rows = sparse.diags_array(decay) @ value[filters]
    filter_rows += sparse.diags_array(1 - decay) @ value[graph.gather(_inputs(lowpasses))]
    decoders = sparse.hstack(
        [sparse.csr_array((len(spikes), first_decoded)), from_spikes[decoded].T]
    )

    return Program(
        first_switched=first_switched,
        first_drive=first_drive,
        first_filter=first_filter,
        first_decoded=first_decoded,
        registers=registers,
        switched=_packed(switched),
        schedule=schedule.astype(np.uint32),
        drives=_packed(drive_rows),
        encoding=_encoding(rig, current_rows),
        neurons=_neurons(rig, fan_out),
        filters=_packed(filter_rows),
        probes=_packed(value[graph.gather(probed)]),
        decoders=_packed(decoders),
        outputs=probed[0].size,
        on=ON,
        off=OFF,
        hold=HOLD,
    )


def _refuse_unsupported(rig: Rig, graph: Graph) -> None:
    if nengo.rc.float_dtype != np.float64:
        raise UnsupportedModel(f"Nengo is set to {nengo.rc.float_dtype}, not float64")
    if any(connection.learning_rule_type for connection in rig.network.all_connections):
        raise UnsupportedModel("a connection has a learning rule")
    components, _ = csgraph.connected_components(graph.links, connection="strong")
    if components < graph.size or graph.links.diagonal().any():
        raise UnsupportedModel("a loop of connections has no synapse")
    for op in graph.others:
        if obstacle := _obstacle(op, rig):
            raise UnsupportedModel(obstacle)


def _obstacle(op: Operator, rig: Rig) -> str | None:
    """What the kernel lacks to run an operator. Subclasses may differ, so types must be exact."""
    if type(op) is SimNeurons:
        if type(lif := op.neurons) is not nengo.LIF:
            return f"it has {type(lif).__name__} neurons, not LIF"
        in_range = lif.tau_rc >= max(DT, lif.tau_ref / 100)  # of the kernel's exponentials
        return None if in_range else f"tau_rc={lif.tau_rc} is too short"
    if type(op) is SimProcess:
        if (type(op.process), op.mode) == (nengo.Lowpass, "update"):
            usual = op.process.analog and op.process.method == "zoh"
            return None if usual else "a synapse is not discretised by zero-order hold"
        if (type(op.process), op.mode) == (Multiplexer, "set"):
            return None
        return f"it uses {type(op.process).__name__} where only a Lowpass synapse will do"
    if type(op) is SimPyFunc:
        is_feed = op.fn is rig.feed.output
        return None if is_feed else f"it calls the Python function {function_name(op.fn)}"
    return f"it needs the operator {type(op).__name__}"


def _fold(graph: Graph, held: Ints, drives: Ints) -> Any:
    """Each element as a row over the registers: the constant 1, then one for each of `held`."""
    own = sparse.eye_array(graph.size, format="csc")[:, held]
    value = term = sparse.hstack([sparse.csc_array(graph.constants[:, None]), own], format="csr")
    # A drive's register stands for all its inputs, which keeps the encoders factored.
    passes = np.ones(graph.size)
    passes[drives] = 0
    links = sparse.diags_array(passes) @ graph.links
    while (term := links @ term).nnz:
        value = value + term
    return value


def _switched_rows(
    multiplexers: list[Operator], graph: Graph, value: Any, steps: int
) -> tuple[Any, Ints]:
    """The rows of every wiring, and which of them each output takes in each step."""
    rows, schedule = value[:0], np.zeros((steps, 0), np.int64)
    for op in multiplexers:
        _, outputs, inputs = op.process.wirings.shape
        selected = np.resize(op.process.schedule.astype(int), steps)
        schedule = np.hstack(
            [schedule, rows.shape[0] + outputs * selected[:, None] + np.arange(outputs)]
        )
        wirings = sparse.csr_array(op.process.wirings.reshape(-1, inputs))
        rows = sparse.vstack([rows, wirings @ value[graph.elements(op.input)]], format="csr")
    return rows, schedule


def _encoding(rig: Rig, current_rows: Any) -> Encoding:
    """Each ensemble's currents as a bias, plus dense weights for each register that it reads."""
    bias = current_rows[:, [0]].toarray().ravel()
    registers, spans, quiet = [], [], []
    for ensemble, part in zip(rig.ensembles, rig.slices, strict=True):
        rows = current_rows[part]
        read = np.setdiff1d(rows.indices, [0])
        if len(read):
            weights = rows[:, read].toarray().T
        else:  # the kernel expects a span
            read, weights = np.array([0]), np.zeros((1, ensemble.n_neurons))
        registers.append(read)
        spans += list(weights)
        quiet.append(_quiet_range(weights, ensemble.neuron_type.min_voltage - bias[part]))
    return Encoding(
        bias=bias,
        starts=_starts(map(len, registers)),
        registers=np.concatenate(registers).astype(np.uint32),
        offsets=_starts(map(len, spans)),
        weights=np.concatenate(spans),
        quiet=np.array(quiet),
    )


def _quiet_range(weights: Floats, headroom: Floats) -> tuple[float, float]:
    """The values of a lone drive for which `weight * drive <= headroom` in every neuron."""
    if len(weights) > 1 or not weights.all():
        return np.inf, -np.inf
    limits, rising = headroom / weights[0], weights[0] > 0
    return limits[~rising].max(initial=-np.inf), limits[rising].min(initial=np.inf)


def _neurons(rig: Rig, fan_out: Ints) -> Neurons:
    """The LIF constants, and the initial state that Nengo drew."""
    types = [ensemble.neuron_type for ensemble in rig.ensembles]
    tau = np.array([lif.tau_rc for lif in types])
    states = [rig.model.sig[ensemble.neurons] for ensemble in rig.ensembles]
    left = np.concatenate([state["refractory_time"].initial_value for state in states])
    return Neurons(
        starts=_starts(ensemble.n_neurons for ensemble in rig.ensembles),
        leak=np.exp(-DT / tau),
        floor=np.array([lif.min_voltage for lif in types], np.float64),
        rest=_by_neuron(rig, np.exp([lif.tau_ref for lif in types] / tau)),
        voltage=np.concatenate([state["voltage"].initial_value for state in states]),
        refractory=np.exp((left - DT) / _by_neuron(rig, tau)),
        fan_out=fan_out,
    )


def _decay(lowpass: Operator) -> float:
    """The share of its value that a synapse keeps from one step to the next."""
    tau = lowpass.process.tau
    return float(np.exp(-DT / tau)) if tau else 0.0


def _inputs(ops: list[Operator]) -> list[Any]:
    return [op.input for op in ops]


def _by_neuron(rig: Rig, by_ensemble: Floats) -> Floats:
    return np.repeat(by_ensemble, [ensemble.n_neurons for ensemble in rig.ensembles])


def _starts(lengths: Iterable[int]) -> Indices:
    return np.cumsum([0, *lengths], dtype=np.uint32)


def _packed(matrix: Any) -> Sparse:
    matrix = sparse.csr_array(matrix).sorted_indices()
    return Sparse(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)
