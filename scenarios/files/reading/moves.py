"""From rows to the move that was chosen on each board."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scenarios.board import Board
from scenarios.files import names
from scenarios.files.layout import MoveForm, MoveLayout
from scenarios.files.moves import (
    Move,
    changed_cell,
    listed_move,
    masked_move,
    real_number,
    single_move,
    valued_move,
    with_values,
)
from scenarios.files.notation import lead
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
    records = []
    for position, move in played:
        cells = _best_cells(move, position.board) if move.values else move.cells
        line = position.row.line
        records.append(Record(line, position.board, cells, move.unreadable, position.player))
    valued = [(position.board, move) for position, move in played if move.values]
    return records, fault_notes(records) + _value_notes(valued)


def read_replies(sheet: Sheet, positions: Sequence[Position], column: int) -> list[Record]:
    prompts = names.find(sheet.header, {"prompt"})
    return [
        Record(
            row.line,
            board,
            side=player,
            reply=row[column],
            prompt=row[prompts[0]] or None if prompts else None,
        )
        for row, _, board, player in positions
    ]


def parse_moves(positions: Sequence[Position], layout: MoveLayout) -> Played:
    """The move of each row; or, where a row holds one action's value, that of each state."""
    if layout.form is MoveForm.NEXT_BOARD:
        return [(position, _move_to_next(position, layout)) for position in positions]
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
        case _:
            return single_move(fields, layout.base, game)


def _move_to_next(position: Position, layout: MoveLayout) -> Move:
    """A mark of the wrong side is no move, unless it is our idea of the side that is wrong."""
    assert layout.notation is not None
    before, fields = position.written.cells, position.row.at(layout.columns)
    after = layout.notation.board_in(fields)
    move = changed_cell(before, after, " ".join(fields))
    board = position.board
    mover = board.to_move if board.cells == before else board.opponent
    if not (after and move.cells) or after[move.cells[0]] == mover or not board.ply:
        return move
    if lead(before):
        return Move(unreadable=" ".join(fields))
    raise FileError(
        f'{mover} is taken to move in "{before}", but the next board shows that it did not. '
        'Give --mover, or add a "to_move" column.',
        position.row,
    )


def _by_state(actions: Played, value_column: int) -> Played:
    states: dict[tuple[WrittenBoard, str | None], Played] = defaultdict(list)
    for position, action in actions:
        states[position.written, position.player].append((position, action))
    played = []
    for rows in states.values():
        values = [position.row[value_column] for position, _ in rows]
        played.append((rows[0][0], with_values([action for _, action in rows], values)))
    return played


def _best_cells(move: Move, board: Board) -> tuple[int, ...]:
    """The empty cells with the highest value.

    A table pads its occupied cells, usually with 0, and its player never looks at them. If it has
    no value for any empty cell, its choice stands, and is illegal.
    """
    values = dict(zip(move.cells, move.values, strict=True))
    legal = board.legal_moves
    choices = {cell: value for cell, value in values.items() if cell in legal} or values
    best = max(choices.values())
    return tuple(sorted(cell for cell, value in choices.items() if value == best))


def _value_notes(valued: Sequence[tuple[Board, Move]]) -> list[str]:
    """Where the table's own player might have chosen otherwise."""
    passed_over = untrained = sparse = hinging = 0
    for board, move in valued:
        values = dict(zip(move.cells, move.values, strict=True))
        legal = board.legal_moves
        if free := [values[cell] for cell in legal if cell in values]:
            passed_over += max(free) < max(move.values)
            is_flat = len(set(free)) == 1 and (len(free) > 1 or free == [0])
            untrained += len(free) == len(legal) and is_flat
            sparse += len(free) < len(legal)
            hinging += len(free) < len(legal) and max(free) <= 0
    notes = {
        "passed over an occupied cell with a higher value on {}.": passed_over,
        "the values are all ties on {}, which may be untrained. They are scored as they stand; "
        "remove them if the player never meets them.": untrained,
        "an empty cell has no value, or NaN, on {}. Such a cell is never chosen.": sparse,
        "the move would differ on {} if such cells were worth 0. If they are, list them.": hinging,
    }
    return [note.format(counted(count, "board")) for note, count in notes.items() if count]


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
            "elsewhere, give --move-column; for a language model's text, --reply-column.",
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
