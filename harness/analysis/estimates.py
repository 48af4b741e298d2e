"""Means, with a 95% interval wherever sampling, seeds or noise leave room for doubt."""

import math
import sys
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from harness.analysis.sampling import Sampling
from harness.storage.frames import distinct
from scenarios.oracle import Ids

CONFIDENCE = 0.95
_UPPER = (1 + CONFIDENCE) / 2  # the quantile at the top of an interval
_ALL = slice(None)

Floats = NDArray[np.float64]
LATENCIES = {"mean": "Mean ms", "median": "Median ms", "p95": "95th ms", "worst": "Worst ms"}


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    mean: float
    low: float = math.nan  # not a number where the mean is exact
    high: float = math.nan


def over_seeds(means: Collection[float], is_share: bool = True) -> Estimate:
    """The mean of one exact figure for each seed, with Student's interval."""
    if len(means) < 2:
        return Estimate(float(next(iter(means), math.nan)))
    return with_seeds(_mean(np.array(list(means))), 0, 0, means, is_share)


def latency_ms(seconds: Mapping[str, float], answered: Ids, sampling: Sampling) -> dict[str, float]:
    """The `LATENCIES`, from the seconds for each timed board. Plies weigh as in the accuracy.

    The latency sample has a board of every ply, and so more openings than its suite has. With equal
    weights, these are NumPy's default quantiles.
    """
    oracle, boards = sampling.oracle, sorted(seconds, key=seconds.__getitem__)
    masses = np.bincount(oracle.plies(answered), sampling.weights(answered), oracle.game.size)
    plies = oracle.plies(oracle.ids(boards))
    # A run that stopped early may have timed a ply in which it has no decision.
    weights = np.maximum(masses[plies] / np.bincount(plies)[plies], 1)
    centres = np.cumsum(weights) - weights / 2
    targets = centres[0] + np.multiply([0.5, 0.95, 1], centres[-1] - centres[0])
    times = 1000 * np.sort(list(seconds.values()))
    figures = [np.average(times, weights=weights), *np.interp(targets, centres, times)]
    return dict(zip(LATENCIES, map(float, figures), strict=True))


