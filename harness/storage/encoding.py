"""Typed values as the text that the store holds, and back. Bad text raises `ValueError`."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from engines.counters import CostCounter
from harness.model.outcome import Outcome, Status

OUTCOME_COLUMNS = ", ".join(Outcome._fields)  # the store's columns have the same names

_encode_json = json.JSONEncoder(separators=(",", ":")).encode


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
    try:
        costs = {name: count + 0.0 for name, count in json.loads(text).items()}
    except (ValueError, TypeError, AttributeError, OverflowError):
        costs = {"": math.nan}
    if not all(map(math.isfinite, costs.values())):
        raise ValueError(f"{text} is not a JSON object of costs")
    return costs


def encode_counters(counters: Iterable[CostCounter]) -> str:
    return _encode_json([asdict(counter) for counter in counters])


def decode_counters(text: str) -> tuple[CostCounter, ...]:
    try:
        return tuple(CostCounter(**fields) for fields in json.loads(text))
    except (ValueError, TypeError):
        raise ValueError(f"{text} is not a JSON list of counters") from None
