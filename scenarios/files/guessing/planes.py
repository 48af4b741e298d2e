"""Which columns hold one-hot planes, in what order, and which plane is which mark."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from scenarios.files import names
from scenarios.files.cells import list_items, plane_bits
from scenarios.files.guessing.fits import Fit
from scenarios.files.notation import Marks, Notation, Planes, lead
from scenarios.files.rows import Columns, Row, Sheet, runs
from scenarios.game import Game

_MOST_GROUPS = 6  # of columns named after the cells, to be tried as planes


def plane_columns(sheet: Sheet, game: Game, taken: set[int]) -> list[Columns]:
    """The sets of columns that might hold planes."""
    groups = [
        group
        for stem, group in names.cell_groups(sheet.header, game).items()
        if stem not in names.ANY_MOVE
    ][:_MOST_GROUPS]
    choices = [sum(chosen, ()) for count in (2, 3) for chosen in combinations(groups, count)]
    grouped = {column for group in groups for column in group}
    others = runs(sheet.width, [1, 2, 3, game.rows, 2 * game.size, 3 * game.size])
    choices += [run for run in others if grouped.isdisjoint(run)]
    return [columns for columns in choices if taken.isdisjoint(columns)]


def plane_fits(
    sheet: Sheet, sample: Sequence[Row], choices: list[Columns], notation: Notation
) -> list[Fit]:
    """The readings as planes that make most boards possible, the best first."""
    fits = []
    for columns in choices:
        for each in _notations(sheet, sample, columns, notation):
            fit = Fit.of(sample, columns, each)
            if 2 * fit.possible > fit.rows:
                fits.append(fit if notation.marks else _with_sides_settled(sheet, sample, fit))
    # Two of three planes read as well as all three, but leave the third to pass for the move.
    whole = [
        fit
        for fit in fits
        if not any(
            set(fit.columns) < set(other.columns) and fit.possible <= other.possible
            for other in fits
        )
    ]
    return sorted(whole, key=lambda fit: -fit.possible)


def _notations(
    sheet: Sheet, sample: Sequence[Row], columns: Columns, notation: Notation
) -> Iterator[Notation]:
    game = notation.game
    first = next((row.at(columns) for row in sample[:5] if plane_bits(row.at(columns), game)), None)
    if first is None:
        return
    count = len(plane_bits(first, game)) // game.size
    codings = [Marks("1", "2", "0")]
    if count == 3:
        codings += [Marks("1", "2", "3"), Marks("1", "3", "2"), Marks("2", "3", "1")]
    for interleaved in _orders(sheet, columns, first, count, game):
        for marks in [notation.marks] if notation.marks else codings:
            last_is_turn = count == 3 and marks.empty == "0"
            yield Notation(game, marks, Planes(count, interleaved, last_is_turn))


def _orders(
    sheet: Sheet, columns: Columns, fields: tuple[str, ...], count: int, game: Game
) -> list[bool]:
    """Whether the planes may be interleaved, by their names or by the innermost list."""
    if columns[: game.size] in names.cell_groups(sheet.header, game).values():
        return [False]
    innermost = re.search(r"[\[(]([^\[\]()]*)[\])]", fields[0])
    length = len(list_items(innermost[1])) if innermost else len(fields[0].strip())
    if length == count and count != game.columns and innermost:
        return [True]
    if length == game.size or (length == game.columns != count and innermost):
        return [False]
    return [False, True]


def named_sides(sheet: Sheet, columns: Columns, planes: Planes) -> dict[str, str]:
    """The planes whose names say x and o, by side; or nothing, unless both are named."""
    header = [sheet.name(column) for column in columns]
    if len(header) % planes.count:
        return {}
    sides = {}
    for number, plane in enumerate(planes.split(header), 1):
        shared = set.intersection({"x", "o"}, *(names.words(name) for name in plane))
        if len(shared) == 1:
            sides[shared.pop()] = str(number)
    return sides if len(sides) == 2 else {}


def _with_sides_settled(sheet: Sheet, sample: Sequence[Row], fit: Fit) -> Fit:
    """The earlier plane of marks is x, unless its name or OpenSpiel's order says otherwise."""
    marks, planes = fit.notation.marks, fit.notation.planes
    assert marks is not None
    assert planes is not None
    if sides := named_sides(sheet, fit.columns, planes):
        later_is_x = sides["x"] == marks.o
    else:  # OpenSpiel's planes are empty, o, x
        is_empty_first = marks.empty == "1" and not planes.interleaved
        later_is_x = is_empty_first and all(lead(board) <= 0 for board in fit.boards)
    if not later_is_x:
        return fit
    notation = replace(fit.notation, marks=Marks(marks.o, marks.x, marks.empty))
    return Fit.of(sample, fit.columns, notation)
