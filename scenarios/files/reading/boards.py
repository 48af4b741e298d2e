"""From rows to boards, with x as the side that started."""

import re
from typing import NamedTuple

from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.files import names
from scenarios.files.cells import EMPTY_SIGNS, Signs, plain, sign
from scenarios.files.layout import BoardLayout
from scenarios.files.notation import Notation, lead, reachable, swapped
from scenarios.files.rows import FileError, Row, Sheet, counted, quoted

SignedRows = list[tuple[Row, Signs]]


class WrittenBoard(NamedTuple):
    """A possible board, in the file's own colours."""

    cells: str
    starter: str | None  # x or o, if the marks or the row show it
    is_finished: bool


class Position(NamedTuple):
    """A playable board, and where it came from."""

    row: Row
    written: WrittenBoard
    board: Board
    player: str | None = None


def read_boards(sheet: Sheet, layout: BoardLayout) -> tuple[list[Position], list[str]]:
    """The playable boards, and notes on the rest."""
    rows, notes = signed_rows(sheet, layout)
    written_rows = written_boards(sheet, rows, layout)
    _require_right_winners(sheet, written_rows, layout)
    if impossible := len(rows) - len(written_rows):
        doubt = " Check the marks." if 2 * impossible > len(rows) else ""
        notes.append(f"skipped {counted(impossible, 'impossible board')}.{doubt}")
    boards: dict[WrittenBoard, Board] = {}
    positions = []
    for row, written in written_rows:
        if not written.is_finished:
            if written not in boards:
                starter = written.starter or layout.mover
                cells = swapped(written.cells) if starter == "o" else written.cells
                boards[written] = Board(cells, layout.notation.game)
            player = None if layout.player_column is None else player_on(row, layout.player_column)
            positions.append(Position(row, written, boards[written], player))
    finished = counted(len(written_rows) - len(positions), "finished board")
    if not positions:
        rest = "no other that is possible" if impossible else "nothing else"
        raise FileError(f"there is no move to make: the file has {finished} and {rest}.")
    if count := sum(each.board.cells != each.written.cells for each in positions):
        notes.append(f"o started on {counted(count, 'board')}, so their colours are swapped.")
    if len(positions) < len(written_rows):
        notes.append(f"skipped {finished}.")
    return positions, notes


def player_on(row: Row, column: int) -> str:
    if not (name := " ".join(row[column].split())):
        raise FileError("the player has no name in the column of --player-column.", row)
    return name


def _require_right_winners(
    sheet: Sheet, rows: list[tuple[Row, WrittenBoard]], layout: BoardLayout
) -> None:
    """x can hold a line on a level board only if o started. In most files, that is a slip."""
    o_starts = layout.mover == "o" or any(written.starter == "o" for _, written in rows)
    if o_starts or layout.skip_impossible:
        return
    for row, written in rows:
        board = reachable(written.cells, layout.notation.game) if written.is_finished else None
        if board and board.cells != written.cells:
            raise _impossible(sheet, row, layout, 1, len(rows))


def signed_rows(sheet: Sheet, layout: BoardLayout) -> tuple[SignedRows, list[str]]:
    """The signs on each row. A blank row is left out, unless it is an empty board in spaces."""
    notation = layout.notation
    rows = []
    for row in sheet.rows:
        fields = row.at(layout.columns)
        if signs := notation.signs(fields):
            rows.append((row, signs))
        elif not row.is_blank:
            raise FileError(_not_a_board(fields, notation), row)
    if len(layout.columns) == notation.game.size:
        return _without_empty_rows(sheet, rows, notation)
    filled = [(row, signs) for row, signs in rows if any(signs) or not row.is_blank]
    return (rows if any("" in signs for _, signs in filled) else filled), []


def _without_empty_rows(
    sheet: Sheet, rows: SignedRows, notation: Notation
) -> tuple[SignedRows, list[str]]:
    """With a column for each cell, a blank is an empty cell, a lost one, or part of a spare row."""
    if notation.marks:
        has_empty_sign = notation.marks.empty != ""
    else:
        has_empty_sign = not signs_used(rows).isdisjoint(EMPTY_SIGNS - {""} | {"0"})
    moves = tuple(names.find(sheet.header, names.ANY_MOVE))
    kept, doubtful = [], []
    for row, signs in rows:
        if any(signs):
            if has_empty_sign and "" in signs:
                cause = "a cell is blank, but the file has a sign for empty cells."
                raise FileError(f"{cause} If blanks are the empty cells, give --marks.", row)
            kept.append((row, signs))
        elif row.is_blank or (moves and not re.search(r"\d", "".join(row.at(moves)))):
            if not row.is_blank or (not has_empty_sign and len(row.fields) >= len(signs)):
                doubtful.append(row)
        elif has_empty_sign:
            raise FileError("the board is missing.", row)
        else:
            kept.append((row, signs))
    notes = []
    if doubtful:
        skipped = counted(len(doubtful), "row")
        notes.append(f"skipped {skipped} with no mark and no move, from {doubtful[0].place}.")
    if bare := [row for row, signs in kept if not any(signs)]:
        notes.append(f"read blank cells throughout as the empty board, first on {bare[0].place}.")
    return kept, notes


