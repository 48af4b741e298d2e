"""The batch executor's inner loop, compiled by numba. `circuit.py` has the glossary.

The boards of a batch run one after another, each until its own decision, with SIMD across the
neurons. A board's whole state then stays in the CPU's cache. There is no fast-math and no call to
a maths library, so every CPU rounds alike.

All compiled code is in this one file, as numba's cache notices changes to no other.
"""

import math
from typing import Any, cast

import numba
import numpy as np

from engines.spiking.executor.circuit import (
    WIDE,
    Circuit,
    CircuitState,
    Encoding,
    Kind,
    Neurons,
    OtherNeurons,
    Spans,
    SparseRows,
    Trials,
)
from engines.spiking.readout import NEGLIGIBLE
from engines.spiking.rig import Floats
from scenarios.compiling import Function, compiled

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_ONE = np.uint64(1)  # a plain 1 in a sum would make an unsigned number signed
_LOG_2 = math.log(2)
# The coefficients of atanh(s) / s in pairs, highest power first: good to 1e-17 for s up to 0.2.
_ATANH_SERIES = tuple((1 / odd, 1 / (odd + 2)) for odd in range(21, 0, -4))


def _compiled(function: Function) -> Function:
    return compiled(function, **_OPTIONS)


def _inlined(function: Function) -> Function:
    """Compile a part of `run`. It allocates nothing, so it can do without reference counts."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast("Function", numba.njit(function, **options, **_OPTIONS))


@_compiled
def run(
    circuit: Circuit,
    others: OtherNeurons | None,
    stimuli: Floats,
    trials: Trials,
    activity: Floats,
    probed: Floats,
) -> None:
    """Fill in `trials`. If `activity` and `probed` have rows, they record the last trial's steps.

    Where `others` is None, numba compiles none of the code for them.
    """
    # Made here, these arrays are known to overlap no others, which makes for faster loops.
    neurons = len(circuit.neurons.voltage)
    fired = np.zeros((neurons + 7) // 8 * 8, np.uint8)
    state = CircuitState(
        registers=np.zeros(circuit.registers),
        filtered=np.zeros(circuit.first_decoded - circuit.first_filter),
        asleep=np.zeros(len(circuit.neurons.leak), np.uint8),
        current=np.zeros(neurons),
        voltage=np.zeros(neurons),
        refractory=np.zeros(neurons),
        adaptation=np.zeros(neurons),
        output=np.zeros(neurons),
        fired=fired,
        fired_words=fired.view(np.uint64),
        firing_words=np.zeros(len(fired) + 1, np.uint32),
        firing=np.zeros(len(fired) + 1, np.uint32),
    )
    limit, hold = len(circuit.schedule), circuit.levels.steps
    for trial in range(len(stimuli)):
        _reset(circuit.neurons, state)
        if others is not None:
            _copy(others.adaptation, state.adaptation, 0)
        cells = held = step = 0
        while held < hold and step < limit:
            _present(circuit, stimuli, trial, step, state.registers)
            _step_plain(circuit, state, trials, trial)
            if others is not None:
                _step_others(circuit, others, state, trials, trial)

            settled = _read(circuit, state.registers, trials, trial, step >= limit - hold)
            if not settled:
                held = 0
            elif settled == cells:
                held += 1
            else:
                held = 1
            cells = settled
            if len(activity):
                _record(circuit.probes, state, step, activity, probed)

            for i in range(len(state.filtered)):
                state.filtered[i] = _row(circuit.filters, i, state.registers)
            _copy(state.filtered, state.registers, circuit.first_filter)
            step += 1
        trials.cells[trial] = cells if held == hold else 0
        trials.steps[trial] = step


@_inlined
def _reset(neurons: Neurons, state: CircuitState) -> None:
    for i in range(len(state.registers)):
        state.registers[i] = 1.0 if i == 0 else 0.0
    for ensemble in range(len(state.asleep)):
        state.asleep[ensemble] = False
    for i in range(len(state.voltage)):
        state.voltage[i], state.refractory[i] = neurons.voltage[i], neurons.refractory[i]


@_inlined
def _present(circuit: Circuit, stimuli: Floats, trial: int, step: int, registers: Floats) -> None:
    """Carry the stimulus and the synapses' outputs to the plain ensembles' inputs."""
    if step < stimuli.shape[1]:
        for i in range(stimuli.shape[2]):
            registers[1 + i] = stimuli[trial, step, i]
    for i in range(circuit.first_drive - circuit.first_switched):
        row = circuit.schedule[step, i]
        registers[np.uint64(circuit.first_switched + i)] = _row(circuit.switched, row, registers)
    for i in range(circuit.plain_drives):
        registers[np.uint64(circuit.first_drive + i)] = _row(circuit.drives, i, registers)


@_inlined
def _step_plain(circuit: Circuit, state: CircuitState, trials: Trials, trial: int) -> None:
    """Step the plain ensembles all together, and start the decoded registers afresh."""
    encoding, neurons = circuit.encoding, circuit.neurons
    for ensemble in range(neurons.plain_ensembles):
        lead = state.registers[encoding.leads[ensemble]]
        is_quiet = encoding.quiet[ensemble, 0] <= lead <= encoding.quiet[ensemble, 1]
        if not (state.asleep[ensemble] and is_quiet):
            _encode(encoding, neurons, ensemble, state)
            _integrate(neurons, ensemble, state)

    spikes = _list_firing(state)
    for i in range(circuit.registers - circuit.first_decoded):
        state.registers[np.uint64(circuit.first_decoded + i)] = 0.0
    synaptic_ops = 0
    for spike in range(spikes):
        i = state.firing[spike]
        _repolarise(neurons, i, state)
        _add_row(circuit.decoders, i, 1.0, state.registers)
        synaptic_ops += neurons.fan_out[i]
    trials.spikes[trial] += spikes
    trials.active[trial] += spikes
    trials.synaptic_ops[trial] += synaptic_ops


@_inlined
def _list_firing(state: CircuitState) -> int:
    """List and count the plain neurons that fired, with no branch that could be mispredicted."""
    words = spikes = 0
    for word in range(len(state.fired_words)):
        state.firing_words[np.uint64(words)] = word
        words += state.fired_words[word] != 0
    for n in range(words):
        first = 8 * state.firing_words[n]
        for k in range(8):
            state.firing[np.uint64(spikes)] = first + k
            spikes += state.fired[np.uint64(first + k)]
    return spikes


@_inlined
def _step_others(
    circuit: Circuit, others: OtherNeurons, state: CircuitState, trials: Trials, trial: int
) -> None:
    """Step and decode the other ensembles one by one, so that each hears those before it."""
    neurons, registers = circuit.neurons, state.registers
    for ensemble in range(neurons.plain_ensembles, len(others.kinds)):
        for i in range(others.drive_starts[ensemble], others.drive_starts[ensemble + 1]):
            registers[circuit.first_drive + i] = _row(circuit.drives, i, registers)
        _encode(circuit.encoding, neurons, ensemble, state)
        kind = others.kinds[ensemble]
        if kind == Kind.LIF:
            _integrate_adapting(neurons, others, ensemble, state)
            _send_spikes(circuit, ensemble, True, state, trials, trial)
        elif kind == Kind.SPIKING_RELU:
            _integrate_without_leak(neurons, others, ensemble, state)
            _send_spikes(circuit, ensemble, False, state, trials, trial)
        else:
            _set_rates(neurons, others, ensemble, state)
            _send_rates(circuit, others, ensemble, state, trials, trial)


@_inlined
def _encode(encoding: Encoding, neurons: Neurons, ensemble: int, state: CircuitState) -> None:
    """Set an ensemble's currents from the registers."""
    current, spans = state.current, encoding.spans
    lead = state.registers[encoding.leads[ensemble]]
    for i in _members(neurons, ensemble):
        current[i] = encoding.bias[i] + encoding.lead_weights[i] * lead
    for span in range(spans.starts[ensemble], spans.starts[ensemble + 1]):
        value = state.registers[spans.registers[span]]
        if value:
            first = np.uint64(spans.first_neurons[span])
            offset = np.uint64(spans.weight_starts[span])
            for k in range(np.uint64(spans.weight_starts[span + 1]) - offset):
                current[first + k] += spans.weights[offset + k] * value


