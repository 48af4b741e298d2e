"""How one engine's figures differ between two runs, on the decisions that both have made."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engines.counters import describe_counters
from harness.analysis.depths import horizon, reach, reach_p_value
from harness.analysis.estimates import Estimator, latency_ms
from harness.analysis.pairs import Difference, Scores, difference
from harness.analysis.results import Results, decision_keys
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import FACTS, ROUNDING
from harness.model.outcome import FAULTS, Status
from harness.storage.decisions import COST, answers_of, cost_columns
from scenarios.drawing import DEEP
from scenarios.oracle import Ids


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


class CostShift(NamedTuple):
    """One of the baseline's counters."""

    name: str
    higher_is_better: bool
    mean: Shift | None  # over the decisions that both runs counted it for; None if there are none
    counted: int  # how many those are
    is_partial: bool  # whether either run counted it for others too
    lost: int  # answers that had the counter in the baseline, and no longer do


class LatencyShift(NamedTuple):
    """The latencies of the boards that both runs timed."""

    median_ms: Shift
    timed: int
    warnings: list[str]  # why they may not compare


class PositionChange(NamedTuple):
    """A position's mean score in each run, and its worst answer there."""

    board: str
    answer_before: str
    score_before: float
    answer_after: str
    score_after: float


class _Side:
    """An engine of one run, with a row of `figures` for each seed and position."""

    def __init__(self, results: Results, label: str) -> None:
        self.engine, self.header = results.engine(label), results.header_of(label)
        self.positions = len(results.ids_of(label))
        self._game, self._decisions = results.game, results.decisions_of(label)
        status, positions = self._decisions["status"], results.positions_of(label)
        flags = pd.DataFrame({"failed": status != Status.OK, "faulted": status.isin(FAULTS)})
        columns = ["seed", "id", *FACTS, "score", "is_right", *cost_columns(positions)]
        self.figures = pd.concat([positions[columns], results.by_position(label, flags)], axis=1)

    @property
    def failures(self) -> int:
        return int((self.figures["failed"] > 0).sum())

    def pool_seeds(self) -> None:
        """Leave one row for each position, with its means and the number of its `seeds`."""
        groups = self.figures.groupby(["id", *FACTS])
        means = groups.mean().assign(seed=0, seeds=groups.size(), is_right=groups["is_right"].all())
        self.figures = means.reset_index()

    def worst_answers(self, ids: Ids) -> list[str]:
        """For each of some matched positions, its worst decision under the matched seeds."""
        rows = self._decisions[np.isin(self._decisions["id"], ids)]
        if "seeds" not in self.figures:
            rows = rows[np.isin(rows["seed"], self.figures["seed"].unique())]
        rows = rows.assign(is_ok=rows["status"] == Status.OK).sort_values(["score", "is_ok"])
        worst = rows.drop_duplicates("id").set_index("id").loc[ids]
        answers = zip(worst["status"], answers_of(worst, self._game), strict=True)
        return [_written(status, *answer) for status, answer in answers]


