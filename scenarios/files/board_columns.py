"""Which columns hold the board, and in what notation."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from scenarios.board import EMPTY
from scenarios.files import names
from scenarios.files.notation import Marks, Notation, Planes, lead, reachable
from scenarios.files.rows import Columns, FileError, Row, Sheet, runs, sampled
from scenarios.files.signs import EMPTY_SIGNS, list_items, plain, plane_bits, sign

_PLACE_WORDS = re.compile("top|upper|mid|cent|bottom|lower|left|right|north|south|east|west")
_MOST_GROUPS = 6  # of columns named after the cells, to be tried as planes


class Fit:
    """What some columns give as boards in one notation, over a sample of rows."""

    def __init__(self, sample: Sequence[Row], columns: Columns, notation: Notation) -> None:
        self.sample, self.columns, self.notation = sample, columns, notation
        self.readable = [signs for row in sample if (signs := notation.signs(row.at(columns)))]
        self.signs = {each for signs in self.readable for each in signs}
        self.boards = [cells for signs in self.readable if (cells := notation.cells(signs))]
        self.possible = [board for each in self.boards if (board := reachable(each, notation.game))]
        self.mark_count = sum(len(board) - board.count(EMPTY) for board in self.boards)
        self.is_mask = self.signs <= {"", "0", "1"} and not notation.planes
        self.is_mostly_possible = 2 * len(self.possible) > len(sample)

    def leads_to(self, columns: Columns) -> bool:
        """Whether other columns hold, on most rows, the same board with one more mark."""
        steps = 0
        for row in self.sample:
            one, other = (self.notation.board_in(row.at(each)) for each in (self.columns, columns))
            if one and other:
                steps += [old for old, new in zip(one, other, strict=True) if old != new] == [EMPTY]
        # Beside empty boards, a mask would pass for the next board.
        is_mostly_next = len(columns) == len(self.columns) and steps > 0.75 * len(self.sample)
        return is_mostly_next and not Fit(self.sample, columns, self.notation).is_mask

    def label(self, sheet: Sheet) -> str:
        label, planes = sheet.label(self.columns), self.notation.planes
        if not planes:
            return f"{label}, as the columns played" if self.notation.is_played else label
        order = "cell by cell" if planes.interleaved else "plane by plane"
        return f"{label}, as {planes.count} one-hot planes, written {order}"


def find_board(sheet: Sheet, notation: Notation, given: Columns, taken: Columns) -> Fit | None:
    """The board's columns and notation, if anything looks like one. Flags have `taken` others."""
    game = notation.game
    sample = sampled([row for row in sheet.rows if not row.is_blank])
    surest = given or tuple(names.find(sheet.header, {"board"}))
    if game.gravity and len(surest) == 1 and _holds_digits(sample, surest, notation):
        return Fit(sample, surest, Notation(game, is_played=True))
    if given:
        fits = _fits(sheet, sample, [given], notation)
        if not fits and len(given) not in (1, game.rows, game.size):
            raise FileError(
                f"--board-column names {len(given)} columns, which hold no one-hot planes. Any "
                f"other board of game {game} is in 1, {game.rows} or {game.size} columns."
            )
        return max([*fits, Fit(sample, given, notation)], key=lambda fit: len(fit.possible))
    groups = names.cell_groups(sheet.header, game.size)
    named: list[Columns] = [(column,) for column in names.find(sheet.header, names.BOARD)]
    stems = names.BOARD | {"cell", "square", "compass"}
    for choices in (
        [(column,) for column in surest],
        named,
        [group for stem, group in groups.items() if stem in stems],
    ):
        choices = [columns for columns in choices if set(columns).isdisjoint(taken)]
        if fits := _fits(sheet, sample, choices, notation):
            return _best(sheet, fits)
    # No name points to the board, so it may be in any run of columns, or any groups of them.
    taken += tuple(names.find(sheet.header, names.KNOWN - names.BOARD))
    taken += tuple(names.own_columns(sheet.header))
    planes = [group for stem, group in groups.items() if stem not in names.MOVE][:_MOST_GROUPS]
    stacks = [sum(chosen, ()) for count in (2, 3) for chosen in combinations(planes, count)]
    lengths = [1, 2, 3, game.rows, game.size, 2 * game.size, 3 * game.size]
    grouped = set(sum(groups.values(), ()))
    others = [run for run in runs(sheet.width, lengths) if grouped.isdisjoint(run)]
    choices = [each for each in [*groups.values(), *stacks, *others] if set(each).isdisjoint(taken)]
    fits = _fits(sheet, sample, choices, notation)
    credible = [fit for fit in fits if _is_credible(sheet, fit)]
    # A mask of moves must not win for want of rivals.
    if any(not fit.is_mask for fit in credible) or (fits and _best(sheet, fits) in credible):
        return _best(sheet, credible)
    # Reading columns that are named as a board will say what is wrong with them.
    return next((Fit(sample, columns, notation) for columns in [*named, *groups.values()]), None)


