"""From JSON and JSON Lines to a table. Lists stay as text, as they would in a CSV field."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scenarios.board import Game
from scenarios.files import names
from scenarios.files.cells import board_signs
from scenarios.files.rows import FileError, Row, Table, quoted

Placed = tuple[int, Any]  # a record, after its offset in the text

_GAP = re.compile(r"[\s,]*")


class NotJsonError(FileError):
    """The text does not parse."""


def json_table(text: str, game: Game) -> Table:
    try:
        documents = list(_values(text, 0))
        records = _records(text, *documents[0], game) if len(documents) == 1 else documents
        form = "JSON" if len(documents) == 1 else "JSON Lines"
        return _table(form, text, records)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.colno}: {error.msg}."
        raise NotJsonError(cause, Row(error.lineno, [])) from None
    except (RecursionError, ValueError):
        raise FileError("the JSON is nested too deeply, or has an overlong number.") from None


def _values(text: str, offset: int, closer: str = "") -> Iterator[Placed]:
    """The values from `offset` to the closing bracket, or to the end."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_losses)
    while True:
        offset += len(gap[0]) if (gap := _GAP.match(text, offset)) else 0
        if text[offset : offset + 1] == closer:
            return
        try:
            value, end = decoder.raw_decode(text, offset)
        except KeyError as error:
            line = Row(text.count("\n", 0, offset) + 1, [])
            raise FileError(f"the key {quoted(error.args[0])} has two values.", line) from None
        yield offset, value
        offset = end


def _without_losses(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for name, value in pairs:
            if record[name] is not value and record[name] != value:
                raise KeyError(name)
    return record


def _records(text: str, offset: int, document: Any, game: Game) -> list[Placed]:
    """The records of a file that holds a single document."""
    if _is_board(document, game):
        return [(offset, document)]
    if isinstance(document, list):
        return list(_values(text, offset + 1, "]"))
    if not isinstance(document, dict) or any(_is_board(v, game) for v in document.values()):
        return [(offset, document)]
    if records := _keyed_records(document, game):
        return [(offset, record) for record in records]
    lists = [name for name, value in document.items() if _holds_boards(value, game)]
    if len(lists) > 1:
        raise FileError(f"both {quoted(lists[0])} and {quoted(lists[1])} hold boards. Keep one.")
    if lists:
        starts = re.finditer(rf"{re.escape(json.dumps(lists[0]))}\s*:\s*(?=\[)", text)
        for start in starts:
            placed = list(_values(text, start.end() + 1, "]"))
            if len(placed) == len(document[lists[0]]):
                return placed
        return [(offset, record) for record in document[lists[0]]]
    return [(offset, document)]


def _keyed_records(document: dict[str, Any], game: Game) -> list[Any]:
    """The records of a map from board to move, or of a data frame as pandas saves it."""
    values = list(document.values())
    if any(_is_board(name, game) for name in document):
        return [
            {"board": board, **(value if isinstance(value, dict) else {"move": value})}
            for board, value in document.items()
        ]
    match document:
        case {"columns": list(columns), "data": list(data)} if _all(data, list):
            return [dict(zip(map(str, columns), row, strict=False)) for row in data]
    if _all(values, dict):
        labels = list(dict.fromkeys(label for value in values for label in value))
        if not all(label.isdecimal() for label in labels):
            return values if any(_is_record(value, game) for value in values) else []
        return [{name: document[name].get(label) for name in document} for label in labels]
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    if len(lists) > 1 and not any(isinstance(v, dict) for each in lists.values() for v in each):
        if len(set(map(len, lists.values()))) > 1:
            raise FileError(f"the lists {', '.join(map(quoted, lists))} differ in length.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return []


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _is_board(value: Any, game: Game) -> bool:
    return isinstance(value, str | list) and board_signs([_field(value)], game) is not None


def _is_record(value: Any, game: Game) -> bool:
    if isinstance(value, dict):
        fields = _flattened(value)
        named = names.find(list(fields), names.BOARD) or names.cell_groups(list(fields), game)
        return bool(named) or any(board_signs([field], game) for field in fields.values())
    parts = value if isinstance(value, list) else []
    return len(parts) >= game.size or any(_is_board(part, game) for part in [value, *parts])


def _holds_boards(value: Any, game: Game) -> bool:
    return isinstance(value, list) and any(_is_record(record, game) for record in value[:20])


def _table(form: str, text: str, records: list[Placed]) -> Table:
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
            cause = f"{quoted(_field(record))} is not an object, as the rest are."
            raise FileError(cause, Row(line, [], item))
        else:
            fields = [_field(each) for each in (record if isinstance(record, list) else [record])]
        rows.append(Row(line, fields, item))
    return Table(form, list(columns), rows)


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            fields |= _flattened(value, f"{prefix}{name}.")
        else:
            fields[prefix + name] = _field(value)
    return fields


def _field(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
