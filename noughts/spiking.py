"""What makes an engine of a Nengo network."""

from engines.spiking import *  # noqa: F403
from engines.spiking import __all__ as __all__
