"""A run's report: its tables, and the sentences that must go with them."""

from __future__ import annotations

import json
from functools import cached_property
from typing import Any

import pandas as pd

from engines.options import suggestion
from harness.analysis.results import Results
from harness.reporting import measures
from harness.reporting.matches import Matches
from harness.reporting.table import Table
from scenarios.board import InputError


class Report:
    def __init__(self, results: Results) -> None:
        self.results = results

    @cached_property
    def scope(self) -> str:
        """What was run, and whether the figures are exact."""
        header, seeds = self.results.header, self.results.engines["seeds"].max()
        seeding = f"{seeds} seeds from {header.seed}" if seeds > 1 else f"seed {header.seed}"
        doubts = ["positions"] * header.is_sample + ["seeds"] * int(seeds > 1)
        certainty = f" Brackets hold 95% intervals over {' and '.join(doubts)}." if doubts else ""
        positions = f"{header.positions:,} position{'s' * (header.positions != 1)}"
        return f"Game {header.game}; {positions} ({header.suite}); {seeding}.{certainty}"

    @property
    def hardware(self) -> str:
        machines = self.results.setups[["cpu", "cores", "system"]].drop_duplicates().to_numpy()
        found = "; ".join(f"{cpu}, {cores} cores, {system}" for cpu, cores, system in machines)
        return f"Run on {found}." if found else ""

    @cached_property
    def headlines(self) -> list[Table]:
        """The few tables for a terminal."""
        tables = self._basics
        has_failures = any(row["failed"] for row in tables["accuracy"].rows)
        names = ["accuracy", *["failures"] * has_failures, "latency", "costs"]
        return [tables[name] for name in names if name in tables]

    @cached_property
    def tables(self) -> list[Table]:
        makers = (measures.energy, measures.by_ply, measures.by_demand, measures.mistakes)
        tables = [*self._basics.values(), *(make(self.results) for make in makers)]
        tables += [*self._matches.tables(), measures.side_by_side(self.results)]
        return [table for table in tables if table.panels()]

    def table(self, name: str) -> Table:
        tables = {table.name: table for table in self.tables}
        if name not in tables:
            raise InputError(
                f'This report has no table "{name}".{suggestion(name, tables)} '
                f"It has {', '.join(tables)}. {' '.join(self._matches.notes)}".strip()
            )
        return tables[name]

    @property
    def shortfalls(self) -> list[str]:
        return list(filter(None, map(self.results.shortfall, self.results.labels)))

    @property
    def notes(self) -> list[str]:
        """What is missing from the tables, and why."""
        return self.shortfalls + self._matches.notes

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Everything about each engine. A table of pairs becomes a list under its name."""
        results = self.results
        records: dict[str, dict[str, Any]] = {label: {} for label in results.labels}
        for table in self.tables:
            for row in table.records:
                if len(table.keys) == 1:
                    records[row["engine"]] |= row
                else:
                    records[row.pop("engine")].setdefault(table.name, []).append(row)
        return [record | self._provenance(label) for label, record in records.items()]

    @property
    def frame(self) -> pd.DataFrame:
        """`records` as one flat row for each engine."""
        return pd.DataFrame([dict(_flat(record)) for record in self.records])

    @cached_property
    def _basics(self) -> dict[str, Table]:
        makers = [measures.accuracy, measures.failures, measures.latency, measures.costs]
        if self.results.setups.empty:  # recorded moves have no timings
            makers.remove(measures.latency)
        return {table.name: table for make in makers if (table := make(self.results)).panels()}

    @cached_property
    def _matches(self) -> Matches:
        return Matches(self.results)

    def _provenance(self, label: str) -> dict[str, Any]:
        results, engine = self.results, self.results.engines.loc[label].to_dict()
        setups = results.setups[results.setups["engine"] == label]
        versions: dict[str, dict[str, None]] = {}
        for found, python in zip(setups["versions"], setups["python"], strict=True):
            for name, version in (json.loads(found) | {"Python": python}).items():
                versions.setdefault(name, {})[version] = None
        return {
            "complete": label not in results.incomplete,
            "note": results.shortfall(label),
            "game": results.header.game,
            "suite": results.header.suite,
            "seed": results.header.seed,
            "seeds": int(engine["seeds"]),
            "options": json.loads(engine["options"]),
            "limits": json.loads(engine["limits"]),
            "source_hash": None if pd.isna(engine["fingerprint"]) else engine["fingerprint"],
            "versions": {name: ", ".join(seen) for name, seen in versions.items()},
            "cpu": ", ".join(setups["cpu"].unique()) or None,
        }


def _flat(record: dict[str, Any]) -> list[tuple[str, Any]]:
    items: list[tuple[str, Any]] = []
    for key, value in record.items():
        if isinstance(value, dict):
            items += [(f"{key}.{name}", item) for name, item in value.items()]
        elif isinstance(value, list):
            items += [
                (f"{key}.{row['other']}.{name}", item)
                for row in value
                for name, item in row.items()
                if name != "other"
            ]
        else:
            items.append((key, value))
    return items
