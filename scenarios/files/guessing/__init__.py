"""Works out a sheet's layout. Each choice is the user's, or is accounted for, or is refused."""

import re
from dataclasses import replace

from scenarios.files import names
from scenarios.files.guessing.columns import find_board, no_board
from scenarios.files.guessing.fits import Fit
from scenarios.files.guessing.flags import GivenColumns, given_columns
from scenarios.files.guessing.games import find_games
from scenarios.files.guessing.marks import settle_marks
from scenarios.files.guessing.move_base import settle_base
from scenarios.files.guessing.mover import settle_mover
from scenarios.files.guessing.moves import find_moves
from scenarios.files.layout import BoardLayout, Layout, Overrides
from scenarios.files.notation import Notation
from scenarios.files.reading.boards import read_boards
from scenarios.files.rows import Columns, FileError, Row, Sheet
from scenarios.game import NAMED_GAMES, Game

MAX_PLAYERS = 1000

_GAME = re.compile(rf"(\d\d?,\d\d?,\d\d?|{'|'.join(NAMED_GAMES)}|.+\.toml)(,misere)?|")


def work_out_layout(
    sheet: Sheet, notation: Notation, overrides: Overrides, with_moves: bool
) -> Layout:
    game = notation.game
    if all(row.is_blank for row in sheet.rows):
        raise FileError("the file has no rows below its header.")
    _require_game(sheet, game)
    given = given_columns(sheet, overrides, game)
    sheet.require_short(given.move)
    if any(len({row[column] for row in sheet.rows}) > MAX_PLAYERS for column in given.player):
        raise FileError(f"--player-column names more than the limit of {MAX_PLAYERS:,} players.")
    fit = find_board(sheet, notation, given.board, given.move + given.player + given.reply)
    layout = None
    if not (given.board or given.reply or (fit and fit.is_convincing)):
        layout = find_games(sheet, game, given.move, given.player, overrides, with_moves)
    if layout is None:
        if fit is None:
            raise no_board(sheet, game)
        layout = _layout_of_boards(sheet, fit, given, overrides, with_moves)
    asked = {"--player-column": given.player, "--reply-column": given.reply}
    account = {flag: sheet.label(columns) for flag, columns in asked.items() if columns}
    return replace(layout, account={**layout.account, **account})


def _layout_of_boards(
    sheet: Sheet, fit: Fit, given: GivenColumns, overrides: Overrides, with_moves: bool
) -> Layout:
    if len(given.player) > 1 or len(given.reply) > 1:
        raise FileError("beside a board, --player-column and --reply-column take one column each.")
    account = {"--board-column": fit.label(sheet)}
    boards = BoardLayout(
        fit.columns,
        fit.notation,
        player_column=given.player[0] if given.player else None,
        skip_impossible=overrides.skip_impossible,
    )
    move_columns = given.move or given.reply or fit.next_columns
    distinct = _without_repeats(sheet, fit.columns)
    boards, account["--marks"] = settle_marks(distinct, boards, overrides.marks is not None)
    boards, account["--mover"] = settle_mover(distinct, boards, overrides.mover, move_columns)
    moves = None
    if with_moves and not given.reply:
        positions, _ = read_boards(sheet, boards)
        moves, account["--move-column"] = find_moves(sheet, positions, boards, move_columns)
        moves, account["--move-base"] = settle_base(sheet, positions, boards, moves, overrides)
    account = {flag: choice for flag, choice in account.items() if choice}
    return Layout(boards, moves, account, given.reply[0] if given.reply else None)


def _without_repeats(sheet: Sheet, board: Columns) -> Sheet:
    """The first row for each board and side to move. A long log has few that differ."""
    players = names.find(sheet.header, names.PLAYER) if sheet.header else range(sheet.width)
    columns = (*board, *players)
    firsts: dict[tuple[str, ...], Row] = {}
    for row in sheet.rows:
        firsts.setdefault(row.at(columns), row)
    return replace(sheet, rows=list(firsts.values()))


def _unnamed(game: str) -> str:
    return re.sub(r".+\.toml", "FILE.toml", game)


def _require_game(sheet: Sheet, game: Game) -> None:
    """Refuse a sheet that says it is of another game, as an export does."""
    for column in names.find(sheet.header, {"game"}):
        stated = {row[column]: row for row in reversed(sheet.rows)}
        if all(map(_GAME.fullmatch, stated)):
            for text, row in stated.items():
                # A game's file may have been renamed.
                if _unnamed(text) not in ("", _unnamed(str(game))):
                    cause = f"the board is of game {text}, not {game}. Give --game {text}."
                    raise FileError(cause, row)
