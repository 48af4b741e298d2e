"""Networks of spiking neurons, defined and built by Nengo.

`NetworkEngine` makes an engine of any `nengo.Network`. Importing it does not import Nengo.
"""

from engines.spiking.adapter import NetworkEngine
from engines.spiking.readout import FirstSpikeReadout, GreatestReadout, Panel, ThresholdReadout

__all__ = ["FirstSpikeReadout", "GreatestReadout", "NetworkEngine", "Panel", "ThresholdReadout"]
