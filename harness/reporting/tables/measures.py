"""The tables of how well engines play: accuracy, depth, their breakdowns, and failures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from harness.analysis.demands import DEMANDS, demands
from harness.analysis.depths import Horizon, Reach, horizon, reach
from harness.analysis.results import Results
from harness.analysis.scoring import MISTAKES, mistakes, wasted_mass
from harness.model.outcome import FAILURES
from harness.reporting.tables.table import (
    ENGINE,
    MISSING,
    RUNS_ON,
    Column,
    Qualified,
    Row,
    Table,
    column,
    per_engine,
)
from harness.storage.decisions import has_weights
from scenarios.tactics import DEEP

DEEP_MEANS = f"Deep is the accuracy on positions that need {DEEP} or more plies of lookahead."
REACH_MEANS = (
    "Reach is about how many plies an engine sees: the depth to which it keeps half of the lead "
    'over chance that perfect play has; "≥" means that it keeps that to the run\'s greatest depth.'
)
HORIZON_MEANS = (
    'Horizon is the depth up to which it never errs, so one slip can make it 0; "≤" means that '
    "other positions, or asking again, could show a lower one."
)

_DECISIVE = slice(1, None)  # depths
_UNKNOWN = Qualified(None, MISSING, None)


def accuracy(results: Results) -> Table:
    def row(label: str) -> Row:
        positions, estimator = results.positions_of(label), results.estimator_of(label)
        sampling = results.sampling_of(label)
        return {
            "accuracy": estimator.share(positions["score"]),
            "deep_accuracy": estimator.share(positions["score"], depths=slice(DEEP, None)),
            "reach": _written_reach(reach(positions, sampling)),
            "horizon": _written_horizon(horizon(positions, sampling)),
            "decisive_accuracy": estimator.share(positions["score"], depths=_DECISIVE),
            "positions": len(results.ids_of(label)),
            "failed": results.decisions_of(label)["status"].isin(FAILURES).sum(),
            "runs_on": results.runs_on(label),
        }

    columns = [
        column("accuracy", "share"),
        Column("deep_accuracy", "Deep", "share"),
        column("reach", "number"),
        column("horizon", "count"),
        Column("decisive_accuracy", "Decisive", "share"),
        column("positions", "count"),
        column("failed", "count"),
        RUNS_ON,
    ]
    caption = (
        "The chance that an engine's move is optimal, averaged over positions. "
        f"{DEEP_MEANS} {REACH_MEANS} {HORIZON_MEANS}"
    )
    table = per_engine(results, "accuracy", "Accuracy", caption, columns, row)
    has_idle_positions = any(0 in results.levels_of(label) for label in results.labels)
    return table if has_idle_positions else table.hiding(["decisive_accuracy"])


def learning(results: Results, accuracy: Table) -> Table:
    """The engines that were given examples. A sweep of their number makes a learning curve."""
    rows = []
    for row in accuracy.rows:
        engine = results.engine(row["engine"])
        if "examples_digest" in engine.options:
            times = [setup.fit_seconds for setup in engine.setups if setup.fit_seconds is not None]
            facts = {
                "examples": int(engine.options["examples"]),
                "train_game": engine.options.get("train_game", str(results.game)),
                "fit_seconds": min(times, default=None),
            }
            rows.append({**row, **facts})
    columns = [
        ENGINE,
        column("examples", "count"),
        Column("train_game", "From game", "text"),
        column("reach", "number"),
        Column("deep_accuracy", "Deep", "share"),
        Column("fit_seconds", "Fit s"),
    ]
    caption = (
        "What an engine does after it has been shown so many solved positions, none of them in a "
        f"symmetry class of the run's. {REACH_MEANS} {DEEP_MEANS}"
    )
    return Table("learning", "Learning", caption, columns, rows).about(results)


def failures(results: Results) -> Table:
    def row(label: str) -> Row:
        decisions = results.decisions_of(label)
        figures: dict[Any, Any] = {
            "decisions": len(decisions),
            **{status: (decisions["status"] == status).sum() for status in FAILURES},
            "retried": (decisions["attempts"] > 1).sum(),
        }
        if has_weights(decisions):
            wasted = results.by_position(label, wasted_mass(decisions, results.oracle))
            figures |= {key: results.estimator_of(label).share(wasted[key]) for key in wasted}
        return figures

    columns = [column(str(key), "count") for key in ("decisions", *FAILURES)]
    caption = "Decisions by failing status. Each scores 0."
    if any((engine.decisions["attempts"] > 1).any() for engine in results.run.engines):
        columns.append(column("retried", "count"))
        caption += " A retried decision was asked for more than once, and its last attempt counts."
    if any(has_weights(engine.decisions) for engine in results.run.engines):
        columns += [column("illegal_mass", "share"), column("no_move_mass", "share")]
        caption += " Mass is the mean probability that weights give to such an answer."
    return per_engine(results, "failures", "Failures", caption, columns, row)


def by_depth(results: Results) -> Table:
    def row(label: str) -> Row:
        scores, estimator = results.positions_of(label)["score"], results.estimator_of(label)
        figures: dict[str, Any] = {}
        for depth, level in results.levels_of(label).items():
            figures[f"accuracy_depth_{depth}"] = estimator.share(
                scores, depths=slice(depth, depth + 1)
            )
            figures[f"chance_depth_{depth}"] = level.chance
            figures[f"positions_depth_{depth}"] = level.positions
        return figures

    depths = sorted({depth for label in results.labels for depth in results.levels_of(label)})
    columns = [Column(f"accuracy_depth_{depth}", f"Depth {depth}", "share") for depth in depths]
    keys = [Column(f"chance_depth_{d}", f"Chance at {d}", "share") for d in depths]
    keys += [Column(f"positions_depth_{d}", f"Positions at {d}", "count") for d in depths]
    needs = "1 to take a win, 2 to block, 3 to fork"
    if results.game.line_value != 1:
        needs = "1 to keep from holding a line, 2 to leave the opponent no other move"
    caption = (
        f"Accuracy by the plies of lookahead that a position needs: {needs}. At depth 0 no move "
        "is wrong. Chance is what a random legal move scores on the same positions."
    )
    table = per_engine(results, "depths", "Accuracy by depth", caption, [*columns, *keys], row)
    return replace(table.hiding(column.key for column in keys), footer=list(_yardsticks(results)))


def by_ply(results: Results) -> Table:
    def row(label: str) -> Row:
        scores, estimator = results.positions_of(label)["score"], results.estimator_of(label)
        return {
            f"accuracy_ply_{ply}": estimator.share(scores, plies=slice(ply, ply + 1))
            for ply in plies
        }

    by_engine = (results.positions_of(label)["ply"].unique().tolist() for label in results.labels)
    plies = sorted(set().union(*by_engine))
    columns = [Column(f"accuracy_ply_{ply}", f"Ply {ply}", "share") for ply in plies]
    caption = "Accuracy by the number of marks on the board."
    return per_engine(results, "plies", "Accuracy by ply", caption, columns, row)


def by_demand(results: Results) -> Table:
    def row(label: str) -> Row:
        positions, estimator = results.positions_of(label), results.estimator_of(label)
        demanded = demands(positions["id"].to_numpy(), results.oracle)
        return {
            f"accuracy_{demand}": estimator.share(
                np.where(demanded == demand, positions["score"], np.nan), depths=_DECISIVE
            )
            for demand in DEMANDS
        }

    columns = [Column(f"accuracy_{demand}", title, "share") for demand, title in DEMANDS.items()]
    caption = "Accuracy on decisive positions, by the first of these that the position demands."
    return per_engine(results, "demands", "Accuracy by demand", caption, columns, row)


def by_mistake(results: Results) -> Table:
    def row(label: str) -> Row:
        chances = results.by_position(label, mistakes(results.decisions_of(label), results.oracle))
        return {kind: results.estimator_of(label).share(chances[kind]) for kind in MISTAKES}

    columns = [column(kind, "share") for kind in MISTAKES]
    caption = "The share of all positions given away in each way. Failed moves make up the rest."
    return per_engine(results, "mistakes", "Mistakes by kind", caption, columns, row)


def _yardsticks(results: Results) -> Iterator[Row]:
    """Chance and the positions at each depth: once, or for each set that engines have answered."""
    answered = [label for label in results.labels if results.levels_of(label)]
    labels_by_levels: dict[object, list[str]] = {}
    for label in answered:
        levels = results.levels_of(label).items()
        key = tuple((depth, count, round(chance, 9)) for depth, (count, chance) in levels)
        labels_by_levels.setdefault(key, []).append(label)
    for first, *others in labels_by_levels.values():
        whose = f" ({first}{', …' if others else ''})" if len(labels_by_levels) > 1 else ""
        chances: dict[str, Any] = {"engine": f"chance{whose}"}
        counts: dict[str, Any] = {"engine": f"positions{whose}"}
        for depth, (count, chance) in results.levels_of(first).items():
            chances[f"accuracy_depth_{depth}"] = chance
            counts[f"accuracy_depth_{depth}"] = Qualified(count, f"{count:,}", None)
        yield from (chances, counts)


def _written_horizon(found: Horizon | None) -> Qualified:
    return _UNKNOWN if found is None else Qualified(found.depth, str(found), found.standing)


def _written_reach(found: Reach | None) -> Qualified:
    if found is None:
        return _UNKNOWN
    mean, low, high = found.estimate
    written = Qualified(mean, str(found), found.qualifier)
    if math.isnan(low):
        return written
    interval = "" if low == found.deepest else f"({found.text(low)} to {found.text(high)})"
    return written._replace(interval=interval, bounds=(low, high))
