"""Your own Nengo network as an engine: `noughts run -e examples/network.py:Network`."""

import nengo
import numpy as np

from noughts.spiking import NetworkEngine


class Network(NetworkEngine):
    """Takes the middle cell if it is free, and otherwise any free cell."""

    def build(self, game):
        cells, middle = game.size, game.size // 2
        taken = np.hstack([np.eye(cells), np.eye(cells)])  # the mover's marks plus the opponent's
        rivalry = np.eye(cells)
        rivalry[np.arange(cells) != middle, middle] = -2

        with nengo.Network() as network:
            network.input = nengo.Node(size_in=2 * cells)
            network.output = nengo.Node(size_in=cells)
            free = nengo.networks.EnsembleArray(50, cells, label="Free")
            wanted = nengo.networks.EnsembleArray(50, cells, label="Wanted")
            nengo.Connection(nengo.Node(np.ones(cells)), free.input)
            nengo.Connection(network.input, free.input, transform=-taken)
            nengo.Connection(free.output, wanted.input, transform=rivalry)
            nengo.Connection(wanted.output, network.output, synapse=0.01)
        return network
