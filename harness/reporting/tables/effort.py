"""The tables of what a decision takes: latency, costs and estimated energy."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from engines.counters import CostCounter
from harness.analysis.costs import microjoules, quantiles, timing_weights
from harness.analysis.estimates import Estimate
from harness.analysis.results import Results
from harness.model.outcome import FAULTS, Status
from harness.reporting.tables.table import (
    RUNS_ON,
    Column,
    Qualified,
    Row,
    Table,
    number,
    per_engine,
)
from harness.storage.decisions import COST


def latency(results: Results) -> Table:
    timed = results.latencies
    columns = [
        Column("latency_median_ms", "Median ms"),
        Column("latency_p95_ms", "95th ms"),
        Column("latency_worst_ms", "Worst ms"),
        Column("setup_seconds", "Set-up s"),
        Column("boards_per_second", "Boards/s"),
        RUNS_ON,
    ]
    caption = (
        f"Wall time for one board alone{_on_which_boards(timed[timed['is_alone']])}. "
        "Boards/s is the throughput of one worker over the whole suite."
    )
    if not timed["is_alone"].all():
        caption += (
            ' Times "in run" are not of one board alone: they come from all of a costly engine\'s '
            "own requests, which may have been made several at once."
        )
    if (timed["status"] == Status.TIMEOUT).any():
        columns.insert(3, Column("latency_timeouts", "Timeouts", "count"))
        caption += " A timeout counts as the time limit, so times beside one are lower bounds."
    if timed["machine"].nunique() > 1:
        columns.append(Column("latency_machine", "Machine", "text"))
        caption += " More than one machine measured these, so they do not compare."
    return per_engine(
        results, "latency", "Latency", caption, columns, lambda label: _timings(results, label)
    )


def costs(results: Results) -> Table:
    def row(label: str) -> Row:
        return {
            COST + counter.name: _mean_cost(results, label, counter)
            for counter in results.counters_of(label)
        }

    titles: dict[str, str] = {}
    amounts = set()  # one engine's share may be another's count
    for label in results.labels:
        for counter in results.counters_of(label):
            titles.setdefault(counter.name, counter.title)
            if not _is_share(counter, results.engine(label).decisions):
                amounts.add(counter.name)
    columns = [
        Column(COST + name, title, "number" if name in amounts else "share")
        for name, title in titles.items()
    ]
    caption = "The mean for one decision, in each engine's own units."
    if any(_has_uncounted(results, label) for label in results.labels):
        caption += " A timeout or crash reports no cost, so its engine's means may be far too low."
    return per_engine(results, "costs", "Costs", caption, columns, row, is_sparse=True)


def energy(results: Results) -> Table:
    def row(label: str) -> Row:
        by_chip = microjoules(results.positions_of(label), results.counters_of(label))
        estimator = results.estimator_of(label)
        return {_energy_key(str(chip)): estimator.amount(by_chip[chip]) for chip in by_chip}

    chips = {
        _energy_key(chip): chip
        for label in results.labels
        for counter in results.counters_of(label)
        for chip in counter.joules
    }
    columns = [Column(key, f"{chip} µJ") for key, chip in chips.items()]
    caption = "Estimates, not measurements: counted operations times published energies for each."
    return per_engine(results, "energy", "Estimated energy", caption, columns, row, is_sparse=True)


def _timings(results: Results, label: str) -> Row:
    engine, timed = results.engine(label), results.latencies
    timed = timed[timed["engine"] == label]
    is_alone = timed["is_alone"].all()
    seconds = engine.decisions["seconds"]
    answered = (seconds.notna() & ~engine.decisions["status"].isin(FAULTS)).sum()
    busy = np.nansum(seconds.to_numpy(), dtype=float)
    setups = [setup.seconds for setup in engine.setups if setup.seconds is not None]
    row = {
        "runs_on": results.runs_on(label),
        "latency_timeouts": (timed["status"] == Status.TIMEOUT).sum(),
        "latency_machine": "; ".join(timed["machine"].dropna().unique()),
        "setup_seconds": min(setups, default=None),
        # The times of requests that overlap do not add up to the time that a worker was busy.
        "boards_per_second": answered / busy if busy and is_alone else None,
    }
    timed = timed.dropna(subset="seconds")
    if len(timed):
        ids = results.oracle.ids(timed["board"].tolist())
        weights = timing_weights(ids, results.ids_of(label), results.sampling_of(label))
        times = quantiles(1000 * timed["seconds"].to_numpy(), weights, [0.5, 0.95, 1])
        for name, ms in zip(("median", "p95", "worst"), times, strict=True):
            marked = Qualified(ms, f"{number(ms)} in run", "in_run")
            row[f"latency_{name}_ms"] = ms if is_alone else marked
    return row


def _on_which_boards(timed: pd.DataFrame) -> str:
    samples = {frozenset(boards) for _, boards in timed.groupby("engine")["board"]}
    if len(samples) > 1:
        return ", but not on the same positions for every engine"
    return f", on the same {len(samples.pop()):,} positions" if samples else ""


def _mean_cost(results: Results, label: str, counter: CostCounter) -> Estimate:
    decisions, estimator = results.engine(label).decisions, results.estimator_of(label)
    values = results.positions_of(label)[COST + counter.name]
    return estimator.share(values) if _is_share(counter, decisions) else estimator.amount(values)


def _is_share(counter: CostCounter, decisions: pd.DataFrame) -> bool:
    return counter.is_share and bool(decisions[COST + counter.name].dropna().between(0, 1).all())


def _has_uncounted(results: Results, label: str) -> bool:
    statuses = results.engine(label).decisions["status"]
    return bool(results.counters_of(label) and statuses.isin(FAULTS).any())


def _energy_key(chip: str) -> str:
    """`estimated_spinnaker2_uj` for "SpiNNaker 2"."""
    name = re.sub(r"\W", "", chip.lower())
    return f"estimated_{name}_uj"
