"""Which columns hold the move, and in what form."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from scenarios.files import names
from scenarios.files.cells import BITS, plain, sign
from scenarios.files.guessing.fits import Fit, is_next
from scenarios.files.guessing.values import find_value_column, holds_values, value_columns
from scenarios.files.layout import BoardLayout, MoveForm, MoveLayout
from scenarios.files.moves import NO_MOVE, could_be_place, whole_numbers
from scenarios.files.reading.boards import Position
from scenarios.files.reading.moves import parse_moves
from scenarios.files.rows import Columns, FileError, Row, Sheet, runs, sampled
from scenarios.game import Game

_MOVE_OF_SOMEONE = re.compile(r"(?!legal|valid|last|prev|n|optimal|best).+(move|action)")


def find_moves(
    sheet: Sheet, positions: Sequence[Position], boards: BoardLayout, given: Columns
) -> tuple[MoveLayout, str]:
    """The layout of the moves, but for their base, and an account of it."""
    game = boards.notation.game
    taken = (*boards.columns, boards.mover_column, boards.player_column)
    spare = [column for column in range(sheet.width) if column not in taken]
    if not given and names.is_export(sheet.header):
        _require_one_plain_player(sheet, positions)
    columns = given or named_move_columns(sheet, spare, game)
    columns = columns or _unnamed_columns(sheet, positions, spare, game)
    if not columns:
        spans = [run for run in runs(sheet.width, [len(boards.columns)]) if set(spare) >= set(run)]
        columns = next((run for run in spans if _holds_next(positions, boards, run)), ())
    if not columns:
        raise FileError("found no column of moves. Give --move-column, or --reply-column.")
    sheet.require_short(columns)
    if _holds_next(positions, boards, columns):
        layout = MoveLayout(columns, MoveForm.NEXT_BOARD, notation=boards.notation)
    else:
        layout = _in_form(sheet, positions, columns, game)
    aside = ""
    if layout.form in (MoveForm.CELLS, MoveForm.ROW_AND_COLUMN) and not names.is_own(sheet.header):
        others = [column for column in spare if column not in columns]
        value = None if given else find_value_column(sheet, positions, columns, others)
        if value is not None:
            layout = MoveLayout((*columns, value), MoveForm.VALUE_ROWS)
        elif valued := value_columns(sheet, positions, others):
            listed = ",".join(sheet.name(c) or str(c + 1) for c in (*columns, valued[0]))
            aside = f"; each row is a decision, but for a Q-table give --move-column {listed}"
    if layout.form is MoveForm.CELLS and not names.is_own(sheet.header):
        layout = _with_commas_settled(sheet, positions, layout, game)
    return layout, f"{sheet.label(layout.columns)}: {layout.form.value}{aside}"


def _holds_next(positions: Sequence[Position], boards: BoardLayout, columns: Columns) -> bool:
    """Whether the columns hold each board after its move. On an empty board, so does a mask."""
    rows, notation = [position.row for position in sampled(positions)], boards.notation
    return (
        len(columns) == len(boards.columns)
        and is_next(rows, notation, boards.columns, columns)
        and not Fit.of(rows, columns, notation).is_mask
    )


def _require_one_plain_player(sheet: Sheet, positions: Sequence[Position]) -> None:
    """A record has no weights. The harness reads a whole export by itself."""
    engines = {(each.row[sheet.header.index("engine")], each.player) for each in positions}
    weights = tuple(names.find(sheet.header, {"weights"}))
    is_pooled = len(engines) > len({player for _, player in engines})
    if is_pooled or any(any(position.row.at(weights)) for position in positions):
        raise FileError(
            "this is an export with several engines or with weights, which would be lost. Score "
            "it from a file, not a pipe, with all its columns and no flags for the layout."
        )


def named_move_columns(sheet: Sheet, spare: list[int], game: Game) -> Columns:
    """The spare columns that are best named as a move, if any are."""
    header = [name if column in spare else "" for column, name in enumerate(sheet.header)]
    if names.is_export(sheet.header):  # accuracy is taken over all candidates
        return (sheet.header.index("candidates"),)
    surest, likely, possible = ([(c,) for c in names.find(header, each)] for each in names.MOVE)
    likely += [
        (column,)
        for column, name in enumerate(header)
        if _MOVE_OF_SOMEONE.fullmatch(names.key(name)) and names.key(name) not in names.PLAYER
    ]
    rows, columns = names.find(header, {"row"}), names.find(header, {"col", "column"})
    several: list[Columns] = [(rows[0], columns[0])] if rows and columns else []
    groups = names.cell_groups(header, game)
    several += [group for stem, group in groups.items() if not names.is_legal_moves(stem)]
    for choices in (surest, likely, several, possible):
        if len(choices) > 1:
            raise _ambiguous(sheet, choices)
        if choices:
            if rows and rows[0] in choices[0]:
                _require_flat(sheet, game)
            return choices[0]
    return ()


def _require_flat(sheet: Sheet, game: Game) -> None:
    """A game is a flat grid, which does not know how its rows are stacked."""
    if not game.has_straight_lines and names.find(sheet.header, {"layer", "level", "plane", "z"}):
        raise FileError("a move cannot be given by its layer. Give the number of its cell.")


def _unnamed_columns(
    sheet: Sheet, positions: Sequence[Position], spare: list[int], game: Game
) -> Columns:
    """With no name to go by, the one column, mask or set of values that reads as moves."""
    rows = [position.row for position in positions]
    spare = [
        column
        for column in spare
        if not is_row_number(sheet.rows, column) and not names.is_legal_moves(sheet.name(column))
    ]
    filled = [(column,) for column in spare if any(row[column].strip() for row in rows)]
    spans = [run for run in runs(sheet.width, [game.size]) if set(spare).issuperset(run)]
    bits = {column for column in spare if all(sign(row[column]) in BITS for row in rows)}
    masks = [run for run in spans if bits.issuperset(run)]
    choices = masks or filled
    if not sheet.header:
        if len(choices) == 1 and not _holds_results(rows, choices[0]):
            return choices[0]  # however badly it plays
        valued = [run for run in spans if not masks and holds_values(rows, run, game)]
        if len(valued) == 1:
            return valued[0]
    likely = [each for each in choices if _legal_share(positions, each) > 0.75]
    likely = [each for each in likely if not _lists_legal_moves(positions, each)] or likely
    likely = likely or [each for each in filled if holds_values(rows, each, game)]
    if not sheet.header and not masks:
        likely = _nameless_pairs(sheet, positions, [column for (column,) in filled], likely)
    if len(likely) > 1:
        raise _ambiguous(sheet, likely)
    return likely[0] if likely else ()


def _holds_results(rows: list[Row], columns: Columns) -> bool:
    signs = {sign(row[columns[0]]) for row in rows}
    return len(columns) == 1 and len(rows) >= 5 and signs <= {"-1", "0", "1"}


def _lists_legal_moves(positions: Sequence[Position], columns: Columns) -> bool:
    form = MoveForm.CELLS if len(columns) == 1 else MoveForm.MASK
    played = parse_moves(sampled(positions), MoveLayout(columns, form))
    return all(len(move.cells) == len(position.board.legal_moves) for position, move in played)


def _nameless_pairs(
    sheet: Sheet, positions: Sequence[Position], filled: list[int], likely: list[Columns]
) -> list[Columns]:
    """The likely columns, once two neighbours have been tried as one move."""
    if len(filled) == 2 and find_value_column(sheet, positions, (filled[0],), filled[1:]):
        return [(filled[0],)]
    pairs = [pair for pair in pairwise(filled) if _legal_share(positions, pair) == 1]
    return [*likely, *pairs] if len(positions) >= 3 else likely


def _ambiguous(sheet: Sheet, choices: Sequence[Columns]) -> FileError:
    first, second = map(sheet.label, choices[:2])
    return FileError(f"the move could be in {first} or in {second}. Give --move-column.")


def is_row_number(rows: list[Row], column: int, least: int = 4) -> bool:
    """Whether a column counts up over the first rows, of which there are at least `least`."""
    numbers = [sign(row[column]) for row in rows[:50] if not row.is_blank]
    if len(numbers) < least or not all(each.isdecimal() and len(each) < 10 for each in numbers):
        return False
    return all(int(after) == int(before) + 1 for before, after in pairwise(numbers))


def _legal_share(positions: Sequence[Position], columns: Columns) -> float:
    """The share of the columns' moves that are legal, in the base that suits them better."""
    form = {1: MoveForm.CELLS, 2: MoveForm.ROW_AND_COLUMN}.get(len(columns), MoveForm.MASK)
    shares = []
    for base in (0, 1):
        played = parse_moves(sampled(positions), MoveLayout(columns, form, base))
        made = [move.is_legal(position.board) for position, move in played if move != NO_MOVE]
        shares.append(sum(made) / max(len(made), 1))
    return max(shares)


