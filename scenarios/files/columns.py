"""Which columns hold the board. Contents decide, and names settle what contents leave open."""

from collections.abc import Iterator
from dataclasses import dataclass

from scenarios.board import Game
from scenarios.files import names
from scenarios.files.boards import could_arise, marks
from scenarios.files.cells import EMPTY_SIGNS, board_signs, sign
from scenarios.files.rows import FileError, Row, Table, quoted

Columns = tuple[int, ...]

_SAMPLE = 200  # rows, spread over the file
_WIDEST = 200  # columns searched for a board that no name points to


@dataclass(frozen=True, slots=True)
class _Fit:
    """How well some columns read as boards, over a sample of rows."""

    columns: Columns
    readable: int  # rows in which every cell has a known sign
    written: int  # the signs in them that are not blank
    possible: int  # those that could arise in play
    boards: str  # the readable ones, joined
    is_mask: bool  # whether they hold nothing but 0 and 1

    @property
    def marks(self) -> int:
        return len(self.boards) - self.boards.count(".")


def best_fit(rows: list[Row], game: Game) -> int:
    """The most cells, blanks aside, that any choice of columns reads as parts of boards."""
    width = max((len(row.fields) for row in rows), default=0)
    fits = (
        _fit([row for row in rows if len(row.fields) > run[-1]], run, game)
        for run in _runs(width, game)
    )
    return max((fit.written for fit in fits), default=0)


def board_columns(table: Table, game: Game) -> Columns:
    """One column, one for each row of the board, or one for each cell."""
    filled = [row for row in table.rows if not row.is_blank]
    if not filled:
        raise FileError("the file has no rows below its header.")
    sample = filled[:: len(filled) // _SAMPLE + 1]
    for choices in _choices(table, game):
        fits = [fit for columns in choices if (fit := _fit(sample, columns, game)).written]
        if fits:
            whole = [fit for fit in fits if not _starts_late(fit.columns, sample)]
            return _clear_best(whole or fits, table).columns
    if named := names.find(table.header, names.BOARD):
        return (named[0],)
    if groups := names.cell_groups(table.header, game):
        return next(iter(groups.values()))
    raise FileError(
        f"found no board of game {game} in {quoted(','.join(filled[0].fields))} or below it. "
        f"A board is {game.size} cells on one line; --game sets another size.",
        filled[0],
    )


def _choices(table: Table, game: Game) -> Iterator[list[Columns]]:
    """Sets of columns that might hold the board, the best named first."""
    header = table.header
    yield [(column,) for column in names.find(header, {"board"})]
    yield [(column,) for column in names.find(header, names.BOARD)]
    groups = names.cell_groups(header, game)
    yield [groups[stem] for stem in groups if stem in names.BOARD | {"cell", "square", "compass"}]
    taken = set(names.find(header, names.KNOWN - names.BOARD))
    runs = [run for run in _runs(table.width, game) if taken.isdisjoint(run)]
    grouped = {column for group in groups.values() for column in group}
    yield [*groups.values(), *(run for run in runs if grouped.isdisjoint(run))]


def _runs(width: int, game: Game) -> list[Columns]:
    return [
        tuple(range(start, start + length))
        for length in sorted({1, game.rows, game.size})
        for start in range(min(width, _WIDEST) - length + 1)
    ]


def _fit(rows: list[Row], columns: Columns, game: Game) -> _Fit:
    fields = ([row[column] for column in columns] for row in rows)
    signs = (board_signs(each, game) for each in fields)
    readable = [each for each in signs if each]
    boards = [board for each in readable if (board := marks(each))]
    written = sum(len(each) - each.count("") for each in readable)
    possible = sum(could_arise(board, game) for board in boards)
    is_mask = all(set(each) <= {"", "0", "1"} for each in readable)
    return _Fit(columns, len(readable), written, possible, "".join(boards), is_mask)


def _starts_late(columns: Columns, rows: list[Row]) -> bool:
    """Whether the column before these can only be a cell, as it has a sign for empty."""
    if len(columns) == 1 or columns[0] == 0:
        return False
    before = {sign(row[columns[0] - 1]) for row in rows}
    spelled_out = before & EMPTY_SIGNS - {"", "-"}
    return before <= EMPTY_SIGNS | {"x", "o"} and bool(spelled_out)


def _clear_best(fits: list[_Fit], table: Table) -> _Fit:
    # A mask of moves or a run of blank columns also reads as boards, but with hardly a mark.
    most = max(fit.marks for fit in fits)
    fits = [fit for fit in fits if 2 * fit.marks >= most]
    fits = [fit for fit in fits if not fit.is_mask] or fits
    best = max(fits, key=lambda fit: (fit.possible, fit.readable))
    for rival in fits:
        apart = set(rival.columns).isdisjoint(best.columns)
        as_good = 2 * rival.possible > best.possible if apart else rival.possible == best.possible
        if as_good and best.possible and rival.boards != best.boards:
            raise FileError(
                f"the board could be in {table.label(best.columns)} or in "
                f'{table.label(rival.columns)}. In a header, name it "board", or name its cells '
                f'"cell1", "cell2" and so on.'
            )
    return best
