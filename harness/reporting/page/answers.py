"""All that an engine said to each board, over every seed and repeat, as one answer.

    {"cells": [2, 6]}                           a tie
    {"cells": [1, 4], "chances": [0.2, 0.5],    weights, or answers that differ
     "failures": [{"status": "illegal", "chance": 0.3, "cells": [0], "message": "cell 0 is taken"}],
     "repeats": {"count": 3, "wrong": 1, "seeds": [2]}}

Answers are averaged as scores are: first over a board's repeats, then over seeds.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from harness.analysis.scoring import ROUNDING
from harness.model.outcome import Status
from harness.reporting.formats.labels import cut_middle
from harness.storage.decisions import answers_of
from scenarios.game import Game
from scenarios.oracle import Oracle

LONGEST_MESSAGE = 300  # characters
_MOST_SEEDS_NAMED = 8

Json = dict[str, Any]


class SeededAnswer(NamedTuple):
    """One decision, apart from its board."""

    seed: int
    status: str
    cells: tuple[int, ...]
    weights: tuple[float, ...] | None
    illegal: tuple[int, ...]  # those of its cells that are taken or off the board
    message: str
    is_right: bool


class Part(NamedTuple):
    """One thing that a decision may come to: a move, or a failure."""

    status: str
    chance: float
    cells: tuple[int, ...] = ()
    message: str = ""


def distinct_answers(decisions: pd.DataFrame, oracle: Oracle) -> tuple[list[Json], dict[int, int]]:
    """The different answers, and for each board's id the index of its own."""
    by_id: dict[int, list[SeededAnswer]] = defaultdict(list)
    for position, reply in zip(decisions["id"].tolist(), _replies(decisions, oracle), strict=True):
        by_id[position].append(reply)
    distinct: dict[tuple[SeededAnswer, ...], int] = {}
    indices = {
        position: distinct.setdefault(tuple(replies), len(distinct))
        for position, replies in by_id.items()
    }
    return [_merged(replies, oracle.game) for replies in distinct], indices


def messages_of(decisions: pd.DataFrame) -> pd.Series[str]:
    """Empty where a decision has none."""
    if "message" not in decisions:
        return pd.Series("", decisions.index)
    return decisions["message"].fillna("")


def _replies(decisions: pd.DataFrame, oracle: Oracle) -> Iterator[SeededAnswer]:
    columns = zip(
        decisions["seed"].tolist(),
        decisions["status"].tolist(),
        answers_of(decisions, oracle.game),
        oracle.free(decisions["id"].to_numpy()).tolist(),
        messages_of(decisions).tolist(),
        decisions["is_right"].tolist(),
        strict=True,
    )
    for seed, status, (cells, weights), free, message, is_right in columns:
        illegal = tuple(cell for cell in cells if cell < 0 or not free >> cell & 1)
        yield SeededAnswer(seed, status, cells, weights, illegal, message, is_right)


def _parts(reply: SeededAnswer, game: Game) -> Iterator[Part]:
    if reply.status != Status.OK and reply.weights is None:
        yield Part(reply.status, 1.0, reply.illegal, reply.message)
        return
    weights = reply.weights or [1 / len(reply.cells) for _ in reply.cells]
    for cell, weight in zip(reply.cells, weights, strict=True):
        if cell in reply.illegal:
            flaw = "is taken" if 0 <= cell < game.size else "is not on the board"
            yield Part(Status.ILLEGAL, weight, (cell,), f"cell {cell} {flaw}")
        else:
            yield Part(Status.OK, weight, (cell,))
    if 1 - sum(weights) > ROUNDING:
        yield Part(Status.NO_MOVE, 1 - sum(weights), message=reply.message)


def _merged(replies: Sequence[SeededAnswer], game: Game) -> Json:
    repeats = Counter(reply.seed for reply in replies)
    chances: dict[int, float] = defaultdict(float)
    failures: dict[str, list[Part]] = defaultdict(list)
    for reply in replies:
        for part in _parts(reply, game):
            chance = part.chance / repeats[reply.seed] / len(repeats)
            if part.status == Status.OK:
                chances[part.cells[0]] += chance
            else:
                failures[str(part.status)].append(part._replace(chance=chance))
    answer: Json = {"cells": sorted(chances)}
    if any(abs(chance - 1 / len(chances)) > ROUNDING for chance in chances.values()):
        answer["chances"] = [_rounded(chances[cell]) for cell in answer["cells"]]
    if failures:
        answer["failures"] = [_failure(status, parts) for status, parts in failures.items()]
    wrong = [reply.seed for reply in replies if not reply.is_right]
    if 0 < len(wrong) < len(replies):
        answer["repeats"] = {"count": len(replies), "wrong": len(wrong)}
        if len(repeats) > 1 and len(set(wrong)) <= _MOST_SEEDS_NAMED:
            answer["repeats"]["seeds"] = sorted(set(wrong))
    return answer


def _failure(status: str, parts: Sequence[Part]) -> Json:
    messages = dict.fromkeys(part.message for part in parts if part.message)
    return {
        "status": status,
        "chance": _rounded(sum(part.chance for part in parts)),
        "cells": sorted({cell for part in parts for cell in part.cells}),
        "message": cut_middle("; ".join(messages), LONGEST_MESSAGE),
    }


def _rounded(chance: float) -> float:
    """Three significant digits, but only a certainty is 1."""
    return 1 if chance > 1 - ROUNDING else min(float(f"{chance:.3g}"), 0.999)
