"""Finding the sweeps in a report: engines of one source whose specs differ in one option."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from engines.spec import Spec
from harness.storage.stored import StoredEngine
from scenarios.errors import InputError


@dataclass(frozen=True)
class Sweep:
    """The engines of a report that differ in one option."""

    option: str
    values: list[str]  # in order, by number if all are numbers
    series: dict[str, dict[str, str]]  # for each curve, by its name: its labels by value


class _Point(NamedTuple):
    """An engine, under one of its options."""

    value: str
    stem: str  # its label without the option
    engine: StoredEngine


def sweeps(engines: Sequence[StoredEngine]) -> list[Sweep]:
    found = []
    for option, groups in _by_option(engines).items():
        curves = [curve for points in groups for curve in _curves(points) if len(curve) > 1]
        values = list(dict.fromkeys(point.value for curve in curves for point in curve))
        with suppress(ValueError):
            values = sorted(values, key=float)
        series = {}
        for name, curve in zip(_names(curves), curves, strict=True):
            labels = {point.value: point.engine.label for point in curve}
            series[name] = {value: labels[value] for value in values if value in labels}
        if series:
            found.append(Sweep(option, values, series))
    return found


def _by_option(engines: Sequence[StoredEngine]) -> dict[str, list[list[_Point]]]:
    """For each option, the groups of engines that are alike in the rest of the spec."""
    groups: dict[str, dict[object, list[_Point]]] = defaultdict(lambda: defaultdict(list))
    for engine in engines:
        suite = engine.header and engine.header.suite  # a join may set train beside test
        with suppress(InputError):  # recorded moves have a name, which need not be a spec
            spec = Spec(engine.spec or engine.label)
            for option, value in spec.options.items():
                rest = (spec.target, frozenset(spec.options.items() - {(option, value)}), suite)
                stem = engine.label.replace(f",{option}={value}", "", 1)
                groups[option][rest].append(_Point(value, stem, engine))
    return {option: list(alike.values()) for option, alike in groups.items()}


def _curves(points: list[_Point]) -> list[list[_Point]]:
    """A point extends the first curve of its source that lacks its value."""
    curves = list(_sweeps_of_files(points))
    taken = [point for curve in curves for point in curve]
    of_one_source: list[list[_Point]] = []
    for point in points:
        if point not in taken:
            fitting = [curve for curve in of_one_source if all(_join(point, p) for p in curve)]
            if fitting:
                fitting[0].append(point)
            else:
                of_one_source.append([point])
    return curves + of_one_source


def _sweeps_of_files(points: list[_Point]) -> Iterator[list[_Point]]:
    """An option such as `prompt` chooses a file, so that in one run each value has its own hash."""
    by_run: dict[object, list[_Point]] = defaultdict(list)
    for point in points:
        by_run[point.engine.commands].append(point)
    for own in by_run.values():
        hashes, values = {p.engine.fingerprint for p in own}, {p.value for p in own}
        if len(hashes) == len(values) == len(own) > 1:
            yield own


def _join(first: _Point, second: _Point) -> bool:
    """Whether they are two values on one source: no file that both have read differs."""
    own, other = first.engine, second.engine
    return (
        first.value != second.value
        and own.fingerprint == other.fingerprint
        and all(other.files.get(path, digest) == digest for path, digest in own.files.items())
    )


def _names(curves: list[list[_Point]]) -> list[str]:
    """From the labels. A join adds a run's name to some: that is kept if it tells curves apart."""
    plain, qualified = [], []
    for curve in curves:
        stems = list(dict.fromkeys(point.stem for point in curve))
        pairs = [(a, b) for a in stems for b in stems if b.startswith(f"{a} (")]
        plain.append("; ".join(s for s in stems if all(s != longer for _, longer in pairs)))
        qualified.append("; ".join(s for s in stems if all(s != shorter for shorter, _ in pairs)))
    names = [p if plain.count(p) == 1 else q for p, q in zip(plain, qualified, strict=True)]
    return [
        name if names.count(name) == 1 else f"{name} (from {curve[0].engine.label})"
        for name, curve in zip(names, curves, strict=True)
    ]
