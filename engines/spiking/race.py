"""The race: a neuron for each pattern fires once, in its time slot, and the first move wins."""

from collections.abc import Mapping, Sequence

import nengo
import numpy as np

from engines.spiking.parts import (
    current_to_fire_in,
    detectors,
    membership,
    single_spike_neurons,
    wire,
)
from engines.spiking.patterns import Pattern, matching, priorities
from engines.spiking.rig import DT, Floats
from scenarios.game import STANDARD, Game

MEMORY = 0.1  # seconds for which a synapse holds on to a spike, as its time constant
SLOT_MS = 5  # between priorities; noise must shift a spike this far to change their order
TAKEN_MS = 2  # the step in which the neurons of taken cells fire
KICK = 0.04  # the weight with which one spike lifts a neuron from rest to twice its threshold


def firing_ms(place: int) -> int:
    """The step in which the patterns of a priority fire, for places counted from 0."""
    return SLOT_MS * (place + 1)


class RaceNetwork(nengo.Network):  # type: ignore[misc]
    """Plays the first priority that has a match on an empty cell, on any game.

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
        self.copies = copies
        # A cell's own neurons have a part in far more decisions than a pattern's, so get spares.
        self.cell_copies = copies + copies // 3
        cell_of = np.eye(game.size).repeat(self.cell_copies, axis=0)  # by move neuron and cell

        with self:
            self.input = nengo.Node(size_in=2 * game.size, label="board")
            self.output = nengo.Node(size_in=game.size, label="move")
            self.one = nengo.Node([1], label="one")
            proposed = nengo.Node(size_in=game.size, label="proposed")
            barred = nengo.Node(size_in=game.size, label="barred")

            taken = [matching(game, {cell: "xo"}, [cell]) for cell in range(game.size)]
            self.taken = self._detect("taken", taken, self.cell_copies, TAKEN_MS, barred)

            # A priority that tests nothing needs no neurons: its move neurons fire by themselves.
            self.detectors: dict[str, nengo.Ensemble] = {}
            unprompted_ms = np.full(game.size, np.inf)
            for place, priority in enumerate(self.priorities):
                if priority.is_unconditional:
                    cells = sorted(priority.moves)
                    unprompted_ms[cells] = np.minimum(unprompted_ms[cells], firing_ms(place) + 1)
                else:
                    self.detectors[priority.name] = self._detect(
                        priority.name, priority.patterns, copies, firing_ms(place), proposed
                    )

            bias = current_to_fire_in(cell_of @ unprompted_ms)
            self.moves = single_spike_neurons("moves", np.ones(len(bias)), bias)
            nengo.Connection(proposed, self.moves.neurons, transform=KICK * cell_of, synapse=0)

            # One spike of inhibition outweighs all pattern neurons together, even once it has
            # faded to a quarter.
            rivals = sum(ensemble.n_neurons for ensemble in self.detectors.values())
            inhibition = -4 * KICK * rivals * MEMORY / DT
            wire(self.moves.neurons, barred, 1 - cell_of.T)
            nengo.Connection(
                barred, self.moves.neurons, transform=inhibition * cell_of, synapse=MEMORY
            )
            nengo.Connection(
                self.moves.neurons, self.output, transform=MEMORY * cell_of.T, synapse=MEMORY
            )

    def winner(self, spikes: Mapping[nengo.Ensemble, Floats]) -> str | None:
        """The priority that set off the first move, from each ensemble's spikes by step."""
        steps, neurons = spikes[self.moves].nonzero()
        if not len(steps):
            return None
        cells = set((neurons[steps == steps[0]] // self.cell_copies).tolist())
        for priority in self.priorities:
            if priority.is_unconditional:
                matched = list(priority.patterns)
            else:
                fired = spikes[self.detectors[priority.name]][steps[0] - 1].nonzero()[0]
                matched = [priority.patterns[neuron // self.copies] for neuron in fired]
            if any(pattern.moves & cells for pattern in matched):
                return priority.name
        return None

    def _detect(
        self, label: str, patterns: Sequence[Pattern], copies: int, ms: int, target: nengo.Node
    ) -> nengo.Ensemble:
        """Add neurons that fire in step `ms` if their pattern matches, to its moves in `target`."""
        weights = np.repeat([pattern.weights for pattern in patterns], copies, axis=0)
        thresholds = np.repeat([[pattern.threshold] for pattern in patterns], copies, axis=0)
        moves = membership([pattern.moves for pattern in patterns], target.size_in)
        ensemble = detectors(label, len(weights), ms)
        wire(self.input, ensemble.neurons, weights)
        wire(self.one, ensemble.neurons, -thresholds)
        wire(ensemble.neurons, target, moves.repeat(copies, axis=0).T)
        return ensemble
