"""The batch executor's inner loop, compiled by numba.

register  one number that a step reads or writes, apart from the neurons' own
row       a weighted sum of registers

Boards run one after another, each only as long as it needs, with SIMD across the neurons. A
board's whole state then stays in the CPU's cache. Indices are unsigned so that numba does not
check them for wrap-around. There is no fast-math: every CPU rounds the same way.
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


class Program(NamedTuple):
    """A model as arrays. Registers: 1, stimulus, switched, drives, filters, decoded."""

    first_switched: int
    first_drive: int
    first_filter: int
    first_decoded: int
    registers: int

    switched: Sparse  # every row that a multiplexer can select
    schedule: Indices  # by step and switched register: the row selected
    drives: Sparse  # the values that the ensembles represent
    filters: Sparse  # each synapse's next value
    probes: Sparse  # the outputs, then the other probed values
    decoders: Sparse  # by neuron: what a spike adds to the decoded registers

    bias: Floats
    encoders: Floats
    spans: Indices  # rows of: register, first neuron, end neuron, first encoder
    kinds: Indices  # the first neuron of each run of like neurons, and then the end of the last
    leak: Floats  # by kind: exp(-dt / tau_rc)
    floor: Floats  # by kind: the lowest voltage
    rest: Floats  # by neuron: exp(tau_ref / tau_rc)
    voltage: Floats  # by neuron, at the start
    refractory: Floats  # by neuron, at the start: exp((refractory time left - dt) / tau_rc)
    fan_out: NDArray[np.int64]

    outputs: int
    on: float
    off: float
    hold: int


def _compiled(function: Function) -> Function:
    try:
        return cast("Function", numba.njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast("Function", numba.njit(error_model="numpy")(function))


def _inlined(function: Function) -> Function:
    return cast("Function", numba.njit(inline="always")(function))


@_inlined
def _row(matrix: Sparse, row: int, registers: Floats) -> float:
    total = 0.0
    for entry in range(matrix.starts[row], matrix.starts[row + 1]):
        total += matrix.weights[entry] * registers[matrix.columns[entry]]
    return total


@_compiled
def run(
    p: Program,
    stimuli: Floats,
    results: NDArray[np.int64],
    raster: Bytes,
    probed: Floats,
) -> None:
    """Write a row of `results` for each stimulus: cells as bits, steps, spikes, synaptic ops.

    If `raster` and `probed` have rows, they record each step of the last trial.
    """
    neurons = len(p.bias)
    registers = np.empty(p.registers)
    filtered = np.empty(p.first_decoded - p.first_filter)
    current, voltage, refractory = np.empty(neurons), np.empty(neurons), np.empty(neurons)
    fired = np.zeros((neurons + 7) // 8 * 8, np.uint8)
    words = fired.view(np.uint64)
    spiking = np.empty(len(fired) + 1, np.uint32)

    for trial in range(len(stimuli)):
        registers[:] = 0.0
        registers[0] = 1.0
        for i in range(neurons):
            voltage[i], refractory[i] = p.voltage[i], p.refractory[i]
        cells = held = steps = spikes = synaptic_ops = 0

        while held < p.hold and steps < len(p.schedule):
            if steps < stimuli.shape[1]:
                for i in range(stimuli.shape[2]):
                    registers[1 + i] = stimuli[trial, steps, i]
            for i in range(p.first_drive - p.first_switched):
                registers[p.first_switched + i] = _row(p.switched, p.schedule[steps, i], registers)
            for i in range(p.first_filter - p.first_drive):
                registers[p.first_drive + i] = _row(p.drives, i, registers)

            for i in range(neurons):
                current[i] = p.bias[i]
            for span in range(len(p.spans)):
                value = registers[p.spans[span, 0]]
                start, first = np.uint64(p.spans[span, 1]), np.uint64(p.spans[span, 3])
                for j in range(np.uint64(p.spans[span, 2]) - start):
                    current[start + j] += p.encoders[first + j] * value

            for kind in range(len(p.leak)):
                leak, floor = p.leak[kind], p.floor[kind]
                for j in range(np.uint64(p.kinds[kind]), np.uint64(p.kinds[kind + 1])):
                    wait = max(refractory[j] * leak, leak)
                    v = voltage[j] + (current[j] - voltage[j]) * (1.0 - min(wait, 1.0))
                    refractory[j] = wait
                    voltage[j] = max(v, floor)
                    fired[j] = v > 1.0

            count = np.uint64(0)
            for word in range(len(words)):
                if words[word]:
                    for k in range(8):
                        spiking[count] = 8 * word + k
                        count += np.uint64(fired[8 * word + k])
            for i in range(p.first_decoded, p.registers):
                registers[i] = 0.0
            for s in range(count):
                n = spiking[s]
                refractory[n] = p.rest[n] * (current[n] - voltage[n]) / (current[n] - 1.0)
                voltage[n] = 0.0
                synaptic_ops += p.fan_out[n]
                for entry in range(p.decoders.starts[n], p.decoders.starts[n + 1]):
                    registers[p.decoders.columns[entry]] += p.decoders.weights[entry]
            spikes += np.int64(count)

            on, unsettled = 0, False
            for i in range(p.outputs):
                value = _row(p.probes, i, registers)
                if value > p.on:
                    on |= 1 << i
                elif not value < p.off:
                    unsettled = True
            held = 0 if unsettled or not on else held + 1 if on == cells else 1
            cells = on
            if len(raster):
                for i in range(neurons):
                    raster[steps, i] = fired[i]
                for i in range(probed.shape[1]):
                    probed[steps, i] = _row(p.probes, i, registers)

            for i in range(len(filtered)):
                filtered[i] = _row(p.filters, i, registers)
            for i in range(len(filtered)):
                registers[p.first_filter + i] = filtered[i]
            steps += 1

        results[trial, 0] = cells if held == p.hold else 0
        results[trial, 1] = steps
        results[trial, 2] = spikes
        results[trial, 3] = synaptic_ops
