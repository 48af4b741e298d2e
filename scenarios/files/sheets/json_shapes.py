"""The shapes in which a JSON document holds its records."""

import json
import re
from typing import Any

from scenarios.files import names
from scenarios.files.moves import real_number
from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, quoted
from scenarios.files.sheets.headings import split_key


def keyed_records(document: dict[str, Any], notation: Notation) -> list[Any]:
    """The records of a map by board or by name, or of a data frame as pandas saves it."""
    values = list(document.values())
    if any(map(notation.is_board, document)):
        return [_with_board(board, value) for board, value in document.items()]
    if any(split_key(key, notation) for key in document):
        return [[key, value] for key, value in document.items()]
    match document:
        case {"columns": list(columns), "data": list(data)} if _all(data, list):
            return [dict(zip(map(str, columns), row, strict=False)) for row in data]
    if _all(values, dict):
        labels = list(dict.fromkeys(label for value in values for label in value))
        if all(label.isdecimal() for label in labels):
            return [{name: document[name].get(label) for name in document} for label in labels]
        return values if any(_is_record(v, notation) or _is_game(v) for v in values) else []
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    if len(lists) < 2 or any(isinstance(item, dict) for each in lists.values() for item in each):
        return []
    is_named_as_columns = names.find(list(lists), names.KNOWN)
    if not is_named_as_columns and all(_is_one_row(each, notation) for each in lists.values()):
        return list(lists.values())
    if len(set(map(len, lists.values()))) > 1:
        raise FileError(f"the lists {', '.join(map(quoted, lists))} differ in length.")
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _is_one_row(items: list[Any], notation: Notation) -> bool:
    """Whether a list is a record, and not a column: a board and its move, or a game."""
    if len(items) < 2:
        return False
    if all(isinstance(item, int) for item in items):
        return len(set(items)) == len(items)
    return _is_board(items[0], notation) and not _is_board(items[1], notation)


def _with_board(board: str, value: Any) -> dict[str, Any]:
    if isinstance(value, dict) and not _is_values(value):
        return {"board": board, **value}
    return {"board": board, "move": value}


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _is_values(value: dict[str, Any]) -> bool:
    """Whether a map gives each of some actions a value."""
    are_actions = all(re.fullmatch(r"[\d\s,_()\[\]-]+", action) for action in value)
    texts = [field_text(each) for each in value.values() if each is not None]
    return are_actions and 2 * sum(real_number(text) is not None for text in texts) >= len(texts)


def _is_board(value: Any, notation: Notation) -> bool:
    return isinstance(value, str | list) and notation.is_board(field_text(value))


def _is_record(value: Any, notation: Notation) -> bool:
    game = notation.game
    if isinstance(value, dict):
        fields = flattened(value)
        named = names.find(list(fields), names.BOARD) or names.cell_groups(list(fields), game)
        return bool(named) or any(map(notation.is_board, fields.values()))
    parts = value if isinstance(value, list) else []
    return len(parts) >= game.size or any(_is_board(part, notation) for part in [value, *parts])


def _is_game(record: dict[str, Any]) -> bool:
    return bool(names.find(list(record), names.SEQUENCE))


def is_one_record(document: dict[str, Any], notation: Notation) -> bool:
    has_board = any(_is_board(value, notation) for value in document.values())
    return has_board and not any(map(notation.is_board, document))


def is_map_of_boards(document: dict[str, Any], notation: Notation) -> bool:
    """Whether a map gives names to boards, and holds nothing else."""
    if len(document) < 2 or names.find(list(document), names.KNOWN):
        return False
    return all(
        _is_board(value, notation) and not notation.is_board(name)
        for name, value in document.items()
    )


def is_map_of_records(value: Any, notation: Notation) -> bool:
    """Whether a member of a document is itself a map by board or by name."""
    if not isinstance(value, dict) or not value:
        return False
    if all(notation.is_board(key) or split_key(key, notation) for key in list(value)[:20]):
        return True
    records = list(value.values())[:20]
    if _all(records, dict) and len(value) > 1:
        return all(_is_record(each, notation) or _is_game(each) for each in records)
    is_column = all(key.isdecimal() for key in value)  # as pandas writes one
    return not is_column and is_map_of_boards(value, notation)


def holds_boards(value: Any, notation: Notation) -> bool:
    return isinstance(value, list) and any(_is_record(record, notation) for record in value[:20])


def holds_games(name: str, value: Any) -> bool:
    """Whether a member that holds no boards could hold games."""
    is_several = isinstance(value, list) and (_all(value, list) or _all(value, dict))
    return is_several and names.key(name) not in names.BOARD


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in record.items():
        # A map from cells to numbers is one field of values, unless it is named as the board.
        if isinstance(value, dict) and (names.key(name) in names.BOARD or not _is_values(value)):
            fields |= flattened(value, f"{prefix}{name}.")
        else:
            fields[prefix + name] = field_text(value)
    return fields


def field_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, dict):  # in a data frame, its keys may be tuples or NumPy's numbers
        value = {str(key): each for key, each in value.items()}
    return json.dumps(value, ensure_ascii=False, default=_as_json)


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
