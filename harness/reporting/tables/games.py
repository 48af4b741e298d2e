"""Engines by games: what an engine can do where it cannot have memorised the answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from harness.reporting.report import Report
from harness.reporting.tables.columns import with_columns
from harness.reporting.tables.measures import DEEP_MEANS, REACH_MEANS
from harness.reporting.tables.table import ENGINE, Column, Table

NAME = "games"
_FIGURES = (Column("reach", "Reach"), Column("deep_accuracy", "Deep", "share"))


def of_one_game(report: Report) -> Table:
    """One game's part of the table. CSV and JSON have a row for each engine and game."""
    return replace(with_columns([report.table("accuracy")], [c.key for c in _FIGURES]), name=NAME)


def across_games(reports: Mapping[str, Report]) -> Table:
    """From each game's report, by its name. An engine is known by its label."""
    rows: dict[str, dict[str, Any]] = {}
    tables = {game: report.table("accuracy") for game, report in reports.items()}
    for game, table in tables.items():
        for row in table.rows:
            figures = {f"{column.key}.{game}": row[column.key] for column in _FIGURES}
            rows.setdefault(row["engine"], {"engine": row["engine"]}).update(figures)
    columns = [
        Column(f"{c.key}.{g}", f"{c.title} in {g}", c.kind) for c in _FIGURES for g in tables
    ]
    return Table(
        NAME,
        "Across games",
        f"{REACH_MEANS} {DEEP_MEANS} Chance differs between games, and only reach allows for that.",
        [ENGINE, *columns],
        list(rows.values()),
        incomplete=frozenset().union(*(table.incomplete for table in tables.values())),
        footnotes={label: n for table in tables.values() for label, n in table.footnotes.items()},
    )
