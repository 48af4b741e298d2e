"""The columns that the user's flags name."""

import re
from itertools import combinations
from typing import NamedTuple

from scenarios.files import names
from scenarios.files.layout import Overrides
from scenarios.files.rows import Columns, FileError, Sheet, quoted
from scenarios.game import Game


class GivenColumns(NamedTuple):
    """The columns of `--board-column` and the like. Those of a flag that is not given are empty."""

    board: Columns
    move: Columns
    player: Columns
    reply: Columns


def given_columns(sheet: Sheet, overrides: Overrides, game: Game) -> GivenColumns:
    texts = {
        "--board-column": overrides.board_column,
        "--move-column": overrides.move_column,
        "--player-column": overrides.player_column,
        "--reply-column": overrides.reply_column,
    }
    given = {flag: _named(sheet, flag, text, game) for flag, text in texts.items()}
    for one, other in combinations(given, 2):
        if not set(given[one]).isdisjoint(given[other]):
            raise FileError(f"{one} and {other} name the same column.")
    return GivenColumns(*given.values())


def _named(sheet: Sheet, flag: str, text: str | None, game: Game) -> Columns:
    """A name, a number from 1, a range such as `c1:c9`, or several of these with commas between."""
    if text is None:
        return ()
    if columns := _span(sheet, text, game):  # a name may hold a comma
        return columns
    for part in text.split(","):
        if not (span := _span(sheet, part, game)):
            header = f"Its header is {quoted(','.join(sheet.header))}. " if sheet.header else ""
            raise FileError(
                f"{flag} asks for {quoted(part)}, which is not one column of the file. {header}"
                f"Give a name, a number from 1 to {sheet.width}, or a range such as 2:10."
            )
        columns += span
    if len(set(columns)) < len(columns):
        raise FileError(f"{flag} names a column twice.")
    return columns


def _span(sheet: Sheet, text: str, game: Game) -> Columns:
    if (column := _column(sheet, text)) is not None:
        return (column,)
    for joint in re.finditer(r":|-|\.\.", text):
        first, last = _column(sheet, text[: joint.start()]), _column(sheet, text[joint.end() :])
        if first is not None and last is not None:
            return tuple(range(first, last + 1))
    stem = text.strip().lower()
    return names.cell_groups(sheet.header, game).get(stem, ()) if stem else ()


def _column(sheet: Sheet, text: str) -> int | None:
    text = text.strip()
    if not text:
        return None
    exact = [column for column, name in enumerate(sheet.header) if name == text]
    alike = names.find(sheet.header, {names.key(text)}) if re.search(r"[^\W\d]", text) else []
    if matches := exact or alike:
        return matches[0] if len(matches) == 1 else None
    if re.fullmatch(r"[0-9]{1,4}", text) and 1 <= int(text) <= sheet.width:
        return int(text) - 1
    return None
