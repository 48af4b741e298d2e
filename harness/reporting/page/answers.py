"""All that an engine said to each board, over every seed and repeat, as one answer.

    {"cells": [2, 6]}                           a tie
    {"cells": [1, 4], "chances": [0.2, 0.5],    weights, or answers that differ
     "failures": [{"status": "illegal", "chance": 0.3, "cells": [0], "message": "cell 0 is taken"}],
     "repeats": {"count": 3, "wrong": 1, "seeds": [2]}}

Answers are averaged as scores are: first over a board's repeats, then over seeds. Transcripts
cannot be averaged, so some are chosen, within a bound on their size.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from engines.llm.decisions import NO_MOVE_COUNTERS
from harness.analysis.scoring import ROUNDING
from harness.model.outcome import Status, shortened
from harness.reporting.formats.labels import cut_middle
from harness.storage.decisions import COST, answers_of, in_chunks
from scenarios.board import EMPTY
from scenarios.game import Game
from scenarios.oracle import Oracle

LONGEST_MESSAGE = 300  # characters
_LONGEST_TRANSCRIPT = 6_000  # characters
_MOST_SEEDS_NAMED = 8

Json = dict[str, Any]


class SeededAnswer(NamedTuple):
    """One decision, apart from its board."""

    seed: int
    status: str
    cells: tuple[int, ...]
    weights: tuple[float, ...] | None
    illegal: int  # a mask of those of its cells that may not be played
    taken: int  # a mask of those that hold a mark
    message: str
    reason_shares: tuple[float, ...]  # of a language model's replies, for each of NO_MOVE_COUNTERS
    is_right: bool

    @property
    def has_failed_whole(self) -> bool:
        return self.status != Status.OK and self.weights is None


class Part(NamedTuple):
    """One thing that a decision may come to: a move, or a failure."""

    status: str
    chance: float
    cells: tuple[int, ...] = ()
    message: str = ""


def distinct_answers(decisions: pd.DataFrame, oracle: Oracle) -> tuple[list[Json], dict[int, int]]:
    """The different answers, and for each board's id the index of its own."""
    by_id: dict[int, tuple[SeededAnswer, ...]] = defaultdict(tuple)
    for position, reply in zip(decisions["id"].tolist(), _replies(decisions, oracle), strict=True):
        by_id[position] += (reply,)
    distinct: dict[tuple[SeededAnswer, ...], int] = {}
    indices = {position: distinct.setdefault(own, len(distinct)) for position, own in by_id.items()}
    return [_merged(replies, oracle.game) for replies in distinct], indices


def worst_moves(answer: Json, optimal: int) -> list[int | None]:
    """What to prove of an answer: its likeliest wrong move, or else None if it can fail."""
    wrong = [cell for cell in answer["cells"] if not optimal >> cell & 1]
    if wrong and "chances" in answer:
        return [
            max(wrong, key=dict(zip(answer["cells"], answer["chances"], strict=True)).__getitem__)
        ]
    return wrong[:1] or [None] * ("failures" in answer)


def reasons_for(status: Status, decisions: pd.DataFrame, oracle: Oracle) -> Counter[str]:
    """How many decisions give each reason for this kind of failure. Each is counted once."""
    reasons: Counter[str] = Counter()
    for chunk in in_chunks(decisions):
        for reply, count in Counter(_replies(chunk, oracle)).items():
            parts = [part for part in _parts(reply, oracle.game) if part.status == status]
            reasons[_joined_messages(parts)] += count
    return reasons


def chosen_transcripts(decisions: pd.DataFrame, first: Sequence[int], room: int) -> dict[int, str]:
    """One for each board's id while `room` bytes last: those in `first`, then wrong answers."""
    rows = decisions.dropna(subset="transcript")
    rows = rows.assign(is_later=~rows["id"].isin(first))
    rows = rows.sort_values(["is_later", "is_right"]).drop_duplicates("id")
    chosen = {}
    for position, transcript in zip(rows["id"].tolist(), rows["transcript"], strict=True):
        text = shortened(str(transcript), _LONGEST_TRANSCRIPT)
        room -= len(htmlsafe_json_dumps(text))
        if room < 0:
            break
        chosen[position] = text
    return chosen


def messages_of(decisions: pd.DataFrame) -> "pd.Series[str]":
    """Empty where a decision has none."""
    if "message" not in decisions:
        return pd.Series("", decisions.index)
    return decisions["message"].fillna("")


