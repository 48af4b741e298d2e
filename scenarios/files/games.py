"""Which columns hold games, in a sheet that has no boards to move on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from scenarios.board import EMPTY
from scenarios.files import names
from scenarios.files.boards import WrittenBoard
from scenarios.files.move_columns import named_moves
from scenarios.files.moves import Move, could_be_place, game_moves, single_move
from scenarios.files.readings import Entry, Item, Layout, Trial
from scenarios.files.rows import Columns, FileError, Row, Sheet, sampled
from scenarios.game import Game

_LEADING_COLUMNS = 6  # with no header, a game's first move is in one of these
_TRAILING_COLUMNS = 8  # and its last possible one in one of these

_Games = list[tuple[list[Row], tuple[Move, ...]]]  # the rows of each game, and its moves


class _Replay:
    """What comes of playing some games, in the numbering that makes most of their moves legal."""

    def __init__(self, games: _Games, game: Game) -> None:
        entries = Counter(_entry(moves, game) for _, moves in sampled(games))
        trials = Trial.of_numberings(entries, game)
        best = max(trials, key=lambda trial: trial.total - 3 * trial.illegal)
        self.merit = best.total - 3 * best.illegal
        self.length = (best.total - best.illegal) / max(entries.total(), 1)  # legal moves in a game
        self.faults = best.illegal / max(entries.total(), 1)  # the share of games with a bad move
        self.is_whole = not best.strays and best.total == sum(len(e.moves) for e in entries)
        # Numbers that are tiny, in order, or in pairs are more likely marks, counts or places.
        lists = [[n for move in entry.moves for n in move.numbers(0, game)] for entry in entries]
        self.is_varied = (
            any(number > 2 for numbers in lists for number in numbers)
            and any(numbers != sorted(set(numbers)) for numbers in lists)
            and 2 * sum(could_be_place(numbers, game) for numbers in lists) <= len(lists)
        )


def find_games(sheet: Sheet, game: Game, given: Columns, players: Columns) -> Layout | None:
    """The layout, if the rows are the moves of games, or each row is a game."""
    if found := _move_by_move(sheet, game, given, players):
        (columns, games), form, sides = found, "a move on each row", 1
    elif columns := _game_columns(sheet, game, given):
        games, form, sides = _game_by_game(sheet.rows, columns, game), "a game on each row", 2
    else:
        return None
    sheet.require_short(columns)
    if players and len(players) != sides:
        raise FileError(
            "--player-column takes one column for a move on each row. For a game on each row it "
            "takes two: that of the first player, and that of the second."
        )
    items = []
    for rows, moves in games:
        named: list[str | None] = [row.player(column) for row in rows for column in players]
        items.append(Item(_entry(moves, game), rows, named or ["x", "o"]))
    account = {"--game": str(game), "--move-column": f"{sheet.label(columns)}: {form}; x starts"}
    # A game stays legal when all its cells are shifted, so no base can be taken on trust.
    return Layout(items, sheet.label(columns), account, {"x": "x", "o": "o"}, "x", None)


def _entry(moves: tuple[Move, ...], game: Game) -> Entry:
    return Entry(WrittenBoard(EMPTY * game.size, "x", game), moves)


def _move_by_move(
    sheet: Sheet, game: Game, given: Columns, players: Columns
) -> tuple[Columns, _Games] | None:
    """A column or two that hold a move, and the games, if the players take turns within each."""
    choices = [given] if given else named_moves(sheet, range(sheet.width), game)
    choices = choices or [(column,) for column in names.find(sheet.header, {"position", "square"})]
    if len(choices) != 1 or len(columns := choices[0]) > 2:
        return None
    sides = (names.find(sheet.header, names.MOVER | {"agent"}) or list(players))[:1]
    sides = [column for column in sides if not sheet.counts_rows(column, least=3)]
    for game_column in [*names.find(sheet.header, names.GAME), None]:
        by_game = defaultdict(list)
        for row in sheet.rows:
            if not row.is_blank:
                by_game["" if game_column is None else row[game_column].strip()].append(row)
        turns = [pair for rows in by_game.values() for pair in pairwise(rows)]
        repeats = sum(one[column] == other[column] for column in sides for one, other in turns)
        if len(turns) < max(len(by_game), 2) or 10 * repeats > len(turns):
            continue
        games = [(rs, tuple(single_move(row.at(columns)) for row in rs)) for rs in by_game.values()]
        replay = _Replay(games, game)
        # Any few moves replay as one game, so something else must show that they are one.
        is_one_game = replay.is_whole and (sides or _shows_turns(sheet, columns))
        is_varied = replay.is_varied or (len(columns) == 2 and replay.length >= 2)
        # Beside columns that may be boards in some other notation, they must be mostly legal.
        is_sure = given or sides or sheet.width <= len(columns) + 2 or replay.faults <= 0.2
        if is_varied and is_sure and (len(games) > 1 or is_one_game):
            return columns, games
    return None


def _shows_turns(sheet: Sheet, moves: Columns) -> bool:
    """Whether two players alternate in some column, or the rows say that they are of a game."""
    others = [column for column in range(sheet.width) if column not in moves]
    for column in others:
        fields = [row[column] for row in sheet.rows if not row.is_blank]
        if len(fields) > 3 and len(set(fields)) == 2 and fields[2:] == fields[:-2]:
            return True
    ids = names.find(sheet.header, names.GAME)
    return bool(ids) or all(sheet.counts_rows(column, least=2) for column in others)


def _game_by_game(rows: Sequence[Row], columns: Columns, game: Game) -> _Games:
    games = [([row], moves) for row in rows if (moves := game_moves(row.at(columns), game))]
    # Moves that count from 1 may be padded with 0, which is then never followed by another number.
    zero = Move((0,))
    after_zero = {after for _, moves in games for move, after in pairwise(moves) if move == zero}
    if after_zero != {zero} or len({len(moves) for _, moves in games}) > 1 or len(games) == 1:
        return games
    return [(row, tuple(filter(zero.__ne__, moves))) for row, moves in games if moves[0] != zero]


def _game_columns(sheet: Sheet, game: Game, given: Columns) -> Columns:
    """The columns of a game's moves, if each row holds a game."""
    if not given and names.find(sheet.header, {"move"} | names.LIKELY_MOVE):
        return ()  # those are the moves, and what looks like a game may be how they were reached
    for choices, is_named in _choices(sheet, game, given):
        merits = {}
        for columns in choices:
            replay = _Replay(_game_by_game(sampled(sheet.rows), columns, game), game)
            is_legal = replay.length >= 2 and replay.faults <= 0.5
            are_digits = all(row[columns[0]].strip().isdecimal() for row in sheet.rows[:5])
            if is_named:
                is_legal |= not names.find(sheet.header, names.BOARD)
            elif len(columns) == 1 and are_digits:  # any short number is a legal game
                is_clean = replay.faults <= 0.1 and (sheet.width == 1 or game.gravity)
                is_legal &= is_clean or replay.length >= 2 * game.k - 1
            if is_legal and replay.is_varied:
                merits[columns] = (replay.merit, len(columns))
        if sheet.header and len(merits) > 1:
            labels = " or in ".join(map(sheet.label, list(merits)[:4]))
            raise FileError(f"the games could be in {labels}. Give --move-column.")
        if merits:
            return max(merits, key=merits.__getitem__)
    return ()


def _choices(sheet: Sheet, game: Game, given: Columns) -> Iterator[tuple[list[Columns], bool]]:
    """Sets of columns to try, the likeliest first, and whether they are named as a game's."""
    if given:
        yield [given], True
        return
    yield [(column,) for column in names.find(sheet.header, names.SEQUENCE)], True
    numbered = defaultdict(list)  # such as move1, move2 or x1, o1, x2
    for column, name in enumerate(sheet.header):
        if number := re.search(r"[0-9]{1,4}", name):
            stem = "".join(word for word in names.words(name) if word not in ("x", "o"))
            numbered[stem].append((int(number[0]), column))
    yield [tuple(c for _, c in sorted(each)) for each in numbered.values() if len(each) > 1], False
    other_moves, width = names.find(sheet.header, names.OTHER_MOVES), sheet.width
    choices: list[Columns] = [(column,) for column in range(width) if column not in other_moves]
    for start in range(0 if sheet.header else min(width, _LEADING_COLUMNS)):
        stops = range(start + 2, min(start + game.size, width) + 1)[-_TRAILING_COLUMNS:]
        if not sheet.counts_rows(start, least=3):
            choices += [tuple(range(start, stop)) for stop in stops]
    yield choices, False
