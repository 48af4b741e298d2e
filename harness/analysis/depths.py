"""How deeply an engine reasons: its horizon, its skill at each depth, and its reach.

chance  what a uniformly random legal move scores
skill   (accuracy − chance) ÷ (1 − chance), and at least 0

Each function takes an engine's scored rows, one for each seed and position.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from harness.analysis.estimates import CONFIDENCE, Estimate, Floats, with_seeds
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import ROUNDING
from scenarios.oracle import Ids

_RESAMPLES = 2000
_MOST_GROUPS = 200  # more observations than this are resampled in random groups, to save time
_BLIND = 0.25  # nothing is pooled across a depth whose skill is under this
_FULL_WEIGHT = 25  # positions; a depth with more weighs no more in pooling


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
    """The depth at which pooled skill falls under one half, less half a ply."""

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
    return {
        depth: Level(len(ids), float(sums[:, 1].sum() / sums[:, 0].sum()))
        for depth, ids, sums in _sums_by_depth(rows, sampling, [], least=0)
    }


def reach(rows: pd.DataFrame, sampling: Sampling) -> Reach | None:
    """None for a run without depth 1. Its interval is from a seeded bootstrap within depths."""
    if not (rows["depth"] == 1).any():
        return None
    counts, observed, resampled = _skills(rows, sampling, ["score"])
    figure, deepest = _reaches(observed, counts).item(), max(counts)
    by_seed = []
    if rows["seed"].nunique() > 1:
        exact = replace(sampling, is_estimate=False, is_noisy=False)
        found = (reach(own, exact) for _, own in rows.groupby("seed"))
        by_seed = [each.estimate.mean for each in found if each]
    cautious = hopeful = _reaches(resampled, counts)
    if len(counts) < deepest:
        hopeful = _reaches(resampled, counts, is_hopeful=True)
    low = float(np.quantile(cautious, (1 - CONFIDENCE) / 2, method="nearest"))
    high = float(np.quantile(hopeful, (1 + CONFIDENCE) / 2, method="nearest"))
    if low == high and not sampling.has_doubt and len(by_seed) < 2:
        return Reach(Estimate(figure), deepest)
    # Pooling biases the resamples as it does the figure, so the interval is longer by as much.
    bias = float(np.median(cautious)) - figure
    below, above = max(figure - low, 0) + max(bias, 0), max(high - figure, 0) + max(-bias, 0)
    _, low, high = with_seeds(figure, below, above, by_seed, is_share=False)
    return Reach(Estimate(figure, low, deepest if high > deepest - ROUNDING else high), deepest)


def reach_p_value(before: pd.DataFrame, after: pd.DataFrame, sampling: Sampling) -> float:
    """Test whether reach differs between two sets of rows that match one for one. Two-sided.

    Each resample gives a position the same weight on both sides, so the test is a paired one.
    """
    rows = before.assign(after=after["score"])
    counts, _, resampled = _skills(rows, replace(sampling, is_noisy=True), ["score", "after"])
    falls = np.subtract(*_reaches(resampled, counts).T)
    return min(1.0, 2 * float(np.mean(falls < ROUNDING)), 2 * float(np.mean(falls > -ROUNDING)))


def skill(accuracy: Floats | float, chance: Floats | float) -> Floats:
    gain = np.subtract(accuracy, chance) / np.subtract(1, chance)
    return np.where(gain < ROUNDING, 0.0, gain)


def pooled(skills: Floats, positions: Sequence[int]) -> Floats:
    """Pool neighbouring depths, along the first axis, until skill never rises with depth.

    This is isotonic regression by its min-max formula, which takes all resamples at once. The
    depths after the first at which the engine is all but blind are left as they are.
    """
    is_blind = skills < _BLIND - ROUNDING
    is_beyond = is_blind.cumsum(axis=0) > is_blind
    weights = np.minimum(positions, _FULL_WEIGHT).reshape(-1, *[1] * (skills.ndim - 1))
    weighted, fit = np.where(is_beyond, 0, skills * weights), np.full(skills.shape, np.inf)
    for first in range(len(skills)):
        means = weighted[first:].cumsum(axis=0) / weights[first:].cumsum(axis=0)
        fit[first:] = np.minimum(fit[first:], np.maximum.accumulate(means[::-1])[::-1])
    return np.where(is_beyond, skills, fit)


def _reaches(skills: Floats, counts: dict[int, int], is_hopeful: bool = False) -> Floats:
    """From skills whose first axis has the depths that `counts` gives the positions of.

    A depth that the run lacks takes the skill of the next deeper one or, if `is_hopeful`, that of
    the last shallower one.
    """
    known = list(counts)
    depths = np.arange(1, known[-1] + 1)
    nearest = np.searchsorted(known, depths + is_hopeful) - is_hopeful
    fit = pooled(skills, list(counts.values()))[nearest]
    curve = np.concatenate([np.ones_like(fit[:1]), fit])  # skill is 1 at depth 0
    has_fallen = curve < 0.5 - ROUNDING
    first = np.maximum(has_fallen.argmax(axis=0), 1)
    before, after = np.take_along_axis(curve, np.stack([first - 1, first]), axis=0)
    crossing = first - 1 + (before - 0.5) / np.maximum(before - after, ROUNDING)
    return np.where(has_fallen.any(axis=0), crossing - 0.5, known[-1])


def _skills(
    rows: pd.DataFrame, sampling: Sampling, scores: list[str]
) -> tuple[dict[int, int], Floats, Floats]:
    """The positions at each depth from 1, and the skills there, as observed and as resampled.

    Skills are by depth, resample and column of `scores`.
    """
    counts, totals, generator = {}, [], np.random.default_rng(0)
    for depth, ids, sums in _sums_by_depth(rows, sampling, scores, least=1):
        counts[depth] = len(ids)
        # The first row is what was observed. Where there is no doubt, so are the resamples.
        own = np.tile(sums.sum(axis=0), (1 + (_RESAMPLES if sampling.has_doubt else 1), 1))
        if sampling.has_doubt and not sampling.has_all_of(depth, len(ids)):
            own[1:] = _resample(sums, sampling.units(ids), generator)
        totals.append(own)
    mass, chance, score = np.split(np.array(totals), [1, 2], axis=2)
    skills = skill(score / mass, chance / mass)
    return counts, skills[:, :1], skills[:, 1:]


def _sums_by_depth(
    rows: pd.DataFrame, sampling: Sampling, scores: list[str], least: int
) -> Iterator[tuple[int, Ids, Floats]]:
    """For each position of a depth: its weight, and that times its chance and each score."""
    facts = ["id", "depth", "optimal_count"]
    if rows["seed"].nunique() > 1:
        rows = rows[facts + scores].groupby(facts, as_index=False).mean()
    ids, depths, optimal_counts, *columns = (rows[name].to_numpy() for name in facts + scores)
    weights = sampling.weights(ids)
    for depth in np.unique(depths[depths >= least]).tolist():
        at = np.flatnonzero(depths == depth)
        chances = optimal_counts[at] / np.bitwise_count(sampling.oracle.legal(ids[at]))
        sums = np.column_stack([np.ones(len(at)), chances, *(column[at] for column in columns)])
        sums *= weights[at, None]
        yield depth, ids[at], sums


def _resample(sums: Floats, units: np.ndarray, generator: np.random.Generator) -> Floats:
    """The Bayesian bootstrap: in each resample, every observation has a random weight.

    Half an observation that is right and half a one that is wrong are added, as in Jeffreys's
    interval. Without them, a few positions that all score alike would leave no doubt. With two
    columns of scores, each added half is right in one column and wrong in the other.
    """
    observations = np.column_stack([np.bincount(units, column) for column in sums.T])
    observations = observations[np.lexsort(observations.T)]  # so that ids have no say
    groups = generator.permutation(len(observations)) % _MOST_GROUPS
    grouped = np.column_stack([np.bincount(groups, column) for column in observations.T])
    mass, chance = observations.mean(axis=0)[:2]
    added = np.array([[mass, chance, mass, 0], [mass, chance, 0, mass]])[:, : sums.shape[1]]
    weights = generator.standard_exponential((_RESAMPLES, len(grouped)))
    return np.asarray(weights @ grouped + generator.gamma(0.5, size=(_RESAMPLES, 2)) @ added)
