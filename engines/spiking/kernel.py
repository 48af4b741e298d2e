"""The batch executor's inner loop, compiled by numba.

register  one number that a step reads or writes, apart from the neurons' own
row       a weighted sum of registers
drive     a register that holds one dimension of an ensemble's input
asleep    an ensemble whose voltages all lie at their floor, with no neuron refractory

The boards of a batch run one after another, each until its own decision, with SIMD across the
neurons. A board's whole state then stays in the CPU's cache. Indices are unsigned so that numba
does not check them for wrap-around. There is no fast-math, so every CPU rounds alike.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Indices = NDArray[np.uint32]
Function = TypeVar("Function", bound=Callable[..., Any])


class Sparse(NamedTuple):
    """Compressed sparse rows."""

    starts: Indices
    columns: Indices
    weights: Floats


class Encoding(NamedTuple):
    """How registers become currents. A span is one register's weights on one ensemble."""

    bias: Floats  # by neuron
    starts: Indices  # by ensemble: its first span; then the end of the last
    registers: Indices  # by span
    offsets: Indices  # by span: its first weight
    weights: Floats
    quiet: Floats  # by ensemble: the range of its first span's register that cannot wake it


class Neurons(NamedTuple):
    """LIF neurons. Times are kept as exponentials, which takes exp and log out of the update."""

    starts: Indices  # by ensemble: its first neuron; then the end of the last
    leak: Floats  # by ensemble: exp(-dt / tau_rc)
    floor: Floats  # by ensemble: the lowest voltage
    rest: Floats  # by neuron: exp(tau_ref / tau_rc)
    voltage: Floats  # by neuron, at the start
    refractory: Floats  # by neuron, at the start: exp((refractory time left - dt) / tau_rc)
    fan_out: NDArray[np.int64]  # by neuron: the synaptic operations of one spike


class Program(NamedTuple):
    """A model as arrays. The registers are: 1, stimulus, switched, drives, filters, decoded."""

    first_switched: int
    first_drive: int
    first_filter: int
    first_decoded: int
    registers: int

    switched: Sparse  # every row that a multiplexer can select
    schedule: Indices  # by step and switched register: the row selected
    drives: Sparse
    encoding: Encoding
    neurons: Neurons
    decoders: Sparse  # by neuron: what a spike adds to the decoded registers
    filters: Sparse  # each synapse's next value
    probes: Sparse  # the outputs, then the other probed values

    outputs: int
    on: float
    off: float
    hold: int


class _State(NamedTuple):
    registers: Floats
    current: Floats
    voltage: Floats
    refractory: Floats
    asleep: NDArray[np.bool_]
    fired: Bytes  # padded to whole words
    fired_words: NDArray[np.uint64]  # the same memory
    spiking: Indices  # the neurons that fired