def with_marks_settled(sheet: Sheet, fit: Fit) -> Fit:
    """The usual signs give way only to the one coding under which every board is possible."""
    usual, game = fit.notation, fit.notation.game
    rows = (usual.signs(row.at(fit.columns)) for row in sheet.rows)
    boards = {signs for signs in rows if signs and any(signs)}
    used = {each for signs in boards for each in signs}

    def misfits(notation: Notation) -> int:
        return sum(not reachable(notation.cells(signs), game) for signs in boards)

    if usual.marks or len(used) != 3 or misfits(usual) < max(2, len(boards) / 4):  # maybe slips
        return fit
    codings = []
    for empty in used - {"x", "o"}:
        marks = [mark for mark in ("x", "1", "0", "-1", "2", "o") if mark in used - {empty}]
        codings += [Notation(game, Marks(marks[0], marks[1], empty))] if len(marks) == 2 else []
    codings = [coding for coding in codings if not misfits(coding)]
    return Fit(fit.sample, fit.columns, codings[0]) if len(codings) == 1 else fit


def named_sides(sheet: Sheet, fit: Fit) -> list[str]:
    """The numbers of the planes whose names say x and o; or nothing, unless both are named."""
    header, planes = [sheet.name(column) for column in fit.columns], fit.notation.planes
    sides = [
        str(number)
        for side in "xo"
        for number, plane in enumerate(planes.split(header) if planes else [], 1)
        if plane and all(side in names.words(name) for name in plane)
    ]
    return sides if len(sides) == len(set(sides)) == 2 else []


def _holds_digits(sample: Sequence[Row], columns: Columns, notation: Notation) -> bool:
    """Whether a column mostly holds digits that are not a board's cells."""
    fields = [row[columns[0]] for row in sample if not notation.board_in(row.at(columns))]
    digits = [each for each in fields if re.fullmatch(r"\s*\d[\d,\s]*(\.0)?", plain(each))]
    return 2 * len(digits) >= len(sample)


def _fits(
    sheet: Sheet, sample: Sequence[Row], choices: list[Columns], usual: Notation
) -> list[Fit]:
    """The choices that hold any signs, and those that are mostly possible as one-hot planes."""
    game, fits = usual.game, []
    for columns in choices:
        if len(columns) in (1, game.rows, game.size):
            fits.append(Fit(sample, columns, usual))
        fits += [fit for fit in _as_planes(sheet, sample, columns, usual) if fit.is_mostly_possible]
    return [fit for fit in fits if fit.signs - {""}]


def _is_credible(sheet: Sheet, fit: Fit) -> bool:
    """Whether columns with no board's name can be one. Any small counters read as signs."""
    game = fit.notation.game
    if fit.signs & {"x", "o"} or fit.notation.planes:
        return True
    if not fit.possible and len(fit.signs - {""}) > 3:
        return False
    # Cells' names are short, or are made from the few words for rows and columns.
    words = {word for column in fit.columns for word in names.words(sheet.name(column))}
    are_places = all(len(word) <= 3 or _PLACE_WORDS.search(word) for word in words)
    if len(fit.columns) == 1 or len(words) <= game.rows + game.columns + 1 or are_places:
        return True
    marked = {cell for board in fit.boards for cell, mark in enumerate(board) if mark != EMPTY}
    return len(fit.possible) >= 0.9 * len(fit.sample) and 2 * len(marked) > game.size


