"""The tables of what a decision takes: latency, costs, estimated energy, and what cost buys."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.analysis.estimates import LATENCIES, Estimate, latency_ms
from harness.analysis.results import Results
from harness.analysis.sweeps import OUTPUT_TOKENS, Sweep, plies_per_tenfold
from harness.model.outcome import FAILURES, FAULTS, Status
from harness.reporting.table import (
    ENGINE,
    RUNS_ON,
    Column,
    Qualified,
    Row,
    Table,
    Term,
    column,
    number,
    per_engine,
)
from harness.reporting.tables.measures import FAILED, REACH
from harness.storage.decisions import COST

_THROUGHPUT = Term("Boards/s", "is the throughput of one worker over the whole suite.")
_SLOPE = Term(
    "Plies per tenfold",
    "is the reach that a sweep gains for ten times the cost, by a straight line through its "
    "points. Those that reach the run's greatest depth are left out.",
)
_IN_RUN = (
    'Times "in run" are not of one board alone: they come from all of a costly engine\'s own '
    "requests, which may have been made several at once."
)
_LEAST_POINTS = 3
_LEAST_SPAN = 2  # the dearest point's cost over the cheapest's; less may be noise in the timing


def latency(results: Results) -> Table:
    timed = results.latencies
    has_timeouts = (timed["status"] == Status.TIMEOUT).any()
    applies = {
        _IN_RUN: not timed["is_alone"].all(),
        "A timeout counts as the time limit, so times beside one are lower bounds.": has_timeouts,
    }
    caveats = tuple(filter(applies.get, applies))
    columns = [Column(f"latency_{key}_ms", LATENCIES[key], caveats=caveats) for key in LATENCIES]
    if has_timeouts:
        columns.append(Column("latency_timeouts", "Timeouts", "count"))
    columns.append(Column("setup_seconds", "Set-up s"))
    columns += [Column("boards_per_second", "Boards/s", terms=(_THROUGHPUT,)), RUNS_ON]
    if timed["machine"].nunique() > 1:
        columns.append(Column("latency_machine", "Machine", "text"))
    samples = results.latency_samples
    boards = f", on the same {len(min(samples)):,} positions" if len(samples) == 1 else ""
    about = f"Wall time for one board alone{boards}."
    return per_engine(results, "latency", "Latency", about, columns, lambda e: _timings(results, e))


def costs(results: Results) -> Table:
    titles: dict[str, str] = {}
    rows: dict[str, dict[str, Estimate]] = {label: {} for label in results.labels}
    amounts = set()  # one engine's share may be another's count
    caveats: tuple[str, ...] = ()
    for label, row in rows.items():
        decisions, estimator = results.engine(label).decisions, results.estimator_of(label)
        for counter in results.counters_of(label):
            key = COST + counter.name
            titles.setdefault(key, counter.title)
            if counter.is_share and decisions[key].dropna().between(0, 1).all():
                row[key] = estimator.share(results.positions_of(label)[key])
            else:
                row[key] = estimator.amount(results.positions_of(label)[key])
                amounts.add(key)
        if row and decisions["status"].isin(FAULTS).any():
            caveats = ("A timeout or crash reports no cost, so a mean cost may be far too low.",)
    columns = [
        Column(key, title, "number" if key in amounts else "share", caveats=caveats)
        for key, title in titles.items()
    ]
    about = "The mean cost of one decision, in each engine's own units."
    table = per_engine(results, "costs", "Costs", about, columns, rows.__getitem__)
    return replace(table, is_sparse=True)


def energy(results: Results) -> Table:
    def row(label: str) -> Row:
        """By chip, the sum of each count times its energy."""
        terms: dict[str, list[pd.Series[float]]] = {}
        for counter in results.counters_of(label):
            for chip, joules in counter.joules.items():
                counts = results.positions_of(label)[COST + counter.name]
                terms.setdefault(keys[chip], []).append(counts * (joules * 1e6))
        sums = {key: pd.concat(terms[key], axis=1).sum(axis=1, min_count=1) for key in terms}
        return {key: results.estimator_of(label).amount(sums[key]) for key in sums}

    counters = [counter for label in results.labels for counter in results.counters_of(label)]
    chips = [chip for counter in counters for chip in counter.joules]
    keys = {chip: "estimated_{}_uj".format(re.sub(r"\W", "", chip.lower())) for chip in chips}
    columns = {key: Column(key, f"{chip} µJ") for chip, key in keys.items()}.values()
    about = "Estimates, not measurements: counted operations times published energies for each."
    table = per_engine(results, "energy", "Estimated energy", about, columns, row)
    return replace(table, is_sparse=True)


def scaling(results: Results, sweeps: list[Sweep]) -> Table:
    """A row for each curve of a sweep, under the curve's name."""
    rows, footnotes = [], {}
    for sweep in sweeps:
        for name, by_value in sweep.series.items():
            labels = list(by_value.values())
            rows.append({"engine": name, "option": sweep.option} | _slopes(results, sweep, labels))
            if notes := dict.fromkeys(filter(None, map(results.footnotes.get, labels))):
                footnotes[name] = "; ".join(notes)
    terms = (*REACH.terms, _SLOPE)
    columns = [ENGINE, column("option", "text"), column("points", "count")]
    columns += [column("plies_per_tenfold", "number", *terms), Column("cost", "Of", "text")]
    columns += [Column("plies_per_tenfold_counter", "By its counter", terms=terms)]
    columns += [column("counter", "text"), FAILED, column("note", "text")]
    about = "What more cost buys in each sweep."
    table = Table("scaling", "Scaling", about, columns, rows, footnotes=footnotes)
    return table.hiding_zeros(["plies_per_tenfold_counter", "counter", "failed", "note"])


