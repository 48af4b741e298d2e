"""How a run's positions were chosen, and so what each of them stands for.

stratum  a part of the game that a sample draws from by itself: a ply, or in `graded:N` a depth
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from harness.model.run import Header
from scenarios.classes import has_hidden_symmetries
from scenarios.oracle import Ids, Oracle


@dataclass(frozen=True, eq=False)
class Strata:
    """The population of a stratified sample."""

    by: Literal["ply", "depth"]
    population: NDArray[np.int64]  # how many positions there are to draw, by ply and then depth
    masses: NDArray[np.int64]  # what each stratum counts for in a mean

    def sizes(self, plies: slice = slice(None), depths: slice = slice(None)) -> NDArray[np.int64]:
        """How many positions of these plies and depths each stratum has."""
        chosen = np.zeros_like(self.population)
        chosen[plies, depths] = self.population[plies, depths]
        return np.asarray(chosen.sum(axis=1 if self.by == "ply" else 0))


@dataclass(frozen=True, eq=False)
class Sampling:
    """What figures from some positions say about the set that they were taken from."""

    oracle: Oracle
    is_estimate: bool  # whether the positions stand for a wider set
    strata: Strata | None = None
    by_class: bool = False  # whether the boards of one class are one observation
    is_noisy: bool = False  # whether the engine would answer otherwise if it were asked again

    @property
    def has_doubt(self) -> bool:
        """Whether the figures under one seed are estimates."""
        return self.is_estimate or self.is_noisy

    def has_all_of(self, depth: int, positions: int) -> bool:
        """Whether so many positions of a depth leave no doubt of the figures there."""
        whole = self.oracle.whole
        return not self.is_noisy and bool(whole and whole.counts[:, depth].sum() == positions)

    @classmethod
    def of(cls, header: Header, oracle: Oracle) -> Self:
        drawing, whole = header.drawing, oracle.whole
        # An old ladder may hold a position several times over, under symmetries it did not know.
        if drawing.kind in ("file", "test") or (drawing.kind == "ladder" and drawing.method == 1):
            is_part = whole is None or header.positions < oracle.count
            return cls(oracle, is_estimate=is_part, by_class=is_part)
        if not (header.is_sample and whole and drawing.strata):
            return cls(oracle, is_estimate=header.is_sample)
        population = whole.counts.copy()
        population[:, : drawing.least_depth] = 0
        masses = population.sum(axis=1)
        if drawing.strata == "depth":
            masses = population.sum(axis=0).clip(0, drawing.count)
        return cls(oracle, is_estimate=True, strata=Strata(drawing.strata, population, masses))

    def stratum_of(self, ids: Ids) -> NDArray[np.int8]:
        if self.strata is None:
            return np.zeros(len(ids), np.int8)
        if self.strata.by == "ply":
            return self.oracle.plies(ids)
        return self.oracle.depths(ids)

    def weights(self, ids: Ids) -> NDArray[np.float64]:
        """What each of some distinct positions counts for, in a mean over just those."""
        if self.strata is None:
            return np.ones(len(ids))
        stratum = self.stratum_of(ids)
        return np.asarray(self.strata.masses[stratum] / np.bincount(stratum)[stratum])

    def units(self, ids: Ids) -> NDArray[np.int32]:
        """Number the independent observations, and give the one that each position is part of."""
        if not self.by_class:
            return np.arange(len(ids), dtype=np.int32)
        return np.asarray(np.unique(self.oracle.classes(ids), return_inverse=True)[1], np.int32)

    def unsampled(self, ids: Ids) -> list[int]:
        """The strata that have positions, but none among these."""
        if self.strata is None:
            return []
        drawn = np.unique(self.stratum_of(ids))
        return [at for at, mass in enumerate(self.strata.masses) if mass and at not in drawn]


def outdated(headers: Iterable[Header], oracle: Oracle) -> Iterator[str]:
    """What must be said of positions that an earlier release drew by a flawed method."""
    kinds = {header.drawing.kind for header in headers if header.drawing.method == 1}
    if "ladder" in kinds:
        yield (
            "An old ladder was used, drawn before release 0.4.0 against one fixed rule. Guessing "
            "can pass for depth on it, so a reach there may be too high."
        )
    if kinds & {"train", "test"} and has_hidden_symmetries(oracle.game):
        yield (
            "An old split into train and test was used, made before release 0.4.0 without some of "
            "this game's symmetries. Test boards have twins in train, so memory can pass for skill."
        )
