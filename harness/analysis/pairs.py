"""Two engines side by side, on the positions that both have answered."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from harness.analysis.estimates import CONFIDENCE, Estimate, Floats
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import ROUNDING
from scenarios.oracle import Ids


class Scores:
    """An engine's rows for each seed and position, gathered by position in the order of ids."""

    def __init__(self, rows: pd.DataFrame, sampling: Sampling) -> None:
        self._rows, self.sampling = rows, sampling
        self.ids, self._position = np.unique(rows["id"].to_numpy(), return_inverse=True)
        self.means = np.bincount(self._position, rows["score"]) / np.bincount(self._position)

    def among(self, ids: Ids) -> "Scores":
        """On some of its positions."""
        if len(ids) == len(self.ids):
            return self
        return Scores(self._rows[np.isin(self._rows["id"], ids)], self.sampling)

    @cached_property
    def is_right(self) -> NDArray[np.bool_]:
        """Whether all its candidates are optimal, under every seed."""
        return np.asarray(np.bincount(self._position, ~self._rows["is_right"]) == 0)

    @cached_property
    def weights(self) -> Floats:
        weights = self.sampling.weights(self.ids)
        return np.asarray(weights / weights.sum())

    @cached_property
    def units(self) -> NDArray[np.int32]:
        return self.sampling.units(self.ids)

    @cached_property
    def seeds(self) -> list[int]:
        return sorted(self._rows["seed"].unique().tolist())

    @cached_property
    def by_seed(self) -> Floats:
        """By seed and position. A decision that is lacking has its position's mean."""
        scores = np.tile(self.means, (len(self.seeds), 1))
        seed = np.searchsorted(self.seeds, self._rows["seed"])
        scores[seed, self._position] = self._rows["score"]
        return scores


class Difference(NamedTuple):
    """The first engine's accuracy less the second's."""

    estimate: Estimate
    p_value: float | None  # two-sided; None if the difference is exact


def on_shared_positions(first: Scores, second: Scores) -> tuple[Scores, Scores]:
    if np.array_equal(first.ids, second.ids):
        return first, second
    shared = np.intersect1d(first.ids, second.ids, assume_unique=True)
    return first.among(shared), second.among(shared)


def difference(first: Scores, second: Scores) -> Difference:
    """Student's paired test, of scores on the same positions, of which there is at least one.

    Positions are weighted as in the accuracy, and seeds add their own variance.
    """
    # In a join, the engine whose positions leave more room for doubt.
    design = max(
        first, second, key=lambda each: (each.sampling.is_estimate, each.sampling.by_class)
    )
    gains = np.where(np.abs(first.means - second.means) > ROUNDING, first.means - second.means, 0)
    mean = float(design.weights @ gains)
    is_sample = first.sampling.has_doubt or second.sampling.has_doubt
    variances = list(_seed_variances(first, second, design.weights, is_sample))
    differing = math.inf
    if is_sample:
        parts = np.bincount(design.units, design.weights * (gains - mean))
        if len(parts) < 2:
            return Difference(Estimate(mean, -1.0, 1.0), 1.0)
        variances.append((len(parts) * float(parts.var(ddof=1)), len(parts) - 1))
        differing = int(np.count_nonzero(np.bincount(design.units, gains)))
    error = math.sqrt(sum(variance for variance, _ in variances))
    if error > ROUNDING:
        # Welch's formula of 1947. Satterthwaite's lets one unlucky pair of seeds hide any drop.
        freedom = error**4 / sum(variance**2 / (own + 2) for variance, own in variances) - 2
        margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
        p_value = 2 * float(stdtr(freedom, -abs(mean) / error))
    elif is_sample:
        margin = p_value = 0.0
    else:
        return Difference(Estimate(mean), None)
    low, high = mean - margin, mean + margin
    # However alike n differences are, chance gives them all one sign with a probability of 2^(1−n).
    least_p = min(1.0, 2.0 ** (1 - differing))
    if least_p > 1 - CONFIDENCE or not margin:
        # Too few differ to show a spread. So much of the population may be unlike all that was seen
        # (Clopper and Pearson), and there the difference could be anything.
        unseen = 1 - ((1 - CONFIDENCE) / 2) ** (1 / len(parts))
        low, high = min(low, mean - unseen * (1 + mean)), max(high, mean + unseen * (1 - mean))
    if least_p > 1 - CONFIDENCE:
        low, high = min(low, 0.0), max(high, 0.0)
    return Difference(Estimate(mean, max(low, -1.0), min(high, 1.0)), max(p_value, least_p))


def _seed_variances(
    first: Scores, second: Scores, weights: Floats, is_sample: bool
) -> Iterator[tuple[float, int]]:
    """What seeds add to the variance of the difference, with its degrees of freedom."""
    if len(first.seeds) == len(second.seeds) == 1:
        return
    is_paired = first.seeds == second.seeds
    for scores in (
        [first.by_seed - second.by_seed] if is_paired else [first.by_seed, second.by_seed]
    ):
        if freedom := len(scores) - 1:
            deviations = scores - scores.mean(axis=0)
            of_seeds = deviations @ weights
            squares = (of_seeds**2).sum()
            if is_sample:  # the variance over positions already has the luck of single answers
                squares -= (((deviations - of_seeds[:, None]) * weights) ** 2).sum()
            yield max(float(squares), 0.0) / freedom / len(scores), freedom
