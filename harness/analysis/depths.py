"""How deeply an engine reasons, and what chance alone would score at each depth."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from harness.analysis.sampling import Sampling
from harness.storage.decisions import CHUNK
from scenarios.oracle import Ids, Oracle


class Horizon(NamedTuple):
    """The greatest depth up to which an engine is right on every position of a run.

    `standing` is what that says about the whole game:

    exact      the run has every position that could change it
    at_most    the engine errs one ply deeper, and might err sooner on a position that the run lacks
    unrefuted  it never errs in the run, but the run lacks positions
    """

    depth: int | None  # None if the engine fails where no legal move is wrong
    standing: Literal["exact", "at_most", "unrefuted"]


def horizon(positions: pd.DataFrame, oracle: Oracle, seeds: int) -> Horizon:
    """From an engine's rows for each seed and position, of which there is at least one."""
    depths = positions["depth"].to_numpy()
    in_game = oracle.whole.counts.sum(axis=0) if oracle.whole else np.full(65, -1)
    is_covered = np.bincount(depths, minlength=len(in_game)) == in_game * seeds
    wrong = depths[~positions["is_right"].to_numpy()]
    if not len(wrong):
        return Horizon(int(depths.max()), "exact" if is_covered.all() else "unrefuted")
    first_wrong = int(wrong.min())
    if first_wrong == 0:
        return Horizon(None, "exact")
    return Horizon(first_wrong - 1, "exact" if is_covered[:first_wrong].all() else "at_most")


def chance_by_depth(ids: Ids, sampling: Sampling) -> dict[int, float]:
    """The accuracy of a uniformly random legal move on some distinct positions."""
    oracle = sampling.oracle
    chunks = np.split(ids, range(CHUNK, len(ids), CHUNK))
    scores = np.concatenate([oracle.chances(chunk) for chunk in chunks])
    depths, weights = oracle.depths(ids), sampling.weights(ids)
    masses, earned = np.bincount(depths, weights), np.bincount(depths, weights * scores)
    return {int(depth): float(earned[depth] / masses[depth]) for depth in np.flatnonzero(masses)}
