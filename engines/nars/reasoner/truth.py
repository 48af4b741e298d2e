"""Truth values, and the functions that give a conclusion's truth from its premises'."""

from typing import NamedTuple


class Truth(NamedTuple):
    """How far the evidence supports a statement."""

    frequency: float  # share of the evidence that is positive, 0 to 1
    confidence: float  # share of all future evidence already seen, 0 to below 1

    @property
    def expectation(self) -> float:
        return self.confidence * (self.frequency - 0.5) + 0.5
