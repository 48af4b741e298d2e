"""What `explain` shows of a trial. A network adds panels; `evidence` and `figure` do the rest."""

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
