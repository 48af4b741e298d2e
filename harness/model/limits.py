"""The defaults and bounds of a run, which the command line and the Python API share."""

from dataclasses import dataclass, replace
from typing import Self

TIMEOUT = 30.0  # seconds for one board, unless the user or the engine says otherwise
SETUP_TIMEOUT = 300.0  # seconds
MAX_FAILURES = 20  # faults in a row that stop an engine
LATENCY_SAMPLE = 100  # positions
EXAMPLES = 300  # boards that Hypothesis draws for one property
COSTLY_EXAMPLES = 10  # the same, for an engine that is costly to ask
MAX_SEED = 2**32 - 1  # the largest that NumPy and Nengo take
MAX_SEEDS = 10_000
MAX_JOBS = 1024
MAX_TIMEOUT = 1e6  # seconds


@dataclass(frozen=True, slots=True)
class Limits:
    """What one engine may use."""

    timeout: float | None = None  # seconds for one board; None leaves it to the engine's traits
    setup_timeout: float = SETUP_TIMEOUT  # seconds to load an engine, and again to set it up
    memory: int | None = None  # MiB resident in one engine process and its descendants

    @property
    def board_seconds(self) -> float:
        return TIMEOUT if self.timeout is None else self.timeout

    def settled(self, engines_timeout: float | None) -> Self:
        """With the time for a board fixed: the user's, or else the engine's, or else ours."""
        if self.timeout is not None:
            return self
        return replace(self, timeout=min(engines_timeout or TIMEOUT, MAX_TIMEOUT))


def over_memory(limit: int) -> str:
    return f"the engine passed the memory limit of {limit} MiB"