class Estimator:
    """Means over one engine's positions, of any figure that it has for each seed and position.

    `values` run parallel to the rows of `positions`, and those that are NaN are left out.
    """

    def __init__(self, positions: pd.DataFrame, sampling: Sampling) -> None:
        self._sampling = sampling
        self._seeds = positions["seed"].to_numpy()
        self._plies, self._depths = positions["ply"].to_numpy(), positions["depth"].to_numpy()
        if sampling.has_doubt:
            ids = distinct(positions["id"].to_numpy())
            # For each row, its place in the arrays below, which have one entry for each position.
            self._position = ids.searchsorted(positions["id"].to_numpy()).astype(np.int32)
            self._weights = sampling.weights(ids)
            self._strata = sampling.stratum_of(ids)
            self._units = sampling.units(ids)
            self._has_every_stratum = not sampling.unsampled(ids)

    def share(self, values: ArrayLike, plies: slice = _ALL, depths: slice = _ALL) -> Estimate:
        """The mean of values from 0 to 1, over the positions of some plies and depths."""
        values = np.asarray(values, float)
        rows = ~np.isnan(values) & _is_in(self._plies, plies) & _is_in(self._depths, depths)
        by_seed = self.by_seed(values, rows)
        if not self._sampling.has_doubt or not by_seed:
            return over_seeds(by_seed.values())
        means, weights = self._position_means(values, rows)
        mean = _mean(means, weights)
        below, above = self._sampling_doubt(mean, weights, plies, depths)
        if below == above == 0 and len(by_seed) == 1:
            return Estimate(mean)
        return with_seeds(mean, below, above, by_seed.values(), is_share=True)

    def amount(self, values: ArrayLike) -> Estimate:
        """The mean of values of any size, such as a cost.

        It has no interval if a stratum has no position, since nothing bounds the values there.
        """
        values = np.asarray(values, float)
        rows = np.isfinite(values)
        # Sums and squares of values near the largest float would overflow. A power of 2 is exact.
        largest = np.abs(values[rows]).max(initial=0)
        scale = math.ldexp(1, math.frexp(largest)[1] - 1)
        values = values / scale
        by_seed = self.by_seed(values, rows)
        if not self._sampling.has_doubt or not by_seed:
            scaled = over_seeds(by_seed.values(), is_share=False)
        else:
            means, weights = self._position_means(values, rows)
            mean = _mean(means, weights)
            margin = self._stratified_margin(weights * (means - mean) / weights.sum())
            scaled = with_seeds(mean, margin, margin, by_seed.values(), is_share=False)
        limit = sys.float_info.max
        return Estimate(*np.clip([figure * scale for figure in scaled], -limit, limit).tolist())

    def by_seed(self, values: Floats, rows: NDArray[np.bool_]) -> dict[int, float]:
        """The mean of the chosen rows under each seed."""
        means = {}
        for seed in pd.unique(self._seeds[rows]):
            chosen = rows & (self._seeds == seed)
            weights = self._weights[self._position[chosen]] if self._sampling.has_doubt else None
            means[int(seed)] = _mean(values[chosen], weights)
        return means

    def _position_means(self, values: Floats, rows: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Each position's mean over seeds, and its weight, which is 0 if it is left out."""
        position, size = self._position[rows], len(self._weights)
        counts = np.bincount(position, minlength=size)
        means = np.bincount(position, values[rows], size) / np.maximum(counts, 1)
        return means, np.where(counts > 0, self._weights, 0.0)

    def _sampling_doubt(
        self, share: float, weights: Floats, plies: slice, depths: slice
    ) -> tuple[float, float]:
        """How far a share's interval reaches below and above it.

        Wilson's interval does not shrink to nothing at 100%. Its count is Kish's effective one.
        """
        totals = np.bincount(self._units, weights)
        count = totals.sum() ** 2 / (totals**2).sum()
        undrawn = float(self._sampling.is_estimate)  # the correction for a finite population
        unseen = 0.0  # the share of the population that lies in strata with no position
        if strata := self._sampling.strata:
            sizes, concerned = strata.sizes(), strata.sizes(plies, depths)
            drawn = np.bincount(self._strata, minlength=len(sizes))
            undrawn = 1 - (drawn[concerned > 0] / sizes[concerned > 0]).min()
            masses = strata.masses * concerned / np.maximum(sizes, 1)
            unseen = masses[drawn == 0].sum() / masses.sum()
        undrawn = self._with_noise(undrawn)
        low, high = _wilson(share, count / undrawn) if undrawn else (share, share)
        # In a stratum with no position, the share could be anything.
        return share - low * (1 - unseen), high * (1 - unseen) + unseen - share

    def _with_noise(self, undrawn: float) -> float:
        """A noisy engine's answers are in doubt on the drawn positions too, but less with seeds."""
        if not self._sampling.is_noisy:
            return undrawn
        return undrawn + (1 - undrawn) * len(self._weights) / len(self._position)

    def _stratified_margin(self, deviations: Floats) -> float:
        """Student's margin for a weighted mean, from each position's part in its error."""
        parts = np.bincount(self._units, deviations)
        if len(parts) < 2 or not self._has_every_stratum:
            return math.nan
        stratum_of_unit = np.zeros(len(parts), np.int8)
        stratum_of_unit[self._units] = self._strata
        strata = self._sampling.strata
        variances, freedoms = [], []
        for stratum in np.unique(stratum_of_unit):
            peers = parts[stratum_of_unit == stratum]
            undrawn = float(self._sampling.is_estimate)
            undrawn = self._with_noise(
                1 - len(peers) / strata.sizes()[stratum] if strata else undrawn
            )
            if len(peers) > 1:
                variances.append(undrawn * len(peers) * peers.var(ddof=1))
                freedoms.append(len(peers) - 1)
            else:  # a lone position shows no spread: take its distance from the whole mean
                variances.append(undrawn * peers[0] ** 2)
                freedoms.append(len(parts) - 1)
        if not any(variances):
            return 0.0
        shares = np.divide(variances, sum(variances))
        freedom = min(len(parts) - 1, 1 / (shares**2 / freedoms).sum())  # Satterthwaite's
        return float(stdtrit(freedom, _UPPER)) * math.sqrt(sum(variances))


def _mean(values: Floats, weights: Floats | None = None) -> float:
    """Never beyond the values by rounding, so that a constant comes out as it went in."""
    counted = values if weights is None else values[weights > 0]
    return float(np.clip(np.average(values, weights=weights), counted.min(), counted.max()))


def _is_in(numbers: NDArray[np.int8], span: slice) -> NDArray[np.bool_]:
    is_above_start = numbers >= (span.start or 0)
    return is_above_start if span.stop is None else is_above_start & (numbers < span.stop)


def with_seeds(
    mean: float, below: float, above: float, by_seed: Collection[float], is_share: bool
) -> Estimate:
    """Doubt from sampling and from seeds adds in quadrature."""
    if (count := len(by_seed)) > 1:
        margin = stdtrit(count - 1, _UPPER) * np.std(list(by_seed), ddof=1) / math.sqrt(count)
        below, above = math.hypot(below, margin), math.hypot(above, margin)
    floor = 0.0 if mean >= 0 else -math.inf
    low, high = np.clip([mean - below, mean + above], floor, 1.0 if is_share else math.inf)
    return Estimate(mean, float(low), float(high))


def _wilson(share: float, count: float) -> tuple[float, float]:
    weight = float(ndtri(_UPPER)) ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return centre - margin, centre + margin
