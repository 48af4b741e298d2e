"""What the names in a header say about their columns."""

import re
from collections import defaultdict

from scenarios.game import Game

BOARD = {"board", "position", "state", "boardstate", "gamestate", "cells", "grid", "observation"}
BOARD |= {"obs", "observationtensor"}
PLAYER = {"tomove", "player", "turn", "side", "mover", "mark", "symbol", "toplay", "sidetomove"}
PLAYER |= {"currentplayer", "nextplayer", "playertomove", "whoseturn"}
WHO = {  # may name a player, and not only its side
    who + suffix
    for who in ("player", "currentplayer", "engine", "model", "agent", "bot")
    for suffix in ("", "name", "id")
}
MOVE = (  # the surest names first
    {"move"},
    {"bestmove", "nextmove", "decision", "action", "choice", "answer", "prediction", "response"},
    {"moves", "bestmoves", "optimalmove", "optimalmoves", "label", "target", "output", "cell"},
)
ANY_MOVE = set().union(*MOVE)
KNOWN = BOARD | PLAYER | ANY_MOVE
Q_VALUE = {"q", "qvalue", "qvalues", "qval", "actionvalue"}
VALUE = {"value", "val", "score", "reward", "prob", "probability", "weight", "visits"}
GAME = {"game", "gameid", "gameno", "gamenumber", "episode", "match", "matchid"}
TEXT = {"prompt", "reply"}
SEQUENCE = {"moves", "actions", "sequence", "movesequence", "history", "movehistory"}

_OWN_EXPORT = {"engine", "board", "status", "candidates"}
_OWN_POSITIONS = {"board", "to_move", "value", "optimal_moves"}
_ROWS = {"t": 0, "top": 0, "upper": 0, "m": 1, "middle": 1, "center": 1, "b": 2, "bottom": 2}
_COLUMNS = {"l": 0, "left": 0, "m": 1, "c": 1, "middle": 1, "center": 1, "r": 2, "right": 2}
_COMPASS = re.compile(f"({'|'.join(_ROWS)})({'|'.join(_COLUMNS)})(?:square|cell)?")


def key(name: str) -> str:
    """`Best Move`, `best_move` and `result.bestMove` are one name."""
    return re.sub(r"[\W_]", "", re.sub(r"^.*\.(?=[a-z])", "", name.lower()))


def find(header: list[str], names: set[str]) -> list[int]:
    return [column for column, name in enumerate(header) if key(name) in names]


def is_export(header: list[str]) -> bool:
    return _OWN_EXPORT.issubset(header)


def is_own(header: list[str]) -> bool:
    """Whether `noughts export` or `noughts positions` wrote this header."""
    return is_export(header) or _OWN_POSITIONS.issubset(header)


def is_legal_moves(name: str) -> bool:
    """Whether a column lists the moves that could be made, and not the one that was."""
    return bool(re.search("legal|valid|available|actionmask", key(name)))


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


def cell_groups(header: list[str], game: Game) -> dict[str, tuple[int, ...]]:
    """Columns named after the cells, such as `c1` to `c9`, in cell order, by their common stem."""
    places: dict[str, list[tuple[tuple[int, ...], int]]] = defaultdict(list)
    for column, name in enumerate(header):
        if compass := _COMPASS.fullmatch(key(name).replace("centre", "center")):
            places["compass"].append(((_ROWS[compass[1]], _COLUMNS[compass[2]]), column))
        elif numbers := re.findall(r"[0-9]{1,4}", name):
            # In `x2y0` and `col2row0` the column comes first.
            step = -1 if re.search(r"(x\W*\d+\W*y|c(ol)?\W*\d+\W*r)", key(name)) else 1
            stem = "".join(words(name))
            places[stem].append((tuple(map(int, numbers[::step])), column))
    return {
        stem: tuple(column for _, column in sorted(group))
        for stem, group in places.items()
        if len(group) == len(dict(group)) == game.size
    }
