"""Which columns hold games, in a sheet that has no boards to move on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from scenarios.files import names
from scenarios.files.guessing.move_base import UNSETTLED
from scenarios.files.guessing.moves import is_row_number, named_move_columns
from scenarios.files.layout import GameLayout, Layout, Overrides
from scenarios.files.moves import could_be_place
from scenarios.files.reading.games import replay, rows_by_game, sequences
from scenarios.files.rows import Columns, FileError, Row, Sheet, sampled
from scenarios.game import Game

_LEADING_COLUMNS = 6  # with no header, a game's first move is in one of these
_TRAILING_COLUMNS = 8  # and its last possible one in one of these


@dataclass(frozen=True, slots=True)
class _Trial:
    """What comes of replaying some rows by one layout."""

    layout: GameLayout
    games: int
    legal_moves: int
    faults: int  # games that have a bad move
    overruns: int  # games that go on after their end
    is_varied: bool  # if not, the numbers are more likely marks, counts, lists of cells or places

    @classmethod
    def of(cls, rows: Sequence[Row], layout: GameLayout) -> Self:
        games, faults, overruns, places = [], 0, 0, 0
        for _, moves in sequences(rows, layout):
            played = replay(moves, layout.game)
            legal = [move.cells[0] for board, move in played if move.is_legal(board)]
            games.append(legal)
            numbers = [cell + layout.base for move in moves for cell in move.cells]
            places += not layout.is_move_by_move and could_be_place(numbers, layout.game)
            faults += len(legal) < len(played)
            overruns += len(legal) == len(played) < len(moves)
        is_beyond_marks = any(cell > 2 for cells in games for cell in cells)
        is_by_place = layout.is_move_by_move and len(layout.columns) == 2
        is_unsorted = is_by_place or any(cells != sorted(cells) for cells in games)
        is_varied = is_beyond_marks and is_unsorted and 2 * places <= len(games)
        return cls(layout, len(games), sum(map(len, games)), faults, overruns, is_varied)

    @property
    def merit(self) -> int:
        return self.legal_moves - 2 * self.faults

    @property
    def is_convincing(self) -> bool:
        is_mostly_legal = self.legal_moves >= 2 * self.games >= 4 * self.faults
        return is_mostly_legal and self.is_varied


def find_games(
    sheet: Sheet,
    game: Game,
    given: Columns,
    players: Columns,
    overrides: Overrides,
    with_moves: bool,
) -> Layout | None:
    """The layout, if some columns replay as games."""
    for choices in _choices(sheet, game, given, players):
        trials = [_best_trial(sheet, layout) for layout in choices]
        is_insisted_on = bool(given) and not names.find(sheet.header, names.BOARD)
        trials = [t for t in trials if t.is_convincing or (is_insisted_on and t.is_varied)]
        if trials:
            layout = _clear_best(sheet, trials)
            if overrides.marks is not None or overrides.mover is not None:
                raise FileError("the file holds games, so --marks and --mover do not apply.")
            sheet.require_short(layout.columns)
            _require_players(layout, players)
            base, reason = _base(sheet, layout, overrides.move_base, with_moves)
            form = (
                "a move on each row, of one game"
                if layout.is_move_by_move
                else "a game on each row"
            )
            if layout.game_column is not None:
                form = f"a move on each row, in games by {sheet.label((layout.game_column,))}"
            account = {
                "--move-column": f"{sheet.label(layout.columns)}: {form}; x is the first to move",
                "--move-base": f"moves count from {base}, {reason}",
            }
            return Layout(replace(layout, base=base, player_columns=players), None, account)
    return None


def _require_players(layout: GameLayout, players: Columns) -> None:
    if players and len(players) != (1 if layout.is_move_by_move else 2):
        raise FileError(
            "--player-column takes one column for a move on each row. For a game on each row it "
            "takes two: that of the first player, and that of the second."
        )


def _choices(
    sheet: Sheet, game: Game, given: Columns, players: Columns
) -> Iterator[list[GameLayout]]:
    """Layouts to try, the likeliest first."""

    def layouts(choices: Sequence[Columns]) -> list[GameLayout]:
        return [GameLayout(columns, game, 0) for columns in choices]

    for game_column in [*names.find(sheet.header, names.GAME), None]:
        yield _move_by_move(sheet, game, given, players, game_column)
    if given:
        yield layouts([given])
        return
    yield layouts([(column,) for column in names.find(sheet.header, names.SEQUENCE)])
    yield layouts(_numbered_columns(sheet.header))
    lists = [
        (column,)
        for column in range(sheet.width)
        if not names.is_legal_moves(sheet.name(column))
        # Under a name that says nothing of moves, a run of digits is some other number.
        and not (sheet.header and all(row[column].strip().isdecimal() for row in sheet.rows[:5]))
    ]
    yield layouts(lists if sheet.header else lists + _nameless_runs(sheet, game))


def _move_by_move(
    sheet: Sheet, game: Game, given: Columns, players: Columns, game_column: int | None
) -> list[GameLayout]:
    """A column or two that hold a move, if the players take turns within each game."""
    games = rows_by_game(sheet.rows, game_column)
    turns = [pair for rows in games for pair in pairwise(rows)]
    sides = (names.find(sheet.header, names.PLAYER | {"agent"}) or players)[:1]
    repeats = sum(one[column] == other[column] for column in sides for one, other in turns)
    if len(turns) < len(games) or 10 * repeats > len(turns):
        return []
    columns = given
    with suppress(FileError):  # rival columns: the user must name one
        columns = columns or named_move_columns(sheet, list(range(sheet.width)), game)
        columns = columns or tuple(names.find(sheet.header, {"position", "square"}))
    if len(columns) not in (1, 2):
        return []
    layout = GameLayout(columns, game, 0, True, game_column)
    if game_column is not None:
        return [layout]
    # Any few moves replay as one game. So they must be all there is, or be said to take turns.
    others = [c for c in range(sheet.width) if c not in columns]
    is_alone = all(is_row_number(sheet.rows, column, least=2) for column in others)
    if not (sides or is_alone) or not 2 <= len(turns) < game.size:
        return []
    trial = _best_trial(sheet, layout)
    return [layout] if trial.legal_moves >= len(turns) and not trial.overruns else []


def _numbered_columns(header: list[str]) -> list[Columns]:
    """Columns such as `move1`, `move2` or `x1`, `o1`, `x2`, in the order of their numbers."""
    groups: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, name in enumerate(header):
        if number := re.search(r"[0-9]{1,4}", name):
            stem = "".join(word for word in names.words(name) if word not in ("x", "o"))
            groups[stem].append((int(number[0]), column))
    return [
        tuple(column for _, column in sorted(group)) for group in groups.values() if len(group) > 1
    ]


def _nameless_runs(sheet: Sheet, game: Game) -> list[Columns]:
    width = sheet.width
    return [
        tuple(range(start, stop))
        for start in range(min(width, _LEADING_COLUMNS))
        if not is_row_number(sheet.rows, start, least=3)
        for stop in range(start + 2, min(start + game.size, width) + 1)[-_TRAILING_COLUMNS:]
    ]


def _sample(sheet: Sheet, layout: GameLayout) -> Sequence[Row]:
    if not layout.is_move_by_move:
        return sampled(sheet.rows)
    return [row for rows in sampled(rows_by_game(sheet.rows, layout.game_column)) for row in rows]


def _best_trial(sheet: Sheet, layout: GameLayout) -> _Trial:
    rows = _sample(sheet, layout)
    trials = (_Trial.of(rows, replace(layout, base=base)) for base in (0, 1))
    return max(trials, key=lambda trial: trial.merit)


def _clear_best(sheet: Sheet, trials: list[_Trial]) -> GameLayout:
    best = max(trials, key=lambda trial: (trial.merit, len(trial.layout.columns))).layout
    for rival in trials:
        if sheet.header and set(rival.layout.columns).isdisjoint(best.columns):
            first, second = sheet.label(best.columns), sheet.label(rival.layout.columns)
            raise FileError(f"the games could be in {first} or in {second}. Give --move-column.")
    return best


def _base(sheet: Sheet, layout: GameLayout, given: int | None, with_moves: bool) -> tuple[int, str]:
    """The base in which far fewer games have a bad move, or go on after their end."""
    rows = _sample(sheet, layout)
    trials = [_Trial.of(rows, replace(layout, base=base)) for base in (0, 1)]
    flaws = [trial.faults + trial.overruns for trial in trials]
    clear = next((base for base in (0, 1) if 1.5 * flaws[base] < flaws[1 - base]), None)
    if given is not None:
        doubt = f". More would be legal counted from {clear}" if clear == 1 - given else ""
        return given, f"as asked{doubt}"
    if clear is not None:
        return clear, "since otherwise more games would break the rules"
    if with_moves:
        raise FileError(f"{UNSETTLED} Give --move-base 0 or --move-base 1.")
    raise FileError(f"{UNSETTLED} Add a game that opens in the top left cell.")
