"""Whether moves count from 0 or from 1.

A clue is a move that lies on the board in just one base, such as 0, or boards that number their
own cells. If the clues all point one way, the other base is never taken. A recorded move may be
illegal, so one occupied cell settles nothing. With a decisions legal only in one base, and b only
in the other, the first is taken if a ≥ 3b + 3; or if a ≥ b and the clues point to it; or if
a > b = 0, there is no clue, and the board's columns are numbered from it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scenarios.board import Board
from scenarios.files import names
from scenarios.files.layout import BoardLayout, MoveLayout, Overrides
from scenarios.files.moves import Move
from scenarios.files.notation import numbering
from scenarios.files.reading.boards import Position
from scenarios.files.reading.moves import parse_moves, require_readable
from scenarios.files.rows import FileError, Sheet

Trials = set[tuple[Board, tuple[Move, Move]]]  # a board, with its move in base 0 and in base 1

UNSETTLED = "the file does not settle whether moves count from 0 or from 1."
_TELLING = 5  # different decisions, which are enough to show that a column is misunderstood


def settle_base(
    sheet: Sheet,
    positions: Sequence[Position],
    boards: BoardLayout,
    layout: MoveLayout,
    overrides: Overrides,
) -> tuple[MoveLayout, str]:
    """The layout with its base, and an account of that if it matters."""
    require_readable(sheet, parse_moves(positions, layout), layout)
    distinct = list(
        {(each.written, each.row.at(layout.columns)): each for each in positions}.values()
    )
    from_0, from_1 = (parse_moves(distinct, replace(layout, base=base)) for base in (0, 1))
    trials = {
        (position.board, (move, other))
        for (position, move), (_, other) in zip(from_0, from_1, strict=True)
        if move.cells
    }
    if not names.is_own(sheet.header):
        _require_moves_to_make(sheet, trials, layout, overrides)
    if all(move == other for _, (move, other) in trials):
        return layout, ""
    clues = dict(_clues(trials, _numbered_from(distinct, boards)))
    base, reason = _base(sheet, trials, clues, boards, overrides.move_base)
    return replace(layout, base=base), f"moves count from {base}, {reason}"


def _base(
    sheet: Sheet, trials: Trials, clues: dict[int, str], boards: BoardLayout, given: int | None
) -> tuple[int, str]:
    legal = [[move.is_legal(board) for move in moves] for board, moves in trials]
    only = [legal.count([True, False]), legal.count([False, True])]  # legal in just that base
    clear = next((base for base in (0, 1) if only[base] >= 3 + 3 * only[1 - base]), None)
    if given is not None:
        doubt = f". Far more would be legal counted from {clear}" if clear == 1 - given else ""
        return given, f"as asked{doubt}"
    if names.is_own(sheet.header):
        return 0, "as noughts writes them"
    if clear is not None and set(clues) != {1 - clear}:
        return clear, "since otherwise far more would be illegal"
    if len(clues) == 1:
        [(base, reason)] = clues.items()
        if only[base] >= only[1 - base]:
            return base, reason
    # Files often name their cells from 1 and yet count moves from 0, so names alone prove nothing.
    named = _named_from(sheet, boards)
    if not clues and named is not None and only[named] > only[1 - named] == 0:
        return named, "as the columns number the cells, and otherwise more would be illegal"
    raise FileError(f"{UNSETTLED} Give --move-base 0 or --move-base 1.")


def _clues(trials: Trials, numbered_from: int | None) -> Iterator[tuple[int, str]]:
    if numbered_from is not None:
        yield numbered_from, "as the boards number their cells"
    for base, reason in enumerate(["since one is 0", "since one is too high to count from 0"]):
        if any(moves[base].is_on(b) and not moves[1 - base].is_on(b) for b, moves in trials):
            yield base, reason


def _numbered_from(positions: Sequence[Position], boards: BoardLayout) -> int | None:
    """Where the boards' own cell numbers start, if they show any."""
    if boards.notation.marks:
        return None
    written = {boards.notation.signs(position.row.at(boards.columns)) for position in positions}
    # A lone 0 or 1 in the first cell may be an empty cell or a mark, and so proves nothing.
    bases = {numbering(signs) for signs in written if signs and set(signs) - {*"xo01"}} - {None}
    return bases.pop() if len(bases) == 1 else None


def _named_from(sheet: Sheet, boards: BoardLayout) -> int | None:
    """Where the numbers start in the names of columns such as `c1` to `c9`."""
    numbers = [re.sub(r"\D", "", sheet.name(column)) for column in boards.columns]
    for base in (0, 1):
        if numbers == [str(cell + base) for cell in range(boards.notation.game.size)]:
            return base
    return None


def _require_moves_to_make(
    sheet: Sheet, trials: Trials, layout: MoveLayout, overrides: Overrides
) -> None:
    """Refuse numbers that are no cells, or that are the moves which led to their boards."""
    choices = [(board, moves) for board, moves in trials if not moves[0].values]
    if len(choices) < _TELLING:
        return
    label, is_named = sheet.label(layout.columns), overrides.move_column is not None
    remedy = "Give --move-column to name other columns, or to score these as they stand."
    off_board = sum(not any(move.is_on(board) for move in moves) for board, moves in choices)
    if 2 * off_board > len(choices) and not is_named:
        raise FileError(f"most of the numbers in {label} are not cells of the board. {remedy}")
    for base in (0, 1) if overrides.move_base is None else (overrides.move_base,):
        taken = [
            board[moves[base].cells[0]] == board.opponent
            for board, moves in choices
            if moves[base].is_on(board) and not moves[base].is_legal(board)
        ]
        legal_otherwise = sum(moves[1 - base].is_legal(board) for board, moves in choices)
        if len(taken) <= 0.9 * len(choices) or legal_otherwise >= 0.9 * len(choices):
            continue
        cause = f"nearly every move in {label}, counted from {base}, is on an occupied cell"
        if sum(taken) > 0.9 * len(choices):
            raise FileError(
                f"{cause}, of the side that moved last. So each board seems to show the position "
                "after the move. Save the board before it."
            )
        if not is_named or overrides.move_base is None:
            raise FileError(
                f"{cause}. The boards may show the position after the move, or --marks may be "
                "needed. To score these as they stand, give both --move-column and --move-base."
            )
