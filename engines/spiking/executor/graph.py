"""A built model's operators as one sparse matrix, and the few that are not linear.

element  one number in one of the model's signals; all elements share one numbering
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from nengo.builder import Model, Operator, Signal
from nengo.builder.operator import Copy, DotInc, ElementwiseInc, Reset, SparseDotInc, TimeUpdate
from nengo.builder.probe import SimProbe
from nengo.builder.processes import SimProcess
from scipy import sparse

from engines.spiking.multiplexer import Multiplexer
from engines.spiking.rig import Floats, Ints

Links = tuple[Ints, Ints, Floats]  # to, from, weight
Matrix = Any  # one of SciPy's sparse arrays, which have no type hints


class Graph:
    """Within a step, `elements = links @ elements + constants`, plus what `others` write."""

    def __init__(self, model: Model) -> None:
        self._starts: dict[Signal, int] = {}
        self._elements: dict[Signal, Ints] = {}
        self.size = 0
        self._written = {s.base for op in model.operators for s in op.sets + op.incs + op.updates}
        self.others: list[Operator] = []
        links = []
        for op in model.operators:
            if found := self._links(op):
                links.append(found)
                continue
            self.gather(op.all_signals)  # numbers their elements before the matrix is sized
            if type(op) not in (Reset, TimeUpdate, SimProbe):
                self.others.append(op)
        self.links = self.matrix(links)

        processes = [op for op in self.others if isinstance(op, SimProcess)]
        self.synapses = [op for op in processes if op.mode == "update"]
        self.multiplexers = [op for op in processes if isinstance(op.process, Multiplexer)]

        self.constants = np.zeros(self.size)
        for signal in self._starts.keys() - self._written:
            self.constants[self.elements(signal)] = signal.initial_value.ravel()
        for op in model.operators:
            if type(op) is Reset:
                self.constants[self.elements(op.dst)] = op.value

    def elements(self, signal: Signal) -> Ints:
        """The elements of a signal, which may be a view of another."""
        if signal in self._elements:
            return self._elements[signal]
        if signal.base not in self._starts:
            self._starts[signal.base] = self.size
            self.size += signal.base.size
        found = np.array([self._starts[signal.base] + signal.elemoffset])
        for length, stride in zip(signal.shape, signal.elemstrides, strict=True):
            found = np.add.outer(found, np.arange(length) * stride).ravel()
        self._elements[signal] = found
        return found

    def gather(self, signals: Iterable[Signal]) -> Ints:
        """The elements of several signals, end to end."""
        return np.concatenate([np.zeros(0, np.int64), *map(self.elements, signals)])

    def selector(self, elements: Ints) -> Matrix:
        """A row for each of these elements, with 1 in its column."""
        return sparse.eye_array(self.size, format="csr")[elements]

    def matrix(self, links: list[Links]) -> Matrix:
        """The links' weights, by the element that they go to and the one that they come from."""
        if not links:
            return sparse.csr_array((self.size, self.size))
        to, source, weight = map(np.concatenate, zip(*links, strict=True))
        matrix = sparse.csr_array((weight, (to, source)), shape=(self.size, self.size))
        matrix.eliminate_zeros()
        return matrix

    def _links(self, op: Operator) -> Links | None:
        """The links that an operator stands for, or None if it is not a fixed linear map."""
        if type(op) is Copy:
            to = self.elements(op.dst)[_index(op.dst_slice)]
            return to, self.elements(op.src)[_index(op.src_slice)], np.ones(len(to))
        if type(op) not in (ElementwiseInc, DotInc, SparseDotInc) or op.A.base in self._written:
            return None
        to, source, weights = self.elements(op.Y), self.elements(op.X), op.A.initial_value
        if type(op) is ElementwiseInc:
            source = np.broadcast_to(source.reshape(op.X.shape), op.Y.shape).ravel()
            return to, source, np.broadcast_to(weights, op.Y.shape).ravel()
        if not op.A.sparse:
            weights = weights.reshape(len(to), len(source))
        elif not sparse.issparse(weights):
            weights = weights.allocate()
        entries = sparse.coo_array(weights)
        return to[entries.row], source[entries.col], entries.data


def reach(feeds: Matrix, start: Matrix) -> Matrix:
    """For each row of elements in `start`, those and all that they feed, however indirectly."""
    reached = frontier = start
    while frontier.nnz:
        frontier = (frontier @ feeds) > reached
        reached = reached + frontier
    return reached


def _index(selection: Any) -> Any:
    return slice(None) if selection is None else np.asarray(selection)
