"""When to ask again, after a failure that was not the engine's own."""

from __future__ import annotations

from dataclasses import dataclass
from random import uniform
from time import monotonic

from harness.execution.workers.messages import Refusal

MOST_ATTEMPTS = 6  # at one board
LONGEST_PAUSE = 600.0  # seconds; an engine that is told to wait longer is left for a resume
_FIRST_PAUSE = 0.5  # seconds, doubled after each attempt
_MOST_WAITING = 8  # boards, or as many as the engine takes at once


def pause_after(attempts: int, refusal: Refusal) -> float:
    """Seconds to wait. The jitter keeps boards that failed together from returning together."""
    backoff = _FIRST_PAUSE * 2.0 ** (attempts - 1) * uniform(0.75, 1.25)
    return max(backoff, refusal.retry_after or 0)


@dataclass
class _Retry:
    """A board that has failed so far."""

    answers_at_first: int  # how many other boards had been answered when it first failed
    answers_at_last: int
    attempts: int = 0
    strikes: int = 0  # the attempts that count towards giving up
    due: float | None = None  # None while it is being asked


class Retries:
    """The turns of one job that wait for another attempt. Other turns go on meanwhile."""

    def __init__(self, concurrency: int) -> None:
        self._most_waiting = max(_MOST_WAITING, concurrency)
        self._retries: dict[int, _Retry] = {}  # by turn
        self._answers = 0
        self._paused_until = 0.0
        self._hopeless_in_a_row = 0  # turns given up with no answer at all since they first failed
        self.given_up = 0

    def __len__(self) -> int:
        return len(self._retries)

    @property
    def is_paused(self) -> bool:
        """Whether the other side has asked us to keep away."""
        return monotonic() < self._paused_until

    @property
    def is_full(self) -> bool:
        """Whether so many turns are failing that no new one should be tried."""
        return len(self) >= self._most_waiting

    @property
    def is_hopeless(self) -> bool:
        return self._hopeless_in_a_row >= _MOST_WAITING

    def next_due(self) -> int | None:
        now = monotonic()
        return next((t for t, r in self._retries.items() if r.due and r.due <= now), None)

    def take(self, turn: int) -> None:
        self._retries[turn].due = None

    def drop(self, turn: int) -> None:
        self._retries.pop(turn, None)

    def answered(self, turn: int) -> int:
        """How many attempts failed before this answer."""
        self._answers += 1
        self._hopeless_in_a_row = 0
        retry = self._retries.pop(turn, None)
        return retry.attempts if retry else 0

    def failed(self, turn: int, refusal: Refusal) -> None:
        retry = self._retries.setdefault(turn, _Retry(self._answers, self._answers))
        # Under a rate limit that lets other boards through, this one has only to wait its turn.
        is_queueing = refusal.retry_after is not None and self._answers > retry.answers_at_last
        retry.attempts += 1
        if refusal.made_progress:
            retry.strikes = 0
        elif not is_queueing:
            retry.strikes += 1
        retry.answers_at_last = self._answers
        retry.due = monotonic() + pause_after(retry.strikes, refusal)
        self._paused_until = max(self._paused_until, monotonic() + (refusal.retry_after or 0))
        if retry.strikes >= MOST_ATTEMPTS:
            del self._retries[turn]
            self.given_up += 1
            self._hopeless_in_a_row += self._answers == retry.answers_at_first
