"""What came of putting one board to an engine."""

import math
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple, Self


class Status(StrEnum):
    """What an answer amounts to. The harness decides it, never the engine."""

    OK = "ok"
    NO_MOVE = "no_move"
    ILLEGAL = "illegal"
    TIMEOUT = "timeout"
    ERROR = "error"


FAILURES = (Status.NO_MOVE, Status.ILLEGAL, Status.TIMEOUT, Status.ERROR)  # each scores 0
FAULTS = (Status.TIMEOUT, Status.ERROR)  # the engine gave no answer at all

LONGEST_TRANSCRIPT = 100_000  # characters
_SECTION_BREAK = re.compile(r"\n\n(?=\[(?:prompt|system|examples|thinking|reply|the server)\b)")
_SHORTEST_SECTION = 200  # characters


class Outcome(NamedTuple):
    """An engine's answer to one board, judged.

    Without weights, the candidates are tied, and the status is `ok` only if all are legal. With
    weights, it is `ok` if any is legal: an illegal candidate only wastes its weight. What the
    weights leave of 1 is the chance that the engine makes no move.
    """

    status: Status
    move: int | None = None  # drawn from the candidates; None if the weights drew no legal one
    candidates: tuple[int, ...] = ()  # ascending
    weights: tuple[float, ...] | None = None  # the probability of each candidate, above 0
    costs: Mapping[str, float] | None = None
    message: str | None = None  # why it failed; with weights, why a share of them is no move
    transcript: str | None = None
    seconds: float | None = None  # in a batch, this board's equal share of the time
    attempts: int = 1  # how often the board was asked

    def describe(self) -> str:
        """As in `2 6`, `2 (75%) 6 (25%)` or `illegal (cell 4 is taken)`."""
        if self.status is not Status.OK:
            return f"{self.status} ({self.message})" if self.message else str(self.status)
        if self.weights is None:
            return " ".join(map(str, self.candidates))
        pairs = zip(self.candidates, self.weights, strict=True)
        return " ".join(f"{cell} ({100 * weight:.4g}%)" for cell, weight in pairs)

    def contradicts(self, other: Self) -> bool:
        """A fault shows nothing, and weights may differ by the rounding of another machine."""
        if self.status in FAULTS or other.status in FAULTS:
            return False
        if (self.status, self.candidates) != (other.status, other.candidates):
            return True
        if self.weights is None or other.weights is None:
            return self.weights != other.weights
        pairs = zip(self.weights, other.weights, strict=True)
        return not all(math.isclose(a, b, abs_tol=1e-5) for a, b in pairs)


def shortened(transcript: str, limit: int = LONGEST_TRANSCRIPT) -> str:
    """Cut the middle out of each long section, which so keeps its heading and its last line."""
    if len(transcript) <= limit:
        return transcript
    sections = _SECTION_BREAK.split(transcript)
    share = max(limit // len(sections) - 2, _SHORTEST_SECTION)
    text = "\n\n".join(_without_middle(section, share) for section in sections)
    return _without_middle(text, max(limit, LONGEST_TRANSCRIPT))


def _without_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    kept = limit // 2 - 20
    return f"{text[:kept]}\n[{len(text) - 2 * kept:,} characters are left out]\n{text[-kept:]}"
