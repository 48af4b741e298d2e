"""Whose turn it is on level boards."""

from dataclasses import replace

from scenarios.board import EMPTY
from scenarios.files import names
from scenarios.files.cells import sign
from scenarios.files.guessing.planes import named_sides
from scenarios.files.layout import BoardLayout
from scenarios.files.notation import Notation, lead
from scenarios.files.reading.boards import SignedRows, signed_rows, signs_used, written_boards
from scenarios.files.rows import Columns, FileError, Row, Sheet, counted, quoted

_OTHER = {"x": "o", "o": "x"}


def settle_mover(
    sheet: Sheet, layout: BoardLayout, given: str | None, moves: Columns
) -> tuple[BoardLayout, str]:
    """The layout with its side to move, and an account of that if it matters."""
    rows, _ = signed_rows(sheet, layout)
    spelling = _spelling(layout.notation, signs_used(rows))
    account: list[str] = []
    if given is None and not _may_be_relative(sheet, rows, layout):
        layout, account = _with_mover_column(sheet, [row for row, _ in rows], layout, moves)
    boards = written_boards(sheet, rows, layout)
    starters = {board.starter: row for row, board in reversed(boards) if board.starter}
    level = [
        (row, board.cells)
        for row, board in boards
        if not board.starter and not board.is_finished and board.cells.strip(EMPTY)
    ]
    where = f"on {counted(len({cells for _, cells in level}), 'board')} with as many x as o"
    if given is not None:
        side = _side_named(given, spelling)
        return replace(layout, mover=side), f"{_shown(side, spelling)} moves {where}, as asked"
    if not level or names.is_export(sheet.header):
        return layout, "; ".join(account)
    mover = _assumed(sheet, layout, starters, spelling)
    if mover is None:
        raise _unclear(*level[0], starters, spelling)
    account.append(
        f"assumed that {_shown(mover, spelling)} moves {where}; "
        f"if not, give --mover {spelling[_OTHER[mover]]}"
    )
    return replace(layout, mover=mover), "; ".join(account)


def _spelling(notation: Notation, used: set[str]) -> dict[str, str]:
    """The file's sign for each side."""
    if notation.marks:
        return {"x": notation.marks.x, "o": notation.marks.o}
    if used & {"x", "o"}:
        return {"x": "x", "o": "o"}
    return {"x": "1", "o": "2" if "2" in used and "-1" not in used else "-1"}


def _shown(side: str, spelling: dict[str, str]) -> str:
    return side if spelling[side] == side else f"{side} ({spelling[side]})"


def _side_named(given: str, spelling: dict[str, str]) -> str:
    sides = {"x": "x", "o": "o"} | {mark: side for side, mark in spelling.items()}
    if sign(given) not in sides:
        marks = " and ".join(spelling.values())
        raise FileError(f"--mover is {quoted(given)}, but the file's marks are {marks}.")
    return sides[sign(given)]


def _may_be_relative(sheet: Sheet, rows: SignedRows, layout: BoardLayout) -> bool:
    """Whether the first plane may always be the mover's, as in PettingZoo."""
    notation = layout.notation
    if not notation.planes or not notation.marks or notation.marks.x != "1":
        return False
    if notation.marks.o != "2" or named_sides(sheet, layout.columns, notation.planes):
        return False
    boards = (notation.cells(signs) for signs in {signs for _, signs in rows})
    return all(lead(cells) <= 0 for cells in boards if cells)


def _with_mover_column(
    sheet: Sheet, rows: list[Row], layout: BoardLayout, moves: Columns
) -> tuple[BoardLayout, list[str]]:
    """A column named as the side to move; or, with no header, one of nothing but x and o."""
    named = names.find(sheet.header, names.PLAYER)
    if named:
        choices = sorted(named, key=lambda column: "tomove" not in names.key(sheet.name(column)))
    else:
        choices = [] if sheet.header else list(range(sheet.width))
    sides = set(layout.notation.sides) if named else {"x", "o"}
    ignored: list[str] = []
    for column in choices:
        if column in layout.columns or column in moves:
            continue
        signs = {sign(row[column]) for row in rows} - {""}
        if signs and signs <= sides:
            return replace(layout, mover_column=column), [*ignored, sheet.label((column,))]
        if named:
            ignored.append(f"ignored {sheet.label((column,))}, which does not hold the marks")
    return layout, ignored


def _assumed(
    sheet: Sheet, layout: BoardLayout, starters: dict[str, Row], spelling: dict[str, str]
) -> str | None:
    """The side to move on level boards, judged by who started the others. None if unclear."""
    if "o" not in starters:
        return "x"
    if "x" in starters:
        return None
    planes = layout.notation.planes
    if set(spelling.values()) == {"x", "o"} or (
        planes and named_sides(sheet, layout.columns, planes)
    ):
        return "o"
    return "x" if planes and spelling == {"x": "1", "o": "2"} else None


def _unclear(row: Row, cells: str, starters: dict[str, Row], spelling: dict[str, str]) -> FileError:
    x, o = spelling["x"], spelling["o"]
    if "x" in starters:
        doubt = f"x started on {starters['x'].place} and o on {starters['o'].place}"
    else:
        doubt = (
            f"{x} never has more marks: it is either the second player or always the side to move"
        )
    return FileError(
        f'whose turn it is in "{cells}" is unclear, because {doubt}. '
        f'Give --mover {x} or --mover {o}, or add a "to_move" column.',
        row,
    )
