"""The harness, not the engine, decides what an answer amounts to."""

import logging
import math
import operator
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice, permutations
from random import Random
from typing import Any

from engines.base import Decision, EngineError
from engines.secrets import redact
from harness.model.outcome import Outcome, Status, shortened
from scenarios.board import Board

logger = logging.getLogger(__name__)

_MOST_CANDIDATES = 1000  # an endless iterator is rubbish too
_LARGEST_CELL = 2**31
_LONGEST_MESSAGE = 1000  # characters
_LEAST_BOARDS = 5  # for a hint: with fewer, any pattern could be chance

_brief = reprlib.Repr()
_brief.maxstring = 300  # half of a key could not be redacted


class _Unreadable(Exception):
    """An answer names no cells. The message says what it was."""


def judge(answer: Any, board: Board, seed: int, seconds: float | None = None) -> Outcome:
    """Judge whatever an engine returned. No move is ever put in the place of a bad one."""
    if not isinstance(answer, Decision):
        outcome = _judge_cells(answer, None, board, seed)
        is_weighted = isinstance(answer, Mapping) and outcome.weights
        if is_weighted and not math.isclose(sum(map(float, answer.values())), 1, abs_tol=0.01):
            logger.warning(
                "an answer's weights do not add up to 1, so each counts as its share of the sum. "
                "If they are scores, return the cells that have the best."
            )
        return outcome._replace(seconds=seconds)
    outcome = _judge_cells(answer.candidates, answer.weights, board, seed)
    may_not_move = outcome.weights is not None and not math.isclose(sum(outcome.weights), 1)
    reasons = [outcome.message]
    has_no_move = outcome.move is None and outcome.status is not Status.OK
    if (has_no_move or may_not_move) and answer.message is not None:
        reasons.append(str(answer.message))
    return outcome._replace(
        seconds=seconds,
        costs=_counters(answer.costs),
        message=as_message("; ".join(filter(None, reasons))) or None,
        transcript=None
        if answer.transcript is None
        else _storable(shortened(str(answer.transcript))),
    )


def evaluated(answer: Any) -> Any:
    """The answer with every lazy part worked out, so that no thinking happens off the clock."""
    if isinstance(answer, Decision):
        return replace(
            answer,
            candidates=evaluated(answer.candidates),
            costs=evaluated(answer.costs),
            weights=evaluated(answer.weights),
        )
    if isinstance(answer, Mapping):
        return dict(islice(answer.items(), _MOST_CANDIDATES))
    return list(islice(answer, _MOST_CANDIDATES)) if _is_several(answer) else answer


def as_message(text: str) -> str:
    """Text that can be stored: short, and redacted before it is cut."""
    return _storable(redact(text[: 100 * _LONGEST_MESSAGE])[:_LONGEST_MESSAGE])


def _judge_cells(candidates: Any, weights: Any, board: Board, seed: int) -> Outcome:
    try:
        if weights is None and not isinstance(candidates, Mapping):
            return _judge_ties(_tied_cells(candidates, board), board, seed)
        return _judge_weights(_probabilities(candidates, weights), board, seed)
    except _Unreadable as error:
        return Outcome(Status.ILLEGAL, message=as_message(str(error)))


def _judge_ties(cells: tuple[int, ...], board: Board, seed: int) -> Outcome:
    if not cells:
        return Outcome(Status.NO_MOVE)
    if illegal := set(cells).difference(board.legal_moves):
        return _illegal(min(illegal), cells, None, board)
    index = int(_draw(board, seed) * len(cells)) if len(cells) > 1 else 0
    return Outcome(Status.OK, cells[index], cells)


def _judge_weights(probabilities: Mapping[int, float], board: Board, seed: int) -> Outcome:
    if not probabilities:
        return Outcome(Status.NO_MOVE)
    cells, weights, legal = tuple(probabilities), tuple(probabilities.values()), board.legal_moves
    if not any(cell in legal for cell in cells):
        return _illegal(cells[0], cells, weights, board)
    draw, bounds = _draw(board, seed), zip(cells, accumulate(weights), strict=True)
    drawn = next((cell for cell, bound in bounds if draw < bound), None)
    return Outcome(Status.OK, drawn if drawn in legal else None, cells, weights)


def _illegal(
    cell: int, cells: tuple[int, ...], weights: tuple[float, ...] | None, board: Board
) -> Outcome:
    """Under gravity, a full column is named by its top cell, and one that is not there by -1."""
    game, is_on_board = board.game, 0 <= cell < len(board)
    flaw = f"cell {cell} is " + ("taken" if is_on_board else f"not one of 0 to {len(board) - 1}")
    if game.gravity:
        column = cell % game.columns
        landing = board.landing(column)
        if cell == -1 or (is_on_board and landing is None):
            flaw = f"column {column + 1} is full" if is_on_board else "the move is off the board"
            return Outcome(Status.ILLEGAL, None, cells if weights else (), weights, message=flaw)
        if is_on_board:
            flaw = f"a mark in column {column + 1} lands on cell {landing}, not on cell {cell}"
    return Outcome(Status.ILLEGAL, cell, cells, weights, message=flaw)


def _draw(board: Board, seed: int) -> float:
    """A number from 0 to below 1 that depends on the board and the seed alone."""
    return Random(f"{seed} {board.cells}").random()


def _is_several(answer: object) -> bool:
    if not isinstance(answer, Iterable) or isinstance(answer, str | bytes):
        return False
    return bool(getattr(answer, "ndim", 1))  # an array of no dimensions is one number


