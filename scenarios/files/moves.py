"""From fields to moves: which columns hold them, and whether they count from 0 or from 1."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from scenarios.board import EMPTY, Board, Game
from scenarios.files import names
from scenarios.files.cells import NOTHING, list_items, plain, sign
from scenarios.files.columns import Columns
from scenarios.files.rows import FileError, Row, Table, counted, quoted

Cells = tuple[int, ...]
Played = Sequence[tuple[Row, Board]]

_BITS = {"": False, "0": False, "false": False, "1": True, "true": True}
_OWN_EXPORT = {"engine", "board", "status", "move", "candidates"}
_OWN_POSITIONS = {"board", "to_move", "value", "optimal_moves"}


@dataclass(frozen=True, slots=True)
class Move:
    """A recorded move, before it is known where the file's counting starts."""

    by_base: tuple[Cells, Cells] = ((), ())  # the cells, if it starts from 0 and if from 1
    unreadable: str | None = None


def find_moves(
    table: Table, played: Played, taken: set[int], game: Game
) -> tuple[Columns, list[Move]]:
    """The columns, other than those `taken`, that hold the moves, and the move of each row."""
    columns = _named_columns(table, taken, game) or _unnamed_columns(table, played, taken, game)
    moves = _parse(table, columns, played, game)
    if not any(move.by_base[0] for move in moves):
        for (row, _), move in zip(played, moves, strict=True):
            if move.unreadable:
                raise FileError(
                    f"{quoted(move.unreadable)} is not a cell number, and nor is anything else in "
                    f'{table.label(columns)}. Put cell numbers in a column named "move".',
                    row,
                )
    return columns, moves


def settle_base(
    table: Table, played: Played, moves: list[Move], hint: int | None, given: int | None
) -> tuple[int, str]:
    """Where the counting starts, and a note on why. `hint` is how the boards number their cells."""
    if all(move.by_base[0] == move.by_base[1] for move in moves):
        return 0, ""
    pairs = {(board, move.by_base) for (_, board), move in zip(played, moves, strict=True)}
    verdicts = [[_is_legal(board, cells) for cells in by_base] for board, by_base in pairs]
    only = [verdicts.count([True, False]), verdicts.count([False, True])]  # legal in just that base
    # A recorded move may well be illegal, so legality counts only when it is lopsided.
    clear = next((base for base in (0, 1) if only[base] >= 3 + 3 * only[1 - base]), None)
    if given is not None:
        doubt = f" Far more would be legal counted from {clear}." if clear == 1 - given else ""
        return given, f"moves count from {given}, as asked.{doubt}"
    if _is_own(table):
        return 0, "moves count from 0, as noughts writes them."
    if clear is not None:
        return clear, f"moves count from {clear}: otherwise far more would be illegal."
    signs = dict(_signs_of_base(pairs, hint))
    if len(signs) == 1:
        [(base, reason)] = signs.items()
        if only[base] >= only[1 - base]:
            return base, f"moves count from {base}: {reason}."
    raise FileError(
        "the file does not settle whether moves count from 0 or from 1. "
        "Give --move-base 0 or --move-base 1."
    )


def _signs_of_base(
    pairs: set[tuple[Board, tuple[Cells, Cells]]], hint: int | None
) -> Iterator[tuple[int, str]]:
    if hint is not None:
        yield hint, "the boards number their cells so"
    for base, reason in enumerate(["one of them is 0", "one of them is too high to count from 0"]):
        if any(_fits(board, by[base]) and not _fits(board, by[1 - base]) for board, by in pairs):
            yield base, reason


def _fits(board: Board, cells: Cells) -> bool:
    return all(0 <= cell < len(board) for cell in cells)


def _is_legal(board: Board, cells: Cells) -> bool:
    return bool(cells) and _fits(board, cells) and all(board[cell] == EMPTY for cell in cells)


def _is_own(table: Table) -> bool:
    return any(own <= set(table.header) for own in (_OWN_EXPORT, _OWN_POSITIONS))


def _named_columns(table: Table, taken: set[int], game: Game) -> Columns | None:
    header = ["" if column in taken else name for column, name in enumerate(table.header)]
    if _OWN_EXPORT.issubset(table.header):  # accuracy is taken over all candidates
        return (header.index("candidates"),)
    rows, columns = names.find(header, {"row"}), names.find(header, {"col", "column"})
    masks = [
        group
        for stem, group in names.cell_groups(header, game).items()
        if not re.search("legal|valid|available", stem)
    ]
    surest, likely, possible = ([(c,) for c in names.find(header, each)] for each in names.MOVE)
    likely += [
        (column,)
        for column, name in enumerate(header)
        if re.fullmatch(r"(?!legal|valid|last|prev|n|optimal|best).+(move|action)", names.key(name))
        and names.key(name) not in names.PLAYER
    ]
    pairs = [(rows[0], columns[0])] if rows and columns else []
    for choices in (surest, likely, pairs + masks, possible):
        if len(choices) > 1:
            raise FileError(
                f"the move could be in {table.label(choices[0])} or in {table.label(choices[1])}. "
                'Name the right one "move", or remove the other.'
            )
        if choices:
            return choices[0]
    return None


