"""The defaults and bounds of a run, which the command line and the Python API share."""

from dataclasses import dataclass

from scenarios.board import InputError

MAX_FAILURES = 20  # faults in a row that stop an engine
LATENCY_SAMPLE = 100  # positions
EXAMPLES = 300  # boards that Hypothesis draws for one property
MAX_SEED = 2**32 - 1  # the largest that NumPy and Nengo take
MAX_SEEDS = 10_000
MAX_JOBS = 1024
MAX_TIMEOUT = 1e6  # seconds


@dataclass(frozen=True, slots=True)
class Limits:
    timeout: float = 30.0  # seconds for one board
    setup_timeout: float = 300.0  # seconds to load an engine, and again to set it up
    memory: int | None = None  # MiB resident in one engine process and its descendants

    def __post_init__(self) -> None:
        if not (0 < self.timeout <= MAX_TIMEOUT and 0 < self.setup_timeout <= MAX_TIMEOUT):
            raise InputError(f"A timeout must be above 0 and at most {MAX_TIMEOUT:,.0f} seconds.")