def _items(answer: Any) -> list[Any]:
    if answer is None:
        return []
    return list(islice(answer, _MOST_CANDIDATES)) if _is_several(answer) else [answer]


def _tied_cells(answer: Any, board: Board) -> tuple[int, ...]:
    items = _items(answer)
    cells = set(map(_as_cell, items))
    if None in cells or len(items) == _MOST_CANDIDATES:
        # A policy has one number for each cell: flat, in rows, or as a batch of one.
        numbers = [number for item in items[: len(board) + 1] for number in _items(item)]
        is_policy = len(numbers) == len(board) and all(hasattr(n, "__float__") for n in numbers)
        hint = ". If that is a policy vector, return dict(enumerate(vector))" if is_policy else ""
        raise _Unreadable(f"answered {_brief.repr(answer)}, which is not a cell{hint}")
    if len(items) > max(len(cells), 2):  # two equal numbers are more likely a row and a column
        logger.warning(
            "an answer names a cell more than once. Tied cells count once each; to favour one, "
            "give weights, as in {4: 0.99, 0: 0.01}."
        )
    return tuple(sorted(cell for cell in cells if cell is not None))


def _as_cell(item: Any) -> int | None:
    try:
        cell = operator.index(item)
    except TypeError:
        return None
    return None if isinstance(item, bool) or abs(cell) >= _LARGEST_CELL else cell


def _probabilities(candidates: Any, weights: Any) -> dict[int, float]:
    """The share of the weight that each cell has, for the cells that have any, in order."""
    totals: dict[int | None, float] = {}
    for key, weight in _pairs(candidates, weights):
        cell = _as_cell(key)
        if cell is None and key is not None:
            raise _Unreadable(f"gave a weight to {_brief.repr(key)}, which is not a cell")
        totals[cell] = totals.get(cell, 0.0) + _as_weight(weight, cell)
    whole = sum(totals.values())
    if math.isinf(whole):
        raise _Unreadable("gave weights that are too large to add up")
    cells = sorted(cell for cell, total in totals.items() if cell is not None and total)
    return {cell: share for cell in cells if (share := totals[cell] / whole)}


def _pairs(candidates: Any, weights: Any) -> list[tuple[Any, Any]]:
    for mapping in (weights, candidates):
        if isinstance(mapping, Mapping):
            return list(islice(mapping.items(), _MOST_CANDIDATES))
    cells, numbers = _items(candidates), _items(weights)
    if len(cells) != len(numbers):
        raise _Unreadable(f"gave {len(numbers)} weights for {len(cells)} candidates")
    return list(zip(cells, numbers, strict=True))


def _as_weight(weight: Any, cell: int | None) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(weight, str | bytes) and 0 <= float(weight) < math.inf:
            return float(weight)
    raise _Unreadable(
        f"gave cell {cell} the weight {_brief.repr(weight)}, "
        "but a weight must be a finite number, and not negative"
    )


def _counters(costs: Mapping[str, float]) -> dict[str, float] | None:
    if not costs:
        return None
    try:
        numbers = {name: float(count) for name, count in costs.items() if name.isprintable()}
    except (AttributeError, TypeError, ValueError, OverflowError):
        numbers = {}
    if len(numbers) != len(costs) or not all(map(math.isfinite, numbers.values())):
        raise EngineError(f"costs must be finite numbers by name, not {_brief.repr(costs)}")
    return numbers


def _storable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold, and NULs, which end a CSV field."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def hint(answers: Mapping[Board, Outcome]) -> str | None:
    """The remedy, if an engine's answers suggest a slip in its interface. Its score stands."""
    statuses = {outcome.status for outcome in answers.values()}
    if statuses == {Status.NO_MOVE}:
        reason = next(iter(answers.values())).message
        remedy = (
            "`noughts explain` shows what it did on one board."
            if reason
            else "It must return a cell, such as 4; a program must print one on a line."
        )
        return f"it never moved, on the first {len(answers):,} boards. {remedy}"
    moved = {
        board: outcome
        for board, outcome in answers.items()
        if any(c >= 0 for c in outcome.candidates)
    }
    if Status.ILLEGAL not in statuses or len(moved) < _LEAST_BOARDS:
        return None
    game = next(iter(moved)).game
    if game.gravity and all(max(o.candidates) <= game.columns for o in moved.values()):
        return (
            "its answers look like columns, but a move is the cell on which the mark lands. "
            "In Python, that is board.landing(column), with columns counted from 0."
        )
    for base in (0, 1):
        if all(_is_row_and_column(o.candidates, board, base) for board, o in moved.items()):
            formula = "(row - 1) * columns + column - 1" if base else "row * columns + column"
            return (
                "its answers look like (row, column) pairs, but were scored as two tied cells. "
                f"Give one number: {formula}."
            )
    if all(c - 1 in board.legal_moves for board, o in moved.items() for c in o.candidates):
        return "its answers look as if they count cells from 1. Cells count from 0: subtract 1."
    return None


def _is_row_and_column(numbers: tuple[int, ...], board: Board, base: int) -> bool:
    """An outcome keeps neither the order of two numbers nor a repeat, so any reading will do."""
    if len(numbers) > 2:
        return False
    columns = board.game.columns
    return any(
        0 <= column < columns and row * columns + column in board.legal_moves
        for row, column in permutations((numbers[0] - base, numbers[-1] - base))
    )
