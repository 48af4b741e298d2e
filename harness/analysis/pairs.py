"""Two engines side by side, on the positions that both have answered."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr

from harness.analysis.sampling import Sampling
from scenarios.oracle import Ids


@dataclass(frozen=True)
class Disagreement:
    """An engine is right on a position if all its candidates are optimal, under every seed."""

    shared: int
    only_first: Ids  # the positions where only the first engine is right
    only_second: Ids

    def p_value(self, sampling: Sampling) -> float:
        """McNemar's exact test, two-sided, of whether each is right as often as the other.

        Where a symmetry class is one observation, it counts for the engine that leads in it.
        """
        units = sampling.units(np.concatenate([self.only_first, self.only_second]))
        signs = np.repeat([1, -1], [len(self.only_first), len(self.only_second)])
        leads = np.bincount(units, signs)
        counts = np.count_nonzero(leads > 0), np.count_nonzero(leads < 0)
        return min(1.0, 2 * float(bdtr(min(counts), sum(counts), 0.5)))


def is_right(positions: pd.DataFrame) -> pd.Series[bool]:
    """By code."""
    return positions.groupby("id")["is_right"].all()


def disagreement(first: pd.Series[bool], second: pd.Series[bool]) -> Disagreement:
    """Compare two results of `is_right`."""
    first, second = first.align(second, join="inner")
    ids = first.index.to_numpy(np.int32)
    return Disagreement(len(ids), ids[first & ~second], ids[second & ~first])
