"""From a file or a data frame to records: each a board, with the move that was made on it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scenarios.board import Board
from scenarios.errors import InputError, counted
from scenarios.files import names, readings
from scenarios.files.board_columns import find_board, with_marks_settled
from scenarios.files.boards import Boards
from scenarios.files.flags import FileFlags
from scenarios.files.games import find_games
from scenarios.files.move_columns import find_moves
from scenarios.files.moves import Move, whole_numbers
from scenarios.files.notation import Marks, Notation
from scenarios.files.readings import Entry, Item, Layout, Trial
from scenarios.files.rows import Columns, FileError, Sheet, quoted, sampled
from scenarios.files.sheets import read_sheet
from scenarios.files.signs import sign
from scenarios.game import NAMED_GAMES, STANDARD, Game
from scenarios.oracle import Unsettled, is_solvable, label
from scenarios.search import BUDGET

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_PLAYERS = 1000
_OWN_LINES = r"[^/\\]+\.toml|lines-[0-9a-f]{8}"
_GAME = re.compile(rf"(\d\d?,\d\d?,\d\d?|{'|'.join(NAMED_GAMES)}|{_OWN_LINES})(,gravity|,misere)*")

ReplyParser = Callable[[str, Game], int | None]  # gives the cell, or the column from 1, if any


class Record(NamedTuple):
    """A playable board from a file, with the move or the reply that was recorded for it."""

    board: Board
    moves: tuple[int, ...]  # tied cells, from 0; maybe occupied or off the board; or none
    unreadable: str | None  # the text of a move that is no cell at all
    player: str | None  # if the file has several: a name, or in games x or o
    reply: str | None  # a language model's raw text
    prompt: str | None  # what that replied to, if the file says


class Contents(NamedTuple):
    """What a file holds, and how it was understood."""

    game: Game
    records: list[Record]  # in the file's order, with repeats
    notes: list[str]  # for the user to check: the layout, then what was skipped or merged


def read_file(
    source: "Path | DataFrame",
    game: Game | None,
    flags: FileFlags,
    budget: int = BUDGET,
    *,
    with_moves: bool = True,
    parse_reply: ReplyParser | None = None,
) -> Contents:
    """With no `game`, it is the one that the file names, or else the standard game."""
    name = source if isinstance(source, Path) else "DataFrame"
    marks = None if flags.marks is None else Marks.parse(flags.marks)
    try:
        sheet = read_sheet(source, Notation(game or STANDARD, marks), bool(flags.reply_column))
        if all(row.is_blank for row in sheet.rows):
            raise FileError("the file has no rows below its header.")
        game = _stated_game(sheet, game)
        flags = _completed(flags, sheet, game, with_moves)
        given = _given_columns(sheet, flags, game)
        layout = _layout(sheet, Notation(game, marks), flags, given, with_moves, parse_reply)
        _require_own_values(sheet, layout, budget)
        trials = left = readings.trials_of(layout, flags)
        if not (given.reply or names.is_export(sheet.header)):
            left = readings.allowed(trials, layout, flags)
        trial = readings.choose(left, layout, budget if with_moves else None)
    except FileError as error:
        raise InputError(f"{name}{error}") from None
    prompt = names.find(sheet.header, {"prompt"})
    records = []
    for entry, rows, players in layout.items:
        turns = zip(trial.choices[entry], entry.moves, cycle(rows), cycle(players), strict=False)
        for (board, cells, *_), move, row, player in turns:
            texts = (row[columns[0]] if columns else None for columns in (given.reply, prompt))
            records.append(Record(board, cells, move.unreadable, player, *texts))
    notes = [_account(sheet, layout, trial, trials), *sheet.notes, *_remarks(records, trial)]
    for column in names.find(sheet.header, names.PLAYER) if with_moves and not given.player else ():
        if len({row[column].strip() for row in sheet.rows} - {""}) > 1:
            notes.append(f"if it names several players, give --player-column {sheet.name(column)}.")
    return Contents(game, records, [f"{name}: {note}" for note in notes])


class _Given(NamedTuple):
    """The columns of `--board-column` and the like. Those of a flag that is not given are empty."""

    board: Columns
    move: Columns
    player: Columns
    reply: Columns


def _stated_game(sheet: Sheet, given: Game | None) -> Game:
    """The game that the column `game` names, which must be the given one. It may number games."""
    columns = names.find(sheet.header, {"game"})
    stated = {row[column].strip() for column in columns for row in sheet.rows} - {""}
    if not stated or not all(map(_GAME.fullmatch, stated)):
        return given or STANDARD
    text, *others = sorted(stated)
    if others:
        raise FileError(f"the file holds both {quoted(text)} and {quoted(others[0])}. Split it.")
    if given and not given.has_straight_lines and re.match(_OWN_LINES, text):
        is_same = given.misere == text.endswith(",misere")  # a game's file may have been renamed
    else:
        try:
            game = Game.parse(text)
        except InputError:
            raise FileError(f"the boards are of {quoted(text)}. Give it with --game.") from None
        given, is_same = given or game, given in (None, game)
    if not is_same:
        raise FileError(f"the boards are of game {text}, not {given}. Give --game {text}.")
    return given


def _require_own_values(sheet: Sheet, layout: Layout, budget: int) -> None:
    """Refuse the columns of `noughts positions` if a sample shows them to be another game's."""
    own = {names.key(sheet.name(column)): column for column in names.own_columns(sheet.header)}
    game = layout.items[0].entry.start.game
    if not own.keys() & {"optimalmoves", "class"} or (len(own) == 1 and game.gravity):
        return
    sample, wrong = sampled(layout.items, 200 if is_solvable(game) else 10), []
    for entry, [row, *_], _ in sample:
        stated = {name: {*(whole_numbers(sign(row[c])) or ())} for name, c in own.items()}
        board = entry.start.read()
        assert board is not None
        with suppress(Unsettled):
            values = label(board, budget).move_values(board)
            best = max(values.values())
            keys = [{cell + base for cell in values if values[cell] == best} for base in (0, 1)]
            is_key = any(stated.get("optimalmoves", set()) <= key for key in keys)
            wrong += [] if is_key and stated.get("value", set()) <= {best} else [row]
    # A lone `optimal_moves` may be another program's, which counts from 1 or has some errors.
    if len(wrong) > (len(sample) / 2 if len(own) == 1 else 0):
        cause = f"the values are not those of game {game}, so the file is of another game."
        raise FileError(f"{cause} Give that with --game.", wrong[0])