def _in_form(
    sheet: Sheet, positions: Sequence[Position], columns: Columns, game: Game
) -> MoveLayout:
    rows = [position.row for position in positions]
    if len(columns) in (1, game.size):
        for group in names.cell_groups(sheet.header, game).values():
            if tuple(sorted(group)) == columns:  # a range, whose names give the cells' order
                columns = group
        if holds_values(rows, columns, game):
            return MoveLayout(columns, MoveForm.VALUES)
        return MoveLayout(columns, MoveForm.CELLS if len(columns) == 1 else MoveForm.MASK)
    if len(columns) in (2, 3):
        _require_flat(sheet, game)
    if len(columns) == 2 and _is_row_and_column(sheet, rows, columns, game):
        return MoveLayout(columns, MoveForm.ROW_AND_COLUMN)
    if len(columns) in (2, 3):
        return MoveLayout(columns, MoveForm.VALUE_ROWS)
    raise FileError(
        f"--move-column names {len(columns)} columns. Beside a board, a move is in one; in a row "
        f"and a column; in an action and its value; or in one for each of the {game.size} cells."
    )


def _is_row_and_column(sheet: Sheet, rows: list[Row], columns: Columns, game: Game) -> bool:
    """Whether two columns place a cell. If not, they are an action and its value."""
    second = names.key(sheet.name(columns[1]))
    if second in {"col", "column"} | names.Q_VALUE | names.VALUE:
        return second in ("col", "column")
    pairs = [whole_numbers(" ".join(map(sign, row.at(columns)))) or [] for row in sampled(rows)]
    return sum(could_be_place(p, game) and min(p) >= 0 for p in pairs) > 0.75 * len(pairs)


def _with_commas_settled(
    sheet: Sheet, positions: Sequence[Position], layout: MoveLayout, game: Game
) -> MoveLayout:
    """`2,0` may be a decimal, two tied cells, or a row and a column."""
    texts = {plain(text).strip() for text in {each.row[layout.columns[0]] for each in positions}}
    with_commas = [text for text in texts if "," in text]
    if len(with_commas) > 1 and all(re.fullmatch(r"-?\d+,0+", text) for text in with_commas):
        return replace(layout, decimal_commas=True)
    lists = [numbers for text in texts if (numbers := whole_numbers(text))]
    if sum(could_be_place(numbers, game) for numbers in lists) > 0.75 * len(lists):
        raise FileError(
            f"every move in {sheet.label(layout.columns)} is a few small numbers, which could "
            'be tied cells or a row and a column. Use columns "row" and "col", or a mask.'
        )
    return layout
