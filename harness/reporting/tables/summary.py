"""The one table that says how engines compare: how well, how deeply, and at what price."""

from __future__ import annotations

from typing import Any

from harness.model.outcome import FAULTS, Status
from harness.reporting.report import Report
from harness.reporting.tables.matches import NEVER_LOSES, NO_DEFEAT_SEEN
from harness.reporting.tables.measures import DEEP_MEANS, HORIZON_MEANS, REACH_MEANS
from harness.reporting.tables.table import ENGINE, Column, Qualified, Table, as_estimate, is_missing
from harness.storage.decisions import COST

_COLUMNS = (
    Column("accuracy", "Accuracy", "share"),
    Column("deep_accuracy", "Deep accuracy", "share"),
    Column("reach", "Reach"),
    Column("horizon", "Horizon", "count"),
    Column("beaten", "Can be beaten", "text"),
    Column("failed", "Failed", "count"),
    Column("illegal_mass", "Illegal mass", "share"),
    Column("latency_median_ms", "Median ms"),
    Column("headline_cost", "Mean cost"),
    Column("runs_on", "Runs on", "text"),
)


def summary(report: Report) -> Table:
    """A column in which no engine has anything to show is left out."""
    rows: dict[str, dict[str, Any]] = {label: {} for label in report.results.labels}
    for table in filter(None, map(report.find, ("accuracy", "failures", "latency"))):
        for row in table.rows:
            rows[row["engine"]] |= row
    for label, games in losing_games(report).items():
        unbeaten = "no" if report.results.engine(label).is_deterministic else "not seen"
        rows[label]["beaten"] = " or ".join(f"as {side}" for side in games) or unbeaten
    for label, row in rows.items():
        row["headline_cost"] = _headline_cost(report, label)
    columns = [column for column in _COLUMNS if _is_worth_showing(column, list(rows.values()))]
    caption = (
        f"Accuracy is the chance of an optimal move. {DEEP_MEANS} {REACH_MEANS} {HORIZON_MEANS}"
    )
    if any(column.key in ("latency_median_ms", "headline_cost") for column in columns):
        caption += " Time and cost are for one decision."
    return Table(
        "summary",
        "Summary",
        " ".join([caption, *caveats(report)]),
        [ENGINE, *columns],
        list(rows.values()),
    ).about(report.results)


def caveats(report: Report) -> list[str]:
    """What the fuller tables say about the figures that the summary takes from them."""
    results, found = report.results, []
    if results.latencies["machine"].nunique() > 1:
        found.append("The times come from more than one machine, so they do not compare.")
    if not results.latencies["is_alone"].all():
        found.append('A time "in run" comes from requests that may have overlapped.')
    if (results.latencies["status"] == Status.TIMEOUT).any():
        found.append("A timeout counts as the time limit, so a median may be too low.")
    counted = [engine for engine in results.run.engines if results.counters_of(engine.label)]
    if any(engine.decisions["status"].isin(FAULTS).any() for engine in counted):
        found.append("A timeout or crash reports no cost, so a mean cost may be far too low.")
    return found


def losing_games(report: Report) -> dict[str, dict[str, list[int]]]:
    """For each engine that has answered the whole game: the moves of a defeat, by its side."""
    table = report.find("defeats")
    games: dict[str, dict[str, list[int]]] = {}
    for row in table.rows if table else ():
        games[row["engine"]] = {
            side: [int(word) for word in row[f"defeat_as_{side}"].split() if word.isdigit()]
            for side in "xo"
            if row[f"defeat_as_{side}"] not in (NEVER_LOSES, NO_DEFEAT_SEEN)
        }
    return games


def _headline_cost(report: Report, label: str) -> Qualified | None:
    """The mean of the engine's first counter, with its unit."""
    counters = report.results.counters_of(label)
    if not counters:
        return None
    table, key = report.table("costs"), COST + counters[0].name
    [row] = [row for row in table.rows if row["engine"] == label]
    [column] = [column for column in table.columns if column.key == key]
    if is_missing(row[key]):
        return None
    unit, cell = counters[0].unit or counters[0].title.lower(), table.cell(row, column)
    return Qualified(as_estimate(row[key]).mean, f"{cell.text} {unit}", unit, cell.interval)


def _is_worth_showing(column: Column, rows: list[dict[str, Any]]) -> bool:
    values = [row[column.key] for row in rows if not is_missing(row.get(column.key))]
    if column.key in ("failed", "illegal_mass"):
        return any(as_estimate(value).mean > 0 for value in values)
    return column.key == "accuracy" or bool(values)