def _completed(flags: FileFlags, sheet: Sheet, game: Game, with_moves: bool) -> FileFlags:
    """The flags, with what goes without saying for replies and for an export."""
    if flags.moves_are == "columns" and not game.gravity:
        raise InputError(f"--moves-are columns needs a game with gravity, and {game} has none.")
    if flags.reply_column:
        unit, base = ("columns", 1) if game.gravity else ("cells", 0)
        if flags.move_column or flags.move_base == 1 - base or flags.moves_are not in (None, unit):
            raise InputError(
                f"Replies are read as `llm` reads them, as {unit} from {base}, so --reply-column "
                "takes neither --move-column nor another numbering."
            )
        return replace(flags, moves_are=unit, move_base=base)
    if not (with_moves and names.is_export(sheet.header)) or flags.move_column:
        return flags
    engines = {row[sheet.header.index("engine")] for row in sheet.rows if not row.is_blank}
    weights = [row[c] for c in names.find(sheet.header, {"weights"}) for row in sheet.rows]
    if any(weights) or (len(engines) > 1 and flags.player_column != "engine"):
        raise FileError(
            "this is an export with several engines or with weights, which would be lost. Score "
            "it from a file, not a pipe, with all its columns and no flags for the layout."
        )
    base, mover = flags.move_base or 0, flags.mover or "x"
    return replace(flags, move_column="candidates", moves_are="cells", move_base=base, mover=mover)


def _given_columns(sheet: Sheet, flags: FileFlags, game: Game) -> _Given:
    given = _Given._make(
        names.flagged_columns(sheet, f"--{part}-column", getattr(flags, f"{part}_column"), game)
        for part in _Given._fields
    )
    if len(columns := sum(given, ())) > len(set(columns)):
        raise FileError("the flags name the same column twice.")
    if any(len({row[column] for row in sheet.rows}) > MAX_PLAYERS for column in given.player):
        raise FileError(f"--player-column names more than the limit of {MAX_PLAYERS:,} players.")
    sheet.require_short(given.move)
    return given


