"""What an engine's process reports once it is ready to play."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Setup:
    """One set-up of an engine."""

    seconds: float | None  # to load, set up and warm up; None if the job was suspended meanwhile
    batch_size: int
    runs_on: str
    versions: Mapping[str, str]
