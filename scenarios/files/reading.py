"""Reads a file from end to end, and keeps notes on how it was understood."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scenarios.board import Board, Game, InputError
from scenarios.files import names
from scenarios.files.boards import NUMERIC_MARKS, Written, numbering, to_boards
from scenarios.files.cells import EMPTY_SIGNS, Signs, board_signs, plain, sign
from scenarios.files.columns import Columns, board_columns
from scenarios.files.moves import describe, find_moves, settle_base
from scenarios.files.rows import FileError, Row, Table, counted, quoted
from scenarios.files.tables import read_table
from scenarios.files.text import read_text

Signed = list[tuple[Row, Signs]]


@dataclass(frozen=True, slots=True)
class Record:
    """A playable board from a file, with the move recorded for it."""

    line: int
    board: Board
    moves: tuple[int, ...] = ()  # tied cells, from 0; maybe occupied or off the board; or none
    unreadable: str | None = None  # the text of a move that is no cell at all


@dataclass(frozen=True, slots=True)
class Reading:
    records: list[Record]  # in the file's order, with repeats
    notes: list[str]  # how the file was read, for the user to check


@dataclass(frozen=True, slots=True)
class _Positions:
    """The boards of a file, and what is needed to go on to its moves."""

    table: Table
    played: list[tuple[Row, Board]]
    columns: set[int]  # those that hold the board and the side to move
    numbered_from: int | None  # where the boards' own cell numbers start, if they show any
    notes: list[str]


def read_positions(path: Path, game: Game) -> Reading:
    """The boards of a file. Any moves in it are ignored."""
    with _naming(path):
        found = _positions(path, game)
    records = [Record(row.line, board) for row, board in found.played]
    return Reading(records, [f"{path}: {note}" for note in found.notes])


def read_moves(path: Path, game: Game, move_base: int | None) -> Reading:
    """The boards of a file and their moves. With no `move_base`, the file must settle it."""
    if move_base not in (None, 0, 1):
        raise InputError(f"The move base must be 0 or 1, not {move_base}.")
    with _naming(path):
        found = _positions(path, game)
        table, played = found.table, found.played
        columns, moves = find_moves(table, played, found.columns, game)
        base, why = settle_base(table, played, moves, found.numbered_from, move_base)
    notes = [*found.notes, f"took the moves from {table.label(columns)}.", why, *describe(moves)]
    for column in names.find(table.header, {"engine", "model"}):
        if len(players := {row[column] for row, _ in played}) > 1:
            label = table.label((column,))
            notes.append(f"{label} has {len(players)} different values, all scored as one player.")
    records = [
        Record(row.line, board, move.by_base[base], move.unreadable)
        for (row, board), move in zip(played, moves, strict=True)
    ]
    return Reading(records, [f"{path}: {note}" for note in notes if note])


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise InputError(f"{path}{error}") from None


def _positions(path: Path, game: Game) -> _Positions:
    text, encoding = read_text(path)
    table = read_table(text, path.suffix, game)
    _require_game(table, game)
    columns = board_columns(table, game)
    notes = [
        f"read as {table.form}, in {encoding}, with the board in {table.label(columns)}.",
        *table.notes,
    ]
    signed = _signs(table, columns, game, notes)
    player, movers = _movers(table, [row for row, _ in signed], columns, notes)
    written = [Written(*each, mover) for each, mover in zip(signed, movers, strict=True)]
    boards = to_boards(written, game, notes)
    over = {board for board in set(boards) if board.is_finished}
    played = [(w.row, board) for w, board in zip(written, boards, strict=True) if board not in over]
    if not played:
        finished = counted(len(boards), "finished board")
        raise FileError(f"there is no move to make: the file has {finished} and nothing else.")
    if over:
        notes.append(f"skipped {counted(len(boards) - len(played), 'finished board')}.")
    # A lone 0 or 1 in the first cell may be an empty cell or a mark, and so proves nothing.
    bases = {numbering(s) for s in {each.signs for each in written} if set(s) - {*"xo01"}} - {None}
    numbered_from = bases.pop() if len(bases) == 1 else None
    return _Positions(table, played, {*columns, *player}, numbered_from, notes)


def _require_game(table: Table, game: Game) -> None:
    for column in names.find(table.header, {"game"}):
        for row in table.rows:
            if row[column] != str(game) and re.fullmatch(r"\d\d?,\d\d?,\d\d?", row[column]):
                cause = (
                    f"the board is of game {row[column]}, not {game}. Give --game {row[column]}."
                )
                raise FileError(cause, row)


def _signs(table: Table, columns: Columns, game: Game, notes: list[str]) -> Signed:
    """The signs on each row. A blank row is left out, unless it is an empty board in spaces."""
    known: dict[tuple[str, ...], Signs] = {}
    signed = []
    for row in table.rows:
        fields = tuple(row[column] for column in columns)
        if signs := known.get(fields) or board_signs(fields, game):
            signed.append((row, known.setdefault(fields, signs)))
        elif not row.is_blank:
            raise FileError(_not_a_board(fields, game), row)
    if len(columns) == game.size:
        return _without_empty_rows(table, signed, notes)
    filled = [(row, signs) for row, signs in signed if not row.is_blank]
    return signed if any("" in signs for _, signs in filled) else filled


def _without_empty_rows(table: Table, signed: Signed, notes: list[str]) -> Signed:
    """With a column for each cell, a blank is an empty cell, a lost one, or part of a spare row."""
    used = {each for signs in {signs for _, signs in signed} for each in signs}
    spelled_out = not used.isdisjoint(EMPTY_SIGNS - {""} | {"0"})
    moves = names.find(table.header, set().union(*names.MOVE))
    kept, doubtful = [], []
    for row, signs in signed:
        if any(signs):
            if spelled_out and "" in signs:
                raise FileError("a cell is blank, but the file has a sign for empty cells.", row)
            kept.append((row, signs))
        elif row.is_blank or (moves and not re.search(r"\d", "".join(row[c] for c in moves))):
            if not row.is_blank or (not spelled_out and len(row.fields) >= len(signs)):
                doubtful.append(row)
        elif spelled_out:
            raise FileError("the board is missing.", row)
        else:
            kept.append((row, signs))
    if doubtful:
        notes.append(
            f"skipped {counted(len(doubtful), 'row')} with no mark and no move, from "
            f"{doubtful[0].place}."
        )
    if bare := [row for row, signs in kept if not any(signs)]:
        notes.append(f"read blank cells throughout as the empty board, first on {bare[0].place}.")
    return kept


def _not_a_board(fields: tuple[str, ...], game: Game) -> str:
    text = ",".join(fields)
    hint = ""
    if len(fields) == 1 and 0 < len(plain(text)) < game.size:
        if text.isdecimal():
            hint = " A spreadsheet may have dropped its leading zeros."
        elif not plain(text).strip("xo "):
            hint = " Spaces may have been trimmed from its ends."
    return (
        f"{quoted(text)} is not a board of game {game}: "
        f"it needs {game.size} cells, each a mark or empty.{hint}"
    )


def _movers(
    table: Table, rows: list[Row], board: Columns, notes: list[str]
) -> tuple[Columns, list[str | None]]:
    """The column that names the side to move, if there is one, and that side on each row."""
    meaning = {"x": "x", "o": "o"}
    if named := names.find(table.header, names.PLAYER):
        choices = sorted(named, key=lambda column: "tomove" not in names.key(table.header[column]))
        meaning |= NUMERIC_MARKS
    else:
        choices = [] if table.header else [c for c in range(table.width) if c not in board]
    for column in choices:
        signs = [sign(row[column]) for row in rows]
        if any(signs) and set(signs) - {""} <= meaning.keys():
            notes.append(f"took the side to move from {table.label((column,))}.")
            return (column,), [meaning.get(each) for each in signs]
        if named:
            notes.append(
                f"ignored {table.label((column,))}, which is not all x and o, or 1 and -1."
            )
    return (), [None] * len(rows)