def _starts_late(fit: Fit) -> bool:
    """Whether the column before these can only be a cell, as it has a sign for empty."""
    if len(fit.columns) == 1 or fit.columns[0] == 0:
        return False
    before = {sign(row[fit.columns[0] - 1]) for row in fit.sample}
    return before <= EMPTY_SIGNS | {"x", "o"} and bool(before & EMPTY_SIGNS - {"", "-"})


def _best(sheet: Sheet, fits: list[Fit]) -> Fit:
    """The fit with the most possible boards. If other boards fit about as well, it is refused."""
    fits = [fit for fit in fits if not _starts_late(fit)] or fits
    # A mask of moves or a run of blank columns also reads as boards, but with hardly a mark.
    fits = [fit for fit in fits if not fit.is_mask] or fits
    most = max(fit.mark_count for fit in fits)
    fits = [fit for fit in fits if 2 * fit.mark_count >= most]
    # Two of three planes read as well as all three, but leave the third to pass for the move.
    best = max(fits, key=lambda fit: (len(fit.possible), len(fit.readable), len(fit.columns)))
    fits = [fit for fit in fits if not set(fit.columns) < set(best.columns)]
    most, rivals = len(best.possible), []
    for fit in fits:
        is_apart = set(fit.columns).isdisjoint(best.columns)
        is_as_good = 2 * len(fit.possible) > most if is_apart else len(fit.possible) == most
        if most and is_as_good and fit.boards != best.boards:
            rivals.append(fit)
    if not rivals:
        return best
    # Beside a move, either might be the board on which it was made.
    if len(rivals) == 1 and not names.find(sheet.header, names.MOVE):
        for before, after in permutations([best, *rivals]):
            if before.leads_to(after.columns):
                return before
    raise FileError(
        f"the board could be in {best.label(sheet)} or in {rivals[0].label(sheet)}. "
        "Give --board-column."
    )


def _as_planes(
    sheet: Sheet, sample: Sequence[Row], columns: Columns, usual: Notation
) -> Iterator[Fit]:
    """A fit for each order and coding in which the columns might be one-hot planes."""
    game = usual.game
    first = next((row.at(columns) for row in sample[:5] if plane_bits(row.at(columns), game)), None)
    if first is None:
        return
    count = len(plane_bits(first, game)) // game.size
    # Their names, or the length of the innermost list, may show whether they are interleaved.
    inner = re.search(r"[\[(]([^\[\]()]*)[\])]", first[0])
    length = len(list_items(inner[1])) if inner else len(first[0].strip())
    is_named = columns[: game.size] in names.cell_groups(sheet.header, game.size).values()
    if is_named or length == game.size or (inner and length == game.columns != count):
        orders = [False]
    else:
        orders = [True] if inner and length == count != game.columns else [False, True]
    codings = [Marks(*each) for each in (["120"] if count == 2 else ["120", "123", "132", "231"])]
    for interleaved, marks in product(orders, [usual.marks] if usual.marks else codings):
        planes = Planes(count, interleaved, last_is_turn=count == 3 and marks.empty == "0")
        fit = Fit(sample, columns, Notation(game, marks, planes))
        # The earlier plane of marks is x, unless names or OpenSpiel's order (empty, o, x) say not.
        is_later = marks.empty == "1" and not interleaved and all(lead(b) <= 0 for b in fit.boards)
        sides = named_sides(sheet, fit)
        if not usual.marks and (sides[0] == marks.o if sides else is_later):
            fit = Fit(sample, columns, Notation(game, Marks(marks.o, marks.x, marks.empty), planes))
        yield fit
