"""An engine's decisions as a compact data frame, made from text and turned back into it.

Every frame has these columns, of 30 bytes a row in all:

seed, attempts
id         the position, as the run's oracle numbers it
status     a category
move       missing if there is none
mask       the candidates that lie on the board, legal or not
seconds    NaN if unknown

These are there only if some decision has one:

cost_NAME            NaN where it was not reported
message
transcript           a `Transcript`, whose text is on disk
weight_CELL          one for every cell; NaN where the candidates are tied
off_board            the candidates that `mask` cannot hold, as pairs of cell and weight
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.model.limits import MAX_SEED
from harness.model.outcome import Outcome, Status
from harness.storage.encoding import decode_cells, decode_status, decode_weights, encode_numbers
from harness.storage.stored import Transcript
from scenarios.game import STANDARD, Game, cells_of
from scenarios.oracle import Oracle, TableOracle

COST = "cost_"  # starts the name of each cost counter's column
CHUNK = 10_000  # rows that are worked on at one time, which bounds the memory beside the frame

_STATUSES = [status.value for status in Status]
_LARGEST = 2**31 - 1
_CHUNK_BYTES = 4_000_000  # of transcripts
_TEXTS = ("message", "transcript")

Decoded = TypeVar("Decoded")


def compact(rows: pd.DataFrame, oracle: Oracle) -> pd.DataFrame:
    """Decisions from text, as a CSV export has it. A row that cannot be true raises `ValueError`.

    `seed`, `board`, `status` and `candidates` ("2 6") are required. `move`, `weights`
    ("0.25 0.75"), `message`, `transcript`, `seconds`, `attempts` and costs are read if present.
    """
    game = oracle.game
    which_status, statuses = _decode_distinct(rows["status"], decode_status)
    status_codes = np.array([_STATUSES.index(status) for status in statuses], np.int8)
    which_answer, answers = _decode_distinct(rows["candidates"], _decode_candidates)
    masks = [sum(1 << cell for cell in cells if 0 <= cell < game.size) for cells in answers]
    columns: dict[str, Any] = {
        "seed": _whole_numbers(rows, "seed", 0, MAX_SEED).to_numpy(np.uint32),
        "id": oracle.ids(rows["board"].tolist()),
        "status": pd.Categorical.from_codes(status_codes[which_status], pd.Index(_STATUSES)),
        "move": _whole_numbers(rows, "move", -_LARGEST, _LARGEST, may_lack=True).astype("Int32"),
        "mask": np.array(masks, np.uint64)[which_answer],
        "seconds": _numbers(rows, "seconds", least=0).astype(np.float32),
        "attempts": np.ones(len(rows), np.int32),
    }
    if "attempts" in rows:
        columns["attempts"] = _whole_numbers(rows, "attempts", 1, _LARGEST).to_numpy(np.int32)
    optional: dict[str, pd.Series[Any]] = {
        name: _numbers(rows, name) for name in cost_columns(rows)
    }
    optional |= {name: _texts(rows[name]) for name in _TEXTS if name in rows}
    columns |= {name: values for name, values in optional.items() if values.notna().any()}
    columns |= _weights_and_strays(rows, which_answer, answers, game)
    decisions = pd.DataFrame(columns, rows.index).reset_index(drop=True)
    _require_legal(decisions, oracle)
    return decisions


@cache
def no_decisions() -> pd.DataFrame:
    rows = pd.DataFrame(columns=["seed", "board", "status", "candidates"])
    return compact(rows, TableOracle(STANDARD))


def concatenate(chunks: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One frame from one or more that `compact` made."""
    return pd.concat([chunk for chunk in chunks if len(chunk)] or chunks[:1], ignore_index=True)


