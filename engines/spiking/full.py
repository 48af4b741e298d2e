"""The full network: every line is watched at once, and a basal ganglia selects the priority."""

import nengo
import numpy as np

from engines.baselines import cell_ranks
from engines.spiking.parts import FAST, Thresholds, marks, membership, scaled, wire
from engines.spiking.rig import Floats
from scenarios.game import STANDARD, Game

MOST_TOLD_APART = 6  # evenly spaced utilities, by Nengo's basal ganglia


class FullNetwork(nengo.Network):  # type: ignore[misc]
    """Plays win, else block, else the best free cell, on any game.

    `input` takes the mover's marks and then the opponent's, as 1 or 0 for each cell. `output`
    rises to 1 at the chosen cell. `actions` names the dimensions of `basal_ganglia` and `thalamus`.
    """

    def __init__(self, game: Game = STANDARD, scale: float = 1, seed: int | None = None) -> None:
        super().__init__(label="Full network", seed=seed)
        ranks = cell_ranks(game)
        if game == STANDARD:
            rank_names = ["centre", "corner", "side"]
        else:
            rank_names = [f"rank {rank + 1}" for rank in range(len(ranks))]
        self.actions = ["win", "block", *rank_names]
        cells, actions, neurons = game.size, len(self.actions), scaled(50, scale)

        mine, theirs = marks(game)
        taken = mine + theirs
        lines = membership(game.lines, cells)
        crossing = lines.sum(axis=0).max()
        # A proposal is one cell for one reason: to win there, to block there, or that it is free.
        wins, blocks, free = np.split(np.eye(3 * cells), 3)
        by_action = np.vstack([wins.sum(0), blocks.sum(0), membership(ranks, cells) @ free])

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
                "Conditions", actions, neurons, ceiling=max(map(len, ranks)), rates=FAST
            )
            wire(self.proposals.output, self.conditions.input, by_action)

            self.basal_ganglia = nengo.networks.BasalGanglia(
                actions, scaled(160, scale), label="Basal ganglia"
            )
            self.thalamus = nengo.networks.Thalamus(actions, scaled(100, scale))
            wire(self.conditions.output, self.basal_ganglia.input, _utilities(actions))
            nengo.Connection(self.basal_ganglia.output, self.thalamus.input)

            # A proposal passes only while the thalamus releases its action.
            self.gates = Thresholds("Gates", 3 * cells, neurons, offset=-1)
            wire(self.proposals.output, self.gates.input)
            nengo.Connection(self.thalamus.output, self.gates.input, transform=by_action.T)

            # Each cell inhibits the higher ones, which breaks ties.
            self.motor = Thresholds("Motor", cells, neurons)
            rivalry = np.eye(cells) - 2 * np.tri(cells, k=-1)
            wire(self.gates.output, self.motor.input, rivalry @ (wins + blocks + free))
            self.output = self.motor.output


def _utilities(actions: int) -> Floats:
    """The weights from the conditions to the basal ganglia: earlier actions are worth more."""
    utilities, step = np.linspace(1.3, 0.45, actions, retstep=True)
    if actions <= MOST_TOLD_APART:
        return utilities
    # Each action that applies also takes from the next, which widens the winner's lead.
    return np.diag(utilities) + 2 * step * np.eye(actions, k=-1)
