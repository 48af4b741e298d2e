"""Reads a sheet by its layout. Nothing here guesses: what does not fit the layout is refused."""

from scenarios.files.layout import GameLayout, Layout
from scenarios.files.reading.boards import read_boards
from scenarios.files.reading.games import read_games
from scenarios.files.reading.moves import read_choices
from scenarios.files.records import Record
from scenarios.files.rows import Sheet


def read_records(sheet: Sheet, layout: Layout) -> tuple[list[Record], list[str]]:
    """The records, and notes on what was skipped or changed."""
    if isinstance(layout.positions, GameLayout):
        return read_games(sheet, layout.positions)
    positions, notes = read_boards(sheet, layout.positions)
    if layout.moves is None:
        return [Record(each.row.line, each.board) for each in positions], notes
    records, move_notes = read_choices(sheet, positions, layout.moves)
    return records, notes + move_notes
