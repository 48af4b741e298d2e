"""The counters that a network may report. docs/spiking.md defines each."""

from engines.counters import JOULES_PER_SYNAPTIC_OP, STANDARD_COUNTERS, CostCounter

COUNTERS = (
    STANDARD_COUNTERS["spikes"],
    CostCounter("multiply_accumulates", "MACs", "multiply-accumulates"),
    STANDARD_COUNTERS["neurons"],
    STANDARD_COUNTERS["simulated_ms"],
    # Where every neuron spikes. These three are priced in energy on neuromorphic chips.
    STANDARD_COUNTERS["synaptic_ops"],
    CostCounter("input_synaptic_ops", "Input ops", "operations", joules=JOULES_PER_SYNAPTIC_OP),
    STANDARD_COUNTERS["neuron_updates"],
    # Where some do not. Those chips' figures do not apply, so the same work has other names.
    CostCounter("accumulates", "ACs", "accumulates"),
    CostCounter("input_multiply_accumulates", "Input MACs", "multiply-accumulates"),
    STANDARD_COUNTERS["activation_sparsity"],
    STANDARD_COUNTERS["footprint_bytes"],
)
