"""What is read from a network: its move, and signals to draw. No readout sees the board."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

NEGLIGIBLE = 1e-9  # outputs that differ by less are taken to be equal, but for rounding


class Panel(NamedTuple):
    """A signal inside the network that `explain` draws over time."""

    title: str
    source: Any  # a node, or anything else that Nengo can probe
    labels: Sequence[str]  # one for each dimension
    synapse: float | None = 0.005  # seconds of smoothing


class Levels(NamedTuple):
    """A trial ends once the same outputs have stayed above `on`, and the rest below `off`."""

    on: float
    off: float
    steps: int  # how long; also the span over which an output is averaged into a score


class Readout:
    """When a trial ends, and with which cells."""

    levels: Levels  # what ends a trial before its time limit
    requirement: str  # what a move needs, in words

    def at_time_limit(self, means: Sequence[float]) -> tuple[int, ...]:
        """The candidates of a trial that ran to its end, given its outputs' last means."""
        return ()

    def why_no_move(self, ms: int, peaks: Sequence[float], means: Sequence[float]) -> str:
        """Say how near the outputs came to a move."""
        peak = max(peaks)
        if abs(peak) < NEGLIGIBLE:
            seen = "no output rose above 0"
        else:
            seen = f"the outputs peaked at {peak:.3g} (cell {_greatest(peaks)[0]})"
        on, off, _ = self.levels
        if between := [cell for cell, mean in enumerate(means) if off <= mean <= on]:
            seen += f" and cell {between[0]} ended at {means[between[0]]:.3g}"
        return f"in {ms} ms {seen}, but a move needs {self.requirement}"


class ThresholdReadout(Readout):
    """The cells above `on`, once they have been for `hold_ms` with all others below `off`."""

    def __init__(self, on: float = 0.5, off: float | None = None, hold_ms: int = 10) -> None:
        require_whole_ms("hold_ms", hold_ms)
        on, off = float(on), float(on / 2 if off is None else off)
        if not -math.inf < off <= on < math.inf:
            raise ValueError(f"on and off must be finite, with off at most on, not {on} and {off}.")
        self.levels = Levels(on, off, int(hold_ms))
        needs = f"{hold_ms} ms above {on:g} with the rest below {off:g}"
        self.requirement = f"{needs} (see make_readout)"


class GreatestReadout(Readout):
    """At the time limit, the cells with the greatest mean output over the last `window_ms`."""

    def __init__(self, window_ms: int = 10) -> None:
        require_whole_ms("window_ms", window_ms)
        self.levels = Levels(math.inf, math.inf, int(window_ms))
        self.requirement = f"an output other than 0 over the last {window_ms} ms"

    def at_time_limit(self, means: Sequence[float]) -> tuple[int, ...]:
        is_silent = all(abs(mean) < NEGLIGIBLE for mean in means)
        return () if is_silent else _greatest(means)


class FirstSpikeReadout(Readout):
    """The cells whose outputs are above 0, in the first step in which any is."""

    levels = Levels(NEGLIGIBLE, NEGLIGIBLE, 1)
    requirement = "a spike at the output"


def require_whole_ms(name: str, ms: object) -> None:
    if not isinstance(ms, Integral) or int(ms) < 1:
        raise ValueError(f"{name} must be a whole number of ms above 0, not {ms!r}.")


def _greatest(values: Sequence[float]) -> tuple[int, ...]:
    """The cells that tie for the greatest value."""
    top = max(values)
    return tuple(
        cell
        for cell, value in enumerate(values)
        if math.isclose(value, top, rel_tol=NEGLIGIBLE, abs_tol=NEGLIGIBLE)
    )
