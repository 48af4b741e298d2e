"""Which columns hold the board. Contents decide, and names settle what contents leave open."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from scenarios.board import EMPTY
from scenarios.files import names
from scenarios.files.cells import EMPTY_SIGNS, sign
from scenarios.files.guessing.fits import Fit, is_next
from scenarios.files.guessing.planes import plane_columns, plane_fits
from scenarios.files.notation import Notation
from scenarios.files.rows import Columns, FileError, Row, Sheet, quoted, runs, sampled
from scenarios.game import Game

_PLACE_WORDS = re.compile("top|upper|mid|cent|bottom|lower|left|right|north|south|east|west")


def find_board(sheet: Sheet, notation: Notation, given: Columns, others: Columns) -> Fit | None:
    """The board's columns and notation, or None if nothing looks like a board.

    Flags have given the `others` another use.
    """
    game = notation.game
    sample = sampled([row for row in sheet.rows if not row.is_blank])
    if given:
        return _given_board(sheet, sample, given, notation)
    for columns in _named_choices(sheet, game):
        choices = [each for each in columns if set(each).isdisjoint(others)]
        fits = _fits(sample, choices, notation)
        if best := _best(sheet, sample, fits, plane_fits(sheet, sample, choices, notation)):
            return best
    taken = {*names.find(sheet.header, names.KNOWN - names.BOARD), *others}
    fits = _fits(sample, _other_choices(sheet, game, taken), notation)
    credible = [fit for fit in fits if _is_credible(sheet, fit)]
    if not all(fit.is_mask for fit in credible):  # a mask must not win for want of rivals
        fits = credible
    planes = plane_fits(sheet, sample, plane_columns(sheet, game, taken), notation)
    if best := _best(sheet, sample, fits, planes):
        return best if best.notation.planes or _is_credible(sheet, best) else None
    # Reading columns that are named as a board will say what is wrong with them.
    named: list[Columns] = [(column,) for column in names.find(sheet.header, names.BOARD)]
    named += names.cell_groups(sheet.header, game).values()
    return Fit.of(sample, named[0], notation) if named else None


def no_board(sheet: Sheet, game: Game) -> FileError:
    first = next(row for row in sheet.rows if not row.is_blank)
    return FileError(
        f"found no board of game {game}: no column holds one in {quoted(','.join(first.fields))} "
        f"or below it, nor do the rows replay as games. A board is {game.size} cells on one line. "
        "--board-column says where it is, --marks how it is written, and --game its size. "
        'Games with a move on each row need a column "game".',
        first,
    )


def _given_board(sheet: Sheet, sample: Sequence[Row], columns: Columns, notation: Notation) -> Fit:
    if planes := plane_fits(sheet, sample, [columns], notation):
        return planes[0]
    game = notation.game
    if len(columns) not in (1, game.rows, game.size):
        raise FileError(
            f"--board-column names {len(columns)} columns, which hold no one-hot planes. Any other "
            f"board of game {game} is in 1, {game.rows} or {game.size} columns."
        )
    for group in names.cell_groups(sheet.header, game).values():
        if tuple(sorted(group)) == columns:  # a range, whose names give the cells' order
            return Fit.of(sample, group, notation)
    return Fit.of(sample, columns, notation)


def _named_choices(sheet: Sheet, game: Game) -> Iterator[list[Columns]]:
    """Columns that are named as a board, the surest names first."""
    yield [(column,) for column in names.find(sheet.header, {"board"})]
    yield [(column,) for column in names.find(sheet.header, names.BOARD)]
    groups = names.cell_groups(sheet.header, game)
    yield [groups[stem] for stem in groups if stem in names.BOARD | {"cell", "square", "compass"}]


def _other_choices(sheet: Sheet, game: Game, taken: set[int]) -> list[Columns]:
    groups = list(names.cell_groups(sheet.header, game).values())
    grouped = {column for group in groups for column in group}
    others = runs(sheet.width, [1, game.rows, game.size])
    choices = groups + [run for run in others if grouped.isdisjoint(run)]
    return [columns for columns in choices if taken.isdisjoint(columns)]


def _fits(sample: Sequence[Row], choices: list[Columns], notation: Notation) -> list[Fit]:
    fits = (Fit.of(sample, columns, notation) for columns in choices)
    return [fit for fit in fits if fit.signs - {""}]


def _is_credible(sheet: Sheet, fit: Fit) -> bool:
    """Whether columns with no board's name can be one. Any small counters read as signs."""
    game = fit.notation.game
    if fit.signs & {"x", "o"}:
        return True
    if not fit.possible and len(fit.signs - {""}) > 3:
        return False
    if len(fit.columns) == 1 or _could_name_cells(sheet, fit.columns, game):
        return True
    marked = {cell for board in fit.boards for cell, mark in enumerate(board) if mark != EMPTY}
    return fit.possible >= 0.9 * fit.rows and 2 * len(marked) > game.size


def _could_name_cells(sheet: Sheet, columns: Columns, game: Game) -> bool:
    """Cells' names are short, or are made from the few words for rows and columns."""
    words = {word for column in columns for word in names.words(sheet.name(column))}
    return len(words) <= game.rows + game.columns + 1 or all(
        len(word) <= 3 or _PLACE_WORDS.search(word) for word in words
    )


def _best(sheet: Sheet, sample: Sequence[Row], fits: list[Fit], planes: list[Fit]) -> Fit | None:
    """Planes win if they explain as many rows as any other board, and more marks."""
    if planes and all(
        fit.is_mask or (fit.possible, fit.mark_count) < (planes[0].possible, planes[0].mark_count)
        for fit in fits
    ):
        return _clear_best(sheet, sample, planes)
    fits = [fit for fit in fits if not _starts_late(fit.columns, sample)] or fits
    if not fits:
        return None
    # A mask of moves or a run of blank columns also reads as boards, but with hardly a mark.
    most = max(fit.mark_count for fit in fits)
    fits = [fit for fit in fits if 2 * fit.mark_count >= most]
    return _clear_best(sheet, sample, [fit for fit in fits if not fit.is_mask] or fits)


def _starts_late(columns: Columns, rows: Sequence[Row]) -> bool:
    """Whether the column before these can only be a cell, as it has a sign for empty."""
    if len(columns) == 1 or columns[0] == 0:
        return False
    before = {sign(row[columns[0] - 1]) for row in rows}
    spelled_out = before & EMPTY_SIGNS - {"", "-"}
    return before <= EMPTY_SIGNS | {"x", "o"} and bool(spelled_out)


def _clear_best(sheet: Sheet, sample: Sequence[Row], fits: list[Fit]) -> Fit:
    best = max(fits, key=lambda fit: (fit.possible, fit.readable))
    rivals = [fit for fit in fits if _is_rival(fit, best)]
    if not rivals:
        return best
    # Beside a move, either might be the board on which it was made.
    if len(rivals) == 1 and not names.find(sheet.header, names.ANY_MOVE):
        for before, after in permutations([best, *rivals]):
            if is_next(sample, before.notation, before.columns, after.columns):
                return replace(before, next_columns=after.columns)
    raise FileError(
        f"the board could be in {best.label(sheet)} or in {rivals[0].label(sheet)}. "
        "Give --board-column."
    )


def _is_rival(fit: Fit, best: Fit) -> bool:
    is_apart = set(fit.columns).isdisjoint(best.columns)
    is_as_good = 2 * fit.possible > best.possible if is_apart else fit.possible == best.possible
    return is_as_good and best.possible > 0 and fit.boards != best.boards
