"""Typed values as the text that stores and exports hold, and back. Bad text raises `ValueError`."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar, get_type_hints

import msgspec

from engines.counters import CostCounter
from harness.model.outcome import Outcome, Status
from scenarios.game import MAX_CELLS, Game, cells_of, mask_of
from scenarios.search import Label

OUTCOME_COLUMNS = ", ".join(Outcome._fields)  # the store's columns have the same names

Fields = dict[str, Any]  # of a named tuple, which JSON would otherwise hold as a list
Named = TypeVar("Named", bound=NamedTuple)

_encode_json = json.JSONEncoder(separators=(",", ":")).encode


class _Definition(msgspec.Struct, forbid_unknown_fields=True):
    """`Game.definition`, for a game with lines of its own."""

    rows: int
    columns: int
    k: int
    lines: list[list[int]]
    name: str
    misere: bool = False
    layers: int = 1


def encode_json(value: Any) -> str:
    return _encode_json(msgspec.to_builtins(value))


def decode_json(text: str, kind: Any, name: str = "object", strict: bool = True) -> Any:
    """The value of that type, such as `dict[str, float]`. `name` says in words what it is."""
    try:
        return msgspec.json.decode(text, type=kind, strict=strict)
    except (msgspec.DecodeError, TypeError, RecursionError) as error:
        raise ValueError(f"{text!r:.80} is not a JSON {name} ({error})") from None


def encode_fields(named: NamedTuple) -> Fields:
    fields = named._asdict().items()
    return {name: encode_fields(v) if hasattr(v, "_fields") else v for name, v in fields}


def decode_fields(kind: type[Named], fields: Fields) -> Named:
    hints = get_type_hints(kind)
    try:
        nested = [name for name in fields if hasattr(hints[name], "_fields")]
        inner = {name: decode_fields(hints[name], fields[name]) for name in nested}
        return msgspec.convert(tuple(kind(**fields | inner)), kind)  # type: ignore[call-overload]
    except (msgspec.DecodeError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(
            f"the {kind.__name__.lower()} cannot be {fields!r:.200} ({error})"
        ) from None


def decode_counters(text: str) -> tuple[CostCounter, ...]:
    return tuple(decode_json(text, list[CostCounter], "list of counters", strict=False))


def encode_game(game: Game) -> str | None:
    """The definition of a game whose name is not enough to make it."""
    return None if game.has_straight_lines else encode_json(game.definition)


def decode_game(name: str, definition: str | None) -> Game:
    if definition is not None:
        return Game(**msgspec.structs.asdict(decode_json(definition, _Definition)))
    if ".toml" in name.lower():  # a file of that name may by now hold another game
        raise ValueError(f"the lines of game {name} are not recorded")
    return Game.parse(name)


def encode_label(label: Label) -> tuple[int, str, str]:
    """The depth, the winning cells and the drawing cells."""
    return label.depth, encode_mask(label.winning), encode_mask(label.drawing)


def decode_label(depth: int, winning: str, drawing: str) -> Label:
    moves = [set(decode_cells(text)) for text in (winning, drawing)]
    if not all(cells <= set(range(MAX_CELLS)) for cells in moves):
        raise ValueError(f'"{winning}" and "{drawing}" are not cells of a board')
    return Label(depth, *map(mask_of, moves))


def encode_outcome(outcome: Outcome) -> tuple[object, ...]:
    """The values of `OUTCOME_COLUMNS`."""
    status, move, candidates, weights, costs, *rest = outcome
    return (
        status.value,
        move,
        encode_numbers(candidates),
        None if weights is None else encode_numbers(weights),
        _encode_json(costs) if costs else None,
        *rest,
    )


def decode_outcome(row: tuple[Any, ...]) -> Outcome:
    status, move, candidates, weights, costs, *rest = row
    return Outcome(
        decode_status(status),
        move,
        decode_cells(candidates),
        None if weights is None else decode_weights(weights),
        None if costs is None else decode_costs(costs),
        *rest,
    )


def encode_numbers(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))


def encode_mask(mask: int) -> str:
    return encode_numbers(cells_of(mask))


def decode_status(text: str) -> Status:
    try:
        return Status(text)
    except ValueError:
        raise ValueError(f'"{text}" is not a status') from None


def decode_cells(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split()))
    except (ValueError, AttributeError):
        raise ValueError(f'"{text}" is not a list of cells') from None


def decode_weights(text: str) -> tuple[float, ...]:
    try:
        weights = tuple(map(float, text.split()))
    except (ValueError, AttributeError):
        weights = (math.nan,)
    if not all(weight > 0 for weight in weights) or sum(weights) > 1 + 1e-6:
        raise ValueError(f'"{text}" is not a list of probabilities')
    return weights


def decode_costs(text: str) -> Mapping[str, float]:
    costs: dict[str, float] = decode_json(text, dict[str, float], "object of costs")
    return costs
