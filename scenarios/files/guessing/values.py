"""Tells a Q-table, which values many moves on each board, from a record of the moves made."""

from collections import defaultdict
from collections.abc import Sequence

from scenarios.board import Game
from scenarios.files import names
from scenarios.files.moves import NO_MOVE, real_number, valued_move
from scenarios.files.notation import Notation, reachable
from scenarios.files.reading.boards import Position, WrittenBoard
from scenarios.files.rows import Columns, Row, Sheet, sampled


def holds_values(rows: Sequence[Row], columns: Columns, game: Game) -> bool:
    """Whether the columns give values by cell, and not a mask, tied cells or another board."""
    fields = [row.at(columns) for row in sampled(rows)]
    moves = {each: valued_move(each, 0, game) for each in fields}
    given = [each for each in moves if moves[each] != NO_MOVE]
    valued = [each for each in given if moves[each].values]
    if 2 * len(valued) <= len(given):
        return False
    if any(each[0].lstrip().startswith("{") for each in valued):
        return True
    # A table that is mostly untrained may show nothing but zeros in the sample.
    telling = [each for each in valued if set(moves[each].values) - {0, 1}]
    if not telling:
        every_row = {row.at(columns) for row in rows}
        return any(set(valued_move(each, 0, game).values) - {0, 1} for each in every_row)
    usual = Notation(game)
    return not all(_is_board_or_cells(each, moves[each].values, usual) for each in telling)


def _is_board_or_cells(fields: tuple[str, ...], values: Sequence[float], usual: Notation) -> bool:
    size = usual.game.size
    if sorted(values) in (list(range(size)), list(range(1, size + 1))):
        return True
    signs = usual.signs(fields)
    return bool(signs and reachable(usual.cells(signs), usual.game))


def find_value_column(
    sheet: Sheet, positions: Sequence[Position], action: Columns, spare: list[int]
) -> int | None:
    """The column of values, if the rows are a table with one for each state and action.

    A log of moves may also have a value on each row. But it repeats a state's action, or seldom
    has a second one.
    """
    pairs = {(position.written, position.row.at(action)) for position in positions}
    if len(pairs) < len(positions):
        return None
    states = len({position.written for position in positions})
    sure = [column for column in names.find(sheet.header, names.Q_VALUE) if column in spare]
    if sure and states < len(pairs):
        return sure[0]
    named = names.find(sheet.header, names.VALUE)
    choices = [
        c for c in spare if (c in named or not sheet.header) and varying_numbers(positions, c)
    ]
    return choices[0] if len(choices) == 1 and 2 * len(pairs) >= 3 * states else None


def varying_numbers(positions: Sequence[Position], column: int) -> bool:
    """Whether a column holds numbers that differ between the rows of some state."""
    fields: dict[WrittenBoard, set[str]] = defaultdict(set)
    for position in positions:
        fields[position.written].add(position.row[column].strip())
    texts = set().union(*fields.values()) - {""}
    are_numbers = 2 * sum(real_number(text) is not None for text in texts) > len(texts)
    return are_numbers and any(len(each) > 1 for each in fields.values())
