"""From JSON and JSON Lines to a sheet. Lists stay as text, as they would in a CSV field."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, Row, Sheet, quoted
from scenarios.files.sheets.json_shapes import (
    field_text,
    flattened,
    holds_boards,
    holds_games,
    is_map_of_boards,
    is_map_of_records,
    is_one_record,
    keyed_records,
)

Placed = tuple[int, Any]  # a record, after its offset in the text

_MOST_FIELDS = 100  # an object with more is a map, and not one record
_GAP = re.compile(r"[\s,]*")


class NotJsonError(FileError):
    """The text does not parse."""


def json_sheet(text: str, notation: Notation) -> Sheet:
    try:
        documents = list(_values(text, 0))
        if len(documents) == 1:
            return _sheet("JSON", text, _records(text, *documents[0], notation))
        return _sheet("JSON Lines", text, documents)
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


def _records(text: str, offset: int, document: Any, notation: Notation) -> list[Placed]:
    """The records of a file that holds a single document."""
    if isinstance(document, list) and not notation.signs((field_text(document),)):
        return list(_values(text, offset + 1, "]"))
    if not isinstance(document, dict):
        return [(offset, document)]
    if is_map_of_boards(document, notation):
        return [(offset, {"board": board}) for board in document.values()]
    if is_one_record(document, notation):
        return [(offset, document)]
    maps = [name for name, value in document.items() if is_map_of_records(value, notation)]
    if not maps and (records := keyed_records(document, notation)):
        return [(offset, record) for record in records]
    lists = [name for name, value in document.items() if holds_boards(value, notation)]
    holders = maps + lists or [name for name, value in document.items() if holds_games(name, value)]
    if len(holders) > 1:
        first, second = map(quoted, holders[:2])
        raise FileError(f"both {first} and {second} hold records. Keep one.")
    if not holders and len(document) > _MOST_FIELDS:
        return [(offset, [key, value]) for key, value in document.items()]
    if not holders:
        return [(offset, document)]
    if maps:
        return _records(text, offset, document[maps[0]], notation)
    return _placed_items(text, offset, holders[0], document[holders[0]])


def _placed_items(text: str, offset: int, name: str, items: list[Any]) -> list[Placed]:
    """The items of the list under `name`, each at its own offset if that can be found."""
    for start in re.finditer(rf"{re.escape(json.dumps(name))}\s*:\s*(?=\[)", text):
        placed = list(_values(text, start.end() + 1, "]"))
        if len(placed) == len(items):
            return placed
    return [(offset, item) for item in items]


def _sheet(form: str, text: str, records: list[Placed]) -> Sheet:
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
            named = flattened(record)
            columns |= dict.fromkeys(named)
            fields = [named.get(name, "") for name in columns]
        elif keyed and record is not None:
            cause = f"{quoted(field_text(record))} is not an object, as the rest are."
            raise FileError(cause, Row(line, [], item))
        else:
            fields = list(map(field_text, record if isinstance(record, list) else [record]))
        rows.append(Row(line, fields, item))
    return Sheet(form, list(columns), rows)