def signs_used(rows: SignedRows) -> set[str]:
    return {each for signs in {signs for _, signs in rows} for each in signs}


def _not_a_board(fields: tuple[str, ...], notation: Notation) -> str:
    game, text = notation.game, ",".join(fields)
    cause = f"{quoted(text)} is not a board of game {game}"
    if notation.planes:
        planes = notation.planes.count
        return f"{cause}: it needs {planes} planes of 0 and 1, with no cell marked in two."
    hint = ""
    if len(fields) == 1 and 0 < len(plain(text)) < game.size:
        if text.isdecimal():
            hint = " A spreadsheet may have dropped its leading zeros."
        elif not plain(text).strip("xo "):
            hint = " Spaces may have been trimmed from its ends."
    hint = hint or " --marks names other signs, and --board-column other columns."
    return f"{cause}: it needs {game.size} cells, each a mark or empty.{hint}"


def written_boards(
    sheet: Sheet, rows: SignedRows, layout: BoardLayout
) -> list[tuple[Row, WrittenBoard]]:
    """The board of each row on which it is possible. Unless asked to, no row is left out."""
    sides, column = layout.notation.sides, layout.mover_column
    known: dict[tuple[Signs, str | None], WrittenBoard | None] = {}
    impossible: dict[Signs, Row] = {}
    boards = []
    for row, signs in rows:
        mover = None if column is None else sides.get(sign(row[column]))
        if (signs, mover) not in known:
            known[signs, mover] = _written(sheet, row, signs, mover, layout)
        if written := known[signs, mover]:
            boards.append((row, written))
        else:
            impossible.setdefault(signs, row)
    if impossible and not layout.skip_impossible:
        first, total = next(iter(impossible.values())), len({signs for signs, _ in known})
        raise _impossible(sheet, first, layout, len(impossible), total)
    return boards


def _written(
    sheet: Sheet, row: Row, signs: Signs, mover: str | None, layout: BoardLayout
) -> WrittenBoard | None:
    cells = layout.notation.cells(signs)
    if cells is None:
        raise FileError(_mixed(signs, sheet.label(layout.columns), layout.notation), row)
    board = reachable(cells, layout.notation.game)
    if board is None:
        return None
    if not lead(cells):
        return WrittenBoard(cells, None if board.is_finished else mover, board.is_finished)
    starter = "x" if lead(cells) > 0 else "o"
    if mover == starter and not board.is_finished:
        raise FileError(
            f'{starter} is said to be the side to move, but has more marks in "{cells}". '
            "If that column means something else, --mover overrides it.",
            row,
        )
    return WrittenBoard(cells, starter, board.is_finished)


def _mixed(signs: Signs, place: str, notation: Notation) -> str:
    used = ", ".join(quoted(each) if each else "a blank" for each in dict.fromkeys(signs))
    if notation.marks:
        return f"the board in {place} has {used}, which does not fit --marks {notation.marks}."
    return (
        f"the board mixes notations: it has {used}, in {place}. Check that no cell is missing, "
        "or give --marks X,O,EMPTY or --board-column."
    )


def _impossible(sheet: Sheet, row: Row, layout: BoardLayout, count: int, total: int) -> FileError:
    """Why play cannot reach a board. If that is so of many, the marks may be at fault."""
    signs = layout.notation.signs(row.at(layout.columns)) or ()
    cells, cause = layout.notation.cells(signs) or "", ""
    try:
        Board(swapped(cells) if lead(cells) == -1 else cells, layout.notation.game)
    except InputError as error:
        cause = str(error)
    if lead(cells) == -1:
        cause += " (The colours are swapped here, as o started.)"
    remedy = f"--skip-impossible leaves out such boards: {count:,} of {total:,} here."
    meaning = dict(zip(signs, cells, strict=True))
    if 2 * count < total or all(each == mark for each, mark in meaning.items() if mark != EMPTY):
        return FileError(f"{cause} {remedy}", row)
    coding = ", ".join(
        f"{each or 'a blank'} as {'empty' if mark == EMPTY else mark}"
        for each, mark in sorted(meaning.items(), key=lambda pair: "xo.".index(pair[1]))
    )
    return FileError(
        f"the marks may be misread. With {coding}, in {sheet.label(layout.columns)}, {cause} "
        "If the signs mean something else, give --marks X,O,EMPTY; if the board is elsewhere, "
        f"--board-column. Otherwise {remedy}",
        row,
    )
