"""How a run was made: what a paper must state for someone else to repeat it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from harness.analysis.results import Results
from harness.reporting.table import ENGINE, Column, Table
from harness.storage.stored import StoredEngine

NAME = "provenance"
_COLUMNS = [
    Column(key, title, "text")
    for key, title in {
        "summary": "What it is",
        "date": "Date (UTC)",
        "noughts_version": "noughts version",
        "noughts_commit": "noughts commit",
        "command": "Command",
        "hardware": "Hardware",
        "lines": "Lines",
        "positions": "Positions",
        "positions_hash": "Positions hash",
        "spec": "Spec",
        "source_hash": "Source hash",
        "files": "Files read",
        "ignored_changes": "Changes ignored",
        "options": "Options",
        "limits": "Limits",
        "software": "Software",
    }.items()
]
_EXPECTED = ("date", "noughts_version", "noughts_commit", "command", "hardware")  # or said to lack
_SHA_256 = re.compile(r"\b([0-9a-f]{16})[0-9a-f]{48}\b")


def table(results: Results) -> Table:
    """A row for each engine, since joined runs may differ in everything."""
    rows = [_facts(results, label) for label in results.labels]
    caption = "What made these figures. A hash is given by the first 16 digits of its SHA-256."
    return Table(NAME, "Provenance", caption, [ENGINE, *_COLUMNS], rows)


def for_reading(wide: Table) -> Table:
    """A row for each fact. What all the engines share is said once, and names none of them."""
    rows = []
    for column in wide.columns[1:]:
        labels_by_value: dict[str, list[str]] = {}
        for row in wide.rows:
            lacking = "not recorded" if column.key in _EXPECTED else ""
            for value in (row[column.key] or lacking).splitlines():
                labels_by_value.setdefault(_SHA_256.sub(r"\1", value), []).append(row["engine"])
        for value, labels in labels_by_value.items():
            whose = "" if len(labels) == len(wide.rows) else f"{'; '.join(labels)}: "
            rows.append({"item": column.title, "value": whose + value})
    columns = [Column("item", "Item", "text"), Column("value", "Value", "text")]
    return Table(wide.name, wide.title, wide.description, columns, rows)


def hardware(engines: Iterable[StoredEngine]) -> list[str]:
    machines = (setup.machine for engine in engines for setup in engine.setups)
    return list(
        dict.fromkeys(f"{each.cpu}, {each.cores} cores, {each.system}" for each in machines)
    )


def _facts(results: Results, label: str) -> dict[str, Any]:
    engine, header = results.engine(label), results.header_of(label)
    game = results.game
    commands = engine.commands or results.run.commands
    versions = [{**setup.versions, "Python": setup.machine.python} for setup in engine.setups]
    return {
        "engine": label,
        "summary": engine.summary,
        "date": _lines(command.started for command in commands),
        "noughts_version": _lines(command.version for command in commands),
        "noughts_commit": _lines(command.revision for command in commands),
        "command": _lines(command.command for command in commands),
        "hardware": _lines(hardware([engine])),
        "lines": None if game.has_straight_lines else str(list(map(list, game.lines))),
        "positions": f"{header.positions:,} of game {header.game} ({header.suite})",
        "positions_hash": header.digest,
        "spec": None if engine.spec == label else engine.spec,
        "source_hash": engine.fingerprint,
        "files": _listed(engine.files, " "),
        "ignored_changes": _lines(engine.ignored_changes),
        "options": _listed(engine.options, "="),
        "limits": _listed(engine.limits, "="),
        "software": _lines(_listed(found, " ") for found in versions),
    }


def _lines(values: Iterable[str | None]) -> str:
    """A run that was resumed, or shared by machines, has several values: one to a line."""
    return "\n".join(dict.fromkeys(filter(None, values)))


def _listed(mapping: Mapping[str, Any], between: str) -> str:
    pairs = (f"{name}{between}{value}" for name, value in mapping.items() if value is not None)
    return ", ".join(pairs)
