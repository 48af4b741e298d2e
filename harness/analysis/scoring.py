"""Scoring: a pure function of what the engines said and of the oracle."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.model.outcome import Status
from harness.storage.decisions import answers_of, has_weights, in_chunks, weights_of
from harness.storage.frames import collect
from scenarios.game import Game
from scenarios.solution import Masks, marked, plies_of, solve

MISTAKES = {"win_to_draw": (1, 0), "win_to_loss": (1, -1), "draw_to_loss": (0, -1)}
ROUNDING = 1e-9  # probabilities that fall this little short of 1 add up to 1

Shares = NDArray[np.float64]


def scored(decisions: pd.DataFrame, game: Game) -> pd.DataFrame:
    """The decisions, with each board's `ply`, `depth` and `value`, and two verdicts.

    `score` is the chance that the move is optimal. `is_right` says that it cannot be otherwise.
    """
    return pd.concat([decisions, _by_chunk(_scores, decisions, game)], axis=1)


def mistakes(decisions: pd.DataFrame, game: Game) -> pd.DataFrame:
    """For each decision, the chance of each of `MISTAKES`."""
    return _by_chunk(_mistakes, decisions, game)


def wasted_mass(decisions: pd.DataFrame, game: Game) -> pd.DataFrame:
    """For each decision, the chance of an illegal move, and of none. A fault is neither."""
    return _by_chunk(_wasted_mass, decisions, game)


def move_probabilities(decisions: pd.DataFrame, game: Game) -> Shares:
    """By decision and cell, the chance of that legal move. What is left of 1 is a failure."""
    playable = _playable(decisions, game)
    tied = uniform_over(playable, game)
    weights = weights_of(decisions, game)
    if weights is None:
        return tied
    return np.where(np.isnan(weights), tied, weights * _bits(playable, game))


def uniform_over(masks: Masks, game: Game) -> Shares:
    """By mask and cell, the chance of that cell in a fair draw from the mask."""
    return np.asarray(_bits(masks, game) / np.maximum(np.bitwise_count(masks), 1)[:, None])


def _by_chunk(
    figures: Callable[[pd.DataFrame, Game], dict[str, NDArray[Any]]],
    decisions: pd.DataFrame,
    game: Game,
) -> pd.DataFrame:
    chunks = (pd.DataFrame(figures(chunk, game)) for chunk in in_chunks(decisions))
    return collect(chunks, len(decisions)).set_axis(decisions.index)


def _scores(decisions: pd.DataFrame, game: Game) -> dict[str, NDArray[Any]]:
    solution, codes = solve(game), decisions["code"].to_numpy()
    optimal = solution.optimal_moves(codes)
    score = _mass_on(optimal, decisions, game)
    is_right = (score > 1 - ROUNDING) & (decisions["mask"].to_numpy() & ~optimal == 0)
    return {
        "ply": plies_of(codes, game).astype(np.int8),
        "depth": solution.depths[codes],
        "value": solution.values[codes],
        "score": np.where(is_right, 1.0, score.clip(max=1)),
        "is_right": is_right,
    }


def _mistakes(decisions: pd.DataFrame, game: Game) -> dict[str, NDArray[Any]]:
    solution, codes = solve(game), decisions["code"].to_numpy()
    value, worth = solution.values[codes], solution.moves_worth(codes)
    return {
        name: (value == before) * _mass_on(worth[after], decisions, game)
        for name, (before, after) in MISTAKES.items()
    }


def _wasted_mass(decisions: pd.DataFrame, game: Game) -> dict[str, NDArray[Any]]:
    illegal = (decisions["status"] == Status.ILLEGAL).to_numpy(float, copy=True)
    no_move = (decisions["status"] == Status.NO_MOVE).to_numpy(float, copy=True)
    legal = move_probabilities(decisions, game).sum(axis=1)
    for row, (_, weights) in enumerate(answers_of(decisions, game)):
        if weights is not None:
            illegal[row], no_move[row] = sum(weights) - legal[row], 1 - sum(weights)
    return {
        "illegal_mass": np.where(illegal > ROUNDING, illegal, 0.0),
        "no_move_mass": np.where(no_move > ROUNDING, no_move, 0.0),
    }


def _mass_on(cells: Masks, decisions: pd.DataFrame, game: Game) -> Shares:
    """The chance that each decision's move is one of its `cells`."""
    playable = _playable(decisions, game)
    tied = np.bitwise_count(playable & cells) / np.maximum(
        np.bitwise_count(playable), 1.0, dtype=float
    )
    if not has_weights(decisions):
        return np.asarray(tied)
    weighted = (move_probabilities(decisions, game) * _bits(cells, game)).sum(axis=1)
    return np.asarray(np.where(decisions["weight_0"].isna(), tied, weighted))


def _playable(decisions: pd.DataFrame, game: Game) -> Masks:
    """The legal candidates of each decision that is ok. Any other has none."""
    legal = decisions["mask"].to_numpy() & marked(decisions["code"].to_numpy(), game, ".")
    return np.where(decisions["status"] == Status.OK, legal, 0)


def _bits(masks: Masks, game: Game) -> NDArray[np.int32]:
    return masks[:, None] >> np.arange(game.size, dtype=np.int32) & 1
