"""The full network: every line is watched at once, and a basal ganglia selects the rule."""

from collections.abc import Sequence

import nengo
import numpy as np

from engines.baselines import cell_ranks
from engines.spiking.parts import FAST, Thresholds, marks, scaled, wire
from engines.spiking.rig import Floats
from scenarios.board import STANDARD, Game


class FullNetwork(nengo.Network):  # type: ignore[misc]
    """Plays win, else block, else the best free cell, on any game.

    `input` takes the mover's marks and then the opponent's, as 1 or 0 for each cell. `output`
    rises to 1 at the chosen cell. `rules` names the actions of `basal_ganglia` and `thalamus`.
    """

    def __init__(self, game: Game = STANDARD, scale: float = 1, seed: int | None = None) -> None:
        super().__init__(label="Full network", seed=seed)
        ranks = cell_ranks(game)
        names = ["centre", "corner", "side"] if game == STANDARD else []
        self.rules = ["win", "block", *(names or (f"rank {n + 1}" for n in range(len(ranks))))]
        cells, rules, neurons = game.size, len(self.rules), scaled(50, scale)

        mine, theirs = marks(game)
        taken = mine + theirs
        lines = _membership(game.lines, cells)
        crossing = lines.sum(axis=0).max()
        # A proposal is one cell for one reason: to win there, to block there, or that it is free.
        wins, blocks, free = np.split(np.eye(3 * cells), 3)
        by_rule = np.vstack([wins.sum(0), blocks.sum(0), _membership(ranks, cells) @ free])

        with self:
            self.input = nengo.Node(size_in=2 * cells, label="board")

            # A side threatens a line when it holds all cells but one, and the other side none.
            self.threats = Thresholds("Threats", 2 * len(lines), neurons, offset=2 - game.k)
            lead = lines @ (mine - theirs)
            wire(self.input, self.threats.input, np.vstack([lead, -lead]))

            self.occupied = Thresholds("Occupied", cells, neurons)
            wire(self.input, self.occupied.input, taken)

            self.proposals = Thresholds("Proposals", 3 * cells, neurons, ceiling=crossing)
            through = np.hstack([wins.T @ lines.T, blocks.T @ lines.T])
            wire(self.threats.output, self.proposals.input, through)
            wire(self.occupied.output, self.proposals.input, -1.5 * crossing * (wins + blocks).T)
            # The slow synapse keeps free cells from being proposed before any threat is seen.
            vacant = nengo.Node(size_in=cells, label="vacant")
            wire(nengo.Node(np.ones(cells), label="one"), vacant)
            wire(self.input, vacant, -taken)
            nengo.Connection(vacant, self.proposals.input, transform=free.T, synapse=0.01)

            self.conditions = Thresholds(
                "Conditions", rules, neurons, ceiling=max(map(len, ranks)), rates=FAST
            )
            wire(self.proposals.output, self.conditions.input, by_rule)

            self.basal_ganglia = nengo.networks.BasalGanglia(
                rules, scaled(160, scale), label="Basal ganglia"
            )
            self.thalamus = nengo.networks.Thalamus(rules, scaled(100, scale))
            wire(self.conditions.output, self.basal_ganglia.input, np.linspace(1.3, 0.45, rules))
            nengo.Connection(self.basal_ganglia.output, self.thalamus.input)

            # A proposal passes only while the thalamus releases its rule.
            self.gates = Thresholds("Gates", 3 * cells, neurons, offset=-1)
            wire(self.proposals.output, self.gates.input)
            nengo.Connection(self.thalamus.output, self.gates.input, transform=by_rule.T)

            # Each cell inhibits the higher ones, which breaks ties.
            self.motor = Thresholds("Motor", cells, neurons)
            rivalry = np.eye(cells) - 2 * np.tri(cells, k=-1)
            wire(self.gates.output, self.motor.input, rivalry @ (wins + blocks + free))
            self.output = self.motor.output


def _membership(groups: Sequence[Sequence[int]], cells: int) -> Floats:
    """A row for each group, with 1 at its cells."""
    return np.array([[cell in group for cell in range(cells)] for group in groups], np.float64)
