"""Works out a sheet's layout. Each choice is the user's, or is accounted for, or is refused."""

import re
from dataclasses import replace

from scenarios.files import names
from scenarios.files.guessing.columns import find_board, no_board
from scenarios.files.guessing.fits import Fit
from scenarios.files.guessing.flags import columns_named
from scenarios.files.guessing.games import find_games
from scenarios.files.guessing.marks import settle_marks
from scenarios.files.guessing.move_base import settle_base
from scenarios.files.guessing.mover import settle_mover
from scenarios.files.guessing.moves import find_moves
from scenarios.files.layout import BoardLayout, Layout, Overrides
from scenarios.files.notation import Notation
from scenarios.files.reading.boards import read_boards
from scenarios.files.rows import Columns, FileError, Row, Sheet
from scenarios.game import Game


def work_out_layout(
    sheet: Sheet, notation: Notation, overrides: Overrides, with_moves: bool
) -> Layout:
    game = notation.game
    if all(row.is_blank for row in sheet.rows):
        raise FileError("the file has no rows below its header.")
    _require_game(sheet, game)
    board_columns = columns_named(sheet, "--board-column", overrides.board_column, game)
    move_columns = columns_named(sheet, "--move-column", overrides.move_column, game)
    if not set(board_columns).isdisjoint(move_columns):
        raise FileError("--board-column and --move-column name the same column.")
    fit = find_board(sheet, notation, board_columns, move_columns)
    if not board_columns and (fit is None or not fit.is_convincing):
        games = find_games(sheet, game, move_columns, overrides, with_moves)
        if games:
            return games
    if fit is None:
        raise no_board(sheet, game)
    return _layout_of_boards(sheet, fit, move_columns, overrides, with_moves)


def _layout_of_boards(
    sheet: Sheet, fit: Fit, move_columns: Columns, overrides: Overrides, with_moves: bool
) -> Layout:
    account = {"--board-column": fit.label(sheet)}
    boards = BoardLayout(fit.columns, fit.notation)
    distinct = _without_repeats(sheet, fit.columns)
    boards, account["--marks"] = settle_marks(distinct, boards, overrides.marks is not None)
    boards, account["--mover"] = settle_mover(distinct, boards, overrides.mover, move_columns)
    moves = None
    if with_moves:
        positions, _ = read_boards(sheet, boards)
        moves, account["--move-column"] = find_moves(sheet, positions, boards, move_columns)
        moves, account["--move-base"] = settle_base(sheet, positions, boards, moves, overrides)
    return Layout(boards, moves, {flag: choice for flag, choice in account.items() if choice})


def _without_repeats(sheet: Sheet, board: Columns) -> Sheet:
    """The first row for each board and side to move. A long log has few that differ."""
    players = names.find(sheet.header, names.PLAYER) if sheet.header else range(sheet.width)
    columns = (*board, *players)
    firsts: dict[tuple[str, ...], Row] = {}
    for row in sheet.rows:
        firsts.setdefault(row.at(columns), row)
    return replace(sheet, rows=list(firsts.values()))


def _require_game(sheet: Sheet, game: Game) -> None:
    """Refuse a sheet that says it is of another game, as an export does."""
    for column in names.find(sheet.header, {"game"}):
        stated = {row[column]: row for row in reversed(sheet.rows)}
        if all(re.fullmatch(r"\d\d?,\d\d?,\d\d?|", text) for text in stated):
            for text, row in stated.items():
                if text not in ("", str(game)):
                    cause = f"the board is of game {text}, not {game}. Give --game {text}."
                    raise FileError(cause, row)
