"""From JSON and JSON Lines to a sheet. Lists stay as text, as they would in a CSV field."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scenarios.files import names
from scenarios.files.moves import real_number
from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, Row, Sheet, quoted
from scenarios.files.sheets.headings import split_key

_MOST_FIELDS = 100  # an object with more is a map, and not one record
_GAP = re.compile(r"[\s,]*")


class NotJsonError(FileError):
    """The text does not parse."""


def json_sheet(text: str, notation: Notation) -> Sheet:
    try:
        records = list(_values(text, 0))
        form = "JSON" if len(records) == 1 else "JSON Lines"
        match records:
            case [(offset, list(items))] if not notation.signs((field_text(items),)):
                records = list(_values(text, offset + 1, "]"))
            case [(offset, dict(document))]:
                records = [(offset, record) for record in _records(document, notation)]
        return _sheet(form, text, records)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.colno}: {error.msg}."
        raise NotJsonError(cause, Row(error.lineno, [])) from None
    except (RecursionError, ValueError):
        raise FileError("the JSON is nested too deeply, or has an overlong number.") from None


def field_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, dict):  # in a data frame, its keys may be tuples or NumPy's numbers
        value = {str(key): each for key, each in value.items()}
    return json.dumps(value, ensure_ascii=False, default=_as_json)


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _values(text: str, offset: int, closer: str = "") -> Iterator[tuple[int, Any]]:
    """The values from `offset` to the closing bracket, or to the end, each after its offset."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_losses)
    while True:
        offset += len(gap[0]) if (gap := _GAP.match(text, offset)) else 0
        if text[offset : offset + 1] == closer:
            return
        value, end = decoder.raw_decode(text, offset)
        yield offset, value
        offset = end


def _without_losses(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    for name, value in pairs:
        if record[name] is not value and record[name] != value:
            raise FileError(f"the key {quoted(name)} has two values.")
    return record


def _sheet(form: str, text: str, records: list[tuple[int, Any]]) -> Sheet:
    line_ends = [match.start() for match in re.finditer("\n", text)]
    lines = [bisect_left(line_ends, offset) + 1 for offset, _ in records]
    sharing, seen = Counter(lines), Counter[int]()
    keyed = any(isinstance(record, dict) for _, record in records)
    columns: dict[str, None] = {}
    rows = []
    for line, (_, record) in zip(lines, records, strict=True):
        seen[line] += 1
        item = seen[line] if sharing[line] > 1 else 0
        if isinstance(record, dict):
            named = _flattened(record)
            columns |= dict.fromkeys(named)
            fields = [named.get(name, "") for name in columns]
        elif keyed and record is not None:
            cause = f"{quoted(field_text(record))} is not an object, as the rest are."
            raise FileError(cause, Row(line, [], item))
        else:
            fields = list(map(field_text, record if isinstance(record, list) else [record]))
        rows.append(Row(line, fields, item))
    return Sheet(form, list(columns), rows)


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in record.items():
        # A map from cells to numbers is one field of values, unless it is named as the board.
        if isinstance(value, dict) and (names.key(name) in names.BOARD or not _is_values(value)):
            fields |= _flattened(value, f"{prefix}{name}.")
        else:
            fields[prefix + name] = field_text(value)
    return fields


def _records(document: dict[str, Any], notation: Notation) -> list[Any]:
    """The records in an object: its own entries, those of one member, or the object itself."""
    if any(map(notation.is_board, document)):
        return [_with_board(board, value) for board, value in document.items()]
    if any(split_key(key, notation) for key in document):
        return [[key, value] for key, value in document.items()]
    are_boards = [_is_board(value, notation) for value in document.values()]
    if any(are_boards):
        is_map = all(are_boards) and not names.find(list(document), names.KNOWN)
        return [{"board": board} for board in document.values()] if is_map else [document]
    maps = [name for name, value in document.items() if _is_map_of_records(value, notation)]
    if not maps and (records := _rows_or_columns(document, notation)):
        return records
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    of_boards = [name for name in lists if any(_is_record(v, notation) for v in lists[name][:20])]
    of_games = [name for name in lists if _all(lists[name], list) or _all(lists[name], dict)]
    match maps + of_boards or [name for name in of_games if names.key(name) not in names.BOARD]:
        case [name]:
            return lists[name] if name in lists else _records(document[name], notation)
        case [first, second, *_]:
            raise FileError(f"both {quoted(first)} and {quoted(second)} hold records. Keep one.")
    return list(map(list, document.items())) if len(document) > _MOST_FIELDS else [document]


def _rows_or_columns(document: dict[str, Any], notation: Notation) -> list[Any]:
    """The records of a map by name, or of a data frame as pandas saves it."""
    match document:
        case {"columns": list(columns), "data": list(data)} if _all(data, list):
            return [dict(zip(map(str, columns), row, strict=False)) for row in data]
    if _all(values := list(document.values()), dict):
        labels = list(dict.fromkeys(label for value in values for label in value))
        if all(label.isdecimal() for label in labels):
            return [{name: document[name].get(label) for name in document} for label in labels]
        return values if any(_is_record(value, notation) for value in values) else []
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
    """Whether a list is a record, and not a column: a game, or a board and its move."""
    if _all(items, int):
        return notation.game.gravity or len(set(items)) == len(items)
    return len(items) > 1 and _is_board(items[0], notation) and not _is_board(items[1], notation)


def _is_map_of_records(value: Any, notation: Notation) -> bool:
    """Whether a member of a document is itself a map by board or by name."""
    if not isinstance(value, dict) or not value:
        return False
    keys, members = list(value)[:20], list(value.values())[:20]
    if all(notation.is_board(key) or split_key(key, notation) for key in keys):
        return True
    if len(value) < 2 or names.find(keys, names.KNOWN):
        return False
    if _all(members, dict):
        return all(_is_record(member, notation) for member in members)
    is_column = all(key.isdecimal() for key in keys)  # as pandas writes one
    return not is_column and all(_is_board(member, notation) for member in members)


def _is_record(value: Any, notation: Notation) -> bool:
    """Whether a value holds a board, or has a name for one or for a game's moves."""
    size = notation.game.size
    if isinstance(value, dict):
        header = list(fields := _flattened(value))
        named = names.find(header, names.BOARD | names.SEQUENCE) or names.cell_groups(header, size)
        return bool(named) or any(map(notation.is_board, fields.values()))
    parts = value if isinstance(value, list) else []
    return len(parts) >= size or any(_is_board(part, notation) for part in [value, *parts])


def _with_board(board: str, value: Any) -> dict[str, Any]:
    is_record = isinstance(value, dict) and not _is_values(value)
    return {"board": board, **(value if is_record else {"move": value})}


def _is_values(value: dict[str, Any]) -> bool:
    """Whether a map gives each of some actions a value."""
    are_actions = all(re.fullmatch(r"[\d\s,_()\[\]-]+", action) for action in value)
    texts = [field_text(each) for each in value.values() if each is not None]
    return are_actions and 2 * sum(real_number(text) is not None for text in texts) >= len(texts)


def _is_board(value: Any, notation: Notation) -> bool:
    return isinstance(value, str | list) and notation.is_board(field_text(value))


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)