@_inlined
def _integrate(neurons: Neurons, ensemble: int, state: CircuitState) -> None:
    """Move plain voltages towards their currents."""
    leak, floor, awake = neurons.leak[ensemble], neurons.floor[ensemble], False
    for i in _members(neurons, ensemble):
        voltage, wait = _leaked(state.voltage[i], state.current[i], state.refractory[i], leak)
        state.voltage[i], state.refractory[i] = max(voltage, floor), wait
        state.fired[i] = voltage > 1.0
        awake |= (voltage > floor) | (wait > leak)
    state.asleep[ensemble] = not awake


@_inlined
def _integrate_adapting(
    neurons: Neurons, others: OtherNeurons, ensemble: int, state: CircuitState
) -> None:
    """Move voltages towards their currents less the adaptation, which each spike raises."""
    leak, floor = neurons.leak[ensemble], neurons.floor[ensemble]
    rate, target = others.adaptation_rate[ensemble], others.adaptation_target[ensemble]
    for i in _members(neurons, ensemble):
        current = state.current[i] - state.adaptation[i]
        voltage, wait = _leaked(state.voltage[i], current, state.refractory[i], leak)
        spike = 1.0 if voltage > 1.0 else 0.0
        state.voltage[i], state.refractory[i] = max(voltage, floor), wait
        state.current[i], state.output[i] = current, spike
        state.adaptation[i] += rate * (target * spike - state.adaptation[i])


