"""Which models the batch executor can run, and what to change in the others."""

from collections.abc import Iterator
from typing import Any

import nengo
import numpy as np
from nengo.builder import Operator
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import SimPyFunc
from nengo.builder.processes import SimProcess
from nengo.transforms import NoTransform
from nengo.utils.functions import function_name
from scipy.sparse import csgraph

from engines.spiking.executor.circuit import Kind
from engines.spiking.executor.graph import Graph
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.rig import DT, Rig

# A subclass may step differently, so these types must be met exactly.
NEURON_KINDS = {
    nengo.LIF: Kind.LIF,
    nengo.AdaptiveLIF: Kind.LIF,
    nengo.SpikingRectifiedLinear: Kind.SPIKING_RELU,
    nengo.LIFRate: Kind.LIF_RATE,
    nengo.RectifiedLinear: Kind.RELU,
}
TRANSFORMS = (NoTransform, nengo.Dense, nengo.Sparse)


Obstacle = tuple[str, str, str]  # a part of the model, its fault, and the remedy


class UnsupportedModel(Exception):
    """The batch executor cannot run this model. The message names each part and its remedy."""

    def __init__(self, *obstacles: Obstacle) -> None:
        parts: dict[tuple[str, str], list[str]] = {}
        for part, fault, remedy in obstacles:
            parts.setdefault((fault, remedy), []).append(part)
        sentences = []
        for (fault, remedy), (first, *rest) in parts.items():
            others = f" (and {len(rest)} more)" if rest else ""
            sentences.append(f"{first[0].upper()}{first[1:]}{others} {fault}: {remedy}.")
        super().__init__(" ".join(sentences))


LOOP = ("a loop of connections", "has no synapse", "give one of them a synapse")


def require_supported(rig: Rig, graph: Graph) -> None:
    """Raise `UnsupportedModel` for a part that the kernel has no code for."""
    if obstacles := list(_obstacles(rig)):
        raise UnsupportedModel(*obstacles)
    # An extension of Nengo may build a familiar part in a way of its own.
    for op in graph.others:
        if not _is_known(op, rig):
            fault = f"needs the operator {type(op).__name__}"
            raise UnsupportedModel(("the model", fault, "build it from Nengo's own parts"))
    components, _ = csgraph.connected_components(graph.links, connection="strong")
    if components < graph.size or graph.links.diagonal().any():
        raise UnsupportedModel(LOOP)


def _obstacles(rig: Rig) -> Iterator[Obstacle]:
    if nengo.rc.float_dtype != np.float64:
        yield ("Nengo", f"is set to {nengo.rc.float_dtype}", "set its precision to 64 bits")
    for part in rig.network.all_objects:
        for fault, remedy in _faults(part):
            yield (_name(part), fault, remedy)


def _faults(part: Any) -> Iterator[tuple[str, str]]:
    """Each fault of one of a network's objects, with its remedy."""
    if isinstance(part, nengo.Ensemble):
        yield from _ensemble_faults(part)
    elif isinstance(part, nengo.Connection):
        yield from _connection_faults(part)
    elif isinstance(part, nengo.Node):
        remedy = "use a constant, or a connection's transform"
        if callable(part.output):
            yield f"calls the Python function {function_name(part.output)}", remedy
        elif isinstance(part.output, nengo.Process) and type(part.output) is not Multiplexer:
            yield f"runs the process {type(part.output).__name__}", remedy
    synapse = getattr(part, "synapse", None)  # of a connection or a probe
    if synapse is not None and not _is_linear_filter(synapse):
        yield f"has a {type(synapse).__name__} synapse", "use Lowpass, Alpha or LinearFilter"


def _ensemble_faults(ensemble: nengo.Ensemble) -> Iterator[tuple[str, str]]:
    neurons = ensemble.neuron_type
    kind = NEURON_KINDS.get(type(neurons))
    if kind is None and not isinstance(neurons, nengo.Direct):
        *most, last = (supported.__name__ for supported in NEURON_KINDS)
        yield f"has {type(neurons).__name__} neurons", f"use {', '.join(most)} or {last}"
    # The kernel keeps times as exponentials, which must stay within a float's range and precision.
    if kind is Kind.LIF and neurons.tau_rc < (shortest := max(DT, neurons.tau_ref / 100)):
        yield f"has tau_rc={neurons.tau_rc}", f"make it at least {shortest:g}"
    if ensemble.noise is not None:
        yield f"has {type(ensemble.noise).__name__} noise", "use the engine's option noise"


def _connection_faults(connection: nengo.Connection) -> Iterator[tuple[str, str]]:
    if connection.learning_rule_type:
        yield "has a learning rule", "train first, and connect with the learned weights"
    if type(connection.transform) not in TRANSFORMS:
        yield f"has a {type(connection.transform).__name__} transform", "use Dense or Sparse"
    pre = connection.pre_obj
    is_decoded = isinstance(pre, nengo.Ensemble) and not isinstance(pre.neuron_type, nengo.Direct)
    if callable(connection.function) and not is_decoded:
        fault = f"calls the Python function {function_name(connection.function)}"
        yield fault, "decode the function from neurons, or use a transform"


def _is_linear_filter(synapse: Any) -> bool:
    """Whether it is a `LinearFilter`, or a subclass that only chooses the coefficients."""
    return isinstance(synapse, nengo.LinearFilter) and all(
        getattr(type(synapse), method) is getattr(nengo.LinearFilter, method)
        for method in ("make_state", "make_step")
    )


def _is_known(op: Operator, rig: Rig) -> bool:
    if type(op) is SimNeurons:
        return type(op.neurons) in NEURON_KINDS
    if type(op) is SimProcess:
        if op.mode == "update":
            return _is_linear_filter(op.process)
        return op.mode == "set" and type(op.process) is Multiplexer
    return type(op) is SimPyFunc and op.fn is rig.feed.output


def _name(part: Any) -> str:
    """An object as its author would know it. Nengo's own names hold memory addresses."""
    if isinstance(part, nengo.ensemble.Neurons):
        return _name(part.ensemble)
    kind = type(part).__name__.lower()
    if label := getattr(part, "label", None):
        return f'{kind} "{label}"'
    if isinstance(part, nengo.Connection):
        return f"the connection from {_name(part.pre_obj)} to {_name(part.post_obj)}"
    if isinstance(part, nengo.Probe):
        return f"the probe on {_name(part.obj)}"
    if isinstance(part, nengo.Ensemble):
        return f"an unlabelled ensemble of {part.n_neurons} neurons"
    return f"an unlabelled {kind}"
