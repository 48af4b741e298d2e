"""Tables made from others' columns: the summary, the one across games, and a user's own."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.reporting.report import Report
from harness.reporting.table import ENGINE, Column, Qualified, Table, Term, is_missing
from harness.reporting.tables.measures import DEEP_ACCURACY, FAILED, REACH
from harness.storage.decisions import COST
from scenarios.errors import InputError, suggestion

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
    about = "Any time or cost is that of one decision."
    table = Table("summary", "Summary", about, [ENGINE, *shown], list(rows.values()))
    zeros = ["failed", "illegal_mass", "no_move_mass"]
    return table.about(report.results).hiding(["horizon"]).hiding_zeros(zeros)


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
    about = "Random play scores more in some games than in others, and only reach allows for that."
    table = Table(GAMES, "Across games", about, [ENGINE, *columns], list(rows.values()))
    return _marked_as(tables.values(), table)


def with_columns(tables: Sequence[Table], keys: Sequence[str]) -> Table:
    """These columns in this order, each from the first table that has it."""
    row_keys = list(tables[0].keys)
    if any(list(table.keys) != row_keys for table in tables):
        raise InputError("Columns can be joined only from tables that have the same kind of row.")
    wanted = [key for key in dict.fromkeys(keys) if key not in [c.key for c in row_keys]]
    if not wanted:
        raise InputError("Name at least one column of figures, such as accuracy.")
    sources = [_source(tables, key) for key in wanted]
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for table, column in sources:
        for row in table.rows:
            identity = {key.key: row[key.key] for key in row_keys}
            rows.setdefault(tuple(identity.values()), identity)[column.key] = row.get(column.key)
    used = list({table.name: table for table, _ in sources}.values())
    name = "-".join(["columns", *wanted])
    title = used[0].title if len(used) == 1 else "Chosen figures"
    about = " ".join(table.description for table in used)
    columns = [*row_keys, *_distinctly_titled(sources)]
    chosen = Table(name, title, about, columns, list(rows.values()))
    return replace(_marked_as(used, chosen), footer=[row for each in used for row in each.footer])


def _marked_as(sources: Collection[Table], table: Table) -> Table:
    """With every mark that its engines have in the tables that it was made from."""
    footnotes = {label: note for each in sources for label, note in each.footnotes.items()}
    incomplete = frozenset(label for each in sources for label in each.incomplete)
    return replace(table, incomplete=incomplete, footnotes=footnotes)


def _source(tables: Sequence[Table], key: str) -> tuple[Table, Column]:
    offered = [(table, column) for table in tables for column in table.columns[len(table.keys) :]]
    for table, column in offered:
        if column.key == key:
            return table, column
    known = list(dict.fromkeys(column.key for _, column in offered))
    raise InputError(
        f'There is no column "{key}".{suggestion(key, known)} The columns are {", ".join(known)}.'
    )


def _distinctly_titled(sources: Sequence[tuple[Table, Column]]) -> list[Column]:
    """Two tables may each have a "Win as x"."""
    uses = Counter(column.title for _, column in sources)
    return [
        replace(column, title=f"{column.title} {table.title.lower()}")
        if uses[column.title] > 1
        else column
        for table, column in sources
    ]


def _headline_cost(report: Report, costs: Table, row: Mapping[str, Any]) -> Qualified | None:
    """The mean of the engine's first counter, with its unit."""
    counters = report.results.counters_of(row["engine"])
    if not counters or is_missing(row[key := COST + counters[0].name]):
        return None
    [column] = [column for column in costs.columns if column.key == key]
    unit, cell = counters[0].unit or counters[0].title.lower(), costs.cell(row, column)
    return Qualified(row[key].mean, f"{cell.text} {unit}", unit, cell.interval)
