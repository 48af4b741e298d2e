"""A stored run, read and scored."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import dataclass
from functools import cached_property
from operator import lt
from pathlib import Path

import pandas as pd

from harness.analysis.scoring import COST, MISTAKES, cost_columns, scored
from harness.model.header import Header
from harness.model.outcome import FAULTS
from harness.storage import database
from scenarios.board import Game

_CHUNK = 100_000  # rows that exist as Python objects at one time


@dataclass(frozen=True)
class Results:
    header: Header
    commands: pd.DataFrame  # started, command, version
    engines: pd.DataFrame  # indexed by label: fingerprint, options, limits, seeds, note
    setups: pd.DataFrame  # engine, runs_on, versions, seconds, and the machine's columns
    decisions: pd.DataFrame  # as `scoring.scored` gives them
    latencies: pd.DataFrame  # engine, board, status, seconds, machine

    @classmethod
    def load(cls, folder: Path) -> Results:
        with database.reading(folder) as db:
            header = Header(*db.execute("SELECT * FROM run").fetchone())
            return cls(
                header,
                pd.read_sql("SELECT * FROM commands", db),
                pd.read_sql("SELECT * FROM engines ORDER BY id", db).set_index("label"),
                pd.read_sql(
                    "SELECT label AS engine, runs_on, versions, seconds, host, cpu, cores, system, "
                    "python FROM setups JOIN engines e ON e.id = engine "
                    "JOIN machines m ON m.id = machine ORDER BY e.id, m.id",
                    db,
                ),
                scored(_decisions(db), Game.parse(header.game)),
                pd.read_sql(
                    "SELECT label AS engine, board, status, seconds, "
                    "host || ' (' || cpu || ')' AS machine FROM latencies "
                    "JOIN engines e ON e.id = engine LEFT JOIN machines m ON m.id = machine",
                    db,
                    dtype={"engine": "str", "board": "str", "seconds": float},
                ),
            )

    @cached_property
    def game(self) -> Game:
        return Game.parse(self.header.game)

    @property
    def labels(self) -> list[str]:
        return list(self.engines.index)

    def decisions_of(self, label: str) -> pd.DataFrame:
        return self._by_engine.get(label, self.decisions.iloc[:0])

    def positions_of(self, label: str) -> pd.DataFrame:
        """An engine's figures for each seed and position. Repeats of a board count as one."""
        return self._positions[label]

    @cached_property
    def incomplete(self) -> frozenset[str]:
        return frozenset(label for label in self.labels if lt(*self._progress(label)))

    def shortfall(self, label: str) -> str | None:
        """What an engine left undone, and why."""
        note = self.engines["note"][label]
        if label not in self.incomplete:
            return None if pd.isna(note) else f"{label} {note}"
        made, wanted = self._progress(label)
        reason = "" if pd.isna(note) else f" It {note}"
        return f"{label} is incomplete, with {made:,} of {wanted:,} decisions.{reason}"

    def runs_on(self, label: str) -> str:
        return ", ".join(self.setups["runs_on"][self.setups["engine"] == label].unique())

    @property
    def has_faults(self) -> bool:
        """Whether an engine could not start, crashed or timed out."""
        statuses = (self.decisions["status"], self.latencies["status"])
        return any(map(self.shortfall, self.labels)) or any(s.isin(FAULTS).any() for s in statuses)

    def _progress(self, label: str) -> tuple[int, int]:
        """How many decisions an engine has made, and how many it was to make."""
        wanted = self.header.positions * int(self.engines["seeds"][label])
        return len(self.positions_of(label)), wanted

    @cached_property
    def _by_engine(self) -> dict[str, pd.DataFrame]:
        return {str(label): rows for label, rows in self.decisions.groupby("engine", sort=False)}

    @cached_property
    def _positions(self) -> dict[str, pd.DataFrame]:
        facts = ["seed", "code", "ply", "decisive"]
        figures = ["score", *MISTAKES, *cost_columns(self.decisions)]
        return {
            label: self.decisions_of(label).groupby(facts, as_index=False)[figures].mean()
            for label in self.labels
        }


def _decisions(db: sqlite3.Connection) -> pd.DataFrame:
    query = (
        "SELECT label AS engine, seed, board, status, move, candidates, message, seconds, costs "
        "FROM decisions JOIN engines ON id = engine ORDER BY id, seed, position"
    )
    kinds = {"seed": "int64", "move": "Int64", "seconds": "float64"}
    chunks = []
    for chunk in pd.read_sql(query, db, chunksize=_CHUNK):
        counters = chunk.pop("costs").dropna()
        costs = pd.DataFrame(map(json.loads, counters), counters.index, dtype=float)
        chunks.append(chunk.astype(kinds).join(costs.add_prefix(COST)))
    return pd.concat(chunks, ignore_index=True)
