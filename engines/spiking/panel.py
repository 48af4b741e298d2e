"""What a network asks `explain` to draw."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import nengo


class Panel(NamedTuple):
    """A signal inside the network that `explain` draws over time."""

    title: str
    source: "nengo.Node"  # or anything else that Nengo can probe
    labels: Sequence[str]  # one for each dimension
    synapse: float | None = 0.005  # seconds of smoothing
