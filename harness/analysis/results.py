"""A stored run, scored."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engines.counters import CostCounter, describe_counters
from harness.analysis.depths import Level, Reach, levels, reach
from harness.analysis.estimates import Estimator
from harness.analysis.sampling import Sampling
from harness.analysis.scoring import FACTS, scored
from harness.model.outcome import FAULTS
from harness.model.run import Header
from harness.storage.decisions import COST, cost_columns
from harness.storage.frames import distinct
from harness.storage.reader import read_run
from harness.storage.stored import Latency, StoredEngine, StoredRun
from scenarios.errors import InputError, suggestion
from scenarios.oracle import Ids


class Results:
    """A run's decisions beside the truth. An engine is scored when it is first asked about."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self.header = run.header
        self.oracle, self.game = run.oracle, run.oracle.game
        self.labels = [engine.label for engine in run.engines]
        self._engines = {engine.label: engine for engine in run.engines}
        self.footnotes = {
            engine.label: engine.footnote for engine in run.engines if engine.footnote
        }
        # How many pairs of seed and position each engine has answered, and was to answer.
        self._made = {e.label: len(distinct(decision_keys(e.decisions))) for e in run.engines}
        self._wanted = {e.label: self.header_of(e.label).positions * e.seeds for e in run.engines}
        self.incomplete = frozenset(e for e in self.labels if self._made[e] < self._wanted[e])
        # A file of recorded moves may hold a board many times.
        self._with_repeats = {
            e.label for e in run.engines if self._made[e.label] < len(e.decisions)
        }
        self._scored: dict[str, pd.DataFrame] = {}
        self._positions: dict[str, pd.DataFrame] = {}
        self._levels: dict[str, dict[int, Level]] = {}
        self._reaches: dict[str, Reach | None] = {}
        self._estimators: dict[str, Estimator] = {}

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_run(folder))

    def engine(self, label: str) -> StoredEngine:
        return self._engines[label]

    def label_for(self, name: str, owner: object = "This run") -> str:
        """The label that a user means by a name, which may be in another Unicode form."""
        for label in (name, normalize("NFC", name)):
            if label in self.labels:
                return label
        raise no_such_engine(name, self.labels, owner)

    def header_of(self, label: str) -> Header:
        return self.engine(label).header or self.header

    def sampling_of(self, label: str) -> Sampling:
        sampling = Sampling.of(self.header_of(label), self.oracle)
        return replace(sampling, is_noisy=not self.engine(label).is_deterministic)

    def decisions_of(self, label: str) -> pd.DataFrame:
        """An engine's decisions, as `scoring.scored` gives them."""
        if label not in self._scored:
            self._scored[label] = scored(self.engine(label).decisions, self.oracle)
        return self._scored[label]

    def positions_of(self, label: str) -> pd.DataFrame:
        """One row for each seed and position: its ply and depth, `score`, `is_right` and costs."""
        if label not in self._positions:
            decisions = self.decisions_of(label)
            if label in self._with_repeats:
                groups = decisions.groupby(["seed", "id"])
                facts = groups[[*FACTS, "is_right"]].min().reset_index()
                means = self.by_position(label, decisions[["score", *cost_columns(decisions)]])
                decisions = facts.join(means)
            self._positions[label] = decisions
        return self._positions[label]

    def by_position(self, label: str, figures: pd.DataFrame) -> pd.DataFrame:
        """Figures for each decision, as rows of `positions_of`: a repeated board has its mean."""
        if label not in self._with_repeats:
            return figures
        decisions = self.engine(label).decisions
        keys = [decisions["seed"], decisions["id"]]
        return figures.groupby(keys).mean().reset_index(drop=True)

    def ids_of(self, label: str) -> Ids:
        """The positions that an engine has answered, each once."""
        return distinct(self.engine(label).decisions["id"].to_numpy())

    def estimator_of(self, label: str) -> Estimator:
        """For means over the rows of `positions_of`."""
        if label not in self._estimators:
            self._estimators[label] = Estimator(self.positions_of(label), self.sampling_of(label))
        return self._estimators[label]

    def levels_of(self, label: str) -> dict[int, Level]:
        """By depth, how many positions an engine has answered, and chance on those."""
        if label not in self._levels:
            self._levels[label] = levels(self.positions_of(label), self.sampling_of(label))
        return self._levels[label]

    def reach_of(self, label: str) -> Reach | None:
        if label not in self._reaches:
            self._reaches[label] = reach(self.positions_of(label), self.sampling_of(label))
        return self._reaches[label]

    def counters_of(self, label: str) -> list[CostCounter]:
        """The counters that an engine has reported. The first is its headline cost."""
        engine = self.engine(label)
        names = [column.removeprefix(COST) for column in cost_columns(engine.decisions)]
        return describe_counters(names, engine.counters)

    def runs_on(self, label: str) -> str:
        return ", ".join(dict.fromkeys(setup.runs_on for setup in self.engine(label).setups))

    @cached_property
    def headers(self) -> list[Header]:
        """Those of its engines, each once."""
        return list(dict.fromkeys(map(self.header_of, self.labels))) or [self.header]

    @cached_property
    def ids(self) -> Ids:
        """The positions that any engine has answered."""
        return distinct(np.concatenate([np.zeros(0, np.int32), *map(self.ids_of, self.labels)]))

    @property
    def is_ladder(self) -> bool:
        return all(header.drawing.kind == "ladder" for header in self.headers)

    @cached_property
    def latencies(self) -> pd.DataFrame:
        """`engine`, and the fields of `Latency`."""
        rows = [
            (engine.label, board, status.value, *rest)
            for engine in self.run.engines
            for board, status, *rest in engine.latencies
        ]
        frame = pd.DataFrame(rows, columns=["engine", *Latency._fields])
        return frame.astype({"engine": str, "board": str, "seconds": float, "is_alone": bool})

    @property
    def latency_samples(self) -> set[frozenset[str]]:
        """The different sets of boards that engines were timed on, one at a time."""
        alone = self.latencies[self.latencies["is_alone"]]
        return {frozenset(boards) for _, boards in alone.groupby("engine")["board"]}

    def shortfall(self, label: str) -> str | None:
        """What an engine left undone, and why."""
        note = self.engine(label).note
        if label not in self.incomplete:
            return None if note is None else f"{label} {note}"
        reason = "" if note is None else f" It {note}"
        progress = f"{self._made[label]:,} of {self._wanted[label]:,} decisions"
        return f"{label} is incomplete, with {progress}.{reason}"

    @property
    def has_faults(self) -> bool:
        """Whether an engine could not start, crashed or timed out."""
        return (
            any(map(self.shortfall, self.labels))
            or any(engine.decisions["status"].isin(FAULTS).any() for engine in self.run.engines)
            or bool(self.latencies["status"].isin(FAULTS).any())
        )


def decision_keys(rows: pd.DataFrame) -> NDArray[np.int64]:
    """One number for each pair of seed and position."""
    return np.asarray(rows["seed"].to_numpy(np.int64) << 31 | rows["id"].to_numpy())


def no_such_engine(name: str, labels: list[str], owner: object) -> InputError:
    hint = suggestion(name, labels)
    return InputError(f'{owner} has no engine "{name}".{hint} It has {"; ".join(labels)}.')


def with_composed_labels(run: StoredRun) -> StoredRun:
    """A name in two Unicode forms is one engine, unless an old run holds both of them."""
    engines = tuple(replace(engine, label=normalize("NFC", engine.label)) for engine in run.engines)
    is_distinct = len({engine.label for engine in engines}) == len(engines)
    return replace(run, engines=engines) if is_distinct else run
