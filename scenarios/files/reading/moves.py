"""From rows to the move that was chosen on each board."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scenarios.board import Board
from scenarios.files import names
from scenarios.files.layout import MoveForm, MoveLayout
from scenarios.files.moves import (
    Move,
    listed_move,
    masked_move,
    real_number,
    single_move,
    valued_move,
    with_values,
)
from scenarios.files.reading.boards import Position, WrittenBoard
from scenarios.files.rows import FileError, Sheet, counted, quoted
from scenarios.game import Game

Played = list[tuple[Position, Move]]


@dataclass(frozen=True, slots=True)
class Record:
    """A playable board from a file, with the move or the reply that was recorded for it."""

    line: int
    board: Board
    moves: tuple[int, ...] = ()  # tied cells, from 0; maybe occupied or off the board; or none
    unreadable: str | None = None  # the text of a move that is no cell at all
    side: str | None = None  # its player, if the file has several: a name, or in games x or o
    reply: str | None = None  # a language model's raw text, in the place of a move
    prompt: str | None = None  # what that replied to, if the file says


def read_choices(
    sheet: Sheet, positions: Sequence[Position], layout: MoveLayout
) -> tuple[list[Record], list[str]]:
    """A record for each decision, and notes on those that name no cell."""
    played = parse_moves(positions, layout)
    require_readable(sheet, played, layout)
    records, passed_over = [], 0
    for position, move in played:
        cells = move.cells
        if move.values:
            cells, is_highest = _best_cells(move, position.board)
            passed_over += not is_highest
        records.append(Record(position.row.line, position.board, cells, move.unreadable))
    notes = fault_notes(records)
    if passed_over:
        boards = counted(passed_over, "board")
        notes.append(f"passed over an occupied cell with a higher value on {boards}.")
    for column in names.find(sheet.header, {"engine", "model"}):
        if len(players := {each.row[column] for each in positions}) > 1:
            label = sheet.label((column,))
            notes.append(f"{label} has {len(players)} different values, all scored as one player.")
    return records, notes


def parse_moves(positions: Sequence[Position], layout: MoveLayout) -> Played:
    """The move of each row; or, where a row holds one action's value, that of each state."""
    game = positions[0].board.game
    columns = layout.columns[:-1] if layout.form is MoveForm.VALUE_ROWS else layout.columns
    fields = [position.row.at(columns) for position in positions]
    moves = {each: _parse(each, layout, game) for each in set(fields)}
    played = [(position, moves[each]) for position, each in zip(positions, fields, strict=True)]
    return _by_state(played, layout.columns[-1]) if layout.form is MoveForm.VALUE_ROWS else played


def _parse(fields: tuple[str, ...], layout: MoveLayout, game: Game) -> Move:
    match layout.form:
        case MoveForm.CELLS:
            text = fields[0].replace(",", ".") if layout.decimal_commas else fields[0]
            return listed_move(text, layout.base, game)
        case MoveForm.MASK:
            return masked_move(fields)
        case MoveForm.VALUES:
            return valued_move(fields, layout.base, game)
        case MoveForm.ROW_AND_COLUMN | MoveForm.VALUE_ROWS:
            return single_move(fields, layout.base, game)


def _by_state(actions: Played, value_column: int) -> Played:
    states: dict[WrittenBoard, Played] = defaultdict(list)
    for position, action in actions:
        states[position.written].append((position, action))
    played = []
    for rows in states.values():
        values = [position.row[value_column] for position, _ in rows]
        played.append((rows[0][0], with_values([action for _, action in rows], values)))
    return played


def _best_cells(move: Move, board: Board) -> tuple[tuple[int, ...], bool]:
    """The empty cells with the highest value, and whether no other cell has a higher one.

    A table pads its occupied cells, usually with 0, and its player never looks at them. If it has
    no value for any empty cell, its choice stands, and is illegal.
    """
    values = dict(zip(move.cells, move.values, strict=True))
    legal = board.legal_moves
    choices = {cell: value for cell, value in values.items() if cell in legal} or values
    best = max(choices.values())
    cells = tuple(sorted(cell for cell, value in choices.items() if value == best))
    return cells, best == max(move.values)


def require_readable(sheet: Sheet, played: Played, layout: MoveLayout) -> None:
    """Refuse columns that evidently hold something other than moves."""
    unreadable = [(position, move.unreadable) for position, move in played if move.unreadable]
    given = len(unreadable) + sum(bool(move.cells) for _, move in played)
    fractions = [text for _, text in unreadable if real_number(text) is not None]
    # A table of states' values may be mostly 0 and 1, which read as cells.
    are_values = len(set(fractions)) > 2 and 10 * len(fractions) > given
    if 2 * len(unreadable) > given or are_values:
        position, text = unreadable[0]
        raise FileError(
            f"{quoted(text)} is not a cell number. {len(unreadable):,} of {counted(given, 'move')} "
            f"in {sheet.label(layout.columns)} cannot be read, so none is scored. If the moves are "
            "elsewhere, give --move-column.",
            position.row,
        )


def fault_notes(records: Sequence[Record]) -> list[str]:
    notes = []
    if missing := sum(not record.moves and not record.unreadable for record in records):
        notes.append(f"found no move on {counted(missing, 'board')}.")
    if unreadable := [record.unreadable for record in records if record.unreadable]:
        count, example = counted(len(unreadable), "move"), quoted(unreadable[0])
        notes.append(f"found no cell number in {count}, such as {example}.")
    return notes
