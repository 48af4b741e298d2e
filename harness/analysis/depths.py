"""How deeply an engine reasons: its horizon, its skill at each depth, and its reach.

chance  what a uniformly random legal move scores
skill   (accuracy − chance) ÷ (1 − chance), and at least 0

Each function takes an engine's scored rows, one for each seed and position.
"""

from __future__ import annotations

import math
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from harness.analysis.estimates import CONFIDENCE, Estimate, Floats, with_seeds
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import ROUNDING

_RESAMPLES = 2000
_MOST_GROUPS = 200  # more observations than this are resampled in random groups, to save time
_MASS, _SCORE, _CHANCE = range(3)  # the weighted sums that a skill is made of


class Horizon(NamedTuple):
    """The greatest depth up to which an engine is right on every position of a run.

    `standing` is what that says about the whole game:

    exact      nothing outside the run could change it
    at_most    the engine errs one ply deeper, and might err sooner elsewhere, or when asked again
    unrefuted  it never errs up to that depth, and the run has no position of the next
    """

    depth: int | None  # None if the engine fails where no legal move is wrong
    standing: Literal["exact", "at_most", "unrefuted"]

    def __str__(self) -> str:
        texts = {"exact": "{}", "at_most": "≤ {}", "unrefuted": "no miss to {}"}
        return "none" if self.depth is None else texts[self.standing].format(self.depth)


class Reach(NamedTuple):
    """The depth at which skill first falls under one half, less half a ply."""

    estimate: Estimate
    deepest: int  # the run's greatest depth, which is the figure if skill never falls that far

    def __str__(self) -> str:
        return self.text(self.estimate.mean)

    @property
    def qualifier(self) -> str | None:
        return "at_least" if self.estimate.mean == self.deepest else None

    def text(self, figure: float) -> str:
        return f"≥ {self.deepest}" if figure == self.deepest else f"{figure:.2f}"


class Level(NamedTuple):
    """An engine's positions of one depth."""

    positions: int
    chance: float


def horizon(rows: pd.DataFrame, sampling: Sampling) -> Horizon | None:
    """It never speaks for a depth that the run lacks. So without depth 1 there is none."""
    depths = rows["depth"].to_numpy()
    first_wrong = depths[~rows["is_right"].to_numpy()].min(initial=np.iinfo(depths.dtype).max)
    if first_wrong == 0:
        return Horizon(None, "exact")
    held = np.bincount(depths)
    present = set(np.flatnonzero(held).tolist())
    whole = sampling.oracle.whole
    in_game = whole.counts.sum(axis=0) if whole else None
    # The first depth that the game has, or may have, and the run does not; or the game's end.
    lacking = next(
        depth
        for depth in count(1)
        if depth not in present and (in_game is None or depth >= len(in_game) or in_game[depth])
    )
    if not present & set(range(1, lacking)):
        return None
    is_refuted = first_wrong < lacking
    depth = int(first_wrong) - 1 if is_refuted else max(present & set(range(lacking)))
    if in_game is not None and not sampling.is_noisy:
        needed = in_game[: first_wrong if is_refuted else None] * rows["seed"].nunique()
        if np.array_equal(held[: len(needed)], needed):
            return Horizon(depth, "exact")
    return Horizon(depth, "at_most" if is_refuted else "unrefuted")


def levels(rows: pd.DataFrame, sampling: Sampling) -> dict[int, Level]:
    """By depth."""
    found = {}
    for depth, sums in _sums_by_depth(rows, sampling).items():
        total = sums.sum(axis=0)
        found[depth] = Level(len(sums), float(total[_CHANCE] / total[_MASS]))
    return found


