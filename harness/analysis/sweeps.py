"""Finding the sweeps in a run: engines whose specs differ in the value of one option."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from engines.spec import Spec
from scenarios.errors import InputError

Series = dict[str, dict[str, str]]  # for each spec without the option: its labels by value


@dataclass(frozen=True)
class Sweep:
    """The engines of a run that differ in one option."""

    option: str
    values: list[str]  # in order, by number if all are numbers
    series: Series


def sweeps(specs: Mapping[str, str]) -> list[Sweep]:
    """From each engine's spec, by its label."""
    found = []
    for option, groups in _by_option(specs).items():
        series = {name: labels for name, labels in groups.items() if len(labels) > 1}
        values = list(dict.fromkeys(value for labels in series.values() for value in labels))
        with suppress(ValueError):
            values = sorted(values, key=float)
        for name, labels in series.items():
            series[name] = {value: labels[value] for value in values if value in labels}
        if series:
            found.append(Sweep(option, values, series))
    return found


def _by_option(specs: Mapping[str, str]) -> dict[str, Series]:
    groups: dict[str, Series] = defaultdict(lambda: defaultdict(dict))
    uses: Counter[str] = Counter()
    for label, text in specs.items():
        uses[text] += 1
        # A join may hold a spec twice, and each time it is a point of another series.
        suffix = f" ({uses[text]})" if uses[text] > 1 else ""
        with suppress(InputError):  # recorded moves have a name, which need not be a spec
            spec = Spec(text)
            for option, value in spec.options.items():
                others = [f"{name}={v}" for name, v in spec.options.items() if name != option]
                groups[option][",".join([spec.target, *others]) + suffix][value] = label
    return groups
