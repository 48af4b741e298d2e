"""Which columns hold the move beside each board, and in what form."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from scenarios.board import EMPTY
from scenarios.files import moves, names
from scenarios.files.board_columns import Fit
from scenarios.files.boards import Boards, Position, WrittenBoard
from scenarios.files.moves import Move, list_units, listed_move, single_move, valued_move
from scenarios.files.notation import Notation, lead, reachable, swapped
from scenarios.files.readings import Entry, Trial
from scenarios.files.rows import Columns, FileError, Sheet, runs, sampled
from scenarios.files.signs import plain, sign
from scenarios.game import Game

Played = list[tuple[Position, Move]]

_GIVING_UP = {"", "-1", "resign", "pass"}
_RESULTS = {"-1", "0", "1"}
_VALUES = "values; the move is the legal one with the highest"


def find_moves(
    sheet: Sheet, boards: Boards, given: Columns, player: Columns
) -> tuple[Columns, Played, str]:
    """The moves' columns, the move on each board, and an account of their form."""
    taken = {*boards.fit.columns, boards.mover_column, *player, *names.own_columns(sheet.header)}
    spare = [column for column in range(sheet.width) if column not in taken]
    columns = given or _search(sheet, boards, spare)
    if not given and len(columns) <= 2:
        columns += _value_column(sheet, boards.positions, columns, spare)
    sheet.require_short(columns)
    return columns, *_parse(sheet, boards.fit, boards.positions, columns)


def _parse(
    sheet: Sheet, fit: Fit, positions: Sequence[Position], columns: Columns
) -> tuple[Played, str]:
    """The moves in these columns, in the form that their number and contents show."""
    game = fit.notation.game

    def parsed(columns: Columns, parse: Callable[[tuple[str, ...]], Move]) -> Played:
        parse = cache(parse)
        return [(position, parse(position.row.at(columns))) for position in positions]

    if fit.leads_to(columns):
        return [_to_next(each, columns, fit.notation) for each in positions], "the next board"
    if len(columns) in (1, *list_units(game)) and _holds_values(positions, columns, game):
        return parsed(columns, lambda fields: valued_move(fields, game)), _VALUES
    if len(columns) == 1:
        comma = "." if _has_decimal_commas(sheet, positions, columns, game) else ","
        played = parsed(columns, lambda fields: listed_move([fields[0].replace(",", comma)], game))
        return played, "a move on each row, or tied moves"
    if len(columns) > 3:
        return parsed(columns, lambda fields: listed_move(fields, game)), "a mask"
    if not game.has_straight_lines and names.find(sheet.header, {"layer", "level", "plane", "z"}):
        raise FileError("a move cannot be given by its layer. Give the number of its cell.")
    if len(columns) == 2 and _is_row_and_column(sheet, positions, columns, game):
        return parsed(columns, single_move), "a row and a column"
    states = defaultdict(list)
    for position, action in parsed(columns[:-1], single_move):
        states[position.board, position.player].append((position, action))
    played = [
        (rows[0][0], moves.with_values([(action, each.row[columns[-1]]) for each, action in rows]))
        for rows in states.values()
    ]
    return played, f"a row for each action, with {_VALUES}"


def _to_next(position: Position, columns: Columns, notation: Notation) -> tuple[Position, Move]:
    """The one cell that has gained a mark. On a level board, that mark shows whose turn it was."""
    (before, starter, _), fields = position.board, position.row.at(columns)
    after, text = notation.board_in(fields) or "", " ".join(fields).strip()
    changed = [cell for cell, mark in enumerate(after) if mark != before[cell]]
    if len(changed) == 1 and (mark := after[changed[0]]) != EMPTY:
        starter = starter or mark
        if mark == (swapped(starter) if lead(before) else starter):
            board = position.board._replace(starter=starter)
            return position._replace(board=board), Move((changed[0],), unit="cells")
    return position, Move() if after == before or not sign(text) else Move(unreadable=text)


def named_moves(sheet: Sheet, spare: Sequence[int], game: Game) -> list[Columns]:
    """The spare columns that have the surest kind of name for a move."""
    header = [name if column in spare else "" for column, name in enumerate(sheet.header)]

    def named(*kinds: set[str] | re.Pattern[str]) -> list[Columns]:
        found = {column for kind in kinds for column in names.find(header, kind)}
        return [(column,) for column in sorted(found - {*names.find(header, names.MOVER)})]

    rows, columns = named({"row"}), named({"col", "column"})
    several = [rows[0] + columns[0]] if rows and columns else columns if game.gravity else []
    for size in list_units(game):
        groups = names.cell_groups(header, size).items()
        several += [group for stem, group in groups if not names.OTHER_MOVES.search(stem)]
    likely = named(names.LIKELY_MOVE, names.SOMEONES_MOVE)
    return named({"move"}) or likely or several or named(names.POSSIBLE_MOVE)


