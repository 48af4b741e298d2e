"""The tables of how well engines play: accuracy, depth, their breakdowns, and failures."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from harness.analysis.depths import Reach, horizon
from harness.analysis.results import Results
from harness.analysis.scoring import DEMANDS, MISTAKES, demands, failing, mistakes, wasted_mass
from harness.model.outcome import FAILURES, Status
from harness.reporting.table import (
    ENGINE,
    MISSING,
    RUNS_ON,
    Column,
    Qualified,
    Row,
    Table,
    Term,
    column,
    per_engine,
)
from harness.storage.decisions import has_weights
from harness.storage.frames import distinct
from scenarios.drawing import DEEP

_ACCURACY = Term(
    "Accuracy", "is the chance that an engine's move is optimal, averaged over boards."
)
_PLY = Term("Ply", "means one move by one side.")
_DEPTH = Term("Depth", "is how many plies ahead one must look to be sure of an optimal move.")
_CHANCE = Term("Chance", "is the accuracy of a random legal move on the same positions.")
DEEP_TERM = Term(
    "Deep accuracy", f"counts only boards that need {DEEP} or more plies of lookahead."
)
REACH_TERM = Term(
    "Reach",
    "is about how many plies ahead an engine sees: beyond it, its accuracy is nearer to that of "
    'random play than of perfect play. "≥" means that the run has no deeper position to try.',
)
_HORIZON = Term(
    "Horizon",
    'is the depth up to which an engine never errs, so one slip can make it 0. "≤" means that '
    "other positions, or asking again, could show a lower one.",
)
_DECISIVE = Term("Decisive accuracy", "leaves out the positions in which no move is wrong.")
_FAILED = Term(
    "Failed decisions", "gave no move or an illegal one, timed out or crashed, and score 0."
)
_MASS = Term("Mass", "is the mean probability that an engine's weights give to such an answer.")
_RETRIED = Term("Retried decisions", "were asked for more than once, and the last attempt counts.")

REACH = column("reach", "number", _PLY, REACH_TERM)
DEEP_ACCURACY = column("deep_accuracy", "share", _ACCURACY, _PLY, DEEP_TERM)
FAILED = Column("failed", "Failed decisions", "count", (_FAILED,))

_DECISIVE_DEPTHS = slice(1, None)
_UNKNOWN = Qualified(None, MISSING, None)


def accuracy(results: Results) -> Table:
    def row(label: str) -> Row:
        positions, estimator = results.positions_of(label), results.estimator_of(label)
        found = horizon(positions, results.sampling_of(label))
        return {
            "accuracy": estimator.share(positions["score"]),
            "deep_accuracy": estimator.share(positions["score"], depths=slice(DEEP, None)),
            "reach": _written_reach(results.reach_of(label)),
            "failed": results.decisions_of(label)["status"].isin(FAILURES).sum(),
            "horizon": Qualified(found.depth, str(found), found.standing) if found else _UNKNOWN,
            "decisive_accuracy": estimator.share(positions["score"], depths=_DECISIVE_DEPTHS),
            "positions": len(results.ids_of(label)),
            "runs_on": results.runs_on(label),
        }

    columns = [
        column("accuracy", "share", _ACCURACY),
        DEEP_ACCURACY,
        REACH,
        FAILED,
        column("horizon", "count", _PLY, _DEPTH, _HORIZON),
        Column("decisive_accuracy", "Decisive", "share", (_ACCURACY, _DECISIVE)),
        column("positions", "count"),
        RUNS_ON,
    ]
    table = per_engine(results, "accuracy", "Accuracy", "How well each engine plays.", columns, row)
    has_idle_positions = any(0 in results.levels_of(label) for label in results.labels)
    hidden = ["horizon"] if has_idle_positions else ["horizon", "decisive_accuracy"]
    return table.hiding(hidden).hiding_zeros(["failed"])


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
    columns = [ENGINE, column("examples", "count"), Column("train_game", "From game", "text")]
    columns += [REACH, FAILED, DEEP_ACCURACY, Column("fit_seconds", "Fit s")]
    about = "How an engine plays after it has been shown so many solved positions."
    return (
        Table("learning", "Learning", about, columns, rows).about(results).hiding_zeros(["failed"])
    )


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
            for status, rows in failing(decisions, results.oracle).items():
                figures[f"{status}_boards"] = len(distinct(decisions["id"].to_numpy()[rows]))
        return figures

    columns = [column("decisions", "count")]
    columns += [column(str(status), "count", _FAILED) for status in FAILURES]
    if any((engine.decisions["attempts"] > 1).any() for engine in results.run.engines):
        columns.append(column("retried", "count", _RETRIED))
    if any(has_weights(engine.decisions) for engine in results.run.engines):
        for status, words in {Status.ILLEGAL: "an illegal move", Status.NO_MOVE: "no move"}.items():
            columns.append(column(f"{status}_mass", "share", _MASS))
            columns.append(Column(f"{status}_boards", f"Boards with weight on {words}", "count"))
    about = "How many decisions failed in each way. A decision is one board under one seed."
    return per_engine(results, "failures", "Failures", about, columns, row)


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
    terms = (_ACCURACY, _PLY, _DEPTH, _CHANCE)
    columns = [Column(f"accuracy_depth_{d}", f"Depth {d}", "share", terms) for d in depths]
    keys = [Column(f"chance_depth_{d}", f"Chance at {d}", "share", terms) for d in depths]
    keys += [Column(f"positions_depth_{d}", f"Positions at {d}", "count") for d in depths]
    named = [f"at depth {d}, {name}" for d in depths if (name := results.game.depth_name(d))]
    about = f"Accuracy by what a position needs{': ' if named else ''}{'; '.join(named)}."
    table = per_engine(results, "depths", "Accuracy by depth", about, [*columns, *keys], row)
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
                np.where(demanded == demand, positions["score"], np.nan), depths=_DECISIVE_DEPTHS
            )
            for demand in titles
        }

    titles = {key: DEMANDS[key] for key in DEMANDS if results.game.gravity or key != "keep_out"}
    columns = [Column(f"accuracy_{demand}", title, "share") for demand, title in titles.items()]
    caption = "Accuracy where a move can be wrong, by the first of these that a position demands."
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


def _written_reach(found: Reach | None) -> Qualified:
    if found is None:
        return _UNKNOWN
    mean, low, high = found.estimate
    is_certain = math.isnan(low) or low == found.deepest
    interval = "" if is_certain else f"({found.text(low)} to {found.text(high)})"
    return Qualified(mean, str(found), found.qualifier, interval, (low, high))
