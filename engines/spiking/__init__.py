"""Networks of spiking neurons, defined and built by Nengo.

`NetworkEngine` makes an engine of any `nengo.Network`. Importing it does not import Nengo.
"""

from engines.spiking.adapter import NetworkEngine, Panel

__all__ = ["NetworkEngine", "Panel"]
