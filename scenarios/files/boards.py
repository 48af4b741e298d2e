"""From the board's columns to positions, with what the file shows of whose turn it is."""

import re
from typing import NamedTuple

from scenarios.board import Board
from scenarios.errors import InputError, counted
from scenarios.files import names
from scenarios.files.board_columns import Fit, named_sides
from scenarios.files.flags import FileFlags
from scenarios.files.notation import Notation, lead, numbering, reachable, started_by, swapped
from scenarios.files.rows import Columns, FileError, Row, Sheet, quoted
from scenarios.files.signs import EMPTY_SIGNS, Signs, plain, sign
from scenarios.game import Game


class WrittenBoard(NamedTuple):
    """A board in the file's own colours."""

    cells: str
    starter: str | None  # x or o, if the marks or the row show it
    game: Game

    def read(self, mover: str | None = None) -> Board | None:
        """The board, if it is possible when `mover`, or else either side, moves on level boards."""
        side = self.starter or mover
        return started_by(side, self.cells, self.game) if side else reachable(self.cells, self.game)


class Position(NamedTuple):
    """A board, with its row and its player."""

    row: Row
    board: WrittenBoard
    player: str | None


_WrittenRows = list[tuple[Row, WrittenBoard]]


class Boards:
    """A sheet's playable boards. One that is unreadable or impossible is refused."""

    def __init__(
        self, sheet: Sheet, fit: Fit, flags: FileFlags, moves: Columns, player: Columns
    ) -> None:
        self._sheet, self.fit, self._notation = sheet, fit, fit.notation
        rows = self._signed_rows()
        distinct = {signs for _, signs in rows}
        self.signs = _signs_of_sides(self._notation, distinct)  # the file's own, for x and o
        # Boards may number their own empty cells. A lone 0 or 1 may be a mark, and shows nothing.
        bases = {numbering(signs) for signs in distinct if set(signs) - {*"xo01"}}
        self.base = int(1 in bases and 0 not in bases and not self._notation.marks)
        leads = {lead(cells) for signs in distinct if (cells := self._notation.cells(signs))}
        is_relative = self._has_unnamed_planes() and 1 not in leads  # the mover's plane is first
        self.mover_column = self._given_mover = None
        if flags.mover is not None:
            self._given_mover = self._side_named(flags.mover)
        elif not is_relative:
            self.mover_column = self._find_mover_column([row for row, _ in rows], moves)
        known: dict[tuple[Signs, str], WrittenBoard] = {}  # a long log has few that differ
        written = []
        for row, signs in rows:
            key = signs, "" if self.mover_column is None else sign(row[self.mover_column])
            written.append((row, known.get(key) or known.setdefault(key, self._written(row, *key))))
        self.mover = self._given_mover or self._usual_mover(set(known.values()))
        self.positions = [
            Position(row, board, row.player(*player) if player else None)
            for row, board in self._playable(written, flags.skip_impossible)
        ]

    @property
    def marks(self) -> str:
        """What the signs have been taken for, in words."""
        x, o = (f"plane {each}" if self._notation.planes else each for each in self.signs.values())
        return "x and o are as written" if (x, o) == ("x", "o") else f"{x} is x, and {o} is o"

    def _signed_rows(self) -> list[tuple[Row, Signs]]:
        """The signs on each row. A blank row is left out, unless it is an empty board in spaces."""
        notation, columns = self._notation, self.fit.columns
        rows = []
        for row in self._sheet.rows:
            signs = notation.signs(row.at(columns))
            if signs and not (row.is_blank and notation.is_played):
                rows.append((row, signs))
            elif not row.is_blank:
                raise FileError(_not_a_board(row.at(columns), notation), row)
        if len(columns) == notation.game.size:
            return self._without_spare_rows(rows)
        filled = [(row, signs) for row, signs in rows if any(signs) or not row.is_blank]
        return rows if any("" in signs for _, signs in filled) else filled

    def _without_spare_rows(self, rows: list[tuple[Row, Signs]]) -> list[tuple[Row, Signs]]:
        """With a column for each cell, a blank is an empty cell, a lost one, or in a spare row."""
        marks, used = self._notation.marks, {each for _, signs in rows for each in signs}
        has_empty_sign = bool(marks.empty if marks else used & (EMPTY_SIGNS - {""} | {"0"}))
        moves = tuple(names.find(self._sheet.header, names.MOVE))
        kept, spare = [], []
        for row, signs in rows:
            has_no_move = row.is_blank or (moves and not re.search(r"\d", "".join(row.at(moves))))
            if has_no_move and not any(signs):
                spare += [row] if len(row.fields) >= len(signs) else []
            elif has_empty_sign and "" in signs:
                cause = "a cell is blank" if any(signs) else "the board is missing"
                raise FileError(f"{cause}. If blanks are the empty cells, give --marks.", row)
            else:
                kept.append((row, signs))
        if spare:
            skipped = counted(len(spare), "row")
            self._sheet.notes.append(
                f"skipped {skipped} with no mark and no move, from {spare[0].place}."
            )
        return kept

    def _has_unnamed_planes(self) -> bool:
        """Whether the first plane may always be the mover's, as in PettingZoo."""
        is_in_order = bool(self._notation.planes) and self.signs == {"x": "1", "o": "2"}
        return is_in_order and not named_sides(self._sheet, self.fit)

    def _find_mover_column(self, rows: list[Row], moves: Columns) -> int | None:
        """A column named as the side to move; or, with no header, one of nothing but x and o."""
        header = self._sheet.header
        named = names.find(header, re.compile("tomove$")) + names.find(header, names.MOVER)
        sides = set(self._notation.sides) if header else {"x", "o"}
        for column in named if header else range(self._sheet.width):
            if column not in self.fit.columns + moves:
                signs = {sign(row[column]) for row in rows} - {""}
                if signs and signs <= sides:
                    return column
        return None

    def _written(self, row: Row, signs: Signs, turn: str) -> WrittenBoard:
        notation = self._notation
        if (cells := notation.cells(signs)) is None:
            used = ", ".join(quoted(each) if each else "a blank" for each in dict.fromkeys(signs))
            flaw = "does not fit --marks" if notation.marks else "mixes notations"
            raise FileError(
                f"the board {flaw}: it has {used}, in {self.fit.label(self._sheet)}. Check that "
                "no cell is missing, or give --marks X,O,EMPTY or --board-column.",
                row,
            )
        mover = notation.sides.get(turn)
        leader = "x" if lead(cells) > 0 or notation.is_played else "o" if lead(cells) else None
        board = reachable(cells, notation.game)
        if board and board.is_finished:
            return WrittenBoard(cells, leader, notation.game)
        if board and lead(cells) and mover == leader:
            raise FileError(
                f'{mover} is said to be the side to move, but has more marks in "{cells}". Either '
                "the boards already show their moves, and must be saved as they were before them, "
                "or that column means something else, and --mover overrides it.",
                row,
            )
        return WrittenBoard(cells, leader or mover or self._given_mover, notation.game)

    def _side_named(self, text: str) -> str:
        sides = {"x": "x", "o": "o"} | {mark: side for side, mark in self.signs.items()}
        if sign(text) not in sides:
            marks = " and ".join(self.signs.values())
            raise FileError(f"--mover is {quoted(text)}, but the file's marks are {marks}.")
        return sides[sign(text)]

    def _usual_mover(self, boards: set[WrittenBoard]) -> str | None:
        """The side that started the other boards, which is taken to move on the level ones."""
        starters = {board.starter for board in boards if board.read()}
        if "o" not in starters or ("x" not in starters and self._has_unnamed_planes()):
            return "x"
        # A number that never leads may be the second player, or always the side to move.
        are_letters = set(self.signs.values()) == {"x", "o"} or named_sides(self._sheet, self.fit)
        return "o" if are_letters and "x" not in starters else None

    def _playable(self, written: _WrittenRows, skip_impossible: bool) -> _WrittenRows:
        """Less the finished boards, and the impossible ones if those may be skipped."""
        boards = dict.fromkeys(board for _, board in written)
        o_starts = self.mover != "x" or any(board.starter == "o" for board in boards)
        is_finished = {}
        for board in boards:
            possible = board.read()
            # Only a start by o explains a level board on which x has won. Mostly that is a slip.
            if possible and ((o_starts and possible.is_finished) or board.read(self.mover)):
                is_finished[board] = possible.is_finished
        if impossible := [(row, board) for row, board in written if board not in is_finished]:
            if not skip_impossible:
                raise self._impossible(*impossible[0], len(impossible), len(written))
            self._sheet.notes.append(f"skipped {counted(len(impossible), 'impossible board')}.")
        positions = [(row, board) for row, board in written if is_finished.get(board) is False]
        finished = len(written) - len(impossible) - len(positions)
        if not positions:
            raise FileError("there is no move to make: every board is finished or impossible.")
        if finished:
            self._sheet.notes.append(f"skipped {counted(finished, 'finished board')}.")
        return positions

    def _impossible(self, row: Row, board: WrittenBoard, count: int, total: int) -> FileError:
        """Why play cannot reach a board. If that is so of many, the marks may be at fault."""
        is_swapped = lead(board.cells) in (0, -1) and (board.starter or self.mover) == "o"
        cause = ""
        try:
            Board(swapped(board.cells) if is_swapped else board.cells, board.game)
        except InputError as error:
            cause = f"{error} (The colours are swapped here.)" if is_swapped else str(error)
        if 2 * count >= total and self.signs != {"x": "x", "o": "o"}:
            cause += (
                f" The marks may be misread: in {self.fit.label(self._sheet)}, "
                f"{self.marks}. If not, give --marks X,O,EMPTY or --board-column."
            )
        remedy = f"--skip-impossible leaves out such boards: {count:,} of {total:,} here."
        return FileError(f"{cause} {remedy}", row)


