"""How one engine's figures differ between two runs, on the decisions that both have made."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.counters import describe_counters
from harness.analysis.costs import quantiles, timing_weights
from harness.analysis.depths import horizon, reach
from harness.analysis.estimates import Estimator
from harness.analysis.matching import Side, match, share_seeds
from harness.analysis.pairs import Difference, Scores, difference
from harness.analysis.results import Results
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import ROUNDING
from harness.model.outcome import FAULTS
from harness.storage.decisions import COST, cost_columns
from scenarios.oracle import Ids
from scenarios.tactics import DEEP


class Shift(NamedTuple):
    """A figure before and after."""

    before: float
    after: float

    def exceeds(self, increase: float) -> bool:
        """Whether it rose by more than this share of its size. A NaN always does."""
        return not self.after - self.before <= abs(self.before) * (increase + ROUNDING)

    @property
    def relative(self) -> float | None:
        """The change as a share of the size before, if there is such a number."""
        share = (self.after - self.before) / abs(self.before) if self.before else np.nan
        return share if np.isfinite(share) else None


@dataclass(frozen=True)
class CostShift:
    """One of the baseline's counters."""

    name: str
    higher_is_better: bool
    mean: Shift | None  # over the decisions that both runs counted it for; None if there are none
    counted: int  # how many those are
    is_partial: bool  # whether either run counted it for others too
    lost: int  # answers that had the counter in the baseline, and no longer do


@dataclass(frozen=True)
class LatencyShift:
    """The latencies of the boards that both runs timed."""

    median_ms: Shift
    timed: int
    machines: tuple[str, str]  # what measured them, before and after
    are_alike: bool  # both of one board alone, or both of the run's own requests


class PositionChange(NamedTuple):
    """A position's mean score in each run, and its worst answer there."""

    board: str
    answer_before: str
    score_before: float
    answer_after: str
    score_after: float


