"""The regression gate: what changed between two runs, and whether it may."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from harness.analysis.results import Results
from harness.model.outcome import Status
from harness.reporting.table import number
from harness.storage import exports
from harness.storage.decisions import COST, cost_columns
from scenarios.board import Game, InputError

_ROUNDING = 1e-9
_NOT_EXPENSES = {"answered", "activation_sparsity"}  # counters of which more is no worse


@dataclass(frozen=True)
class Tolerances:
    accuracy_drop: float = 0.0  # as a fraction of 1
    new_failures: int = 0  # positions
    cost_increase: float | None = None  # as a fraction of the base; None does not gate
    latency_increase: float | None = None


@dataclass(frozen=True)
class Side:
    """A run or an export."""

    game: Game
    decisions: pd.DataFrame  # scored, with `latency_seconds` and `machine`
    incomplete: frozenset[str] = field(default_factory=frozenset)

    @classmethod
    def load(cls, path: Path) -> Side:
        if not path.exists():
            raise InputError(f"There is no run or export at {path}.")
        if path.is_dir() or path.suffix == ".sqlite":
            results = Results.load(path)
            return cls(results.game, exports.frame(results), results.incomplete)
        game, rows = exports.read(path)
        absent = {name: float("nan") for name in ("latency_seconds", "machine") if name not in rows}
        # An export does not say how long its run was to be, but all its engines had one suite.
        boards = rows.groupby("engine")["board"].nunique()
        return cls(game, rows.assign(**absent), frozenset(boards.index[boards < boards.max()]))

    @property
    def labels(self) -> list[str]:
        return list(self.decisions["engine"].unique())


@dataclass(frozen=True)
class Shift:
    """A figure before and after."""

    name: str
    before: float
    after: float

    def exceeds(self, increase: float | None) -> bool:
        return increase is not None and self.after > self.before * (1 + increase) + _ROUNDING

    def __str__(self) -> str:
        change = f" ({self.after / self.before - 1:+.1%})" if self.before else ""
        return f"{self.name} {number(self.before)} → {number(self.after)}{change}"


class Change:
    """One engine in two runs, on the positions, and if possible the seeds, that they share."""

    def __init__(self, label: str, base: Side, new: Side) -> None:
        self.label = label
        self._is_incomplete = label in new.incomplete
        old, now = (side.decisions[side.decisions["engine"] == label] for side in (base, new))
        self.sizes = old["board"].nunique(), now["board"].nunique()
        self.shares_seeds = bool(old["seed"].isin(now["seed"]).any())
        for key in ["seed"] * self.shares_seeds + ["board"]:
            old, now = old[old[key].isin(now[key])], now[now[key].isin(old[key])]
        self._old, self._now = old, now
        # One row for each board: score, answer and has_failed, each `_before` and `_after`.
        self.boards = _by_board(old).add_suffix("_before").join(_by_board(now).add_suffix("_after"))
        gain = self.boards["score_after"] - self.boards["score_before"]
        self.worse, self.better = self.boards[gain < -_ROUNDING], self.boards[gain > _ROUNDING]
        self.newly_failed = self.boards[
            self.boards["has_failed_after"] & ~self.boards["has_failed_before"]
        ]

    @property
    def accuracy(self) -> Shift:
        return Shift(
            "accuracy", self.boards["score_before"].mean(), self.boards["score_after"].mean()
        )

    @property
    def costs(self) -> list[Shift]:
        shared = [column for column in cost_columns(self._old) if column in self._now]
        shifts = [
            Shift(c.removeprefix(COST), self._old[c].mean(), self._now[c].mean()) for c in shared
        ]
        return [shift for shift in shifts if pd.notna(shift.before) and pd.notna(shift.after)]

    @cached_property
    def latency(self) -> Shift | None:
        """The median over the boards that both runs timed."""
        old, now = (
            rows.groupby("board")["latency_seconds"].mean() for rows in (self._old, self._now)
        )
        both = 1000 * pd.concat([old, now], axis=1).dropna()
        name = f"median latency in ms ({len(both):,} timed in both)"
        return Shift(name, *both.median()) if len(both) else None

    @property
    def machines(self) -> tuple[str, ...]:
        """What measured the latencies, before and after."""
        seen = (sorted(set(rows["machine"].dropna())) for rows in (self._old, self._now))
        return tuple(map(", ".join, seen))

    def breaches(self, tolerances: Tolerances) -> Iterator[str]:
        """Why this engine fails the gate, if it does."""
        if self._is_incomplete:
            yield "it is incomplete in the new run"
        if self.boards.empty:
            yield "the runs share no position for it"
            return
        drop = self.accuracy.before - self.accuracy.after
        if drop > tolerances.accuracy_drop + _ROUNDING:
            yield f"accuracy fell by {number(100 * drop)} points"
        if len(self.newly_failed) > tolerances.new_failures:
            yield f"it newly fails on {len(self.newly_failed):,} of the positions"
        for cost in self.costs:
            if cost.name not in _NOT_EXPENSES and cost.exceeds(tolerances.cost_increase):
                yield f"a cost rose: {cost}"
        if tolerances.latency_increase is not None:
            if self.latency is None:
                yield "latency cannot be gated, as no position was timed in both runs"
            elif self.latency.exceeds(tolerances.latency_increase):
                yield f"latency rose: {self.latency}"


def changes(base: Side, new: Side) -> list[Change]:
    """A change for each engine that both sides have."""
    if base.game != new.game:
        raise InputError(f"The runs are of different games: {base.game} and {new.game}.")
    if base.decisions.empty:
        raise InputError("The base has no decisions to compare with.")
    if len(new.decisions) and not base.decisions["board"].isin(new.decisions["board"]).any():
        raise InputError("The runs have no position in common.")
    return [Change(label, base, new) for label in base.labels if label in new.labels]


def _by_board(decisions: pd.DataFrame) -> pd.DataFrame:
    """Each board's mean score, and its worst answer over seeds."""
    is_ok = decisions["status"] == Status.OK
    rows = decisions.assign(
        has_failed=~is_ok, answer=decisions["candidates"].where(is_ok, decisions["status"])
    )
    by_board = rows.sort_values(["score", "has_failed"], ascending=[True, False]).groupby("board")
    return by_board.agg({"score": "mean", "answer": "first", "has_failed": "max"})
