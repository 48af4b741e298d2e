"""How far a run has come, and how long all of it still has to go."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from time import monotonic

from harness.execution.entrant import Entrant
from harness.execution.schedule import Job

logger = logging.getLogger(__name__)

_EVERY = 0.2  # seconds


class Progress:
    """Logs records with the attribute `progress`, the share of the stage that is done."""

    def __init__(self, jobs: Sequence[Job], boards_to_time: dict[Entrant, int]) -> None:
        self._jobs = jobs
        self.boards_to_time = boards_to_time  # kept up to date by whoever times them
        self._stage, self._done, self._total = "", 0, 0
        self._logged = 0.0

    def begin(self, stage: str, total: int) -> None:
        self._stage, self._done, self._total = stage, 0, total

    def advance(self, count: int, label: str, slots: int) -> None:
        self._done += count
        if self._total and (self._done == self._total or monotonic() - self._logged > _EVERY):
            self._logged = monotonic()
            share = self._done / self._total
            logger.info(
                f"{self._stage} {self._done:,} of {self._total:,} ({int(100 * share)}%); "
                f"{self._time_left(slots)}; {label}",
                extra={"progress": share},
            )

    def _time_left(self, slots: int) -> str:
        """Deciding, which the workers share, and then timing, which one does alone."""
        seconds, unseen = 0.0, set()
        for job in self._jobs:
            engine, turns = job.entrant, job.turns_left
            if turns and engine.seconds_per_board is None:
                unseen.add(engine)
            elif turns:
                setup = 0 if job.requests_out else engine.setup_seconds
                thinking = turns * (engine.seconds_per_board or 0)
                seconds += (setup + thinking) / (engine.traits.concurrency or slots)
        for engine, boards in self.boards_to_time.items():
            if boards and not engine.is_stopped:
                seconds += engine.setup_seconds + boards * (engine.seconds_per_board or 0)
        if unseen:
            engines = counted(len(unseen), "engine")
            return f"at least {_duration(seconds)} left, with {engines} yet to start"
        return f"about {_duration(seconds)} left"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