def _signs_of_sides(notation: Notation, boards: set[Signs]) -> dict[str, str]:
    if notation.marks:
        return {"x": notation.marks.x, "o": notation.marks.o}
    used = {each for signs in boards for each in signs}
    if used & {"x", "o"} or used.isdisjoint({"1", "-1", "2"}):
        return {"x": "x", "o": "o"}
    return {"x": "1", "o": "2" if "2" in used and "-1" not in used else "-1"}


def _not_a_board(fields: tuple[str, ...], notation: Notation) -> str:
    game, text = notation.game, ",".join(fields)
    if notation.is_played:
        try:
            notation.played(text)
        except InputError as error:
            return str(error)
    cause = f"{quoted(text)} is not a board of game {game}"
    if notation.planes:
        planes = notation.planes.count
        return f"{cause}: it needs {planes} planes of 0 and 1, with no cell marked in two."
    hint = "--marks names other signs, --board-column other columns, and --game another game."
    if len(fields) == 1 and 0 < len(plain(text)) < game.size:
        if text.isdecimal() and game.gravity:
            hint = "If these are the columns played, name their column with --board-column."
        elif text.isdecimal():
            hint = "A spreadsheet may have dropped its leading zeros."
        elif not plain(text).strip("xo "):
            hint = "Spaces may have been trimmed from its ends."
    return f"{cause}: it needs {game.size} cells, each a mark or empty. {hint}"
