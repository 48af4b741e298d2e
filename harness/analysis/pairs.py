"""Two engines side by side, on the positions that both have answered."""

from __future__ import annotations

import math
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

    def among(self, ids: Ids) -> Scores:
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
    def by_seed(self) -> dict[int, float]:
        seeds, seed = np.unique(self._rows["seed"].to_numpy(), return_inverse=True)
        weights = self.weights[self._position]
        means = np.bincount(seed, weights * self._rows["score"]) / np.bincount(seed, weights)
        return dict(zip(seeds.tolist(), means.tolist(), strict=True))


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
    samples = [np.array(means) / len(means) for means in _by_seed(first, second) if len(means) > 1]
    if first.sampling.has_doubt or second.sampling.has_doubt:
        samples.append(np.bincount(design.units, design.weights * (gains - mean)))
    if not samples:
        return Difference(Estimate(mean), None)
    if min(map(len, samples)) < 2:
        return Difference(Estimate(mean, -1.0, 1.0), 1.0)
    # Each sample holds the parts that its observations have in the mean.
    variances = np.array([len(parts) * parts.var(ddof=1) for parts in samples])
    error, margin, p_value = math.sqrt(variances.sum()), 0.0, 0.0
    if error > ROUNDING:
        freedoms = [len(parts) - 1 for parts in samples]
        freedom = 1 / ((variances / error**2) ** 2 / freedoms).sum()  # Satterthwaite's
        margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
        p_value = 2 * float(stdtr(freedom, -abs(mean) / error))
    # However alike n differences are, chance gives them all one sign with a probability of 2^(1−n).
    differing = np.count_nonzero(np.bincount(design.units, gains))
    p_value = min(1.0, max(p_value, 2.0 ** (1 - int(differing))))
    return Difference(Estimate(mean, max(mean - margin, -1.0), min(mean + margin, 1.0)), p_value)


def _by_seed(first: Scores, second: Scores) -> list[list[float]]:
    """Paired, if the engines have the same seeds."""
    if first.by_seed.keys() == second.by_seed.keys():
        return [[mean - second.by_seed[seed] for seed, mean in first.by_seed.items()]]
    return [list(first.by_seed.values()), list(second.by_seed.values())]
