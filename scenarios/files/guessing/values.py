"""Tells a Q-table, which values many moves on each board, from a record of the moves made."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scenarios.board import EMPTY
from scenarios.files import names
from scenarios.files.moves import NO_MOVE, real_number, single_move, valued_move
from scenarios.files.notation import Notation, reachable
from scenarios.files.reading.boards import Position, WrittenBoard
from scenarios.files.rows import Columns, Row, Sheet, sampled
from scenarios.game import Game

_MANY_STATES = 10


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
    return bool(reachable(usual.board_in(fields), usual.game))


def find_value_column(
    sheet: Sheet, positions: Sequence[Position], action: Columns, spare: list[int]
) -> int | None:
    """The column of values, if the rows are a table with one for each state and action.

    A log of moves may also have a value on each row. But it repeats a state's action, or seldom
    has a second one.
    """
    if not spare:
        return None
    game = positions[0].board.game
    pairs = {((each.written, each.player), each.row.at(action)) for each in positions}
    states = Counter((each.written, each.player) for each in positions)
    unreadable = sum(bool(single_move(fields, 0, game).unreadable) for _, fields in pairs)
    if len(pairs) < len(positions) or len(pairs) == len(states) or 2 * unreadable > len(pairs):
        return None
    if sure := [column for column in names.find(sheet.header, names.Q_VALUE) if column in spare]:
        return sure[0]
    choices = value_columns(sheet, positions, spare)
    if len(choices) != 1:
        return None
    numbers = (real_number(position.row[choices[0]]) or 0 for position in positions)
    is_named_fraction = bool(sheet.header) and any(number % 1 for number in numbers)
    if is_named_fraction and len(spare) == 1:  # nothing but states, actions and values
        return choices[0]
    # In a short file, the actions may all differ by chance. Then something else must show a table.
    lists_every_move = all(n >= board.cells.count(EMPTY) for (board, _), n in states.items())
    is_beyond_chance = len(states) >= _MANY_STATES or lists_every_move or is_named_fraction
    return choices[0] if is_beyond_chance and len(pairs) >= 1.5 * len(states) else None


def value_columns(sheet: Sheet, positions: Sequence[Position], spare: list[int]) -> list[int]:
    """The spare columns that could hold the values of actions."""
    named = names.find(sheet.header, names.Q_VALUE | names.VALUE)
    choices = [column for column in spare if column in named or not sheet.header]
    return [column for column in choices if _varies_within_states(positions, column)]


def _varies_within_states(positions: Sequence[Position], column: int) -> bool:
    """Whether a column holds numbers that differ between the rows of some state."""
    fields: dict[WrittenBoard, set[str]] = defaultdict(set)
    for position in positions:
        fields[position.written].add(position.row[column].strip())
    texts = set().union(*fields.values()) - {""}
    are_numbers = 2 * sum(real_number(text) is not None for text in texts) > len(texts)
    return are_numbers and any(len(each) > 1 for each in fields.values())
