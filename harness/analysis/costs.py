"""Figures of effort that are more than a mean: latency quantiles, and estimated energy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engines.counters import CostCounter
from harness.analysis.sampling import Sampling
from harness.storage.decisions import COST
from scenarios.oracle import Ids


def microjoules(positions: pd.DataFrame, counters: Iterable[CostCounter]) -> pd.DataFrame:
    """By position and chip: the sum of each count times its energy. Nothing is measured."""
    terms: dict[str, list[pd.Series[float]]] = {}
    for counter in counters:
        for chip, joules in counter.joules.items():
            terms.setdefault(chip, []).append(positions[COST + counter.name] * (joules * 1e6))
    sums = {
        chip: pd.concat(parts, axis=1).sum(axis=1, min_count=1) for chip, parts in terms.items()
    }
    return pd.DataFrame(sums)


def timing_weights(timed: Ids, answered: Ids, sampling: Sampling) -> NDArray[np.float64]:
    """What each timed board counts for, so that the plies weigh as they do in the accuracy.

    The latency sample has a board of every ply, and so more openings than its suite has.
    """
    oracle = sampling.oracle
    masses = np.bincount(oracle.plies(answered), sampling.weights(answered), oracle.game.size)
    plies = oracle.plies(timed)
    # A run that stopped early may have timed a ply in which it has no decision.
    return np.asarray(np.maximum(masses[plies] / np.bincount(plies)[plies], 1))


def quantiles(
    values: NDArray[np.float64], weights: NDArray[np.float64], levels: Sequence[float]
) -> list[float]:
    """Weighted quantiles. With equal weights they are NumPy's default, linearly interpolated."""
    order = np.argsort(values)
    centres = np.cumsum(weights[order]) - weights[order] / 2
    targets = centres[0] + np.multiply(levels, centres[-1] - centres[0])
    return [float(value) for value in np.interp(targets, centres, values[order])]