def _search(sheet: Sheet, boards: Boards, spare: list[int]) -> Columns:
    """The columns that are named as the move or, failing that, the only ones that read as moves."""
    choices = named_moves(sheet, spare, boards.fit.notation.game)
    choices = choices or _by_contents(sheet, boards, spare)
    if len(choices) == 1 and choices[0][0] in names.find(sheet.header, names.ANSWER_KEY):
        choices += _players(sheet, boards, spare)
    if not choices:
        key = names.find(sheet.header, names.OWN_KEY)
        aside = f"{sheet.label((key[0],))} is the answer key, and " if key else ""
        raise FileError(f"{aside}found no column of moves. Give --move-column, or --reply-column.")
    if len(choices) == 1:
        return choices[0]
    after = [columns[0] + 1 for columns in choices]
    if all(c in spare and (c,) not in choices for c in after) and after[1] - after[0] == 2:
        raise FileError(
            "several columns hold cells, each followed by a value. If they are a Q-table, rewrite "
            "it with a row for each: state,action,q. If one column is the move, name it move."
        )
    labels = " or in ".join(map(sheet.label, choices[:4]))
    raise FileError(f"the move could be in {labels}. Give --move-column.")


def _players(sheet: Sheet, boards: Boards, spare: list[int]) -> list[Columns]:
    """Beside what may be an answer key, the columns that may be a player's, however bad."""
    header = sheet.header
    excluded = names.find(header, names.ANSWER_KEY) + names.find(header, names.REMARK)
    others = [column for column in spare if column not in excluded]
    # Among our other columns, the key can only be our own under another name.
    is_ours = names.own_columns(header) and not names.find(header, names.OWN_KEY)
    return [
        (column,)
        for column in others
        if is_ours
        or column in names.find(header, names.ANSWER)
        or {sign(row[column]) for row, *_ in boards.positions} <= _GIVING_UP
    ] or [each for each in _by_contents(sheet, boards, others) if not boards.fit.leads_to(each)]


def _by_contents(sheet: Sheet, boards: Boards, spare: list[int]) -> list[Columns]:
    """The widest runs of columns whose moves are mostly legal or, failing that, all taken."""
    fit, game, sample = boards.fit, boards.fit.notation.game, sampled(boards.positions)
    others = names.find(sheet.header, names.OTHER_MOVES) + names.find(sheet.header, names.MOVER)
    spare = [c for c in spare if c not in others and not sheet.counts_rows(c, least=4)]
    filled: list[Columns] = [
        (c,) for c in spare if any(row[c].strip() for row, *_ in boards.positions)
    ]
    if not sheet.header and len(filled) in (1, 2):
        are_results = len(sample) >= 5 and {sign(r[filled[0][0]]) for r, *_ in sample} <= _RESULTS
        is_table = _value_column(sheet, boards.positions, filled[0], list(filled[-1]))
        if is_table or (len(filled) == 1 and not are_results):
            return filled[:1]  # however badly it plays
    lengths = [1, len(fit.columns), *list_units(game), 1 if sheet.header else 2]
    numeric = [(c,) for (c,) in filled if any(re.search(r"\d", row[c]) for row, *_ in sample)]
    trials = {}
    for run in (run for run in runs(sheet.width, lengths) if {*run} <= {*spare}):
        with suppress(FileError):
            played, form = _parse(sheet, fit, sample, run)
            entries = Counter(Entry(each.board, (move,)) for each, move in played if move != Move())
            # Any numbers pass for values, so a run of them must be all that is left of the row.
            is_rest = not sheet.header and form == _VALUES and all(c in run for (c,) in numeric)
            is_arbitrary = len(run) > 1 and _VALUES in form and not is_rest
            found = [] if is_arbitrary else Trial.of_numberings(entries, game)
            trials[run] = [] if any(map(_lists_legal_moves, found)) else found
    likely = [run for run in trials if fit.leads_to(run)][:1]
    likely = likely or [run for run in trials if any(trial.fits for trial in trials[run])]
    likely = likely or [run for run in trials if any(each.is_all_taken() for each in trials[run])]
    return [run for run in likely if not any({*run} < {*other} for other in likely)]