class Change:
    """An engine of the baseline beside one of the new run."""

    def __init__(self, base: Results, base_label: str, new: Results, label: str) -> None:
        self.base_label, self.label = base_label, label
        self._oracle = base.oracle
        before, after = Side(base, base_label), Side(new, label)
        self._before, self._after = before, after

        self.base_decisions = len(before.figures)
        self.compared = match(before, after)  # how many of those
        self.shares_seeds = share_seeds(before, after)
        self.sizes = len(before.ids), len(after.ids)  # the positions that each has
        self._ids, self._position = np.unique(before["id"], return_inverse=True)
        self.shared = len(self._ids)

        self._sampling = self._shared_sampling()
        estimator = Estimator(before.matched, self._sampling)
        self.accuracy, self.deep_accuracy = (
            Shift(*(estimator.share(side["score"], depths=depths).mean for side in (before, after)))
            for depths in (slice(None), slice(DEEP, None))
        )
        sides = [(side.matched, self._sampling_of(side)) for side in (before, after)]
        self.horizons = [horizon(rows, sampling) for rows, sampling in sides]
        self.reaches = [reach(rows, sampling) for rows, sampling in sides]
        self.costs = list(self._costs(estimator))
        self.latency = self._latency()

        self._scores_before = self._by_position(before["score"])
        self._scores_after = self._by_position(after["score"])
        self._gains = self._scores_after - self._scores_before
        self.worse = self._largest_first(self._gains < -ROUNDING)
        self.better = self._largest_first(self._gains > ROUNDING)
        has_new_failure = self._by_position(after["failed"] > before["failed"]) > 0
        self.newly_failed = self._largest_first(has_new_failure)

    @property
    def name(self) -> str:
        is_renamed = self.label != self.base_label
        return f"{self.base_label} → {self.label}" if is_renamed else self.label

    @property
    def is_noisy(self) -> bool:
        return not (self._before.engine.is_deterministic and self._after.engine.is_deterministic)

    @property
    def coverage(self) -> float:
        return self.compared / self.base_decisions

    @property
    def lost_timings(self) -> int:
        """How many timings the new run lacks, or has as a fault where the baseline has none."""
        before, after = self._before.engine.latencies, self._after.engine.latencies
        sound = {timed.board for timed in before if timed.status not in FAULTS}
        faults = sum(timed.board in sound and timed.status in FAULTS for timed in after)
        return faults + max(0, self._after.header.latency_sample - len(after))

    @property
    def unmatched_failures(self) -> int:
        """The new run's failures under seeds or on positions that the baseline lacks."""
        return int((self._after.figures["failed"] > 0).sum() - (self._after["failed"] > 0).sum())

    def paired_test(self, figure: str) -> Difference:
        """Of the rise in `score`, or in `failed`. Positions count as a sample, on any suite."""
        sampling = replace(self._sampling, is_estimate=True)
        sides = (self._after, self._before)
        after, before = (Scores(s.matched.assign(score=s[figure]), sampling) for s in sides)
        return difference(after, before)

    def describe(self, ids: Ids) -> list[PositionChange]:
        """Some of the positions in `worse`, `better` or `newly_failed`."""
        at = np.searchsorted(self._ids, ids)
        columns = (
            self._oracle.boards(ids),
            self._before.worst_answers(ids),
            self._scores_before[at].tolist(),
            self._after.worst_answers(ids),
            self._scores_after[at].tolist(),
        )
        return [PositionChange(*row) for row in zip(*columns, strict=True)]

    def _shared_sampling(self) -> Sampling:
        """If the shared positions are all of one run's, they weigh as in that run's report."""
        for side in (self._before, self._after):
            if len(side.ids) == self.shared:
                return Sampling.of(side.header, self._oracle)
        return Sampling(self._oracle, is_estimate=False)

    def _sampling_of(self, side: Side) -> Sampling:
        return replace(self._sampling, is_noisy=not side.engine.is_deterministic)

    def _by_position(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self._position, values) / np.bincount(self._position))

    def _largest_first(self, is_chosen: NDArray[np.bool_]) -> Ids:
        order = np.argsort(-np.abs(self._gains[is_chosen]), kind="stable")
        return np.asarray(self._ids[is_chosen][order])

    def _costs(self, estimator: Estimator) -> Iterator[CostShift]:
        before, after = self._before, self._after
        names = [column.removeprefix(COST) for column in cost_columns(before.figures)]
        # Where both runs describe a counter, the baseline has the last word.
        for counter in describe_counters(names, [*after.engine.counters, *before.engine.counters]):
            old, new = before[COST + counter.name], after[COST + counter.name]
            is_counted = ~np.isnan(old) & ~np.isnan(new)
            # A fault reports no cost, and is a failure in its own right.
            lost = ~np.isnan(old) & np.isnan(new) & (after["faulted"] == 0)
            mean = None
            if is_counted.any():
                means = (estimator.amount(np.where(is_counted, v, np.nan)).mean for v in (old, new))
                mean = Shift(*means)
            if not np.isnan(old).all():
                yield CostShift(
                    counter.name,
                    counter.higher_is_better,
                    mean,
                    int(is_counted.sum()),
                    bool((np.isnan(old) != np.isnan(new)).any()),
                    int(lost.sum()),
                )

    def _latency(self) -> LatencyShift | None:
        before, after = (
            {timed.board: timed for timed in side.engine.latencies if timed.seconds is not None}
            for side in (self._before, self._after)
        )
        boards = [board for board in before if board in after]
        if not boards or not self.shared:
            return None
        weights = timing_weights(self._oracle.ids(boards), self._ids, self._sampling)
        medians, machines, ways = [], [], set()
        for side in (before, after):
            timings = [side[board] for board in boards]
            seconds = np.array([timed.seconds for timed in timings], float)
            medians += quantiles(1000 * seconds, weights, [0.5])
            machines.append(
                ", ".join(sorted({timed.machine for timed in timings if timed.machine}))
            )
            ways |= {timed.is_alone for timed in timings}
        return LatencyShift(
            Shift(*medians), len(boards), (machines[0], machines[1]), len(ways) == 1
        )
