"""Finding the sweeps in a run: engines whose specs differ in the value of one option."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from engines.spec import Spec
from scenarios.board import InputError


@dataclass(frozen=True)
class Sweep:
    option: str
    values: list[str]  # in order, by number if all are numbers
    series: dict[str, dict[str, str]]  # for each spec without the option: its labels by value


def sweeps(labels: Sequence[str]) -> list[Sweep]:
    found: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for label in labels:
        with suppress(InputError):  # a label of recorded moves need not be a spec
            spec = Spec(label)
            for option, value in spec.options.items():
                others = [f"{name}={text}" for name, text in spec.options.items() if name != option]
                found[option][",".join([spec.target, *others])][value] = label
    result = []
    for option, groups in found.items():
        series = {name: points for name, points in groups.items() if len(points) > 1}
        values = list(dict.fromkeys(value for points in series.values() for value in points))
        with suppress(ValueError):
            values = sorted(values, key=float)
        if series:
            ordered = {n: {v: p[v] for v in values if v in p} for n, p in series.items()}
            result.append(Sweep(option, values, ordered))
    return result
