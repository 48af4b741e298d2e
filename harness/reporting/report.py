"""A run's report: its tables, and the sentences that must go with them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import pandas as pd

from harness.analysis.results import Results
from harness.analysis.sweeps import Sweep, sweeps
from harness.model.outcome import FAILURES
from harness.reporting import scope
from harness.reporting.table import Table
from harness.reporting.tables import effort, measures, pairs
from harness.reporting.tables.matches import Matches
from scenarios.errors import InputError, suggestion


class Report:
    """Everything that can be said about a run. A table is built when it is first asked for."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.matches = matches = Matches(results)
        self._built: dict[str, Table] = {}
        self._makers: dict[str, Callable[[], Table]] = {
            "accuracy": partial(measures.accuracy, results),
            "learning": lambda: measures.learning(results, self._built_table("accuracy")),
            "scaling": lambda: effort.scaling(results, self.sweeps),
            "depths": partial(measures.by_depth, results),
            "failures": partial(measures.failures, results),
            "seeds": matches.seeds,
            "latency": partial(effort.latency, results),
            "costs": partial(effort.costs, results),
            "energy": partial(effort.energy, results),
            "plies": partial(measures.by_ply, results),
            "demands": partial(measures.by_demand, results),
            "mistakes": partial(measures.by_mistake, results),
            "vs_random": partial(matches.against, "random"),
            "vs_perfect": partial(matches.against, "perfect"),
            "head_to_head": matches.head_to_head,
            "defeats": matches.defeats,
            "symmetry": matches.symmetry,
            "pairs": partial(pairs.side_by_side, results),
        }
        if results.game.line_value != 1:  # no position demands a win, a block or a fork
            del self._makers["demands"]
        if not any(each.setups or each.latencies for each in results.run.engines):  # recorded moves
            del self._makers["latency"]

    @cached_property
    def scope(self) -> str:
        return " ".join([scope.coverage(self.results), *scope.remarks(self.results)])

    @property
    def headlines(self) -> list[Table]:
        """The few tables for a terminal, without what says nothing."""
        accuracy = self._built_table("accuracy")
        idle = []
        if {row["positions"] for row in accuracy.rows} == {self.results.header.positions}:
            idle.append("positions")  # the scope gives them
        if any("accuracy_low" in row or row["failed"] for row in accuracy.records):
            idle += ["decisive_accuracy", "runs_on"]  # intervals and failures need the room
        tables = [accuracy.hiding(idle), self._built_table("learning")]
        if any(row.get("plies_per_tenfold") for row in self._built_table("scaling").rows):
            tables.append(self._built_table("scaling"))
        failures, costs = self._built_table("failures"), self._built_table("costs")
        ways = [*FAILURES, "illegal_mass", "no_move_mass"]
        if any(row.get(key) for row in failures.records for key in ways):
            tables.append(failures)
        tables.append(self._built_table("seeds"))
        if len(self.results.latencies):
            tables.append(self._built_table("latency"))
        tables.append(costs.hiding_zeros(column.key for column in costs.columns))
        return [table for table in tables if table.groups()]

    @property
    def tables(self) -> list[Table]:
        return list(filter(None, map(self.find, self._makers)))

    def find(self, name: str) -> Table | None:
        """A table, unless this run has nothing to show in it."""
        if name not in self._makers:
            return None
        return table if (table := self._built_table(name)).groups() else None

    def table(self, name: str) -> Table:
        if table := self.find(name):
            return table
        names = [table.name for table in self.tables]
        raise InputError(
            f'This report has no table "{name}".{suggestion(name, names)} '
            f"It has {', '.join(names)}. {' '.join(self.matches.notes)}".strip()
        )

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return sweeps(self.results)

    @cached_property
    def shortfalls(self) -> list[str]:
        """What must be said beside any table."""
        return scope.shortfalls(self.results, self.sweeps)

    @property
    def notes(self) -> list[str]:
        """The shortfalls, and which tables are missing."""
        return self.shortfalls + self.matches.notes

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Everything about each engine. Pairs become a list, and `scaling` goes by option."""
        records: dict[str, dict[str, Any]] = {label: {} for label in self.results.labels}
        members = (list(curve.values()) for each in self.sweeps for curve in each.series.values())
        for table in self.tables:
            for row in table.records:
                if table.name == "scaling":
                    for label in next(members):
                        records[label].setdefault(table.name, {})[row["option"]] = row
                elif len(table.keys) == 1:
                    records[row["engine"]] |= row
                else:
                    row.pop("footnote", None)
                    records[row.pop("engine")].setdefault(table.name, []).append(row)
        return [record | self._provenance(label) for label, record in records.items()]

    @property
    def frame(self) -> pd.DataFrame:
        """`records` as one flat row for each engine."""
        return pd.DataFrame([dict(_flat(record)) for record in self.records])

    def _built_table(self, name: str) -> Table:
        if name not in self._built:
            self._built[name] = self._makers[name]()
        return self._built[name]

    def _provenance(self, label: str) -> dict[str, Any]:
        results = self.results
        engine, header = results.engine(label), results.header_of(label)
        versions: dict[str, list[str]] = {}
        for setup in engine.setups:
            for name, version in {**setup.versions, "Python": setup.machine.python}.items():
                versions.setdefault(name, []).append(version)
        return {
            "complete": label not in results.incomplete,
            "note": results.shortfall(label),
            "game": header.game,
            "suite": header.suite,
            "seed": header.seed,
            "seeds": engine.seeds,
            "spec": engine.spec or None,
            "options": dict(engine.options),
            "limits": dict(engine.limits),
            "source_hash": engine.fingerprint,
            "versions": {name: ", ".join(dict.fromkeys(seen)) for name, seen in versions.items()},
            "cpu": ", ".join(dict.fromkeys(setup.machine.cpu for setup in engine.setups)) or None,
        }


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, list):
            value = {row["other"]: {k: v for k, v in row.items() if k != "other"} for row in value}
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