def _slopes(results: Results, sweep: Sweep, labels: list[str]) -> dict[str, object]:
    reaches = {
        label: found.estimate
        for label in labels
        if (found := results.reach_of(label))
        and not (found.qualifier or label in results.incomplete)
    }
    failed = sum(results.engine(e).decisions["status"].isin(FAILURES).sum() for e in reaches)
    row: dict[str, object] = {"points": len(reaches), "failed": failed}
    if len(reaches) < _LEAST_POINTS:
        return row | {"note": "needs three finished points below the greatest depth"}
    slopes = [
        (unit, plies_per_tenfold(amounts, list(reaches.values())))
        for unit, amounts in _costs_of_points(results, sweep, list(reaches))
        if 0 < _LEAST_SPAN * np.min(amounts) <= np.max(amounts)
    ]
    if not slopes:
        return row | {"note": "needs a known cost that at least doubles"}
    keys = [("cost", "plies_per_tenfold"), ("counter", "plies_per_tenfold_counter")]
    for pair, slope in zip(keys, slopes, strict=False):
        row.update(zip(pair, slope, strict=True))
    return row


def _costs_of_points(
    results: Results, sweep: Sweep, labels: list[str]
) -> Iterator[tuple[str, list[float]]]:
    """The mean time for a board, except for a language model; then the sweep's own counter."""
    rows = [results.positions_of(label) for label in labels]
    is_model = COST + OUTPUT_TOKENS in rows[0]
    timed = results.latencies[results.latencies["engine"].isin(labels)]
    if not is_model and timed["machine"].nunique() == 1:  # or the times do not compare
        yield "time", [_milliseconds(results, label)["mean"] for label in labels]
    if sweep.counter and all(COST + sweep.counter.name in own for own in rows):
        counts = zip(labels, (own[COST + sweep.counter.name] for own in rows), strict=True)
        means = [results.estimator_of(label).amount(own).mean for label, own in counts]
        yield sweep.counter.name.replace("_", " "), means


def _milliseconds(results: Results, label: str) -> dict[str, float]:
    """Each of the `LATENCIES`. They are NaN if none was timed."""
    timings = results.engine(label).latencies
    seconds = {timed.board: timed.seconds for timed in timings if timed.seconds is not None}
    if not seconds:
        return dict.fromkeys(LATENCIES, np.nan)
    return latency_ms(seconds, results.ids_of(label), results.sampling_of(label))


def _timings(results: Results, label: str) -> Row:
    engine = results.engine(label)
    is_alone = all(timed.is_alone for timed in engine.latencies)
    seconds = engine.decisions["seconds"]
    answered = (seconds.notna() & ~engine.decisions["status"].isin(FAULTS)).sum()
    busy = np.nansum(seconds.to_numpy(), dtype=float)
    setups = [setup.seconds for setup in engine.setups if setup.seconds is not None]
    machines = dict.fromkeys(timed.machine for timed in engine.latencies if timed.machine)
    row = {
        "runs_on": results.runs_on(label),
        "latency_timeouts": sum(timed.status == Status.TIMEOUT for timed in engine.latencies),
        "latency_machine": "; ".join(machines),
        "setup_seconds": min(setups, default=None),
        # The times of requests that overlap do not add up to the time that a worker was busy.
        "boards_per_second": answered / busy if busy and is_alone else None,
    }
    for name, ms in _milliseconds(results, label).items():
        marked = Qualified(ms, f"{number(ms)} in run", "in_run")
        row[f"latency_{name}_ms"] = ms if is_alone or np.isnan(ms) else marked
    return row
