"""Matching an engine's decisions in one run with an engine's in another."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.analysis.results import Results
from harness.model.outcome import FAULTS, Status
from harness.storage.decisions import answers_of, cost_columns
from harness.storage.encoding import encode_numbers
from scenarios.oracle import Ids


class Side:
    """An engine of one run. Index it by a column's name for that figure on the matched rows."""

    def __init__(self, results: Results, label: str) -> None:
        self.engine, self.header = results.engine(label), results.header_of(label)
        self.ids = results.ids_of(label)
        self._game, self._decisions = results.game, results.decisions_of(label)
        status = self._decisions["status"]
        flags = pd.DataFrame({"failed": status != Status.OK, "faulted": status.isin(FAULTS)})
        positions = results.positions_of(label)
        columns = [
            "seed",
            "id",
            "ply",
            "depth",
            "optimal_count",
            "score",
            "is_right",
            *cost_columns(positions),
        ]
        # A row for each seed and position.
        self.figures = pd.concat([positions[columns], results.by_position(label, flags)], axis=1)
        self.seeds = self.figures["seed"].unique()
        self.rows: NDArray[np.intp] = np.zeros(0, np.intp)  # those that the other run has too

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.figures:  # a counter that this side lacks
            return np.full(len(self.rows), np.nan)
        return np.asarray(self.figures[name].to_numpy()[self.rows])

    @property
    def matched(self) -> pd.DataFrame:
        names = ("seed", "id", "ply", "depth", "optimal_count", "score", "is_right")
        return pd.DataFrame({name: self[name] for name in names}, copy=False)

    def keys(self) -> NDArray[np.int64]:
        seeds = self.figures["seed"].to_numpy(np.int64)
        return np.asarray(seeds << 31 | self.figures["id"].to_numpy())

    def pool_seeds(self) -> None:
        """Leave one row for each position, with the number of its `seeds`."""
        groups = self.figures.groupby("id")
        means = groups[["score", *cost_columns(self.figures)]].mean()
        greatest = groups[["ply", "depth", "optimal_count", "failed", "faulted"]].max()
        self.figures = (
            means.join(greatest)
            .assign(seed=0, seeds=groups.size(), is_right=groups["is_right"].all())
            .reset_index()
        )

    def worst_answers(self, ids: Ids) -> list[str]:
        """For each of some matched positions, its worst decision under the matched seeds."""
        rows = self._decisions[np.isin(self._decisions["id"], ids)]
        if "seeds" not in self.figures:
            rows = rows[np.isin(rows["seed"], np.unique(self["seed"]))]
        rows = rows.assign(is_ok=rows["status"] == Status.OK).sort_values(["score", "is_ok"])
        worst = rows.drop_duplicates("id").set_index("id").loc[ids]
        answers = zip(worst["status"], answers_of(worst, self._game), strict=True)
        return [_answer(status, cells, weights) for status, (cells, weights) in answers]


def share_seeds(before: Side, after: Side) -> bool:
    return bool(np.isin(before.seeds, after.seeds).any())


def match(before: Side, after: Side) -> int:
    """Set both sides' `rows`, and say how many of the first side's decisions that matches.

    Decisions are matched by seed and position. With no seed in common they are matched by position,
    each with its mean over seeds.
    """
    is_pooled = not share_seeds(before, after)
    if is_pooled:
        before.pool_seeds()
        after.pool_seeds()
    _, before.rows, after.rows = np.intersect1d(
        before.keys(), after.keys(), assume_unique=True, return_indices=True
    )
    if is_pooled:
        return int(np.minimum(before["seeds"], after["seeds"]).sum())
    return len(before.rows)


def _answer(status: str, cells: tuple[int, ...], weights: tuple[float, ...] | None) -> str:
    """`2 6` for tied cells, `2:0.75 6:0.25` for weights, and for a failure its status."""
    if status != Status.OK:
        return status
    if weights is None:
        return encode_numbers(cells)
    return " ".join(f"{cell}:{weight:.3g}" for cell, weight in zip(cells, weights, strict=True))
