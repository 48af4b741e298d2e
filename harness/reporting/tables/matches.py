"""The tables that need an answer to every position: whole games, defeats and symmetry."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from harness.analysis.estimates import over_seeds
from harness.analysis.games import Chances, Defeat, GameGraph, Policy, recorded_policies
from harness.analysis.results import Results
from harness.reporting.table import (
    ENGINE,
    OTHER,
    Column,
    Row,
    Table,
    Term,
    column,
    per_engine,
)

_NEVER_LOSE = Term("Never lose", "counts the seeds under which nothing beats an engine, as x or o.")


class Matches:
    """The recorded policies of the engines that have answered the whole game."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._size = results.oracle.count if results.oracle.whole else 0
        self._labels = [label for label in results.labels if self._has_policy(label)]
        self._noisy = [each for each in self._labels if not results.engine(each).is_deterministic]

    @property
    def notes(self) -> list[str]:
        """Which engines these tables leave out, and why."""
        results = self._results
        left_out = "Whole games, defeats and symmetry are left out"
        if not self._size:
            return [f"{left_out}: they need every position, and this game has too many."]
        need = f"need one answer to each of the game's {self._size:,} positions"
        sizes = [results.header_of(label).positions for label in results.labels]
        covered = max(sizes, default=results.header.positions)
        if covered < self._size:
            return [f"{left_out}: they {need}, and this run covers {covered:,}."]
        lacking = [label for label in results.labels if label not in self._labels]
        return [f"{left_out} for {label}: they {need}." for label in lacking]

    @property
    def losing_games(self) -> dict[str, dict[str, list[int]]]:
        """For each engine that has answered the whole game: the cells of a defeat, by its side."""
        return {
            label: {side: found.moves for side in "xo" if (found := self._shortest(label, side))}
            for label in self._labels
        }

    def against(self, name: Literal["random", "perfect"]) -> Table:
        rows = []
        for label, policies in self._policies.items():
            row: dict[str, Any] = {"engine": label}
            opponent = self._graph.random if name == "random" else self._graph.perfect
            for side in "xo":
                games = [self._graph.chances(own, side, [opponent])[0] for own in policies.values()]
                row |= _endings(games, f"_as_{side}_vs_{name}")
            rows.append(row)
        columns = [
            Column(f"{end}_as_{side}_vs_{name}", f"{end.capitalize()} as {side}", "share")
            for side in "xo"
            for end in Chances._fields
        ]
        picks = "any legal move" if name == "random" else "any optimal move"
        caption = f"Exact chances from the empty board. The opponent picks {picks} at random."
        return self._table(f"vs_{name}", f"Against {name} play", caption, columns, rows)

    def head_to_head(self) -> Table:
        rows = []
        for first, xs in self._policies.items():
            games: dict[str, list[Chances]] = {
                second: [] for second in self._labels if second != first
            }
            for seed, x in xs.items():
                by_label = {second: _rival(seed, xs, self._policies[second]) for second in games}
                if rivals := {second: policy for second, policy in by_label.items() if policy}:
                    found = self._graph.chances(x, "x", list(rivals.values()))
                    for second, chances in zip(rivals, found, strict=True):
                        games[second].append(chances)
            rows += [{"engine": first, "other": s, **_endings(games[s], "")} for s in games]
        columns = [column(end, "share") for end in Chances._fields]
        caption = "Exact chances for the engine as x, against the other as o. A failure forfeits."
        return self._table("head_to_head", "Head to head", caption, [OTHER, *columns], rows)

    def defeats(self) -> Table:
        rows = [
            {"engine": label} | {f"defeat_as_{side}": self._written(label, side) for side in "xo"}
            for label in self._labels
        ]
        columns = [Column(f"defeat_as_{side}", f"As {side}", "text") for side in "xo"]
        moves = "columns" if self._results.game.gravity else "cells"
        caption = f"The {moves} of a shortest game that the engine can lose, x first."
        return self._table("defeats", "Can it be beaten?", caption, columns, rows)

    def symmetry(self) -> Table:
        rows = []
        for label, policies in self._policies.items():
            shares = [self._graph.consistency(policy) for policy in policies.values()]
            rows.append({"engine": label, "symmetry": over_seeds(shares)})
        columns = [Column("symmetry", "Consistent", "share")]
        caption = (
            "Positions whose answer follows every rotation and reflection that keeps the rules. "
            "A failure is never consistent."
        )
        return self._table("symmetry", "Symmetry", caption, columns, rows)

    def seeds(self) -> Table:
        """What a mean over seeds hides. It has no rows where every engine has one seed."""
        results = self._results
        columns = [column("worst_seed_accuracy", "share"), column("worst_seed", "text")]
        columns.append(column("seeds", "count"))
        caption = "The lowest accuracy under any one seed."
        if self._labels:
            columns.append(Column("seeds_never_losing", "Never lose", "count", (_NEVER_LOSE,)))
        if all(engine.seeds == 1 for engine in results.run.engines):
            return Table("seeds", "Seeds", caption, [ENGINE, *columns], [])
        return per_engine(results, "seeds", "Seeds", caption, columns, self._seeds_row)

    def _table(
        self, name: str, title: str, caption: str, columns: Sequence[Column], rows: Sequence[Row]
    ) -> Table:
        if self._noisy:
            caption += (
                f" The answers of {'; '.join(self._noisy)} may not repeat: these figures hold for "
                "the recorded answers alone, and another run would give others."
            )
        return Table(name, title, caption, [ENGINE, *columns], rows).about(self._results)

    def _seeds_row(self, label: str) -> Row:
        results = self._results
        row: dict[str, Any] = {"seeds": results.engine(label).seeds}
        if label not in results.incomplete:  # or the worst seed may be one that is yet to run
            scores = results.positions_of(label)["score"].to_numpy()
            accuracies = results.estimator_of(label).by_seed(scores, np.isfinite(scores))
            worst = min(accuracies, key=accuracies.__getitem__)
            row |= {"worst_seed_accuracy": accuracies[worst], "worst_seed": worst}
        if label in self._labels:
            by_seed = zip(self._defeats[label, "x"], self._defeats[label, "o"], strict=True)
            row["seeds_never_losing"] = list(by_seed).count((None, None))
        return row

    def _has_policy(self, label: str) -> bool:
        """Whether an engine has just one answer to each position, under each of its seeds."""
        engine = self._results.engine(label)
        return (
            self._results.header_of(label).positions == self._size
            and label not in self._results.incomplete
            and len(engine.decisions) == self._size * engine.seeds
        )

    @cached_property
    def _graph(self) -> GameGraph:
        return GameGraph(self._results.oracle)

    @cached_property
    def _policies(self) -> dict[str, dict[int, Policy]]:
        return {
            label: recorded_policies(self._results.engine(label).decisions, self._results.oracle)
            for label in self._labels
        }

    @cached_property
    def _defeats(self) -> dict[tuple[str, str], list[Defeat | None]]:
        """By label and side, a shortest one under each seed."""
        return {
            (label, side): [self._graph.shortest_defeat(each, side) for each in policies.values()]
            for label, policies in self._policies.items()
            for side in "xo"
        }

    def _shortest(self, label: str, side: str) -> Defeat | None:
        defeats = filter(None, self._defeats[label, side])
        return min(defeats, key=lambda defeat: len(defeat.moves), default=None)

    def _written(self, label: str, side: str) -> str:
        if not (defeat := self._shortest(label, side)):
            return "no loss seen" if label in self._noisy else "never loses"
        words = list(map(self._results.game.move_name, defeat.moves))
        return " ".join([*words, "forfeits"] if defeat.is_forfeit else words)


def _rival(seed: int, own: dict[int, Policy], other: dict[int, Policy]) -> Policy | None:
    """Engines meet under the same seed; or in order of their seeds, if joined runs share none."""
    if own.keys() & other.keys():
        return other.get(seed)
    return dict(zip(own, other.values(), strict=False)).get(seed)


def _endings(games: list[Chances], suffix: str) -> dict[str, Any]:
    return {
        end + suffix: over_seeds([getattr(game, end) for game in games]) for end in Chances._fields
    }
