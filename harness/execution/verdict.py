"""The harness, not the engine, decides what an answer amounts to."""

from __future__ import annotations

import json
import math
import operator
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from engines.base import Decision, EngineError
from scenarios.board import EMPTY, Board

OK, NO_MOVE, ILLEGAL, TIMEOUT, ERROR = "ok", "no_move", "illegal", "timeout", "error"
FAILURES = (NO_MOVE, ILLEGAL, TIMEOUT, ERROR)  # each scores 0
FAULTS = (TIMEOUT, ERROR)  # the engine gave no answer at all, and its process is replaced

_MOST_CANDIDATES = 1000  # an endless iterator is rubbish too
_LARGEST_CELL = 2**31


class Outcome(NamedTuple):
    """What came of one board, as it is stored."""

    status: str
    move: int | None = None
    candidates: str = ""  # cells in ascending order, with spaces between them
    costs: str | None = None  # a JSON object
    message: str | None = None
    seconds: float | None = None  # in a batch, this board's equal share of the time


def judge(answer: object, board: Board, seed: int, seconds: float | None = None) -> Outcome:
    """Judge whatever an engine returned. No move is ever put in the place of a bad one."""
    costs = None
    if isinstance(answer, Decision):
        costs, answer = _counters(answer.costs), answer.candidates
    try:
        cells = _cells(answer)
    except TypeError:
        message = f"answered {reprlib.repr(answer)}, which is not a cell"
        return Outcome(ILLEGAL, None, "", costs, message, seconds)
    if not cells:
        return Outcome(NO_MOVE, None, "", costs, None, seconds)
    candidates = " ".join(map(str, cells))
    marks = board.cells
    for cell in cells:
        if not 0 <= cell < len(marks) or marks[cell] != EMPTY:
            flaw = "taken" if 0 <= cell < len(marks) else f"not one of 0 to {len(marks) - 1}"
            return Outcome(ILLEGAL, cell, candidates, costs, f"cell {cell} is {flaw}", seconds)
    pick = int(Random(f"{seed} {marks}").random() * len(cells)) if len(cells) > 1 else 0
    return Outcome(OK, cells[pick], candidates, costs, None, seconds)


def drained(answer: object) -> object:
    """An iterator as the list of its items; any other answer as it is."""
    return list(islice(answer, _MOST_CANDIDATES)) if isinstance(answer, Iterator) else answer


def _cells(answer: Any) -> list[int]:
    if answer is None:
        return []
    if isinstance(answer, str | bytes | Mapping):
        raise TypeError
    # An array of no dimensions claims to be iterable, but is one number.
    is_several = isinstance(answer, Iterable) and getattr(answer, "ndim", 1) > 0
    items = list(islice(answer, _MOST_CANDIDATES)) if is_several else [answer]
    cells = sorted(set(map(operator.index, items)))
    if len(items) == _MOST_CANDIDATES or bool in map(type, items):
        raise TypeError
    if cells and max(-cells[0], cells[-1]) >= _LARGEST_CELL:
        raise TypeError
    return cells


def _counters(costs: Mapping[str, float]) -> str | None:
    if not costs:
        return None
    try:
        numbers = {name: float(count) for name, count in costs.items() if name.isprintable()}
    except (AttributeError, TypeError, ValueError):
        numbers = {}
    if len(numbers) != len(costs) or not all(map(math.isfinite, numbers.values())):
        raise EngineError(f"costs must be finite numbers by name, not {reprlib.repr(costs)}")
    return json.dumps(numbers, separators=(",", ":"))
