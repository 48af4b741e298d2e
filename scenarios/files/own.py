"""What a file that noughts wrote says of its game, and whether that is true."""

import re
from contextlib import suppress

from scenarios.errors import InputError
from scenarios.files import names
from scenarios.files.moves import whole_numbers
from scenarios.files.readings import Layout
from scenarios.files.rows import FileError, Sheet, quoted, sampled
from scenarios.files.signs import sign
from scenarios.game import NAMED_GAMES, STANDARD, Game
from scenarios.oracle import Unsettled, is_solvable, label

_OWN_LINES = r"[^/\\]+\.toml|lines-[0-9a-f]{8}"
_GAME = re.compile(rf"(\d\d?,\d\d?,\d\d?|{'|'.join(NAMED_GAMES)}|{_OWN_LINES})(,gravity|,misere)*")


def stated_game(sheet: Sheet, given: Game | None) -> Game:
    """The game that the column `game` names, which must be the given one. It may number games."""
    columns = names.find(sheet.header, {"game"})
    stated = {row[column].strip() for column in columns for row in sheet.rows} - {""}
    if not stated or not all(map(_GAME.fullmatch, stated)):
        return given or STANDARD
    text, *others = sorted(stated)
    if others:
        raise FileError(f"the file holds both {quoted(text)} and {quoted(others[0])}. Split it.")
    if given and not given.has_straight_lines and re.match(_OWN_LINES, text):
        is_same = given.misere == text.endswith(",misere")  # a game's file may have been renamed
    else:
        try:
            game = Game.parse(text)
        except InputError:
            raise FileError(f"the boards are of {quoted(text)}. Give it with --game.") from None
        given, is_same = given or game, given in (None, game)
    if not is_same:
        raise FileError(f"the boards are of game {text}, not {given}. Give --game {text}.")
    return given


def require_own_values(sheet: Sheet, layout: Layout, budget: int) -> None:
    """Refuse the columns of `noughts positions` if a sample shows them to be another game's."""
    own = {names.key(sheet.name(column)): column for column in names.own_columns(sheet.header)}
    game = layout.items[0].entry.start.game
    if not own.keys() & {"optimalmoves", "class"} or (len(own) == 1 and game.gravity):
        return
    sample, wrong = sampled(layout.items, 200 if is_solvable(game) else 10), []
    for entry, [row, *_], _ in sample:
        stated = {name: {*(whole_numbers(sign(row[c])) or ())} for name, c in own.items()}
        board = entry.start.read()
        assert board is not None
        with suppress(Unsettled):
            values = label(board, budget).move_values(board)
            best = max(values.values())
            keys = [{cell + base for cell in values if values[cell] == best} for base in (0, 1)]
            is_key = any(stated.get("optimalmoves", set()) <= key for key in keys)
            wrong += [] if is_key and stated.get("value", set()) <= {best} else [row]
    # A lone `optimal_moves` may be another program's, which counts from 1 or has some errors.
    if len(wrong) > (len(sample) / 2 if len(own) == 1 else 0):
        cause = f"the values are not those of game {game}, so the file is of another game."
        raise FileError(f"{cause} Give that with --game.", wrong[0])
