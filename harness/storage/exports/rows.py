"""An export's rows, checked and gathered by engine. A bad row raises `ValueError`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd

from harness.model.outcome import Status
from harness.storage.decisions import compact
from harness.storage.encoding import decode_game, decode_label, decode_status
from harness.storage.exports import spreadsheets
from harness.storage.exports.parsing import REQUIRED
from harness.storage.exports.record import RunRecord, decode_record
from harness.storage.stored import Latency, Spool
from harness.storage.upgrade import is_from_first_release
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.oracle import ListOracle, oracle_for
from scenarios.search import Label

DEFINITION = "game_definition"  # a column where the game has lines of its own
LABELS = ["depth", "winning_moves", "drawing_moves"]  # needed where it is not solved whole


@dataclass
class EngineRows:
    """What an export holds of one engine."""

    chunks: list[pd.DataFrame] = field(default_factory=list)  # as `compact` makes them
    latencies: dict[str, Latency] = field(default_factory=dict)  # by board
    records: list[RunRecord] = field(default_factory=list)


class ExportRows:
    """The rows of a file, gathered a chunk at a time."""

    def __init__(self, chunks: Iterator[pd.DataFrame]) -> None:
        first = next(chunks, None)
        if first is None:
            raise ValueError("it has no decisions")
        while DEFINITION in first and first[DEFINITION].isna().all():  # its rows were sorted
            if (more := next(chunks, None)) is None:
                break
            first = pd.concat([first, more])
        if missing := [name for name in REQUIRED if name not in first]:
            raise ValueError(f'it has no column "{missing[0]}"')
        self.count = 0
        self.engines: dict[str, EngineRows] = defaultdict(EngineRows)
        self.should_have_records = not is_from_first_release(first.columns)
        self.are_mistakes = "optimal_moves" in first
        self._game_text = first["game"].iloc[0]
        self.oracle, self._spool = oracle_for(_game(first)), Spool()
        for rows in chain([first], chunks):
            self._add(self._tidied(rows))

    def _add(self, rows: pd.DataFrame) -> None:
        if isinstance(self.oracle, ListOracle):
            self.oracle.add(_labels(rows))
        self.count += len(rows)
        for label, own in rows.groupby("engine", sort=False):
            engine = self.engines[str(label)]
            engine.chunks.append(self._decisions(own))
            engine.latencies |= {latency.board: latency for latency in _latencies(own)}
            engine.records += _records(own)

    def _tidied(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.reindex(columns=list(dict.fromkeys([*REQUIRED, *rows.columns])))
        for name in ("engine", "seed", "game", "board", "status"):
            if rows[name].isna().any():
                raise ValueError(f"line {rows[name].isna().idxmax():,} has no {name}")
        if (other := rows["game"] != self._game_text).any():
            games = f"{self._game_text} and {rows['game'][other].iloc[0]}"
            raise ValueError(f"line {other.idxmax():,}: it mixes games, {games}")
        name = str(self.oracle.game)
        if any(decode_game(name, text) != self.oracle.game for text in _definitions(rows)):
            raise ValueError(f"it mixes two games called {name}")
        if "transcript" in rows:
            rows["transcript"] = rows["transcript"].map(self._spool.keep, na_action="ignore")
        # `compact` would read this, but in an export it can only be a column of the user's own.
        rows = rows.drop(columns="seconds", errors="ignore")
        rows["status"] = spreadsheets.decoded(rows["status"], lambda text: text.strip().lower())
        rows["candidates"] = spreadsheets.decoded(rows["candidates"].fillna(""), spreadsheets.cells)
        if "attempts" in rows:  # blank in the rows of an older export that was pasted in
            rows["attempts"] = rows["attempts"].fillna(1)
        if "weights" in rows:
            rows["weights"] = spreadsheets.decoded(rows["weights"].fillna(""), spreadsheets.weights)
        return rows

    def _decisions(self, rows: pd.DataFrame) -> pd.DataFrame:
        """On an error, halve the rows until the line is found."""
        try:
            return compact(rows, self.oracle)
        except ValueError as error:
            if len(rows) == 1:
                raise ValueError(f"line {rows.index[0]:,}: {error}") from None
            middle = len(rows) // 2
            self._decisions(rows.iloc[:middle])
            self._decisions(rows.iloc[middle:])
            raise


def _game(rows: pd.DataFrame) -> Game:
    """A spreadsheet may take 3,3,3 for a number or a date, but it leaves the record alone."""
    text = str(rows["game"].iloc[0])
    try:
        return decode_game(text, next(iter(_definitions(rows)), None))
    except InputError:
        if records := _records(rows):
            return decode_game(records[0].run_header.game, None)
    raise ValueError(
        f'line {rows.index[0]:,}: "{text}" is not a game such as 3,3,3, though a spreadsheet may '
        f"have made it of one. {spreadsheets.REMEDY}"
    )


def _definitions(rows: pd.DataFrame) -> list[str]:
    return list(rows[DEFINITION].dropna().unique()) if DEFINITION in rows else []


def _labels(rows: pd.DataFrame) -> dict[str, Label]:
    if missing := [name for name in LABELS if name not in rows]:
        raise ValueError(f'it has no column "{missing[0]}", which a game of this size needs')
    distinct = rows[["board", *LABELS]].drop_duplicates().astype(object).fillna("")
    depths, *moves = (
        spreadsheets.decoded(distinct[n].map(str), spreadsheets.cells) for n in LABELS
    )
    labels: dict[str, Label] = {}
    for line, board, depth, *cells in zip(
        distinct.index, distinct["board"], depths, *moves, strict=True
    ):
        if not depth.isdecimal():
            raise ValueError(f'line {line:,}: the depth cannot be "{depth}"')
        if labels.setdefault(board, label := decode_label(int(depth), *cells)) != label:
            raise ValueError(f'line {line:,}: "{board}" has other true values in an earlier line')
    return labels


def _records(rows: pd.DataFrame) -> list[RunRecord]:
    return list(spreadsheets.decoded(rows["run"].dropna(), decode_record)) if "run" in rows else []


def _latencies(rows: pd.DataFrame) -> Iterator[Latency]:
    timings = rows.reindex(columns=["latency_seconds", "machine", "latency_status"])
    timings = timings.dropna(how="all")
    for line, seconds, machine, status in timings.itertuples():
        if seconds < 0 or np.isinf(seconds):
            raise ValueError(f"line {line:,}: a latency cannot be {seconds}")
        if pd.isna(status):
            status = Status.ERROR if pd.isna(seconds) else Status.OK
        yield Latency(
            rows["board"][line],
            decode_status(status.strip().lower()),
            None if pd.isna(seconds) else seconds,
            None if pd.isna(machine) else machine,
        )
