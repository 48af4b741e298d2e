"""What the names in a header say about their columns, and which columns a flag names."""

import re
from collections import defaultdict

from scenarios.files.rows import Columns, FileError, Sheet, quoted
from scenarios.game import Game

BOARD = {"board", "position", "state", "boardstate", "gamestate", "cells", "grid", "observation"}
BOARD |= {"obs", "observationtensor"}
MOVER = {"tomove", "player", "turn", "side", "mover", "mark", "symbol", "toplay", "sidetomove"}
MOVER |= {"currentplayer", "nextplayer", "playertomove", "whoseturn"}
PLAYER = {
    who + suffix
    for who in ("player", "currentplayer", "engine", "model", "agent", "bot", "llm")
    for suffix in ("", "name", "id")
}
LIKELY_MOVE = {"bestmove", "nextmove", "decision", "action", "choice", "answer", "response"}
LIKELY_MOVE |= {"prediction", "predicted", "pred", "guess", "movecell"}
POSSIBLE_MOVE = {"moves", "bestmoves", "optimalmove", "label", "target", "output", "cell"}
MOVE = {"move"} | LIKELY_MOVE | POSSIBLE_MOVE
OWN_KEY = {"optimalmoves"}
KNOWN = BOARD | MOVER | MOVE | OWN_KEY
Q_VALUE = {"q", "qvalue", "qvalues", "qval", "actionvalue"}
OUTCOME = {"score", "reward"}
VALUE = {"value", "val", "prob", "probability", "weight", "visits"} | Q_VALUE | OUTCOME
GAME = {"game", "gameid", "gameno", "gamenumber", "episode", "match", "matchid"}
TEXT = {"prompt", "reply"}
SEQUENCE = {"moves", "actions", "sequence", "movesequence", "history", "movehistory"}

# Patterns that are searched for in a name's key.
SOMEONES_MOVE = re.compile(r"^(?!legal|valid|last|prev|n|optimal|best|side).+(move|action)$")
OTHER_MOVES = re.compile(r"legal|valid|available|actionmask|^last|^prev")  # not the one to score
ANSWER_KEY = re.compile(
    r"best|optimal|correct|expected|solution|tru|gold|oracle|minimax|^(answer|label|target)$"
)
ANSWER = re.compile(r"pred|guess|chos|pick|played|answer|output|reply|completion|parsed|actual")
REMARK = re.compile(r"note|comment|remark|prompt|unnamed|^$")

_OWN = {"game", "ply", "value", "decisive", "optimalmoves", "depth", "class"}
_ROWS = {"t": 0, "top": 0, "upper": 0, "m": 1, "middle": 1, "center": 1, "b": 2, "bottom": 2}
_COLUMNS = {"l": 0, "left": 0, "m": 1, "c": 1, "middle": 1, "center": 1, "r": 2, "right": 2}
_COMPASS = re.compile(f"({'|'.join(_ROWS)})({'|'.join(_COLUMNS)})(?:square|cell)?")


def key(name: str) -> str:
    """`Best Move`, `best_move` and `result.bestMove` are one name."""
    return re.sub(r"[\W_]", "", re.sub(r"^.*\.(?=[a-z])", "", name.lower()))


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


def find(header: list[str], names: set[str] | re.Pattern[str]) -> list[int]:
    matches = names.__contains__ if isinstance(names, set) else names.search
    return [column for column, name in enumerate(header) if matches(key(name))]


def is_export(header: list[str]) -> bool:
    return {"engine", "board", "status", "candidates"}.issubset(header)


def own_columns(header: list[str]) -> list[int]:
    """The columns that `noughts positions` wrote. Any file may have a `value` or a `ply`."""
    columns = find(header, _OWN)
    return columns if len(columns) > 2 else find(header, OWN_KEY)


def cell_groups(header: list[str], size: int) -> dict[str, Columns]:
    """Groups of `size` columns such as `c1` to `c9`, in the cells' order, by their common stem."""
    places: dict[str, list[tuple[tuple[int, ...], int]]] = defaultdict(list)
    for column, name in enumerate(header):
        if compass := _COMPASS.fullmatch(key(name).replace("centre", "center")):
            places["compass"].append(((_ROWS[compass[1]], _COLUMNS[compass[2]]), column))
        elif numbers := re.findall(r"[0-9]{1,4}", name):
            # In `x2y0` and `col2row0` the column comes first.
            step = -1 if re.search(r"(x\W*\d+\W*y|c(ol)?\W*\d+\W*r)", key(name)) else 1
            places["".join(words(name))].append((tuple(map(int, numbers[::step])), column))
    return {
        stem: tuple(column for _, column in sorted(group))
        for stem, group in places.items()
        if len(group) == len(dict(group)) == size
    }


def flagged_columns(sheet: Sheet, flag: str, text: str | None, game: Game) -> Columns:
    """A name, a number from 1, a range such as `c1:c9`, or several of these with commas between."""
    if text is None:
        return ()
    columns: Columns = ()
    for part in [text] if _span(sheet, text, game) else text.split(","):  # a name may hold a comma
        if not (span := _span(sheet, part, game)):
            header = f"Its header is {quoted(','.join(sheet.header))}. " if sheet.header else ""
            raise FileError(
                f"{flag} asks for {quoted(part)}, which is not one column of the file. {header}"
                f"Give a name, a number from 1 to {sheet.width}, or a range such as 2:10."
            )
        columns += span
    groups = cell_groups(sheet.header, game.size).values()  # whose names give the cells' order
    return next((group for group in groups if tuple(sorted(group)) == columns), columns)


def _span(sheet: Sheet, text: str, game: Game) -> Columns:
    if (column := _column(sheet, text)) is not None:
        return (column,)
    for joint in re.finditer(r":|-|\.\.", text):
        first, last = _column(sheet, text[: joint.start()]), _column(sheet, text[joint.end() :])
        if first is not None and last is not None:
            return tuple(range(first, last + 1))
    stem = text.strip().lower()
    return cell_groups(sheet.header, game.size).get(stem, ()) if stem else ()


def _column(sheet: Sheet, text: str) -> int | None:
    text = text.strip()
    exact = [column for column, name in enumerate(sheet.header) if name and name == text]
    alike = find(sheet.header, {key(text)}) if re.search(r"[^\W\d]", text) else []
    if matches := exact or alike:
        return matches[0] if len(matches) == 1 else None
    if re.fullmatch(r"[0-9]{1,4}", text) and 1 <= int(text) <= sheet.width:
        return int(text) - 1
    return None