def _lists_legal_moves(trial: Trial) -> bool:
    return all({*each.cells} == {*each.board.legal_moves} for [each] in trial.choices.values())


def _holds_values(positions: Sequence[Position], columns: Columns, game: Game) -> bool:
    """Whether the columns give values by cell, and not a mask, tied cells or another board."""
    sample = {row.at(columns) for row, *_ in sampled(positions)}
    parsed = [valued_move(fields, game) for fields in sample]
    if sum(bool(move.values) - bool(move.unreadable) for move in parsed) <= 0:
        return False
    usual = Notation(game)
    for row, *_ in positions:  # every row, since most of a table may be untrained zeros
        move = valued_move(row.at(columns), game)
        values = set(move.values or ())
        are_cells = len(values) == len(move.actions) and values <= set(range(game.size + 1))
        is_telling = not (values <= {0, 1} or are_cells)
        is_map = values and not move.unit
        if is_map or (is_telling and not reachable(usual.board_in(row.at(columns)), game)):
            return True
    return False


def _value_column(
    sheet: Sheet, positions: Sequence[Position], action: Columns, spare: list[int]
) -> Columns:
    """The column of values, if the rows are a table with one for each state and action.

    A log may also have a value on each row, but it repeats a state's action, or seldom has two.
    """
    others = [column for column in spare if column not in action]
    named = names.find(sheet.header, names.Q_VALUE) or names.find(sheet.header, names.VALUE)
    choices = [column for column in others if column in named or not sheet.header]
    if len(choices) != 1:
        return ()
    value, name = choices[0], names.key(sheet.name(choices[0]))
    tables = defaultdict[tuple[WrittenBoard, str | None], dict[Move, float | None]](dict)
    for row, board, player in positions:
        tables[board, player][single_move(row.at(action))] = moves.real_number(row[value])
    values = [set(table.values()) - {None} for table in tables.values()]
    if sum(map(len, tables.values())) < len(positions) or not any(values):
        return ()
    is_varied, is_dense = max(map(len, values)) > 1, len(positions) >= 1.5 * len(tables)
    is_move, is_outcome = names.key(sheet.name(action[0])) == "move", name in names.OUTCOME
    if name in names.Q_VALUE:
        return (value,) if is_varied or not is_move else ()
    if not (is_move or is_outcome):
        is_alone = sheet.header and len(others) == 1 and len(positions) > len(tables)
        return (value,) if is_dense or is_alone else ()
    if is_varied and is_dense and not (is_move and is_outcome):
        log = ",".join(map(sheet.name, action))
        raise FileError(
            f"the rows could be a log of moves or a Q-table. Give --move-column {log} for a log, "
            f"or --move-column {log},{sheet.name(value)} for a table."
        )
    return ()


def _is_row_and_column(
    sheet: Sheet, positions: Sequence[Position], columns: Columns, game: Game
) -> bool:
    """Whether two columns place a cell. If not, they are an action and its value."""
    second = names.key(sheet.name(columns[1]))
    if second in {"col", "column"} | names.VALUE:
        return second in ("col", "column")
    texts = [" ".join(map(sign, row.at(columns))) for row, *_ in sampled(positions)]
    return _are_places(texts, game)


def _are_places(texts: Iterable[str], game: Game) -> bool:
    """Whether most of the texts that hold whole numbers could be a row and a column."""
    lists = [moves.whole_numbers(text) or [] for text in texts if re.search(r"\d", text)]
    return sum(moves.could_be_place(numbers, game) for numbers in lists) > 0.75 * len(lists)


def _has_decimal_commas(
    sheet: Sheet, positions: Sequence[Position], columns: Columns, game: Game
) -> bool:
    """`2,0` may be a decimal, two tied cells, or a row and a column."""
    texts = {plain(text).strip() for text in {row[columns[0]] for row, *_ in positions}}
    with_commas = [text for text in texts if "," in text]
    if len(with_commas) > 1 and all(re.fullmatch(r"-?\d+,0+", text) for text in with_commas):
        return True
    is_ours = names.is_export(sheet.header) or names.key(sheet.name(columns[0])) in names.OWN_KEY
    if _are_places(texts, game) and not is_ours:
        raise FileError(
            f"every move in {sheet.label(columns)} is a few small numbers, which could "
            'be tied cells or a row and a column. Use columns "row" and "col", or a mask.'
        )
    return False
