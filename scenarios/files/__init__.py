"""Reads boards and recorded moves from files as people save them. See docs/files.md.

A file passes through three stages:

sheets    a file to a `Sheet`: a header and rows of text fields, whatever the format
guessing  a sheet and the user's flags to a `Layout`. Every assumption is made here.
reading   a sheet and its layout to records

They share these words:

sign         a cell's text in a standard spelling: `x`, `o`, `-1`, `b`, or the empty string
marks        the signs that stand for x, o and an empty cell
level board  one with as many x as o, which does not show whose turn it is
base         the number of the top left cell, 0 or 1
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from scenarios.errors import InputError
from scenarios.files import names
from scenarios.files.guessing import work_out_layout
from scenarios.files.layout import GameLayout, Layout, Overrides
from scenarios.files.notation import Marks, Notation
from scenarios.files.reading.boards import read_boards
from scenarios.files.reading.games import read_games
from scenarios.files.reading.moves import Record, read_choices, read_replies
from scenarios.files.rows import FileError, Sheet
from scenarios.files.sheets import read_sheet
from scenarios.game import Game

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Contents", "Record", "read_moves", "read_positions"]


@dataclass(frozen=True, slots=True)
class Contents:
    """What a file holds, and how it was understood."""

    records: list[Record]  # in the file's order, with repeats
    layout: Layout
    notes: list[str]  # for the user to check: the layout, then what was skipped or merged


def read_positions(
    path: Path,
    game: Game,
    *,
    board_column: str | None = None,
    move_column: str | None = None,
    marks: str | None = None,
    mover: str | None = None,
    skip_impossible: bool | None = None,
) -> Contents:
    """The boards of a file, without its moves. Each keyword takes the text of its flag."""
    overrides = Overrides(
        board_column, move_column, marks, mover, skip_impossible=bool(skip_impossible)
    )
    return _read(path, game, overrides, with_moves=False)


def read_moves(
    source: Path | DataFrame,
    game: Game,
    move_base: int | None = None,
    *,
    board_column: str | None = None,
    move_column: str | None = None,
    marks: str | None = None,
    mover: str | None = None,
    player_column: str | None = None,
    reply_column: str | None = None,
    skip_impossible: bool | None = None,
) -> Contents:
    """The boards of a file, and their moves or replies. The file may settle the `move_base`."""
    if move_base not in (None, 0, 1):
        raise InputError(f"The move base must be 0 or 1, not {move_base}.")
    if reply_column is not None and (move_column is not None or move_base == 1):
        raise InputError(
            "A reply is read as `llm` reads it, with cells counted from 0, so --reply-column "
            "takes neither --move-column nor --move-base 1."
        )
    overrides = Overrides(
        board_column,
        move_column,
        marks,
        mover,
        move_base,
        player_column,
        reply_column,
        bool(skip_impossible),
    )
    return _read(source, game, overrides, with_moves=True)


def _read(source: Path | DataFrame, game: Game, overrides: Overrides, with_moves: bool) -> Contents:
    name = source if isinstance(source, Path) else "DataFrame"
    notation = Notation(game, None if overrides.marks is None else Marks.parse(overrides.marks))
    try:
        sheet = read_sheet(source, notation, has_replies=overrides.reply_column is not None)
        layout = work_out_layout(sheet, notation, overrides, with_moves)
        records, notes = _records(sheet, layout)
    except FileError as error:
        raise InputError(f"{name}{error}") from None
    if with_moves and overrides.player_column is None:
        notes += _pooled(sheet, layout)
    heading = f"read as {sheet.form}, with this layout. Each flag overrides its line.\n{layout}"
    notes = [heading, *sheet.notes, *notes, *_repeats(records, with_moves)]
    return Contents(records, layout, [f"{name}: {note}" for note in notes])


def _records(sheet: Sheet, layout: Layout) -> tuple[list[Record], list[str]]:
    """The records, and notes on what was skipped or changed."""
    if isinstance(layout.positions, GameLayout):
        return read_games(sheet, layout.positions)
    positions, notes = read_boards(sheet, layout.positions)
    if layout.reply_column is not None:
        return read_replies(sheet, positions, layout.reply_column), notes
    if layout.moves is None:
        return [Record(each.row.line, each.board) for each in positions], notes
    records, move_notes = read_choices(sheet, positions, layout.moves)
    return records, notes + move_notes


def _pooled(sheet: Sheet, layout: Layout) -> list[str]:
    """A note for each column that seems to name several players, who are scored as one."""
    notes = []
    for column in names.find(sheet.header, names.WHO):
        players = {row[column].strip() for row in sheet.rows} - {""}
        are_sides = isinstance(layout.positions, GameLayout) and len(players) == 2
        if len(players) > 1 and not (are_sides and names.key(sheet.name(column)) in names.PLAYER):
            notes.append(
                f"{sheet.label((column,))} has {len(players):,} different values, which are not "
                f"scored apart. If they are players, give --player-column {sheet.name(column)}."
            )
    return notes


def _repeats(records: list[Record], with_moves: bool) -> list[str]:
    if len({(record.side, record.board.cells) for record in records}) == len(records):
        return []
    boards = len({record.board.cells for record in records})
    positions = "1 position" if boards == 1 else f"{boards:,} positions"
    merged = f"merged repeated boards: {len(records):,} became {positions}."
    if with_moves:
        return [f"{merged} Each counts once, with the mean score of its moves."]
    return [merged]
