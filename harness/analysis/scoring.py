"""Scoring: what each position demands, and what each answer earns, by the oracle."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.model.outcome import FAILURES, Status
from harness.storage.decisions import CHUNK, answers_of, has_weights, in_chunks, weights_of
from harness.storage.frames import collect
from scenarios.game import Game
from scenarios.oracle import Ids, Oracle
from scenarios.tactics import Masks, bits, completing_cells

DEMANDS = {
    "take_win": "Take a win",
    "block": "Block",
    "make_fork": "Make a fork",
    "keep_out": "Keep out of a column",  # only under gravity
    "stop_fork": "Stop a fork",
    "deeper": "Deeper",
}
MISTAKES = {"win_to_draw": (1, 0), "win_to_loss": (1, -1), "draw_to_loss": (0, -1)}
FACTS = ["ply", "depth", "optimal_count"]  # the columns of `scored` that depend on the board alone
ROUNDING = 1e-9  # probabilities that fall this little short of 1 add up to 1

Shares = NDArray[np.float64]


def _by_chunk(
    figures: Callable[[pd.DataFrame, Oracle], dict[str, NDArray[Any]]],
) -> Callable[[pd.DataFrame, Oracle], pd.DataFrame]:
    """Make a function of some decisions give a frame for millions of them, in bounded memory."""

    def for_all(decisions: pd.DataFrame, oracle: Oracle) -> pd.DataFrame:
        chunks = (pd.DataFrame(figures(chunk, oracle)) for chunk in in_chunks(decisions))
        return collect(chunks, len(decisions)).set_axis(decisions.index)

    return for_all


def scored(decisions: pd.DataFrame, oracle: Oracle) -> pd.DataFrame:
    """The decisions, with each board's `ply`, `depth`, `value` and `optimal_count`, and verdicts.

    `score` is the chance that the move is optimal. `is_right` says that it cannot be otherwise.
    """
    return pd.concat([decisions, _scores(decisions, oracle)], axis=1)


@_by_chunk
def mistakes(decisions: pd.DataFrame, oracle: Oracle) -> dict[str, NDArray[Any]]:
    """For each decision, the chance of each of `MISTAKES`."""
    ids = decisions["id"].to_numpy()
    value, worth = oracle.values(ids), oracle.moves_worth(ids)
    return {
        name: (value == before) * _mass_on(worth[after], decisions, oracle)
        for name, (before, after) in MISTAKES.items()
    }


@_by_chunk
def wasted_mass(decisions: pd.DataFrame, oracle: Oracle) -> dict[str, NDArray[Any]]:
    """For each decision, the chance of an illegal move, and of none. A fault is neither."""
    illegal = (decisions["status"] == Status.ILLEGAL).to_numpy(float, copy=True)
    no_move = (decisions["status"] == Status.NO_MOVE).to_numpy(float, copy=True)
    legal = move_probabilities(decisions, oracle).sum(axis=1)
    for row, (_, weights) in enumerate(answers_of(decisions, oracle.game)):
        if weights is not None:
            illegal[row], no_move[row] = sum(weights) - legal[row], 1 - sum(weights)
    return {
        "illegal_mass": np.where(illegal > ROUNDING, illegal, 0.0),
        "no_move_mass": np.where(no_move > ROUNDING, no_move, 0.0),
    }


def failing(decisions: pd.DataFrame, oracle: Oracle) -> dict[Status, NDArray[np.bool_]]:
    """For each way to fail, the decisions that have that status or give it any weight."""
    found = {status: (decisions["status"] == status).to_numpy() for status in FAILURES}
    if has_weights(decisions):
        wasted = wasted_mass(decisions, oracle)
        found |= {s: wasted[f"{s}_mass"].to_numpy() > 0 for s in (Status.ILLEGAL, Status.NO_MOVE)}
    return found


def move_probabilities(decisions: pd.DataFrame, oracle: Oracle) -> Shares:
    """By decision and cell, the chance of that legal move. What is left of 1 is a failure."""
    playable = _playable(decisions, oracle)
    tied = uniform_over(playable, oracle.game)
    weights = weights_of(decisions, oracle.game)
    if weights is None:
        return tied
    return np.where(np.isnan(weights), tied, weights * bits(playable, oracle.game))


def uniform_over(masks: Masks, game: Game) -> Shares:
    """By mask and cell, the chance of that cell in a fair draw from the mask."""
    return np.asarray(bits(masks, game) / np.maximum(np.bitwise_count(masks), 1)[:, None])


@_by_chunk
def _scores(decisions: pd.DataFrame, oracle: Oracle) -> dict[str, NDArray[Any]]:
    ids = decisions["id"].to_numpy()
    optimal = oracle.optimal_moves(ids)
    score = _mass_on(optimal, decisions, oracle)
    is_right = (score > 1 - ROUNDING) & (decisions["mask"].to_numpy() & ~optimal == 0)
    return {
        "ply": oracle.plies(ids),
        "depth": oracle.depths(ids),
        "value": oracle.values(ids),
        "optimal_count": np.bitwise_count(optimal),
        "score": np.where(is_right, 1.0, score.clip(max=1)),
        "is_right": is_right,
    }


def _mass_on(cells: Masks, decisions: pd.DataFrame, oracle: Oracle) -> Shares:
    """The chance that each decision's move is one of its `cells`."""
    if has_weights(decisions):
        return np.asarray((move_probabilities(decisions, oracle) * bits(cells, oracle.game)).sum(1))
    playable = _playable(decisions, oracle)
    return np.asarray(np.bitwise_count(playable & cells) / np.bitwise_count(playable).clip(1))


