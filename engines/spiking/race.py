"""The race: a neuron for each pattern fires once, in its time slot, and the first move wins."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import nengo
import numpy as np

from engines.spiking import parts
from engines.spiking.parts import detectors, membership, wire
from engines.spiking.patterns import Pattern, Priority, matching, priorities
from engines.spiking.rig import DT, Floats
from scenarios.game import STANDARD, Game

MEMORY = 0.1  # seconds for which a synapse holds on to a spike, as its time constant
SLOT_MS = 5  # between priorities; noise must shift a spike this far to change their order
BARRING_MS = 2  # the step in which neurons find the cells that cannot be played
KICK = 0.04  # the weight with which one spike lifts a neuron from rest to twice its threshold


def firing_ms(place: int) -> int:
    """The step in which the patterns of a priority fire, for places counted from 0."""
    return SLOT_MS * (place + 1)


class _Layer(NamedTuple):
    """Neurons whose spikes stand for cells."""

    ensemble: nengo.Ensemble
    cells: Floats  # by neuron and cell, 1 or 0

    def send(self, target: nengo.Node) -> None:
        wire(self.ensemble.neurons, target, self.cells.T)


class RaceNetwork(nengo.Network):  # type: ignore[misc]
    """Plays the first priority that has a match on a legal move, on any game.

    `input` takes the mover's marks and then the opponent's, as 1 or 0 for each cell. `output`
    jumps at the chosen cells, by 1 for each of their neurons, and fades. Each pattern has `copies`
    neurons, of which one is enough. `plies` keeps only win (1), and block (2), and fork (3). No
    weight or voltage is random.
    """

    def __init__(
        self,
        game: Game = STANDARD,
        copies: int = 3,
        plies: int | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(label="Race", seed=seed)
        self.priorities = priorities(game, plies)
        # A cell's own neurons have a part in far more decisions than a pattern's, so get spares.
        cell_copies = copies + copies // 3
        self._cell_of = np.eye(game.size).repeat(cell_copies, axis=0)
        self._proposers: dict[str, _Layer] = {}  # by priority

        with self:
            self.input = nengo.Node(size_in=2 * game.size, label="board")
            self.output = nengo.Node(size_in=game.size, label="move")
            self.one = nengo.Node([1], label="one")
            proposed = nengo.Node(size_in=game.size, label="proposed")
            barred = nengo.Node(size_in=game.size, label="barred")

            illegal = {"taken": [matching(game, {cell: "xo"}, [cell]) for cell in range(game.size)]}
            if game.gravity and (upper := range(game.size - game.columns)):
                illegal["floating"] = [matching(game, {n + game.columns: "."}, [n]) for n in upper]
            for label, patterns in illegal.items():
                self._detect(label, patterns, cell_copies, BARRING_MS).send(barred)

            unprompted_ms = np.full(game.size, np.inf)
            for place, priority in enumerate(self.priorities):
                name, ms = priority.name, firing_ms(place)
                if not priority.is_unconditional:
                    self._proposers[name] = self._detect(name, priority.patterns, copies, ms)
                if priority.not_below:
                    self._proposers[name] = self._relay(priority, ms, game.columns)
                if name in self._proposers:
                    self._proposers[name].send(proposed)
                else:  # it tests nothing, so its move neurons can fire by themselves
                    cells = sorted(priority.moves)
                    unprompted_ms[cells] = np.minimum(unprompted_ms[cells], ms + 1)

            self.moves = self._gate("moves", self._cell_of, unprompted_ms, proposed, barred)
            wire(self.moves.neurons, barred, 1 - self._cell_of.T)
            held = MEMORY * self._cell_of.T
            nengo.Connection(self.moves.neurons, self.output, transform=held, synapse=MEMORY)

    def winner(self, spikes: Mapping[nengo.Ensemble, Floats]) -> str | None:
        """The priority that set off the first move, from each ensemble's spikes by step."""
        steps, _ = spikes[self.moves].nonzero()
        if not len(steps):
            return None
        chosen = spikes[self.moves][steps[0]] @ self._cell_of
        for priority in self.priorities:
            if layer := self._proposers.get(priority.name):
                if spikes[layer.ensemble][steps[0] - 1] @ layer.cells @ chosen:
                    return priority.name
            elif chosen[sorted(priority.moves)].any():
                return priority.name
        return None

    def _detect(self, label: str, patterns: Sequence[Pattern], copies: int, ms: int) -> _Layer:
        """Add neurons that fire in step `ms` if their pattern matches."""
        weights = np.repeat([pattern.weights for pattern in patterns], copies, axis=0)
        thresholds = np.repeat([[pattern.threshold] for pattern in patterns], copies, axis=0)
        moves = membership([pattern.moves for pattern in patterns], self.output.size_in)
        ensemble = detectors(label, len(weights), ms)
        wire(self.input, ensemble.neurons, weights)
        wire(self.one, ensemble.neurons, -thresholds)
        return _Layer(ensemble, moves.repeat(copies, axis=0))

    def _relay(self, priority: Priority, ms: int, columns: int) -> _Layer:
        """Add neurons that pass on a priority's moves, but for those that lie below a veto."""
        size, name = self.output.size_in, priority.name
        offered, vetoed = nengo.Node(size_in=size), nengo.Node(size_in=size)
        for other in priority.not_below:
            ensemble, cells = self._proposers[other]
            _Layer(ensemble, cells @ np.eye(size, k=columns)).send(vetoed)
        if patterns := self._proposers.get(name):
            patterns.send(offered)
        cells = self._cell_of[self._cell_of[:, sorted(priority.moves)].any(axis=1)]
        unprompted_ms = np.full(size, np.inf if patterns else ms)
        return _Layer(self._gate(name, cells, unprompted_ms, offered, vetoed), cells)

    def _gate(
        self, label: str, cells: Floats, unprompted_ms: Floats, excite: nengo.Node, bar: nengo.Node
    ) -> nengo.Ensemble:
        """Add neurons for cells. Unless barred, each fires once excited, or else at its time."""
        bias = parts.current_to_fire_in(unprompted_ms[cells.argmax(axis=1)])
        ensemble = parts.single_spike_neurons(label, np.ones(len(bias)), bias)
        nengo.Connection(excite, ensemble.neurons, transform=KICK * cells, synapse=0)
        # One spike of inhibition outweighs all proposers together, even once faded to a quarter.
        rivals = sum(layer.ensemble.n_neurons for layer in self._proposers.values())
        inhibition = -4 * KICK * rivals * MEMORY / DT
        nengo.Connection(bar, ensemble.neurons, transform=inhibition * cells, synapse=MEMORY)
        return ensemble