def in_chunks(decisions: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """At least one chunk, even if it is empty."""
    for start in range(0, max(1, len(decisions)), CHUNK):
        yield decisions.iloc[start : start + CHUNK]


def in_text_chunks(decisions: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """As `in_chunks`, but small enough for the transcripts of each to be read into memory."""
    for chunk in in_chunks(decisions):
        if "transcript" not in chunk or chunk.empty:
            yield chunk
            continue
        sizes = np.cumsum([getattr(text, "size", 0) for text in chunk["transcript"]])
        yield from (part for _, part in chunk.groupby(sizes // _CHUNK_BYTES))


def as_text(decisions: pd.DataFrame, oracle: Oracle) -> pd.DataFrame:
    """The inverse of `compact`, with all of its optional columns."""
    candidates, weights = [], []
    for cells, shares in answers_of(decisions, oracle.game):
        candidates.append(encode_numbers(cells))
        weights.append(None if shares is None else encode_numbers(shares))
    columns = {
        "seed": decisions["seed"].astype(np.int64),
        "board": oracle.boards(decisions["id"].to_numpy()),
        "status": decisions["status"].astype(str),
        "move": decisions["move"].astype("Int64"),
        "candidates": candidates,
        "weights": weights,
        **{name: decisions.get(name) for name in (*_TEXTS, "seconds", "attempts")},
        **{name: decisions[name] for name in cost_columns(decisions)},
    }
    if "transcript" in decisions:
        columns["transcript"] = decisions["transcript"].map(str, na_action="ignore")
    return pd.DataFrame(columns, decisions.index)


def outcomes(decisions: pd.DataFrame, oracle: Oracle) -> Iterator[tuple[int, str, Outcome]]:
    """Each decision's seed, board and outcome."""
    counters = cost_columns(decisions)
    for chunk in in_chunks(decisions):
        boards = oracle.boards(chunk["id"].to_numpy())
        rows = zip(chunk.to_dict("records"), boards, answers_of(chunk, oracle.game), strict=True)
        for row, board, (cells, weights) in rows:
            known = {name: value for name, value in row.items() if not _is_missing(value)}
            costs = {name.removeprefix(COST): known[name] for name in counters if name in known}
            outcome = Outcome(
                Status(row["status"]),
                known.get("move"),
                cells,
                weights,
                costs or None,
                known.get("message"),
                str(known["transcript"]) if "transcript" in known else None,
                known.get("seconds"),
                row["attempts"],
            )
            yield row["seed"], board, outcome


def answers_of(
    decisions: pd.DataFrame, game: Game
) -> Iterator[tuple[tuple[int, ...], tuple[float, ...] | None]]:
    """Each decision's candidates, and their weights unless they are tied."""
    masks = decisions["mask"].tolist()
    cells_by_mask = {mask: tuple(cells_of(mask)) for mask in set(masks)}
    weights = weights_of(decisions, game)
    strays = decisions["off_board"].to_numpy() if "off_board" in decisions else None
    for row, mask in enumerate(masks):
        cells = cells_by_mask[mask]
        shares = None
        if weights is not None and not np.isnan(weights[row, 0]):
            shares = tuple(weights[row, list(cells)].tolist())
        if strays is not None and isinstance(strays[row], tuple):
            on_board = zip(cells, shares or [None] * len(cells), strict=True)
            cells, merged = zip(*sorted([*on_board, *strays[row]]), strict=True)
            shares = None if shares is None else merged
        yield cells, shares


def weights_of(decisions: pd.DataFrame, game: Game) -> NDArray[np.float64] | None:
    """By decision and cell, NaN in a row of tied candidates. None if the engine gives none."""
    if not has_weights(decisions):
        return None
    return decisions[[f"weight_{cell}" for cell in range(game.size)]].to_numpy(float)


def has_weights(decisions: pd.DataFrame) -> bool:
    return "weight_0" in decisions


def cost_columns(decisions: pd.DataFrame) -> list[str]:
    return [column for column in decisions.columns if column.startswith(COST)]


def _decode_distinct(
    texts: pd.Series[Any], decode: Callable[[str], Decoded]
) -> tuple[NDArray[np.intp], list[Decoded]]:
    """Each distinct text is decoded once: the index of each row's, and the decoded values."""
    which, distinct = pd.factorize(texts.fillna(""))
    return which, [decode(text) for text in distinct]


def _decode_candidates(text: str) -> tuple[int, ...]:
    cells = decode_cells(text)
    if len(set(cells)) < len(cells):
        raise ValueError(f'the candidates "{text}" hold a cell twice')
    return cells


def _numbers(rows: pd.DataFrame, column: str, least: float = -np.inf) -> pd.Series[float]:
    if column not in rows:
        return pd.Series(np.nan, rows.index)
    try:
        numbers = rows[column].astype(float)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{column} holds something that is no number: {error}") from None
    _require(~((numbers.abs() == np.inf) | (numbers < least)), rows[column])
    return numbers


def _whole_numbers(
    rows: pd.DataFrame, column: str, least: int, most: int, may_lack: bool = False
) -> pd.Series[float]:
    numbers = _numbers(rows, column, least)
    if column in rows:
        is_whole = (numbers == numbers.round()) & (numbers <= most)
        _require(is_whole | numbers.isna() if may_lack else is_whole, rows[column])
    return numbers


def _texts(values: pd.Series[Any]) -> pd.Series[Any]:
    """Equal texts share one string, since a message may be given a million times."""
    which, distinct = pd.factorize(values)
    if not all(isinstance(text, str | Transcript) for text in distinct):
        raise ValueError(f"{values.name} holds something that is not text")
    texts = np.array([*distinct, None], object)[which]  # a missing one has the index -1
    return pd.Series(texts, values.index, object)


def _require(is_sound: pd.Series[bool], values: pd.Series[Any]) -> None:
    if not is_sound.all():
        raise ValueError(f'{values.name} cannot be "{values[~is_sound].iloc[0]}"')


def _is_missing(value: Any) -> bool:
    return not isinstance(value, tuple) and bool(pd.isna(value))


def _weights_and_strays(
    rows: pd.DataFrame, which: NDArray[np.intp], answers: list[tuple[int, ...]], game: Game
) -> dict[str, Any]:
    """The columns `weight_CELL` and `off_board`, if any row needs them."""
    tied_strays = np.full(len(answers), None, object)
    for index, cells in enumerate(answers):
        tied_strays[index] = tuple((c, None) for c in cells if not 0 <= c < game.size) or None
    strays = tied_strays[which]
    columns: dict[str, Any] = {}
    texts = rows["weights"].fillna("").to_numpy(object) if "weights" in rows else np.array([])
    if len(weighted := np.flatnonzero(texts != "")):
        weights = np.full((len(rows), game.size), np.nan)
        for row in weighted:
            cells, shares = answers[which[row]], decode_weights(texts[row])
            if len(shares) != len(cells):
                raise ValueError(f'the weights "{texts[row]}" are not for {len(cells)} candidates')
            by_cell = dict(zip(cells, shares, strict=True))
            weights[row] = [by_cell.pop(cell, 0.0) for cell in range(game.size)]
            strays[row] = tuple(by_cell.items()) or None
        columns = {f"weight_{cell}": weights[:, cell] for cell in range(game.size)}
    if any(strays):
        columns["off_board"] = strays
    return columns


def _require_legal(decisions: pd.DataFrame, oracle: Oracle) -> None:
    """A decision marked ok has a legal candidate, and an illegal one only if it has weights."""
    mask = decisions["mask"].to_numpy()
    legal = mask & oracle.legal(decisions["id"].to_numpy())
    has_illegal = legal != mask
    if "off_board" in decisions:
        has_illegal |= decisions["off_board"].notna().to_numpy()
    if has_weights(decisions):
        has_illegal &= decisions["weight_0"].isna().to_numpy()
    move = decisions["move"].to_numpy(np.int64, na_value=-1)
    is_candidate = (move >= 0) & (legal >> move.astype(np.uint64) & 1 == 1)
    has_stray_move = decisions["move"].notna().to_numpy() & ~is_candidate
    is_ok = (decisions["status"] == Status.OK).to_numpy()
    for is_wrong, finding in (
        (has_illegal | (legal == 0), '"{candidates}" is no legal answer to "{board}"'),
        (has_stray_move, 'the move {move} on "{board}" is not one of "{candidates}"'),
    ):
        if (is_ok & is_wrong).any():
            row = as_text(decisions[is_ok & is_wrong].head(1), oracle).iloc[0]
            raise ValueError(finding.format_map(row) + ", though it is marked ok")