def _unnamed_columns(table: Table, played: Played, taken: set[int], game: Game) -> Columns:
    """With no name to go by, the one column or mask that reads as moves."""
    spare = [
        column
        for column in range(table.width)
        if column not in taken and not _is_row_number(table.rows, column)
    ]
    bits = {c for c in spare if all(sign(row[c]) in _BITS and row[c].strip() for row, _ in played)}
    runs = (tuple(range(start, start + game.size)) for start in sorted(bits))
    choices = [run for run in runs if bits.issuperset(run)]
    filled = [c for c in spare if any(row[c].strip() for row, _ in played)]
    choices = choices or [(column,) for column in filled]
    # A lone nameless column is the move however badly it plays, unless it looks like results.
    if len(choices) == 1 and not table.header:
        values = {sign(row[c]) for row, _ in played for c in choices[0]}
        if len(choices[0]) > 1 or len(played) < 5 or not values <= {"-1", "0", "1"}:
            return choices[0]
    likely = [each for each in choices if _is_mostly_legal(table, each, played, game)]
    if len(likely) == 1:
        return likely[0]
    doubt = "found no column of moves"
    if likely:
        doubt = f"the move could be in {table.label(likely[0])} or in {table.label(likely[1])}"
    raise FileError(f'{doubt}. In a header, name one "move".')


def _is_row_number(rows: list[Row], column: int) -> bool:
    numbers = [sign(row[column]) for row in rows[:50] if not row.is_blank]
    if len(numbers) < 4 or not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return False
    return all(int(after) == int(before) + 1 for before, after in pairwise(numbers))


def _is_mostly_legal(table: Table, columns: Columns, played: Played, game: Game) -> bool:
    sample = played[:: len(played) // 500 + 1]
    moves = [(_move(tuple(row[c] for c in columns), game), board) for row, board in sample]
    made = [(move, board) for move, board in moves if move != Move()]
    legal = (sum(_is_legal(board, move.by_base[base]) for move, board in made) for base in (0, 1))
    return max(legal) > 0.75 * len(made)


def _parse(table: Table, columns: Columns, played: Played, game: Game) -> list[Move]:
    fields = [tuple(row[column] for column in columns) for row, _ in played]
    if len(columns) == 1 and not _is_own(table):
        texts = {plain(text).strip() for [text] in set(fields)}
        with_commas = [text for text in texts if "," in text]
        if len(with_commas) > 1 and all(re.fullmatch(r"-?\d+,0+", text) for text in with_commas):
            fields = [(text.replace(",", "."),) for [text] in fields]  # decimal commas
        elif _could_be_coordinates(texts, game):
            raise FileError(
                f"every move in {table.label(columns)} is a pair of small numbers, which could be "
                'two tied cells or a row and a column. Use columns "row" and "col", or a mask.'
            )
    return [_move(each, game) for each in fields]


def _could_be_coordinates(texts: set[str], game: Game) -> bool:
    lists = [numbers for text in texts if (numbers := _numbers(text))]
    reach = max(game.rows, game.columns)
    pairs = sum(len(numbers) == 2 and max(numbers) <= reach for numbers in lists)
    return bool(lists) and pairs > 0.75 * len(lists)


@lru_cache(maxsize=4096)
def _move(fields: tuple[str, ...], game: Game) -> Move:
    if len(fields) == 1:
        return _listed_move(fields[0], game)
    if len(fields) == game.size:
        return _masked_move(fields) or Move(unreadable=" ".join(fields))
    if not any(map(sign, fields)):
        return Move()
    match _numbers(" ".join(map(sign, fields))):
        case [row, column]:
            return Move((_cell_at(row, column, game), _cell_at(row - 1, column - 1, game)))
    return Move(unreadable=" ".join(fields))


def _cell_at(row: int, column: int, game: Game) -> Cells:
    on_board = 0 <= row < game.rows and 0 <= column < game.columns
    return (row * game.columns + column if on_board else -1,)


def _listed_move(field: str, game: Game) -> Move:
    text = plain(field).strip()
    if text in NOTHING or text in ("-", "[]"):
        return Move()
    items = list(text) if text.isdecimal() else list_items(text)
    if len(items) == game.size and (mask := _masked_move(items)):
        return mask
    if numbers := _numbers(text):
        cells = tuple(dict.fromkeys(numbers))
        return Move((cells, tuple(cell - 1 for cell in cells)))
    return Move(unreadable=field.strip())


def _masked_move(fields: Sequence[str]) -> Move | None:
    signs = [sign(field) for field in fields]
    if not _BITS.keys() >= set(signs):
        return None
    cells = tuple(cell for cell, bit in enumerate(signs) if _BITS[bit])
    return Move((cells, cells))


def _numbers(text: str) -> list[int] | None:
    signs = [sign(item) for item in re.findall(r"[^\s,;|/\[\](){}]+", text)]
    whole = all(re.fullmatch(r"-?[0-9]{1,9}", each) for each in signs)
    return [int(each) for each in signs] if whole else None


def describe(moves: list[Move]) -> Iterator[str]:
    """Notes on the moves that name no cell."""
    if missing := moves.count(Move()):
        yield f"found no move on {counted(missing, 'board')}."
    if unreadable := [move.unreadable for move in moves if move.unreadable]:
        example = quoted(unreadable[0])
        yield f"found no cell number in {counted(len(unreadable), 'move')}, such as {example}."
