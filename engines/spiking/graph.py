"""A built model's operators as one sparse matrix, and the few that are not linear.

element  one number in one of the model's signals; all elements share one numbering
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from nengo.builder import Model, Operator, Signal
from nengo.builder.operator import Copy, DotInc, ElementwiseInc, Reset, SparseDotInc, TimeUpdate
from nengo.builder.probe import SimProbe
from scipy import sparse

from engines.spiking.rig import Floats, Ints

Links = tuple[Ints, Ints, Floats]  # to, from, weight


class Graph:
    """Within a step, `elements = links @ elements + constants`, plus what `others` write."""

    def __init__(self, model: Model) -> None:
        self._starts: dict[Signal, int] = {}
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

        self.constants = np.zeros(self.size)
        for signal in self._starts.keys() - self._written:
            self.constants[self.elements(signal)] = signal.initial_value.ravel()
        for op in model.operators:
            if type(op) is Reset:
                self.constants[self.elements(op.dst)] = op.value

    def elements(self, signal: Signal) -> Ints:
        """The elements of a signal, which may be a view of another."""
        if signal.base not in self._starts:
            self._starts[signal.base] = self.size
            self.size += signal.base.size
        found = np.array([self._starts[signal.base] + signal.elemoffset])
        for length, stride in zip(signal.shape, signal.elemstrides, strict=True):
            found = np.add.outer(found, np.arange(length) * stride).ravel()
        return found

    def gather(self, signals: Iterable[Signal]) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *map(self.elements, signals)])

    def matrix(self, links: list[Links]) -> Any:
        to, source, weight = map(np.concatenate, zip(*links, strict=True))
        matrix = sparse.csr_array((weight, (to, source)), shape=(self.size, self.size))
        matrix.eliminate_zeros()
        return matrix

    def _links(self, op: Operator) -> Links | None:
        if type(op) is Copy:
            to = self.elements(op.dst)[_index(op.dst_slice)]
            return to, self.elements(op.src)[_index(op.src_slice)], np.ones(len(to))
        if type(op) not in (ElementwiseInc, DotInc, SparseDotInc) or op.A.base in self._written:
            return None
        to, source, weights = self.elements(op.Y), self.elements(op.X), op.A.initial_value
        if type(op) is ElementwiseInc:
            source = np.broadcast_to(source.reshape(op.X.shape), op.Y.shape).ravel()
            return to, source, np.broadcast_to(weights, op.Y.shape).ravel()
        if op.A.sparse:
            weights = sparse.coo_array(weights if sparse.issparse(weights) else weights.allocate())
            return to[weights.row], source[weights.col], weights.data
        return to.repeat(len(source)), np.tile(source, len(to)), weights.ravel()


def _index(selection: Any) -> Any:
    return slice(None) if selection is None else np.asarray(selection)
