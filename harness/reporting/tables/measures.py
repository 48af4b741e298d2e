"""The tables of how well engines play: accuracy, its breakdowns, failures, and pairs."""

from __future__ import annotations

from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from harness.analysis.demands import DEMANDS, demands
from harness.analysis.depths import horizon
from harness.analysis.pairs import disagreement, is_right
from harness.analysis.results import Results
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import MISTAKES, mistakes, wasted_mass
from harness.model.outcome import FAILURES
from harness.reporting.tables.table import (
    ENGINE,
    RUNS_ON,
    Column,
    Qualified,
    Row,
    Table,
    column,
    number,
    per_engine,
    percentage,
)
from harness.storage.decisions import has_weights
from scenarios.errors import InputError
from scenarios.game import cells_of
from scenarios.tactics import DEEP

OTHER = Column("other", "Other", "engine")

_DECISIVE = slice(1, None)  # depths
_HORIZON_TEXTS = {"exact": "{}", "at_most": "≤ {}", "unrefuted": "no miss to {}"}
_BY_CLASS = "For p, a board and its rotations and reflections count as one."


def accuracy(results: Results) -> Table:
    def row(label: str) -> Row:
        positions, estimator = results.positions_of(label), results.estimator_of(label)
        return {
            "accuracy": estimator.share(positions["score"]),
            "deep_accuracy": estimator.share(positions["score"], depths=slice(DEEP, None)),
            "horizon": horizons[label],
            "decisive_accuracy": estimator.share(positions["score"], depths=_DECISIVE),
            "positions": len(results.ids_of(label)),
            "failed": results.decisions_of(label)["status"].isin(FAILURES).sum(),
            "runs_on": results.runs_on(label),
        }

    horizons = {label: _horizon(results, label) for label in results.labels}
    columns = [
        column("accuracy", "share"),
        Column("deep_accuracy", "Deep", "share"),
        column("horizon", "count"),
        Column("decisive_accuracy", "Decisive", "share"),
        column("positions", "count"),
        column("failed", "count"),
        RUNS_ON,
    ]
    caption = (
        "The chance that an engine's move is optimal, averaged over positions. Deep positions "
        f"need {DEEP} or more plies of lookahead. The horizon is the depth up to which it never "
        "errs."
    )
    if any(found and found.qualifier != "exact" for found in horizons.values()):
        caption += " A position that this run lacks could show a lower one."
    return per_engine(results, "accuracy", "Accuracy", caption, columns, row)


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
        return {
            f"accuracy_depth_{depth}": estimator.share(scores, depths=slice(depth, depth + 1))
            for depth in chances
        }

    chances = results.chance_by_depth
    columns = [Column(f"accuracy_depth_{depth}", f"Depth {depth}", "share") for depth in chances]
    caption = (
        "Accuracy by the plies of lookahead that a position needs: 1 to take a win, 2 to block, "
        f"3 to fork. In turn, chance scores {', '.join(map(percentage, chances.values()))}."
    )
    return per_engine(results, "depths", "Accuracy by depth", caption, columns, row)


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


def side_by_side(results: Results) -> Table:
    right = cache(lambda label: is_right(results.positions_of(label)))
    samplings = [results.sampling_of(label) for label in results.labels]
    rows = []
    for first, second in combinations(results.labels, 2):
        found = disagreement(right(first), right(second))
        sampling = _sampling_of_pair(results, first, second)
        if found.shared:
            rows.append(
                {
                    "engine": first,
                    "other": second,
                    "shared": found.shared,
                    "only_engine_right": len(found.only_first),
                    "only_other_right": len(found.only_second),
                    "p_value": found.p_value(sampling) if sampling.is_estimate else None,
                }
            )
    counts = ("shared", "only_engine_right", "only_other_right")
    columns = [ENGINE, OTHER, *(column(key, "count") for key in counts)]
    caption = "Positions where all the candidates of only one engine are optimal."
    if any(sampling.is_estimate for sampling in samplings):
        columns.append(Column("p_value", "p"))
        caption += " p is from McNemar's exact test, not corrected for the number of pairs."
    if any(sampling.by_class for sampling in samplings):
        caption += f" {_BY_CLASS}"
    return Table("pairs", "Side by side", caption, columns, rows, results.incomplete)


def versus(results: Results, first: str, second: str) -> Table:
    """The positions behind one row of `side_by_side`."""
    for label in (first, second):
        if label not in results.labels:
            raise InputError(f'This run has no "{label}". It has {"; ".join(results.labels)}.')
    found = disagreement(*(is_right(results.positions_of(label)) for label in (first, second)))
    rows = [
        {"board": board, "right": right, "optimal_moves": " ".join(map(str, cells_of(optimal)))}
        for right, ids in ((first, found.only_first), (second, found.only_second))
        for board, optimal in zip(
            results.oracle.boards(ids),
            results.oracle.optimal_moves(ids).tolist(),
            strict=True,
        )
    ]
    caption = (
        f"Of {found.shared:,} shared positions, only the first engine is right on "
        f"{len(found.only_first):,}, and only the second on {len(found.only_second):,}."
    )
    sampling = _sampling_of_pair(results, first, second)
    if sampling.is_estimate:
        caption += f" McNemar's exact test gives p = {number(found.p_value(sampling))}."
    if sampling.by_class:
        caption += f" {_BY_CLASS}"
    columns = [column("board", "text"), column("right", "engine"), column("optimal_moves", "text")]
    return Table("versus", "Where only one is right", caption, columns, rows)


def _horizon(results: Results, label: str) -> Qualified | None:
    positions = results.positions_of(label)
    if positions.empty:
        return None
    depth, standing = horizon(positions, results.oracle, results.engine(label).seeds)
    text = "none" if depth is None else _HORIZON_TEXTS[standing].format(depth)
    return Qualified(depth, text, standing)


def _sampling_of_pair(results: Results, first: str, second: str) -> Sampling:
    """In a join, the one that leaves more room for doubt."""
    samplings = results.sampling_of(first), results.sampling_of(second)
    return max(samplings, key=lambda sampling: (sampling.is_estimate, sampling.by_class))
