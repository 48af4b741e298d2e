"""The rows of an export: each decision with its score, or each position that went wrong."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.analysis.results import Results
from harness.analysis.scoring import scored
from harness.model.outcome import Status
from harness.reporting.formats.export import with_lists
from harness.storage.decisions import as_text, cost_columns, in_chunks, in_text_chunks, no_decisions
from harness.storage.encoding import encode_game, encode_mask, encode_numbers
from harness.storage.exports.record import encode_records
from harness.storage.exports.rows import DEFINITION
from harness.storage.stored import StoredEngine
from scenarios.board import Board
from scenarios.game import Game, cells_of
from scenarios.oracle import Oracle, is_solvable
from scenarios.proof import prove
from scenarios.tactics import Masks

_OF_POSITION = ["engine", "seed", "game", "board", "depth", "class"]
_OF_ANSWER = [
    "status",
    "move",
    "candidates",
    "weights",
    "score",
    "message",
    "transcript",
    "attempts",
]
_OF_TIMING = ["latency_seconds", "latency_status", "machine"]
_OF_MISTAKES = ["optimal_moves", "proof", "status", "candidates", "weights", "score", "message"]
_SPARSE_TEXTS = ["message", "machine", "weights", "transcript", "latency_status", "run"]


def export_frame(results: Results, mistakes: bool = False) -> pd.DataFrame:
    """All the rows at once, with cells and weights as lists."""
    chunks = mistake_rows(results) if mistakes else decision_rows(results)
    return pd.concat(map(with_lists, chunks), ignore_index=True).infer_objects()


def decision_rows(results: Results) -> Iterator[pd.DataFrame]:
    """One row for each decision, in one or more chunks."""
    run = results.run
    records = encode_records(run, is_complete=not any(map(results.shortfall, results.labels)))
    costs = dict.fromkeys(name for e in run.engines for name in cost_columns(e.decisions))
    columns = [*_OF_POSITION, *_OF_ANSWER, *costs, *_OF_TIMING, *_of_game(results.game), "run"]
    for engine in _with_decisions(results):
        latencies = _latencies(engine)
        first_seed = (engine.header or run.header).seed
        for number, decisions in enumerate(in_text_chunks(engine.decisions)):
            rows = _rows(
                engine.label, scored(decisions, results.oracle), results.oracle, number == 0
            )
            timed = rows.loc[rows["seed"] == first_seed, ["board"]].join(latencies, on="board")
            rows = rows.join(timed.drop(columns="board"))
            if number == 0:
                rows["run"] = pd.Series(records.get(engine.label), rows.index[:1], object)
            yield rows.reindex(columns=columns).astype(dict.fromkeys(_SPARSE_TEXTS, object))


def mistake_rows(results: Results) -> Iterator[pd.DataFrame]:
    """One row for each engine and position that it got wrong, the shallowest first.

    The row has its worst answer there.
    """
    oracle = results.oracle
    for engine in _with_decisions(results):
        decisions = scored(engine.decisions.drop(columns="transcript", errors="ignore"), oracle)
        wrong = decisions[~decisions["is_right"]].sort_values("score", kind="stable")
        worst = wrong.drop_duplicates("id").sort_values(["depth", "id"])
        for number, chunk in enumerate(in_chunks(worst)):
            rows = _rows(engine.label, chunk, oracle, number == 0)
            rows["optimal_moves"] = _cells(oracle.optimal_moves(chunk["id"].to_numpy()))
            rows["proof"] = pd.Series(list(_proofs(chunk, oracle)), rows.index, object)
            yield rows[[*_OF_POSITION, *_OF_MISTAKES, *_of_game(results.game)]]


def _proofs(mistakes: pd.DataFrame, oracle: Oracle) -> Iterator[str | None]:
    """For each, the forced line that shows its first wrong move, or else the win that it missed."""
    ids, is_ok = mistakes["id"].to_numpy(), (mistakes["status"] == Status.OK).to_numpy()
    wrong = mistakes["mask"].to_numpy() & oracle.legal(ids) & ~oracle.optimal_moves(ids)
    for (cells, label), moves in zip(
        oracle.labels(ids).items(), (wrong * is_ok).tolist(), strict=True
    ):
        proof = prove(Board(cells, oracle.game), min(cells_of(moves), default=None), label)
        yield proof and encode_numbers(proof.moves)


def _of_game(game: Game) -> list[str]:
    """The columns that let an export be read with no file of the game, and with no search."""
    labels = [] if is_solvable(game) else ["winning_moves", "drawing_moves"]
    return labels if game.has_straight_lines else [*labels, DEFINITION]


def _with_decisions(results: Results) -> list[StoredEngine]:
    """If there is no such engine, a blank one, so that there are still columns to write."""
    engines = [engine for engine in results.run.engines if len(engine.decisions)]
    return engines or [StoredEngine("", no_decisions())]


def _rows(label: str, decisions: pd.DataFrame, oracle: Oracle, is_first: bool) -> pd.DataFrame:
    """Scored decisions as text. An engine's first row defines the game."""
    game, ids = oracle.game, decisions["id"].to_numpy()
    rows = as_text(decisions, oracle).assign(
        engine=label, game=str(game), score=decisions["score"], depth=decisions["depth"]
    )
    rows["class"] = oracle.canonical_boards(ids)
    rows[DEFINITION] = pd.Series(encode_game(game), rows.index[: int(is_first)], object)
    if not is_solvable(game):
        worth = oracle.moves_worth(ids)
        rows = rows.assign(winning_moves=_cells(worth[1]), drawing_moves=_cells(worth[0]))
    texts = ["board", "class", "candidates"]  # with no rows, pandas would take them for numbers
    return rows.astype({"depth": np.int64, "attempts": np.int64} | dict.fromkeys(texts, str))


def _cells(masks: Masks) -> list[str]:
    return list(map(encode_mask, masks.tolist()))


def _latencies(engine: StoredEngine) -> pd.DataFrame:
    """By board. They go on the rows of the first seed, under which they were taken."""
    return pd.DataFrame(
        [(timed.seconds, timed.machine, timed.status.value) for timed in engine.latencies],
        pd.Index([timed.board for timed in engine.latencies], dtype=str),
        ["latency_seconds", "machine", "latency_status"],
    ).astype({"latency_seconds": float})
