"""Means, with a 95% interval wherever seeds or sampling leave room for doubt."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

_UPPER = 0.975


class Estimate(NamedTuple):
    mean: float
    low: float = math.nan  # not a number where the mean is exact
    high: float = math.nan


def over_seeds(means: Collection[float], is_share: bool = True) -> Estimate:
    """The mean of one exact figure for each seed, with Student's interval."""
    if len(means) == 0:
        return Estimate(math.nan)
    mean, margin = float(np.mean(list(means))), _student(means)
    return _bounded(mean, margin, margin, is_share) if len(means) > 1 else Estimate(mean)


def estimate(positions: pd.DataFrame, column: str, is_sample: bool, is_share: bool) -> Estimate:
    """The mean of a column over positions, and then over seeds.

    A share from a sample gets Wilson's interval, which does not shrink to nothing at 100%. It is
    on the wide side for scores between 0 and 1. Doubt from seeds and sampling adds in quadrature.
    """
    rows = positions[["seed", "code", column]].dropna()
    by_seed = rows.groupby("seed")[column].mean().tolist()
    if not is_sample or rows.empty:
        return over_seeds(by_seed, is_share)
    mean = float(np.mean(by_seed))
    by_position = rows.groupby("code")[column].mean().tolist()
    below, above = _wilson(mean, len(by_position)) if is_share else (_student(by_position),) * 2
    seeds = _student(by_seed) if len(by_seed) > 1 else 0.0
    return _bounded(mean, math.hypot(below, seeds), math.hypot(above, seeds), is_share)


def _student(values: Collection[float]) -> float:
    if len(values) < 2:
        return math.nan
    spread = np.std(list(values), ddof=1)
    return float(stdtrit(len(values) - 1, _UPPER) * spread / math.sqrt(len(values)))


def _wilson(share: float, count: int) -> tuple[float, float]:
    """How far the interval reaches below and above the share."""
    weight = float(ndtri(_UPPER)) ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return share - centre + margin, centre + margin - share


def _bounded(mean: float, below: float, above: float, is_share: bool) -> Estimate:
    floor = 0.0 if mean >= 0 else -math.inf
    low, high = np.clip([mean - below, mean + above], floor, 1.0 if is_share else math.inf)
    return Estimate(mean, float(low), float(high))