def _playable(decisions: pd.DataFrame, oracle: Oracle) -> Masks:
    """The legal candidates of each decision that is ok. Any other has none."""
    legal = decisions["mask"].to_numpy() & oracle.legal(decisions["id"].to_numpy())
    return np.where(decisions["status"] == Status.OK, legal, 0)


def demands(ids: Ids, oracle: Oracle) -> "pd.Categorical[str]":
    """The first of `DEMANDS` that applies to each position.

    There is a fork to stop if the opponent could make one, were it the opponent's turn.
    """
    chunks = np.split(ids, range(CHUNK, len(ids), CHUNK))
    firsts = [_first_demand(*oracle.sides(chunk), oracle.game) for chunk in chunks]
    return pd.Categorical.from_codes(np.concatenate(firsts), pd.Index(DEMANDS))


def _first_demand(own: Masks, other: Masks, game: Game) -> NDArray[np.int8]:
    legal, threats = game.legal(own | other), completing_cells(other, own, game)
    can_win, must_block = completing_cells(own, other, game) & legal != 0, threats & legal != 0
    openings = np.where(can_win | must_block, 0, legal)
    conditions = [
        can_win,
        must_block,
        _can_fork(own, other, openings, game),
        threats & game.legal(own | other | legal) != 0,
        _can_fork(other, own, openings, game),
    ]
    return np.select(conditions, range(len(conditions)), len(conditions)).astype(np.int8)


def _can_fork(own: Masks, other: Masks, moves: Masks, game: Game) -> NDArray[np.bool_]:
    """Whether one of the moves leaves `own` two cells to win on, and the other side none.

    Under gravity, the second may be the cell that blocking the first would make playable.
    """
    forks = np.zeros(len(own), bool)
    for cell in np.uint64(1) << np.arange(game.size, dtype=np.uint64):
        at = np.flatnonzero(moves & cell)
        mover, waiter = own[at] | cell, other[at]
        legal, threats = game.legal(mover | waiter), completing_cells(mover, waiter, game)
        wins = threats & (legal | game.legal(mover | waiter | threats & legal))
        is_safe = completing_cells(waiter, mover, game) & legal == 0
        forks[at] |= (np.bitwise_count(wins) > 1) & is_safe
    return forks