@_inlined
def _integrate_without_leak(
    neurons: Neurons, others: OtherNeurons, ensemble: int, state: CircuitState
) -> None:
    """Add up the positive currents. Each whole unit of voltage is a spike."""
    for i in _members(neurons, ensemble):
        voltage = state.voltage[i] + max(state.current[i], 0.0) * others.dt
        spikes = np.floor(voltage)
        state.output[i], state.voltage[i] = spikes, voltage - spikes


@_inlined
def _set_rates(neurons: Neurons, others: OtherNeurons, ensemble: int, state: CircuitState) -> None:
    current, amplitude = state.current, others.amplitude[ensemble]
    if others.kinds[ensemble] == Kind.RELU:
        for i in _members(neurons, ensemble):
            state.output[i] = amplitude * max(current[i], 0.0)
    else:
        tau_rc, tau_ref = others.tau_rc[ensemble], others.tau_ref[ensemble]
        for i in _members(neurons, ensemble):
            fires = current[i] > 1.0
            period = tau_ref + tau_rc * _charging_time(current[i] if fires else 2.0)
            state.output[i] = amplitude / period if fires else 0.0


@_inlined
def _leaked(voltage: float, current: float, refractory: float, leak: float) -> tuple[float, float]:
    """The next voltage and refractory term. Only the part of a step after the wait counts."""
    wait = max(refractory * leak, leak)
    return voltage + (current - voltage) * (1.0 - min(wait, 1.0)), wait


@_inlined
def _repolarise(neurons: Neurons, i: int, state: CircuitState) -> None:
    """Reset a LIF neuron that has fired. Its overshoot tells when in the step it did."""
    current = state.current[i]
    state.refractory[i] = neurons.rest[i] * (current - state.voltage[i]) / (current - 1.0)
    state.voltage[i] = 0.0


@_inlined
def _charging_time(current: float) -> float:
    """log(current / (current - 1)), in arithmetic that the compiler can turn into SIMD.

    With d = (current - 1) * 2**n close to current, it is n log 2 + 2 atanh(s), where
    s = (current - d) / (current + d). The floats' bits give n, as they grow with the logarithm.
    """
    excess_bits = np.float64(current - 1.0).view(np.int64)
    n = (np.float64(current).view(np.int64) - excess_bits + (1 << 51)) >> 52
    d = np.int64(excess_bits + (n << 52)).view(np.float64)
    s = (current - d) / (current + d)
    square, series = s * s, 0.0
    for lower, higher in _ATANH_SERIES:
        series = series * (square * square) + (lower + higher * square)
    return float(np.int32(n) * _LOG_2 + 2.0 * s * series)


@_inlined
def _send_spikes(
    circuit: Circuit, ensemble: int, is_lif: bool, state: CircuitState, trials: Trials, trial: int
) -> None:
    """Decode and count the spikes of an ensemble that is not plain."""
    active = 0
    for i in _members(circuit.neurons, ensemble):
        state.firing[np.uint64(active)] = i
        active += state.output[i] != 0.0
    spikes = synaptic_ops = 0.0
    for k in range(active):
        neuron = state.firing[k]
        count = state.output[neuron]
        if is_lif:
            _repolarise(circuit.neurons, neuron, state)
        _add_row(circuit.decoders, neuron, count, state.registers)
        spikes += abs(count)
        synaptic_ops += abs(count) * circuit.neurons.fan_out[neuron]
    trials.spikes[trial] += spikes
    trials.active[trial] += active
    trials.synaptic_ops[trial] += synaptic_ops