def reach(rows: pd.DataFrame, sampling: Sampling) -> Reach | None:
    """None for a run without depth 1. Its interval is from a seeded bootstrap within depths."""
    by_depth = _sums_by_depth(rows, sampling, least_depth=1)
    if 1 not in by_depth:
        return None
    depths, deepest = list(by_depth), max(by_depth)
    figure = float(_reaches(depths, [[sums.sum(axis=0)] for sums in by_depth.values()])[0])
    by_seed = []
    if rows["seed"].nunique() > 1:
        exact = Sampling(sampling.oracle, is_estimate=False, strata=sampling.strata)
        found = (reach(own, exact) for _, own in rows.groupby("seed"))
        by_seed = [each.estimate.mean for each in found if each]
    low = high = figure
    if sampling.has_doubt:
        generator = np.random.default_rng(0)
        resampled = []
        for depth, sums in by_depth.items():
            if sampling.has_all_of(depth, len(sums)):
                resampled.append(np.tile(sums.sum(axis=0), (_RESAMPLES, 1)))
            else:
                units = sampling.units(np.unique(rows["id"][rows["depth"] == depth]))
                resampled.append(_resample(sums, units, generator))
        tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
        low, high = np.quantile(_reaches(depths, resampled), tails, method="nearest")
    elif len(by_seed) < 2:
        return Reach(Estimate(figure), deepest)
    below, above = max(figure - low, 0), max(high - figure, 0)
    _, low, high = with_seeds(figure, below, above, by_seed, is_share=False)
    return Reach(Estimate(figure, low, deepest if high > deepest - ROUNDING else high), deepest)


def skill(accuracy: Floats | float, chance: Floats | float) -> Floats:
    gain = np.subtract(accuracy, chance) / np.subtract(1, chance)
    return np.where(gain < ROUNDING, 0.0, gain)


def _sums_by_depth(
    rows: pd.DataFrame, sampling: Sampling, least_depth: int = 0
) -> dict[int, Floats]:
    """For each position, in the order of ids: its weight, and that times its score and chance."""
    facts = ["id", "depth", "ply", "optimal_count", "score"]
    if rows["seed"].nunique() > 1:
        rows = rows[facts].groupby(facts[:-1], as_index=False).mean()
    ids, depths, plies, optimal_counts, scores = (rows[name].to_numpy() for name in facts)
    weights, by_depth = sampling.weights(ids), {}
    for depth in np.flatnonzero(np.bincount(depths)).tolist():
        if depth >= least_depth:
            chosen = np.flatnonzero(depths == depth)
            chosen = chosen[ids[chosen].argsort(kind="stable")]
            chances = optimal_counts[chosen] / (sampling.oracle.game.size - plies[chosen])
            figures = np.column_stack([np.ones(len(chosen)), scores[chosen], chances])
            by_depth[depth] = weights[chosen, None] * figures
    return by_depth


def _resample(sums: Floats, units: np.ndarray, generator: np.random.Generator) -> Floats:
    """The Bayesian bootstrap: in each resample, every observation has a random weight.

    Half an observation that is right and half a one that is wrong are added, as in Jeffreys's
    interval. Without them, a few positions that all score alike would leave no doubt.
    """
    observations = np.column_stack([np.bincount(units, column) for column in sums.T])
    observations = observations[np.lexsort(observations.T)]  # so that ids have no say
    groups = generator.permutation(len(observations)) % _MOST_GROUPS
    grouped = np.column_stack([np.bincount(groups, column) for column in observations.T])
    mass, _, chance = observations.mean(axis=0)
    added = np.array([[mass, mass, chance], [mass, 0, chance]])
    shapes = np.concatenate([np.ones(len(grouped)), [0.5, 0.5]])
    weights = generator.gamma(shapes, size=(_RESAMPLES, len(shapes)))
    return np.asarray(weights @ np.vstack([grouped, added]))


def _reaches(depths: list[int], sums: list[Floats] | list[list[Floats]]) -> Floats:
    """For each resample, from the sums by depth and resample. A lacking depth is bridged."""
    mass, score, chance = np.transpose(sums)
    # Depth 0 comes first, where skill is 1.
    skills = np.column_stack([np.ones(len(mass)), skill(score / mass, chance / mass)])
    at = np.array([0, *depths])
    has_fallen = skills < 0.5 - ROUNDING
    first, each = np.maximum(has_fallen.argmax(axis=1), 1), np.arange(len(skills))
    before, after = skills[each, first - 1], skills[each, first]
    share = (before - 0.5) / np.where(before > after, before - after, math.inf)
    crossing = at[first - 1] + share * (at[first] - at[first - 1])
    return np.asarray(np.where(has_fallen.any(axis=1), crossing - 0.5, at[-1]))