def _replies(decisions: pd.DataFrame, oracle: Oracle) -> Iterator[SeededAnswer]:
    counters = [COST + counter.name for counter in NO_MOVE_COUNTERS.values()]
    masks, ids = decisions["mask"].to_numpy(), decisions["id"].to_numpy()
    columns = zip(
        decisions["seed"].tolist(),
        decisions["status"].tolist(),
        answers_of(decisions, oracle.game),
        (masks & ~oracle.legal(ids)).tolist(),
        (masks & ~oracle.marked(ids, EMPTY)).tolist(),
        messages_of(decisions).tolist(),
        decisions.reindex(columns=counters).fillna(0).itertuples(index=False, name=None),
        decisions["is_right"].tolist(),
        strict=True,
    )
    for seed, status, (cells, weights), *rest in columns:
        yield SeededAnswer(seed, status, cells, weights, *rest)


def _parts(reply: SeededAnswer, game: Game) -> Iterator[Part]:
    flaws = {
        cell: _flaw(cell, reply, game)
        for cell in reply.cells
        if not 0 <= cell < game.size or reply.illegal >> cell & 1
    }
    if reply.has_failed_whole and reply.status != Status.NO_MOVE:
        yield Part(reply.status, 1.0, tuple(flaws), reply.message)
        return
    cells = () if reply.has_failed_whole else reply.cells
    weights = reply.weights or [1 / len(cells) for _ in cells]
    for cell, weight in zip(cells, weights, strict=True):
        if cell in flaws:
            yield Part(Status.ILLEGAL, weight, (cell,), flaws[cell])
        else:
            yield Part(Status.OK, weight, (cell,))
    if (rest := 1 - sum(weights)) > ROUNDING:
        for message, share in _no_move_reasons(reply, rest).items():
            yield Part(Status.NO_MOVE, share, message=message)


def _flaw(cell: int, reply: SeededAnswer, game: Game) -> str:
    """Under gravity, a full column is stored as its top cell."""
    if not 0 <= cell < game.size:
        return "the move is off the board" if game.gravity else f"cell {cell} is not on the board"
    if not game.gravity:
        return f"cell {cell} is taken"
    if cell < game.columns and reply.taken >> cell & 1:
        return f"column {game.move_name(cell)} is full"
    return f"a mark in column {game.move_name(cell)} does not land on cell {cell}"


def _no_move_reasons(reply: SeededAnswer, share: float) -> Mapping[str, float]:
    """A decision has one message for all its samples, but a model's counters tell them apart."""
    shares = zip(NO_MOVE_COUNTERS, reply.reason_shares, strict=True)
    counted = {reason.value: own for reason, own in shares if own}
    message = "" if reply.status == Status.ILLEGAL else reply.message  # that one is about a cell
    if abs(sum(counted.values()) - share) < ROUNDING and (len(counted) > 1 or not message):
        return counted
    return {message: share}


def _merged(replies: Sequence[SeededAnswer], game: Game) -> Json:
    [first, *others] = replies
    if not others and first.status == Status.OK and first.weights is None:
        return {"cells": first.cells}  # what follows comes to the same, slowly
    repeats = Counter(reply.seed for reply in replies)
    chances: dict[int, float] = defaultdict(float)
    failures: dict[object, list[Part]] = defaultdict(list)
    for reply in replies:
        for part in _parts(reply, game):
            chance = part.chance / repeats[reply.seed] / len(repeats)
            if part.status == Status.OK:
                chances[part.cells[0]] += chance
            else:
                reason = part.message if part.status == Status.NO_MOVE else ""  # kept apart
                failures[part.status, reason].append(part._replace(chance=chance))
    answer: Json = {"cells": sorted(chances)}
    if any(abs(chance - 1 / len(chances)) > ROUNDING for chance in chances.values()):
        answer["chances"] = [_rounded(chances[cell]) for cell in answer["cells"]]
    if failures:
        answer["failures"] = list(map(_failure, failures.values()))
    wrong = [reply.seed for reply in replies if not reply.is_right]
    if 0 < len(wrong) < len(replies):
        answer["repeats"] = {"count": len(replies), "wrong": len(wrong)}
        if len(repeats) > 1 and len(set(wrong)) <= _MOST_SEEDS_NAMED:
            answer["repeats"]["seeds"] = sorted(set(wrong))
    return answer


def _failure(parts: Sequence[Part]) -> Json:
    return {
        "status": str(parts[0].status),
        "chance": _rounded(sum(part.chance for part in parts)),
        "cells": sorted({cell for part in parts for cell in part.cells}),
        "message": cut_middle(_joined_messages(parts), LONGEST_MESSAGE),
    }


def _joined_messages(parts: Sequence[Part]) -> str:
    return "; ".join(dict.fromkeys(part.message for part in parts if part.message))


def _rounded(chance: float) -> float:
    """Three significant digits, but only a certainty is 1."""
    return 1 if chance > 1 - ROUNDING else min(float(f"{chance:.3g}"), 0.999)