@_inlined
def _send_rates(
    circuit: Circuit,
    others: OtherNeurons,
    ensemble: int,
    state: CircuitState,
    trials: Trials,
    trial: int,
) -> None:
    """Decode and count an ensemble's rates."""
    neurons, rates = circuit.neurons, state.output
    if others.is_narrow[ensemble]:
        _add_products(others.narrow_decoders, ensemble, rates, state.registers)
    else:
        for i in _members(neurons, ensemble):
            if rates[i]:
                _add_row(circuit.decoders, i, rates[i], state.registers)
    active = rate_ops = 0
    for i in _members(neurons, ensemble):
        is_active = rates[i] > NEGLIGIBLE
        active += is_active
        rate_ops += neurons.fan_out[i] if is_active else 0
    trials.active[trial] += active
    trials.rate_ops[trial] += rate_ops


@_inlined
def _add_products(spans: Spans, ensemble: int, rates: Floats, registers: Floats) -> None:
    """Add each span's dot product to its register. Four sums keep the CPU from waiting on one."""
    weights = spans.weights
    for span in range(spans.starts[ensemble], spans.starts[ensemble + 1]):
        first, offset = np.int64(spans.first_neurons[span]), np.int64(spans.weight_starts[span])
        length = spans.weight_starts[span + 1] - offset
        a = b = c = d = 0.0
        for k in range(0, length - 3, 4):
            a += weights[np.uint64(offset + k)] * rates[np.uint64(first + k)]
            b += weights[np.uint64(offset + k + 1)] * rates[np.uint64(first + k + 1)]
            c += weights[np.uint64(offset + k + 2)] * rates[np.uint64(first + k + 2)]
            d += weights[np.uint64(offset + k + 3)] * rates[np.uint64(first + k + 3)]
        for k in range(length - length % 4, length):
            a += weights[np.uint64(offset + k)] * rates[np.uint64(first + k)]
        registers[spans.registers[span]] += (a + b) + (c + d)


@_inlined
def _read(circuit: Circuit, registers: Floats, trials: Trials, trial: int, is_late: bool) -> int:
    """The outputs that are on, as bits, provided that all the others are off."""
    levels, on, is_clear = circuit.levels, 0, True
    for cell in range(trials.peaks.shape[1]):
        value = _row(circuit.probes, cell, registers)
        on |= (value > levels.on) << cell
        is_clear &= (value > levels.on) | (value < levels.off)
        trials.peaks[trial, cell] = max(trials.peaks[trial, cell], value)
        if is_late:
            trials.last_sums[trial, cell] += value
    return on if is_clear else 0


@_inlined
def _record(
    probes: SparseRows, state: CircuitState, step: int, activity: Floats, probed: Floats
) -> None:
    for i in range(activity.shape[1]):
        activity[step, i] = state.fired[i] + state.output[i]  # a neuron uses one of the two
    for i in range(probed.shape[1]):
        probed[step, i] = _row(probes, i, state.registers)


@_inlined
def _members(neurons: Neurons, ensemble: int) -> range:
    return range(np.uint64(neurons.starts[ensemble]), np.uint64(neurons.starts[ensemble + 1]))


@_inlined
def _entries(matrix: SparseRows, row: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(matrix.starts[np.uint64(row)]), np.uint64(matrix.starts[np.uint64(row) + _ONE])


@_inlined
def _row(matrix: SparseRows, row: int, registers: Floats) -> float:
    start, stop = _entries(matrix, row)
    weights, columns = matrix.weights, matrix.columns
    total = 0.0
    if stop - start == 2:  # as in most synapses, which are then spared the set-up of a loop
        total += weights[start] * registers[columns[start]]
        total += weights[start + _ONE] * registers[columns[start + _ONE]]
    else:
        for entry in range(start, stop):
            total += weights[entry] * registers[columns[entry]]
    return total


@_inlined
def _add_row(matrix: SparseRows, row: int, times: float, registers: Floats) -> None:
    start, stop = _entries(matrix, row)
    length = stop - start
    if length >= WIDE and matrix.columns[stop - _ONE] - matrix.columns[start] + 1 == length:
        first = np.uint64(matrix.columns[start])  # with no gap in the columns, this loop is SIMD
        for k in range(length):
            registers[first + k] += matrix.weights[start + k] * times
    else:
        for entry in range(start, stop):
            registers[matrix.columns[entry]] += matrix.weights[entry] * times


@_inlined
def _copy(source: Floats, target: Floats, offset: int) -> None:
    for i in range(len(source)):
        target[np.uint64(offset + i)] = source[i]
