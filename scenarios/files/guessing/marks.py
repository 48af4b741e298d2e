"""Which signs stand for x, o and an empty cell."""

from dataclasses import replace

from scenarios.board import EMPTY
from scenarios.files.cells import Signs
from scenarios.files.layout import BoardLayout
from scenarios.files.notation import Marks, Notation, numbering, reachable
from scenarios.files.rows import Sheet, quoted
from scenarios.game import Game

_LIKELY_MARKS = {"x", "o", "-1", "0", "1", "2"}
_LIKELY_X = ("x", "1", "0")  # of two marks, the first that is here is x
_NUMBERED = "a cell with its own number"


def settle_marks(sheet: Sheet, layout: BoardLayout, is_given: bool) -> tuple[BoardLayout, str]:
    """The layout with its marks, and an account of them.

    The usual signs give way only to the one coding under which every board is possible.
    """
    notation = layout.notation
    if notation.marks:
        aside = ", as asked" if is_given else f" ({notation.marks})"
        return layout, _account(notation, set()) + aside
    boards = _distinct_boards(sheet, layout)
    misfits = _misfits(boards, notation)
    could_be_slips = misfits < 2 or 4 * misfits < len(boards)
    others = [] if could_be_slips else _other_codings(boards, notation.game)
    if len(others) != 1:
        return layout, _account(notation, boards)
    other = Notation(notation.game, others[0])
    reason = "since only then is every board possible"
    return replace(layout, notation=other), f"{_account(other, boards)}, {reason}"


def _distinct_boards(sheet: Sheet, layout: BoardLayout) -> set[Signs]:
    boards = (layout.notation.signs(row.at(layout.columns)) for row in sheet.rows)
    return {signs for signs in boards if signs and any(signs)}


def _misfits(boards: set[Signs], notation: Notation) -> int:
    return sum(not reachable(notation.cells(signs), notation.game) for signs in boards)


def _other_codings(boards: set[Signs], game: Game) -> list[Marks]:
    """The choices of a sign for empty under which every board is possible."""
    used = {each for signs in boards for each in signs}
    if len(used) != 3:
        return []
    codings = []
    for empty in sorted(used - {"x", "o"}):
        marks = sorted(used - {empty})
        x = next((each for each in _LIKELY_X if each in marks), marks[0])
        [o] = set(marks) - {x}
        if _LIKELY_MARKS.issuperset(marks):
            codings.append(Marks(x, o, empty))
    return [marks for marks in codings if not _misfits(boards, Notation(game, marks))]


def _account(notation: Notation, boards: set[Signs]) -> str:
    """Such as `1 is x, -1 is o and 0 is empty`."""
    meaning = notation.marks.meaning if notation.marks else _meaning(notation, boards)
    if notation.planes:
        meaning.pop("0", None)
    parts = []
    for mark, word in (("x", "x"), ("o", "o"), (EMPTY, "empty")):
        signs = [_shown(each, notation) for each in sorted(meaning) if meaning[each] == mark]
        if signs and signs != [word]:
            parts.append(f"{' or '.join(signs)} is {word}")
    if len(parts) < 2:
        return ", and ".join(["x and o are as written", *parts])
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def _meaning(notation: Notation, boards: set[Signs]) -> dict[str, str]:
    meaning = {}
    for signs in {frozenset(signs): signs for signs in sorted(boards)}.values():
        if numbering(signs) is not None:
            meaning[_NUMBERED] = EMPTY
        elif cells := notation.cells(signs):
            meaning.update(zip(signs, cells, strict=True))
    return meaning


def _shown(sign: str, notation: Notation) -> str:
    if notation.planes:
        return f"plane {sign}"
    if sign == _NUMBERED or sign.lstrip("-").isalnum():
        return sign
    return quoted(sign) if sign else "a blank"
