"""The tables that say at a glance how engines compare: in one game, and across games."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from harness.reporting.report import Report
from harness.reporting.tables.columns import with_columns
from harness.reporting.tables.measures import DEEP_ACCURACY, FAILED, REACH
from harness.reporting.tables.table import ENGINE, Column, Qualified, Table, Term, is_missing
from harness.storage.decisions import COST

GAMES = "games"
_KEYS = [
    *("accuracy", "deep_accuracy", "reach", "failed", "illegal_mass", "no_move_mass", "horizon"),
    *("beaten", "latency_median_ms", "headline_cost", "runs_on"),
]
_BEATEN = Term(
    "Can be beaten",
    'says whether any line of play defeats an engine. "Not seen" is for one whose answers do not '
    "repeat: none of those recorded loses.",
)


def summary(report: Report) -> Table:
    """A column in which no engine has anything to show is left out."""
    rows: dict[str, dict[str, Any]] = {label: {"engine": label} for label in report.results.labels}
    columns = {"beaten": Column("beaten", "Can be beaten", "text", (_BEATEN,))}
    for table in filter(None, map(report.find, ("accuracy", "failures", "latency"))):
        columns |= {column.key: column for column in table.columns}
        for row in table.rows:
            rows[row["engine"]] |= row
    for label, games in report.matches.losing_games.items():
        unbeaten = "no" if report.results.engine(label).is_deterministic else "not seen"
        rows[label]["beaten"] = " or ".join(f"as {side}" for side in games) or unbeaten
    if costs := report.find("costs"):
        columns["headline_cost"] = Column(
            "headline_cost", "Mean cost", caveats=costs.columns[1].caveats
        )
        for row in costs.rows:
            rows[row["engine"]]["headline_cost"] = _headline_cost(report, costs, row)
    keys = [key for key in _KEYS if not all(is_missing(row.get(key)) for row in rows.values())]
    shown = [columns[key] for key in dict.fromkeys(["accuracy", *keys]) if key in columns]
    about = "How the engines compare. Any time or cost is that of one decision."
    table = Table("summary", "Summary", about, [ENGINE, *shown], list(rows.values()))
    zeros = ["failed", "illegal_mass", "no_move_mass"]
    return table.about(report.results).hiding(["horizon"]).hiding_zeros(zeros)


def losing_games(report: Report) -> dict[str, dict[str, list[int]]]:
    return report.matches.losing_games


def of_one_game(report: Report) -> Table:
    """One game's part of `across_games`. CSV and JSON have a row for each engine and game."""
    keys = [column.key for column in (REACH, FAILED, DEEP_ACCURACY)]
    return replace(with_columns([report.table("accuracy")], keys), name=GAMES)


def across_games(reports: Mapping[str, Report]) -> Table:
    """From each game's report, by its name. An engine is known by its label."""
    rows: dict[str, dict[str, Any]] = {}
    tables = {game: report.table("accuracy") for game, report in reports.items()}
    for game, table in tables.items():
        for row in table.rows:
            own = rows.setdefault(row["engine"], {"engine": row["engine"]})
            own |= {f"{key}.{game}": value for key, value in row.items()}
            made = len(reports[game].results.engine(row["engine"]).decisions)
            own[f"failed.{game}"] = Qualified(row["failed"], f"{row['failed']:,} of {made:,}", None)
    columns = [
        replace(column, key=f"{column.key}.{game}", title=f"{column.title} in {game}")
        for group in ([REACH, FAILED], [DEEP_ACCURACY])
        for game, table in tables.items()
        for column in group
        if column in table.visible
    ]
    return Table(
        GAMES,
        "Across games",
        "Random play scores more in some games than in others, and only reach allows for that.",
        [ENGINE, *columns],
        list(rows.values()),
        incomplete=frozenset().union(*(table.incomplete for table in tables.values())),
        footnotes={label: n for table in tables.values() for label, n in table.footnotes.items()},
    )


def _headline_cost(report: Report, costs: Table, row: Mapping[str, Any]) -> Qualified | None:
    """The mean of the engine's first counter, with its unit."""
    counters = report.results.counters_of(row["engine"])
    if not counters or is_missing(row[key := COST + counters[0].name]):
        return None
    [column] = [column for column in costs.columns if column.key == key]
    unit, cell = counters[0].unit or counters[0].title.lower(), costs.cell(row, column)
    return Qualified(row[key].mean, f"{cell.text} {unit}", unit, cell.interval)


def caveats(report: Report) -> list[str]:
    return list(dict.fromkeys(text for c in summary(report).visible for text in c.caveats))