class Change:
    """An engine of the baseline beside one of the new run.

    Decisions are matched by seed and position. With no seed in common they are matched by position,
    each with its mean over seeds.
    """

    def __init__(self, base: Results, base_label: str, new: Results, label: str) -> None:
        self.base_label, self.label = base_label, label
        self.name = label if label == base_label else f"{base_label} → {label}"
        self._oracle = base.oracle
        self._sides = self._before, self._after = _Side(base, base_label), _Side(new, label)
        self.is_noisy = not all(side.engine.is_deterministic for side in self._sides)
        self.sizes = self._before.positions, self._after.positions
        self.base_decisions = len(self._before.figures)
        self.shares_seeds = bool(
            self._before.figures["seed"].isin(self._after.figures["seed"]).any()
        )
        self.unmatched_failures = self._keep_matches()
        before, after = self._before.figures, self._after.figures
        self.compared = len(before)  # of the baseline's decisions
        if not self.shares_seeds:
            self.compared = int(np.minimum(before["seeds"], after["seeds"]).sum())
        self.coverage = self.compared / self.base_decisions
        self._ids, self._position = np.unique(before["id"], return_inverse=True)
        self.shared = len(self._ids)

        self._sampling = self._shared_sampling()
        estimator = Estimator(before, self._sampling)
        self.accuracy, self.deep_accuracy = (
            Shift(*(estimator.share(side["score"], depths=depths).mean for side in (before, after)))
            for depths in (slice(None), slice(DEEP, None))
        )
        self.horizons = [
            horizon(
                side.figures, replace(self._sampling, is_noisy=not side.engine.is_deterministic)
            )
            for side in self._sides
        ]
        self.reaches = [reach(side.figures, self._sampling) for side in self._sides]
        self.costs = list(self._costs(estimator))
        self.latency = self._latency()

        self._scores_before = self._by_position(before["score"])
        self._scores_after = self._by_position(after["score"])
        self._gains = self._scores_after - self._scores_before
        has_new_failure = self._by_position(after["failed"] > before["failed"]) > 0
        self.listed = {  # the positions that changed in each way
            "worse": self._largest_first(self._gains < -ROUNDING),
            "better": self._largest_first(self._gains > ROUNDING),
            "newly_failed": self._largest_first(has_new_failure),
        }

    @property
    def lost_timings(self) -> int:
        """How many timings the new run lacks, or has as a fault where the baseline has none."""
        before, after = self._before.engine.latencies, self._after.engine.latencies
        sound = {timed.board for timed in before if timed.status not in FAULTS}
        faults = sum(timed.board in sound and timed.status in FAULTS for timed in after)
        return faults + max(0, self._after.header.latency_sample - len(after))

    def paired_test(self, figure: str) -> Difference:
        """Of the rise in `score`, or in `failed`. Positions count as a sample, on any suite.

        Each has its mean over seeds, and the seeds count as given. Were they a sample too, two that
        differ would leave so much doubt that no fall could be shown.
        """
        sampling = replace(self._sampling, is_estimate=True)
        rows = (side.figures.assign(seed=0, score=side.figures[figure]) for side in self._sides)
        before, after = (Scores(each, sampling) for each in rows)
        return difference(after, before)

    def reach_p_value(self) -> float:
        """As `paired_test`, for reach."""
        return reach_p_value(self._before.figures, self._after.figures, self._sampling)

    def describe(self, ids: Ids) -> list[PositionChange]:
        """Some of the `listed` positions."""
        at = np.searchsorted(self._ids, ids)
        columns = (
            self._oracle.boards(ids),
            self._before.worst_answers(ids),
            self._scores_before[at].tolist(),
            self._after.worst_answers(ids),
            self._scores_after[at].tolist(),
        )
        return [PositionChange(*row) for row in zip(*columns, strict=True)]

    def _keep_matches(self) -> int:
        """Leave the sides with rows that match one for one. Count the new failures left out."""
        before, after = self._sides
        if not self.shares_seeds:
            before.pool_seeds()
            after.pool_seeds()
        failures = after.failures
        keys = decision_keys(before.figures), decision_keys(after.figures)
        _, *rows = np.intersect1d(*keys, assume_unique=True, return_indices=True)
        for side, matched in zip(self._sides, rows, strict=True):
            side.figures = side.figures.take(matched).reset_index(drop=True)
        return failures - after.failures

    def _shared_sampling(self) -> Sampling:
        """If the shared positions are all of one run's, they weigh as in that run's report."""
        for side in self._sides:
            if side.positions == self.shared:
                return Sampling.of(side.header, self._oracle)
        return Sampling(self._oracle, is_estimate=False)

    def _by_position(self, values: "pd.Series[Any]") -> NDArray[np.float64]:
        return np.asarray(np.bincount(self._position, values) / np.bincount(self._position))

    def _largest_first(self, is_chosen: NDArray[np.bool_]) -> Ids:
        order = np.argsort(-np.abs(self._gains[is_chosen]), kind="stable")
        return np.asarray(self._ids[is_chosen][order])

    def _costs(self, estimator: Estimator) -> Iterator[CostShift]:
        before, after = self._before.figures, self._after.figures
        names = [column.removeprefix(COST) for column in cost_columns(before)]
        # Where both runs describe a counter, the baseline has the last word.
        declared = [*self._after.engine.counters, *self._before.engine.counters]
        for counter in describe_counters(names, declared):
            old = before[COST + counter.name]
            new = after.get(COST + counter.name, old * np.nan)
            if old.isna().all():
                continue
            is_counted = old.notna() & new.notna()
            means = (estimator.amount(costs.where(is_counted)).mean for costs in (old, new))
            yield CostShift(
                counter.name,
                counter.higher_is_better,
                Shift(*means) if is_counted.any() else None,
                counted=int(is_counted.sum()),
                is_partial=bool((old.isna() != new.isna()).any()),
                # A fault reports no cost, and is a failure in its own right.
                lost=int((old.notna() & new.isna() & (after["faulted"] == 0)).sum()),
            )

    def _latency(self) -> LatencyShift | None:
        before, after = (
            {timed.board: timed for timed in side.engine.latencies if timed.seconds is not None}
            for side in self._sides
        )
        boards = [board for board in before if board in after]
        if not boards or not self.shared:
            return None
        medians, machines = [], []
        for side in (before, after):
            seconds = {board: side[board].seconds or 0 for board in boards}
            medians.append(latency_ms(seconds, self._ids, self._sampling)["median"])
            named = sorted({side[board].machine or "" for board in boards} - {""})
            machines.append(", ".join(named) or "unknown")
        warnings = []
        if machines[0] != machines[1]:
            warnings.append(
                "latency was measured on different machines: {}, then {}.".format(*machines)
            )
        if len({side[board].is_alone for side in (before, after) for board in boards}) > 1:
            warnings.append("one run timed boards alone, and the other its own requests.")
        return LatencyShift(Shift(*medians), len(boards), warnings)


def _written(status: str, cells: tuple[int, ...], weights: tuple[float, ...] | None) -> str:
    """`2 6` for tied cells, `2:0.75 6:0.25` for weights, and for a failure its status."""
    if weights is None or status != Status.OK:
        return " ".join(map(str, cells)) if status == Status.OK else status
    return " ".join(f"{cell}:{weight:.3g}" for cell, weight in zip(cells, weights, strict=True))
