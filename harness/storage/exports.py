"""Exports: one row for each decision, written for other tools and read back by the gate."""

from __future__ import annotations

import gzip
import io
import json
import zlib
from pathlib import Path

import pandas as pd

from harness.analysis.results import Results
from harness.analysis.scoring import scored
from harness.model.outcome import FAILURES, Status
from harness.reporting import escaping, formats
from harness.storage.decisions import as_text, compact, cost_columns
from scenarios.board import Board, Game, InputError

_REQUIRED = ["engine", "seed", "game", "board", "status", "candidates"]


def frame(results: Results) -> pd.DataFrame:
    """The decisions. A board of the latency sample has its time, and the machine that took it."""
    timed = results.latencies[["engine", "board", "seconds", "machine"]].assign(
        seed=results.header.seed
    )
    decisions = pd.concat(
        as_text(rows, results.game).assign(engine=label, score=rows["score"])
        for label in results.labels
        for rows in [results.decisions_of(label)]
    ).assign(game=results.header.game)
    columns = [*_REQUIRED[:-1], "move", "candidates", "score", "message", *cost_columns(decisions)]
    rows = decisions[columns].merge(timed, "left", ["engine", "seed", "board"])
    return rows.rename(columns={"seconds": "latency_seconds"})


def with_lists(rows: pd.DataFrame) -> pd.DataFrame:
    lists = [[int(cell) for cell in cells.split()] for cells in rows["candidates"]]
    return rows.assign(candidates=pd.Series(lists, rows.index, object))


def encode(rows: pd.DataFrame, form: str) -> bytes:
    if form == "csv":
        return formats.csv(rows).encode()
    if form == "parquet":
        return with_lists(rows).to_parquet(index=False)
    return with_lists(rows).to_json(orient="records", lines=True, double_precision=15).encode()


def read(path: Path) -> tuple[Game, pd.DataFrame]:
    """An export in any of its formats, gzipped or not, scored afresh."""
    try:
        rows = _parse(path)
        if missing := [column for column in _REQUIRED if column not in rows]:
            raise ValueError(f'it has no column "{missing[0]}"')
        if rows["game"].nunique() != 1:
            raise ValueError("it has no rows" if rows.empty else "it mixes games")
        game = Game.parse(str(rows["game"].iloc[0]))
        numbers = [*cost_columns(rows), *rows.columns.intersection(["latency_seconds"])]
        rows = rows.astype({"seed": int} | dict.fromkeys(numbers, float))
        _check(rows, game)
        scores = scored(compact(rows[_REQUIRED], game), game)["score"].to_numpy()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, TypeError, EOFError) as error:
        raise InputError(f"{path} is not an export of noughts: {error}") from None
    return game, rows.assign(score=scores)


def _parse(path: Path) -> pd.DataFrame:
    data = path.read_bytes()
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except zlib.error as error:
        raise ValueError(error) from None
    if data.startswith(b"PAR1"):
        rows = pd.read_parquet(io.BytesIO(data))
    else:
        # A shell's redirection on Windows saves UTF-16.
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        if not text.lstrip().startswith("{"):
            return _parse_csv(text)
        rows = pd.DataFrame(json.loads(line) for line in text.split("\n") if line.strip())
    if "candidates" in rows:
        rows["candidates"] = [" ".join(map(str, cells)) for cells in rows["candidates"]]
    return rows


def _parse_csv(text: str) -> pd.DataFrame:
    separator = max(",;\t", key=text.partition("\n")[0].count)
    rows = pd.read_csv(
        io.StringIO(text), sep=separator, dtype=str, keep_default_na=False, na_values=[""]
    ).dropna(how="all")
    for column in rows.columns.intersection(["engine", "candidates"]):
        rows[column] = rows[column].fillna("").map(escaping.from_csv_field)
    return rows


def _check(rows: pd.DataFrame, game: Game) -> None:
    if unknown := set(rows["status"]) - {Status.OK, *FAILURES}:
        raise ValueError(f'"{unknown.pop()}" is not a status')
    legal = {}
    for cells in rows["board"].unique():
        board = Board(str(cells), game)
        board.require_playable()
        legal[cells] = set(map(str, board.legal_moves))
    answers = rows[rows["status"] == Status.OK].drop_duplicates(["board", "candidates"])
    for cells, candidates in zip(answers["board"], answers["candidates"], strict=True):
        words = candidates.split()
        if not words or len(legal[cells].intersection(words)) != len(words):
            raise ValueError(f'"{candidates}" is marked ok, but is no legal answer to "{cells}"')
