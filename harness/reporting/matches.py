"""The tables that need an answer to every position: whole games, defeats and symmetry."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import permutations
from typing import Any

from harness.analysis.estimates import over_seeds
from harness.analysis.games import Chances, GameGraph, Policy
from harness.analysis.results import Results
from harness.reporting.measures import OTHER
from harness.reporting.table import ENGINE, Column, Table
from scenarios.solution import solve


class Matches:
    """The recorded policies of the engines that have answered the whole game."""

    def __init__(self, results: Results) -> None:
        self._policies: dict[str, dict[int, Policy]] = {}
        size = len(solve(results.game).positions)
        need = f"need one answer to each of the game's {size:,} positions"
        left_out = "Whole games, defeats and symmetry are left out"
        self.notes = [f"{left_out}: they {need}, and this run covers {results.header.positions:,}."]
        if results.header.positions == size:
            self._graph = GameGraph(results.game)
            found = {e: self._graph.policies(results.decisions_of(e)) for e in results.labels}
            self._policies = {e: p for e, p in found.items() if p and e not in results.incomplete}
            lacking = [label for label in results.labels if label not in self._policies]
            self.notes = [f"{left_out} for {label}: they {need}." for label in lacking]

    def tables(self) -> list[Table]:
        if not self._policies:
            return []
        return [
            self._against("random", self._graph.random, "any legal move"),
            self._against("perfect", self._graph.perfect, "any optimal move"),
            self._head_to_head(),
            self._defeats(),
            self._symmetry(),
        ]

    def _against(self, name: str, opponent: Policy, picks: str) -> Table:
        rows = []
        for label, policies in self._policies.items():
            row: dict[str, Any] = {"engine": label}
            for side in "xo":
                games = [self._graph.chances(p, side, opponent) for p in policies.values()]
                row |= _outcomes(games, f"_as_{side}_vs_{name}")
            rows.append(row)
        columns = [
            Column(f"{end}_as_{side}_vs_{name}", f"{end.capitalize()} as {side}", "share")
            for side in "xo"
            for end in Chances._fields
        ]
        caption = f"Exact chances from the empty board. The opponent picks {picks} at random."
        return Table(f"vs_{name}", f"Against {name} play", caption, [ENGINE, *columns], rows)

    def _head_to_head(self) -> Table:
        rows = []
        for (first, xs), (second, os) in permutations(self._policies.items(), 2):
            games = [self._graph.chances(xs[seed], "x", os[seed]) for seed in xs if seed in os]
            rows.append({"engine": first, "other": second, **_outcomes(games, "")})
        columns = [Column(end, end.capitalize(), "share") for end in Chances._fields]
        caption = "Exact chances for the engine as x, against the other as o. A failure forfeits."
        return Table("head_to_head", "Head to head", caption, [ENGINE, OTHER, *columns], rows)

    def _defeats(self) -> Table:
        rows = [
            {"engine": label}
            | {f"defeat_as_{side}": self._defeat(policies.values(), side) for side in "xo"}
            for label, policies in self._policies.items()
        ]
        columns = [Column(f"defeat_as_{side}", f"As {side}", "text") for side in "xo"]
        caption = "The cells of a shortest game that the engine can lose, x first."
        return Table("defeats", "Can it be beaten?", caption, [ENGINE, *columns], rows)

    def _defeat(self, policies: Iterable[Policy], side: str) -> str:
        defeats = filter(None, (self._graph.shortest_defeat(policy, side) for policy in policies))
        shortest = min(defeats, key=lambda defeat: len(defeat.moves), default=None)
        if shortest is None:
            return "never loses"
        return " ".join([*map(str, shortest.moves), *["forfeits"] * shortest.is_forfeit])

    def _symmetry(self) -> Table:
        rows = [
            {"engine": e, "symmetry": over_seeds(list(map(self._graph.consistency, p.values())))}
            for e, p in self._policies.items()
        ]
        columns = [ENGINE, Column("symmetry", "Consistent", "share")]
        caption = "Positions whose candidates follow every rotation and reflection of the board."
        return Table("symmetry", "Symmetry", caption, columns, rows)


def _outcomes(games: list[Chances], suffix: str) -> dict[str, Any]:
    return {end + suffix: over_seeds([getattr(g, end) for g in games]) for end in Chances._fields}
