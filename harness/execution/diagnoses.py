"""Hints for an engine whose answers suggest a slip in its interface. Its score stays as it is."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations

from harness.model.outcome import Outcome, Status
from scenarios.board import Board

_LEAST_BOARDS = 5  # with fewer, any pattern could be chance


def hint(answers: Mapping[Board, Outcome]) -> str | None:
    """What may be wrong, and the remedy."""
    statuses = {outcome.status for outcome in answers.values()}
    if statuses == {Status.NO_MOVE}:
        reason = next(iter(answers.values())).message
        remedy = (
            "`noughts explain` shows what it did on one board."
            if reason
            else "It must return a cell, such as 4; a program must print one on a line."
        )
        return f"it never moved, on the first {len(answers):,} boards. {remedy}"
    moved = {board: outcome for board, outcome in answers.items() if outcome.candidates}
    if Status.ILLEGAL not in statuses or len(moved) < _LEAST_BOARDS:
        return None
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
