"""What all the engines of a run share."""

from typing import NamedTuple


class Header(NamedTuple):
    """The game, the positions and the seed of a run."""

    game: str
    suite: str  # a suite's name, or a file's
    positions: int
    digest: str  # of the positions and their order
    is_sample: bool  # whether they were drawn at random from a larger suite
    seed: int  # the first seed; it also draws the samples
    latency_sample: int  # how many positions are timed
    is_file: bool = False  # whether the positions are the user's own