def _layout(
    sheet: Sheet,
    notation: Notation,
    flags: FileFlags,
    given: _Given,
    with_moves: bool,
    parse_reply: ReplyParser | None,
) -> Layout:
    """What the columns hold."""
    game = notation.game
    fit = find_board(sheet, notation, given.board, given.move + given.player + given.reply)
    fit = fit and with_marks_settled(sheet, fit)
    # Games may stand beside their last boards, or beside numbers that only look like boards.
    is_sure = fit and fit.is_mostly_possible and not all(b.is_finished for b in fit.possible)
    may_be_games = not (given.board or given.reply or is_sure or (fit and fit.notation.is_played))
    if may_be_games and (layout := find_games(sheet, game, given.move, given.player)):
        if flags.marks is not None or flags.mover is not None:
            raise FileError("the file holds games, so --marks and --mover do not apply.")
        return layout
    if fit is None:
        first = next(row for row in sheet.rows if not row.is_blank)
        raise FileError(
            f"found no board of game {game}, and no games: no column holds one in "
            f"{quoted(','.join(first.fields))} or below it, nor do the rows replay as games. "
            "--board-column says where a board is, --marks how it is written, and --game its size. "
            'Games with a move on each row need a column "game".',
            first,
        )
    if given.player[1:] or given.reply[1:]:
        raise FileError("beside a board, --player-column and --reply-column take one column each.")
    boards = Boards(sheet, fit, flags, given.move + given.reply, given.player)
    account = {"--game": str(game), "--board-column": fit.label(sheet), "--marks": boards.marks}
    if boards.mover_column is not None:
        account["--mover"] = sheet.label((boards.mover_column,))
    heading, played = "", [(position, Move()) for position in boards.positions]
    if given.reply and parse_reply:
        account["--reply-column"] = heading = sheet.label(given.reply)
        answers = [(each, parse_reply(each.row[given.reply[0]], game)) for each in boards.positions]
        played = [(each, Move(() if number is None else (number,))) for each, number in answers]
        if all(number is None for _, number in answers):
            raise FileError(
                f'no reply in {heading} has an answer that can be read, such as "Answer: 4" on its '
                "last line. Put the moves in a column of their own, and give --move-column."
            )
    elif with_moves:
        columns, played, form = find_moves(sheet, boards, given.move, given.player)
        heading = sheet.label(columns)
        account["--move-column"] = f"{heading}: {form}"
    items = [Item(Entry(board, (move,)), [row], [player]) for (row, board, player), move in played]
    return Layout(items, heading, account, boards.signs, boards.mover, boards.base)


def _account(sheet: Sheet, layout: Layout, trial: Trial, trials: list[Trial]) -> str:
    """The layout, and each part of the reading that was open."""
    mover, moves_are, base, unlisted = trial.reading
    parts = {
        "--mover": f"{layout.signs[mover]} moves where x and o have as many marks",
        "--moves-are": moves_are,
        "--move-base": f"moves count from {base}",
        "--unlisted": f"an unlisted cell is {'worth 0' if unlisted == '0' else 'never chosen'}",
    }
    tried = zip(parts, *(each.reading for each in trials), strict=True)
    lines = layout.account | {flag: parts[flag] for flag, *values in tried if len({*values}) > 1}
    heading = f"read as {sheet.form}, with this layout. Each flag overrides its line."
    return heading + "".join(f"\n  {flag:<15}  {choice}" for flag, choice in lines.items())


def _remarks(records: list[Record], trial: Trial) -> list[str]:
    """Notes on what was changed, merged or skipped, and on what may surprise in the figures."""
    swapped = cut_short = untrained = 0
    for (start, moves), choices in trial.choices.items():
        board, cells, *_ = choices[0]
        swapped += board.cells != start.cells
        cut_short += len(choices) < len(moves)
        untrained += bool(moves[0].values) and 1 < len(cells) == len(board.legal_moves)
    repeats = len(records) - len({(record.player, record.board) for record in records})
    notes = [
        (swapped, "board", "swapped the colours of {}, since o started."),
        (cut_short, "game", "cut {} short, at a bad move or at the end of play."),
        (untrained, "board", "the values are all ties on {}. Remove any that were never trained."),
        (trial.illegal, "move", "found {} illegal."),
        (repeats, "repeat", "merged {} of a board. Each board counts once, with its mean score."),
    ]
    return [note.format(counted(count, noun)) for count, noun, note in notes if count]
