"""The tables that any run has: accuracy, failures, latency and costs, and their breakdowns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from harness.analysis.demands import DEMANDS, demands
from harness.analysis.energy import CHIPS
from harness.analysis.estimates import Estimate, estimate
from harness.analysis.pairs import disagreement, is_right
from harness.analysis.results import Results
from harness.analysis.scoring import COST, MISTAKES, cost_columns
from harness.model.outcome import FAILURES, FAULTS, Status
from harness.reporting.table import ENGINE, Column, Table, number
from scenarios.board import InputError
from scenarios.solution import cells_of, decode_all, solve

OTHER = Column("other", "Other", "engine")
_RUNS_ON = Column("runs_on", "Runs on", "text")
_SHARES = {"cost_no_answer", "cost_activation_sparsity"}  # counters whose mean is a share
_TITLES = {
    "cost_simulated_ms": "Simulated ms",
    "cost_activation_sparsity": "Sparsity",
    "cost_footprint_bytes": "Bytes",
    "take_win": "Take a win",
    "make_fork": "Make a fork",
    "stop_fork": "Stop a fork",
}


def accuracy(results: Results) -> Table:
    def row(label: str, positions: pd.DataFrame) -> dict[str, Any]:
        return {
            "runs_on": results.runs_on(label),
            "positions": positions["code"].nunique(),
            "accuracy": _share(results, positions),
            "decisive_accuracy": _share(results, positions[positions["decisive"]]),
            "failed": results.decisions_of(label)["status"].isin(FAILURES).sum(),
        }

    columns = [
        Column("accuracy", "Accuracy", "share"),
        Column("decisive_accuracy", "Decisive only", "share"),
        Column("positions", "Positions", "count"),
        Column("failed", "Failed", "count"),
        _RUNS_ON,
    ]
    caption = "The share of an engine's candidates that are optimal, averaged over positions."
    return _per_engine(results, "accuracy", "Accuracy", caption, columns, row)


def failures(results: Results) -> Table:
    def row(label: str, _: pd.DataFrame) -> dict[str, Any]:
        statuses = results.decisions_of(label)["status"]
        return {"decisions": len(statuses)} | {kind: (statuses == kind).sum() for kind in FAILURES}

    columns = [Column(key, _title(key), "count") for key in ("decisions", *FAILURES)]
    caption = "Decisions by failing status. Each scores 0."
    return _per_engine(results, "failures", "Failures", caption, columns, row)


def by_ply(results: Results) -> Table:
    def row(_: str, positions: pd.DataFrame) -> dict[str, Any]:
        return {f"accuracy_ply_{p}": _share(results, rows) for p, rows in positions.groupby("ply")}

    plies = sorted(results.decisions["ply"].unique())
    columns = [Column(f"accuracy_ply_{ply}", f"Ply {ply}", "share") for ply in plies]
    caption = "Accuracy by the number of marks on the board."
    return _per_engine(results, "plies", "Accuracy by ply", caption, columns, row)


def latency(results: Results) -> Table:
    def row(label: str, _: pd.DataFrame) -> dict[str, Any]:
        timed = results.latencies[results.latencies["engine"] == label]
        ms = 1000 * timed["seconds"]
        decisions = results.decisions_of(label)
        answered, busy = (~decisions["status"].isin(FAULTS)).sum(), decisions["seconds"].sum()
        return {
            "runs_on": results.runs_on(label),
            "latency_median_ms": ms.dropna().median(),
            "latency_p95_ms": ms.quantile(0.95),
            "latency_worst_ms": ms.max(),
            "latency_timeouts": (timed["status"] == Status.TIMEOUT).sum(),
            "setup_seconds": results.setups["seconds"][results.setups["engine"] == label].min(),
            "boards_per_second": answered / busy if busy else None,
        }

    columns = [
        Column("latency_median_ms", "Median ms"),
        Column("latency_p95_ms", "95th ms"),
        Column("latency_worst_ms", "Worst ms"),
        Column("setup_seconds", "Set-up s"),
        Column("boards_per_second", "Boards/s"),
        _RUNS_ON,
    ]
    caption = (
        f"Wall time for one board alone, on the same {results.header.latency_sample:,} positions. "
        "Boards/s is the throughput of one worker over the whole suite."
    )
    if (results.latencies["status"] == Status.TIMEOUT).any():
        columns.insert(3, Column("latency_timeouts", "Timeouts", "count"))
        caption += " A timeout counts as the time limit, so times beside one are lower bounds."
    if results.latencies["machine"].nunique() > 1:
        caption += " More than one machine measured these: an export says which."
    return _per_engine(results, "latency", "Latency", caption, columns, row)


def costs(results: Results) -> Table:
    counters = cost_columns(results.decisions)
    shares = {
        c for c in counters if c in _SHARES and results.decisions[c].dropna().between(0, 1).all()
    }

    all_or_none = {c for c in shares if results.decisions[c].dropna().isin([0, 1]).all()}

    def row(_: str, positions: pd.DataFrame) -> dict[str, Any]:
        is_sample = results.header.is_sample
        return {key: estimate(positions, key, is_sample, key in all_or_none) for key in counters}

    columns = [Column(key, _title(key), "share" if key in shares else "number") for key in counters]
    caption = "The mean for one decision, in each engine's own units."
    if any(_has_uncounted(results.decisions_of(label), counters) for label in results.labels):
        caption += " A timeout or crash reports no cost, so its engine's means may be far too low."
    return _per_engine(results, "costs", "Costs", caption, columns, row, is_sparse=True)


def energy(results: Results) -> Table:
    def row(_: str, positions: pd.DataFrame) -> dict[str, Any]:
        counts = positions.reindex(columns=["cost_synaptic_ops", "cost_neuron_updates"])
        return {
            f"estimated_{key}_uj": estimate(
                positions.assign(uj=counts @ [chip.per_synaptic_op, chip.per_neuron_update] * 1e6),
                "uj",
                results.header.is_sample,
                is_share=False,
            )
            for key, chip in CHIPS.items()
        }

    columns = [Column(f"estimated_{key}_uj", f"{chip.name} µJ") for key, chip in CHIPS.items()]
    caption = "Estimates, not measurements: counted operations times published energies for each."
    return _per_engine(results, "energy", "Estimated energy", caption, columns, row, is_sparse=True)


def mistakes(results: Results) -> Table:
    def row(_: str, positions: pd.DataFrame) -> dict[str, Any]:
        return {kind: _share(results, positions, kind) for kind in MISTAKES}

    columns = [Column(kind, _title(kind), "share") for kind in MISTAKES]
    caption = "The share of all positions given away in each way. Failures make up the rest."
    return _per_engine(results, "mistakes", "Mistakes by kind", caption, columns, row)


def by_demand(results: Results) -> Table:
    def row(_: str, positions: pd.DataFrame) -> dict[str, Any]:
        decisive = positions[positions["decisive"]]
        demand = demands(decisive["code"].to_numpy(), results.game)
        return {f"accuracy_{d}": _share(results, decisive[demand == d]) for d in DEMANDS}

    columns = [Column(f"accuracy_{demand}", _title(demand), "share") for demand in DEMANDS]
    caption = "Accuracy on decisive positions, by the first of these that the position demands."
    return _per_engine(results, "demands", "Accuracy by demand", caption, columns, row)


def side_by_side(results: Results) -> Table:
    right = {label: is_right(results.positions_of(label)) for label in results.labels}
    rows = []
    for first, second in combinations(results.labels, 2):
        found = disagreement(right[first], right[second])
        rows.append(
            {
                "engine": first,
                "other": second,
                "shared": found.shared,
                "only_engine_right": len(found.only_first),
                "only_other_right": len(found.only_second),
                "p_value": found.p_value,
            }
        )
    counts = ("shared", "only_engine_right", "only_other_right")
    columns = [ENGINE, OTHER, *(Column(key, _title(key), "count") for key in counts)]
    caption = "Positions where all the candidates of only one engine are optimal."
    if results.header.is_sample:
        columns.append(Column("p_value", "p"))
        caption += " p is from McNemar's exact test, not corrected for the number of pairs."
    return Table("pairs", "Side by side", caption, columns, rows, results.incomplete)


def versus(results: Results, first: str, second: str) -> Table:
    """The positions behind one row of `side_by_side`."""
    for label in (first, second):
        if label not in results.labels:
            raise InputError(f'This run has no "{label}". It has {"; ".join(results.labels)}.')
    found = disagreement(*(is_right(results.positions_of(label)) for label in (first, second)))
    rows = [
        {"board": board, "right": right, "optimal_moves": " ".join(map(str, cells_of(optimal)))}
        for right, codes in ((first, found.only_first), (second, found.only_second))
        for board, optimal in zip(
            decode_all(codes, results.game),
            solve(results.game).optimal_moves(codes).tolist(),
            strict=True,
        )
    ]
    caption = (
        f"Of {found.shared:,} shared positions, only the first engine is right on "
        f"{len(found.only_first):,}, and only the second on {len(found.only_second):,}."
    )
    if results.header.is_sample:
        caption += f" McNemar's exact test gives p = {number(found.p_value)}."
    columns = [Column(key, _title(key), "text") for key in ("board", "right", "optimal_moves")]
    return Table("versus", "Where only one is right", caption, columns, rows)


def _per_engine(
    results: Results,
    name: str,
    title: str,
    caption: str,
    columns: Iterable[Column],
    row: Callable[[str, pd.DataFrame], Mapping[str, Any]],
    is_sparse: bool = False,
) -> Table:
    rows = [
        {"engine": label, **row(label, results.positions_of(label))} for label in results.labels
    ]
    return Table(name, title, caption, [ENGINE, *columns], rows, results.incomplete, is_sparse)


def _has_uncounted(decisions: pd.DataFrame, counters: list[str]) -> bool:
    return bool(decisions["status"].isin(FAULTS).any() and decisions[counters].count().any())


def _share(results: Results, positions: pd.DataFrame, column: str = "score") -> Estimate:
    return estimate(positions, column, results.header.is_sample, is_share=True)


def _title(key: str) -> str:
    return _TITLES.get(key) or key.removeprefix(COST).replace("_", " ").capitalize()
