"""From signs to boards: which sign is which mark, and which side started."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from scenarios.board import EMPTY, Board, Game, InputError
from scenarios.files.cells import EMPTY_SIGNS, Signs
from scenarios.files.rows import FileError, Row, counted

NUMERIC_MARKS = {"1": "x", "-1": "o", "2": "o"}

_SWAP = str.maketrans("xo", "ox")


@dataclass(frozen=True, slots=True)
class Written:
    """A board as the file has it."""

    row: Row
    signs: Signs
    mover: str | None  # x or o, if the file says


def numbering(signs: Signs) -> int | None:
    """0 or 1, if the empty cells show their own numbers, counted from there."""
    offsets = {int(sign) - cell for cell, sign in enumerate(signs) if sign.isdecimal()}
    numbered = all(sign in ("x", "o") or sign.isdecimal() for sign in signs)
    return offsets.pop() if numbered and offsets in ({0}, {1}) and "-1" not in signs else None


@lru_cache(maxsize=2**16)
def marks(signs: Signs) -> str | None:
    """The cells in `x`, `o` and `.`, or None if the signs belong to no one notation.

    Two signs for empty on one board are refused: in `x0.......`, the zero is most likely an o.
    """
    used = set(signs)
    if numbering(signs) is not None:
        meaning = {"x": "x", "o": "o"}
    else:
        meaning = {"x": "x", "o": "o"} if used & {"x", "o"} else NUMERIC_MARKS
        empties = used - meaning.keys()
        if len(empties) > 1 or not empties <= EMPTY_SIGNS | {"0"} or {"-1", "2"} <= used:
            return None
    return "".join(meaning.get(sign, EMPTY) for sign in signs)


def could_arise(cells: str, game: Game) -> bool:
    """Whether play can reach these marks, with either side starting."""
    return any(_board(each, game) for each in (cells, cells.translate(_SWAP)))


def to_boards(written: Sequence[Written], game: Game, notes: list[str]) -> list[Board]:
    """The boards, with the colours swapped wherever o started."""
    cells = [_cells(each) for each in written]
    used = {sign for signs in {each.signs for each in written} for sign in signs}
    numeric = not used & {"x", "o"} and any(board.strip(EMPTY) for board in cells)
    if numeric:
        notes.append(f"read 1 as x and {'2' if '2' in used and '-1' not in used else '-1'} as o.")
    starters = [_starter(each, board, game) for each, board in zip(written, cells, strict=True)]
    shown = {starter: each.row for each, starter in zip(written, starters, strict=True) if starter}
    boards, swapped, assumed = [], 0, 0
    for each, board, starter in zip(written, cells, starters, strict=True):
        if not starter and "o" in shown:
            starter = _assumed_starter(each.row, board, shown, numeric, game)
            assumed += starter == "o"
        swapped += starter == "o"
        boards.append(_checked(each.row, board, starter == "o", game))
    if swapped:
        notes.append(f"o started on {counted(swapped, 'board')}, so their colours are swapped.")
    if assumed:
        notes.append(
            f"on {counted(assumed, 'board')} with as many x as o, took o to have started, as on "
            'the others. A "to_move" column would say for certain.'
        )
    return boards


@lru_cache(maxsize=2**16)
def _board(cells: str, game: Game) -> Board | None:
    try:
        return Board(cells, game)
    except InputError:
        return None


def _cells(written: Written) -> str:
    if cells := marks(written.signs):
        return cells
    used = ", ".join(f'"{sign}"' if sign else "a blank" for sign in dict.fromkeys(written.signs))
    raise FileError(
        f"the board mixes notations: it has {used}. Use x and o, or 1 and -1, with one sign for "
        "an empty cell, and check that no cell is missing.",
        written.row,
    )


def _starter(written: Written, cells: str, game: Game) -> str | None:
    """The side that started, if the row shows it."""
    lead = cells.count("x") - cells.count("o")
    if not lead:
        return None if written.mover and _is_over(cells, game) else written.mover
    starter = "o" if lead == -1 else "x"
    if abs(lead) > 1:
        _checked(written.row, cells, False, game)
    if written.mover == starter and not _is_over(cells, game):
        raise FileError(
            f'{starter} is said to be the side to move, but has more marks in "{cells}". '
            "If that column means something else, rename or remove it.",
            written.row,
        )
    return starter


def _is_over(cells: str, game: Game) -> bool:
    boards = (_board(each, game) for each in (cells, cells.translate(_SWAP)))
    return any(board.is_finished for board in boards if board)


def _assumed_starter(row: Row, cells: str, shown: dict[str, Row], numeric: bool, game: Game) -> str:
    """Who started a board with as many x as o, in a file where o starts some games."""
    if not cells.strip(EMPTY) or _is_over(cells, game):
        return "x" if _board(cells, game) else "o"
    if "x" in shown:
        doubt = f"x started on {shown['x'].place} and o on {shown['o'].place}"
    elif numeric:
        doubt = "1 never has more marks: it is either the second player or always the side to move"
    else:
        return "o"
    raise FileError(
        f'whose turn it is in "{cells}" is unclear, because {doubt}. Add a "to_move" column.', row
    )


def _checked(row: Row, cells: str, swap: bool, game: Game) -> Board:
    if swap:
        cells = cells.translate(_SWAP)
    try:
        return _board(cells, game) or Board(cells, game)
    except InputError as error:
        aside = " (The colours are swapped here, as o started.)" if swap else ""
        raise FileError(f"{error}{aside}", row) from None
