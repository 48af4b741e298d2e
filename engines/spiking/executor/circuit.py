"""A built model as plain arrays: what the compiler makes and the kernel runs.

register  one number that a step reads or writes, apart from the neurons' own
row       a weighted sum of registers
drive     a register that holds one dimension of an ensemble's input
span      the weights between one register and a run of one ensemble's neurons
plain     an ensemble of `nengo.LIF` neurons that hears other neurons only through synapses

Ensembles are numbered in the order in which they are stepped, the plain ones first. An array that
is called `starts` has one more entry at its end. Indices are unsigned, so that numba does not check
them for wrap-around.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.spiking.readout import Levels
from engines.spiking.rig import Floats, Ints

Indices = NDArray[np.uint32]

WIDE = 8  # the number of weights from which a neuron's decoders are worth adding with SIMD


class Kind(IntEnum):
    """How a neuron turns its current into output."""

    LIF = 0  # with or without adaptation
    SPIKING_RELU = 1
    LIF_RATE = 2
    RELU = 3


class SparseRows(NamedTuple):
    """A matrix in compressed sparse rows."""

    starts: Indices
    columns: Indices
    weights: Floats


class Spans(NamedTuple):
    """Dense weights between registers and neurons."""

    starts: Indices  # by ensemble: its first span
    registers: Indices  # by span
    first_neurons: Indices  # by span
    weight_starts: Indices  # by span: its first weight
    weights: Floats


class Encoding(NamedTuple):
    """How registers become currents. Most ensembles read just one, which is called their lead."""

    bias: Floats  # by neuron
    leads: Indices  # by ensemble
    lead_weights: Floats  # by neuron
    spans: Spans  # from any further registers
    quiet: Floats  # by ensemble: the lowest and highest value of its lead that cannot wake it


class Neurons(NamedTuple):
    """Constants and initial state. Times are exponentials, so that a step needs no exp or log."""

    starts: Indices  # by ensemble: its first neuron
    plain_ensembles: int
    leak: Floats  # by ensemble: exp(-dt / tau_rc)
    floor: Floats  # by ensemble: the lowest voltage
    rest: Floats  # by neuron: exp(tau_ref / tau_rc)
    voltage: Floats  # by neuron
    refractory: Floats  # by neuron: exp((refractory time left - dt) / tau_rc)
    fan_out: Ints  # by neuron: the synapses that its output reaches


class OtherNeurons(NamedTuple):
    """What only the ensembles that are not plain need."""

    dt: float
    kinds: Ints  # by ensemble
    drive_starts: Indices  # by ensemble: its first drive
    amplitude: Floats  # by ensemble
    tau_rc: Floats  # by ensemble
    tau_ref: Floats  # by ensemble
    adaptation_rate: Floats  # by ensemble: dt / tau_n
    adaptation_target: Floats  # by ensemble: what the adaptation tends to in a step with a spike
    adaptation: Floats  # by neuron
    is_narrow: NDArray[np.bool_]  # by ensemble: it has rate neurons, and its decoders are not wide
    narrow_decoders: Spans  # the decoders of those ensembles, laid out for dot products


class Circuit(NamedTuple):
    """The registers are, in order: 1, the stimulus, switched, drives, filters, decoded."""

    first_switched: int
    first_drive: int
    first_filter: int
    first_decoded: int
    registers: int

    switched: SparseRows  # every row that a multiplexer can select
    schedule: Indices  # by step and switched register: the row selected
    drives: SparseRows
    plain_drives: int
    encoding: Encoding
    neurons: Neurons
    decoders: SparseRows  # by neuron: what a spike, or a rate of 1, adds to the decoded registers
    filters: SparseRows  # the next value of each synapse's output and state
    probes: SparseRows  # the outputs, then the other probed values
    levels: Levels


class CircuitState(NamedTuple):
    """All that changes in a trial."""

    registers: Floats
    filtered: Floats  # the filters' next values
    asleep: NDArray[np.uint8]  # by ensemble: 1 if no neuron is above its floor or refractory
    current: Floats
    voltage: Floats
    refractory: Floats
    adaptation: Floats
    output: Floats  # of a neuron that is not plain: its spikes in this step, or its rate
    fired: NDArray[np.uint8]  # by neuron, padded to whole words
    fired_words: NDArray[np.uint64]  # the same memory
    firing_words: Indices  # the words that are not 0
    firing: Indices  # the neurons that fired


class Trials(NamedTuple):
    """What came of a batch of trials, by trial. Both back ends fill it in."""

    cells: NDArray[np.uint64]  # as a mask: the outputs that settled; 0 if none did
    steps: Ints
    spikes: Floats
    synaptic_ops: Floats  # set off by spikes
    rate_ops: Floats  # set off by rates
    active: Floats  # outputs of neurons that were not zero
    peaks: Floats  # by trial and cell
    last_sums: Floats  # by trial and cell, over the readout's span before the time limit

    @classmethod
    def allocate(cls, trials: int, cells: int) -> "Trials":
        return cls(
            cells=np.zeros(trials, np.uint64),
            steps=np.zeros(trials, np.int64),
            spikes=np.zeros(trials),
            synaptic_ops=np.zeros(trials),
            rate_ops=np.zeros(trials),
            active=np.zeros(trials),
            peaks=np.full((trials, cells), -np.inf),
            last_sums=np.zeros((trials, cells)),
        )
