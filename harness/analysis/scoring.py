"""Scoring: a pure function of what the engines said and of the oracle."""

from __future__ import annotations

import numpy as np
import pandas as pd

from harness.model.outcome import Status
from scenarios.board import Game
from scenarios.solution import encode_all, plies_of, solve

COST = "cost_"  # starts the name of each cost counter's column
MISTAKES = {"win_to_draw": (1, 0), "win_to_loss": (1, -1), "draw_to_loss": (0, -1)}


def scored(decisions: pd.DataFrame, game: Game) -> pd.DataFrame:
    """The decisions, with the truth about each board and what the answer to it was worth.

    `mask` holds the candidates as bits, and is 0 for any failure. `score` is the share of them
    that are optimal, and each of `MISTAKES` the share that make that mistake.
    """
    solution = solve(game)
    which, boards = pd.factorize(decisions["board"])
    codes = encode_all(boards)
    worth = {value: moves[which] for value, moves in solution.moves_worth(codes).items()}
    optimal = solution.optimal_moves(codes)[which]
    value = solution.values[codes][which]

    which_answer, answers = pd.factorize(
        decisions["candidates"].where(decisions["status"] == Status.OK, "")
    )
    masks = [sum(1 << int(cell) for cell in answer.split()) for answer in answers]
    mask = np.array(masks, np.int32)[which_answer]
    count = np.maximum(np.bitwise_count(mask), 1).astype(float)
    return decisions.assign(
        code=codes[which],
        ply=plies_of(codes, game)[which],
        value=value,
        decisive=optimal != worth[1] | worth[0] | worth[-1],
        mask=mask,
        score=np.bitwise_count(mask & optimal) / count,
        **{
            name: (value == before) * np.bitwise_count(mask & worth[after]) / count
            for name, (before, after) in MISTAKES.items()
        },
    )


def cost_columns(decisions: pd.DataFrame) -> list[str]:
    return [column for column in decisions.columns if column.startswith(COST)]