def _compiled(function: Function) -> Function:
    try:
        return cast("Function", numba.njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast("Function", numba.njit(error_model="numpy")(function))


def _inlined(function: Function) -> Function:
    return cast("Function", numba.njit(inline="always")(function))


@_compiled
def run(
    p: Program, stimuli: Floats, results: NDArray[np.int64], raster: Bytes, probed: Floats
) -> None:
    """Write a row of `results` for each stimulus: cells as bits, steps, spikes, synaptic ops.

    If `raster` and `probed` have rows, they record each step of the last trial.
    """
    state = _allocate(p)
    registers = state.registers
    filtered = np.empty(p.first_decoded - p.first_filter)
    for trial in range(len(stimuli)):
        _reset(p.neurons, state)
        cells = held = step = spikes = synaptic_ops = 0
        while held < p.hold and step < len(p.schedule):
            _present(p, stimuli, trial, step, registers)
            _integrate(p.encoding, p.neurons, state)
            new_spikes, new_ops = _fire(p, state)
            spikes, synaptic_ops = spikes + new_spikes, synaptic_ops + new_ops

            reading = _read(p, registers)
            held = 0 if not reading else held + 1 if reading == cells else 1
            cells = reading
            if len(raster):
                _record(p.probes, state, step, raster, probed)

            for i in range(len(filtered)):
                filtered[i] = _row(p.filters, i, registers)
            for i in range(len(filtered)):
                registers[p.first_filter + i] = filtered[i]
            step += 1
        for i, result in enumerate((cells if held == p.hold else 0, step, spikes, synaptic_ops)):
            results[trial, i] = result


@_inlined
def _allocate(p: Program) -> _State:
    n = len(p.neurons.voltage)
    fired = np.zeros((n + 7) // 8 * 8, np.uint8)
    return _State(
        np.empty(p.registers),
        np.empty(n),
        np.empty(n),
        np.empty(n),
        np.empty(len(p.neurons.leak), np.bool_),
        fired,
        fired.view(np.uint64),
        np.empty(len(fired) + 1, np.uint32),
    )


@_inlined
def _reset(neurons: Neurons, state: _State) -> None:
    state.registers[:] = 0.0
    state.registers[0] = 1.0
    state.asleep[:] = False
    for i in range(len(state.voltage)):
        state.voltage[i], state.refractory[i] = neurons.voltage[i], neurons.refractory[i]


@_inlined
def _present(p: Program, stimuli: Floats, trial: int, step: int, registers: Floats) -> None:
    """Carry the stimulus and the synapses' outputs to the ensembles' inputs."""
    if step < stimuli.shape[1]:
        for i in range(stimuli.shape[2]):
            registers[1 + i] = stimuli[trial, step, i]
    for i in range(p.first_drive - p.first_switched):
        registers[p.first_switched + i] = _row(p.switched, p.schedule[step, i], registers)
    for i in range(p.first_filter - p.first_drive):
        registers[p.first_drive + i] = _row(p.drives, i, registers)


@_inlined
def _integrate(encoding: Encoding, neurons: Neurons, state: _State) -> None:
    """Move every voltage towards its current, for the part of the step that is not refractory."""
    current, voltage, refractory = state.current, state.voltage, state.refractory
    for e in range(len(state.asleep)):
        span = encoding.starts[e]
        value = state.registers[encoding.registers[span]]
        if state.asleep[e] and encoding.quiet[e, 0] <= value <= encoding.quiet[e, 1]:
            continue
        start, stop = np.uint64(neurons.starts[e]), np.uint64(neurons.starts[e + 1])
        shift = encoding.offsets[span] - start
        for i in range(start, stop):
            current[i] = encoding.bias[i] + encoding.weights[shift + i] * value
        for other in range(span + 1, encoding.starts[e + 1]):
            value = state.registers[encoding.registers[other]]
            shift = encoding.offsets[other] - start
            for i in range(start, stop):
                current[i] += encoding.weights[shift + i] * value

        leak, floor, awake = neurons.leak[e], neurons.floor[e], False
        for i in range(start, stop):
            wait = max(refractory[i] * leak, leak)
            v = voltage[i] + (current[i] - voltage[i]) * (1.0 - min(wait, 1.0))
            refractory[i], voltage[i], state.fired[i] = wait, max(v, floor), v > 1.0
            awake |= (v > floor) | (wait > leak)
        state.asleep[e] = not awake


@_inlined
def _fire(p: Program, state: _State) -> tuple[int, int]:
    """Reset the neurons above threshold and decode them. Count spikes and synaptic operations."""
    spikes = 0
    for word in range(len(state.fired_words)):
        if state.fired_words[word]:
            for k in range(8):  # without a branch, which would be mispredicted
                state.spiking[np.uint64(spikes)] = 8 * word + k
                spikes += state.fired[np.uint64(8 * word + k)]

    for i in range(p.registers - p.first_decoded):
        state.registers[np.uint64(p.first_decoded + i)] = 0.0
    synaptic_ops = 0
    for spike in range(spikes):
        i = state.spiking[spike]
        current = state.current[i]
        # The overshoot tells when in the step the neuron fired.
        state.refractory[i] = p.neurons.rest[i] * (current - state.voltage[i]) / (current - 1.0)
        state.voltage[i] = 0.0
        synaptic_ops += p.neurons.fan_out[i]
        for entry in range(p.decoders.starts[i], p.decoders.starts[i + 1]):
            state.registers[p.decoders.columns[entry]] += p.decoders.weights[entry]
    return spikes, synaptic_ops


@_inlined
def _read(p: Program, registers: Floats) -> int:
    """The outputs that are on, as bits, provided that all the others are off."""
    on, clear = 0, True
    for i in range(p.outputs):
        value = _row(p.probes, i, registers)
        on |= (value > p.on) << i
        clear &= (value > p.on) | (value < p.off)
    return on if clear else 0


@_inlined
def _record(probes: Sparse, state: _State, step: int, raster: Bytes, probed: Floats) -> None:
    for i in range(raster.shape[1]):
        raster[step, i] = state.fired[i]
    for i in range(probed.shape[1]):
        probed[step, i] = _row(probes, i, state.registers)


@_inlined
def _row(matrix: Sparse, row: int, registers: Floats) -> float:
    total = 0.0
    for entry in range(matrix.starts[row], matrix.starts[row + 1]):
        total += matrix.weights[entry] * registers[matrix.columns[entry]]
    return total
