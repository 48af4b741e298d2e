"""Sweeps, which are engines whose specs differ in one option, and what their cost buys."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.counters import CostCounter
from engines.spec import Spec
from harness.analysis.estimates import Estimate
from harness.analysis.results import Results
from harness.storage.decisions import COST
from harness.storage.stored import StoredEngine
from scenarios.errors import InputError

BEFORE_OPTION = re.compile(r",(?=[\w-]+=)")  # in a spec or a label
OUTPUT_TOKENS = "output_tokens"  # the counter that stands for a language model's cost


@dataclass(frozen=True)
class Sweep:
    """The engines of a report that differ in one option, with those that made no decision."""

    option: str
    values: list[str]  # numbers in ascending order, and then words
    numbers: dict[str, float]  # the values that are numbers
    series: dict[str, dict[str, str]]  # for each curve, by its name: its labels by value
    counter: CostCounter | None  # the cost that the option moves
    edited: list[str]  # the curves of one run that are apart only because their code differs


class _Point(NamedTuple):
    """An engine, under one of its options."""

    value: str
    stem: str  # its label without the option
    engine: StoredEngine


def sweeps(results: Results) -> list[Sweep]:
    groups: dict[str, dict[object, list[_Point]]] = defaultdict(lambda: defaultdict(list))
    for engine in results.run.engines:
        options, suite = options_of(engine), results.header_of(engine.label).suite
        target = BEFORE_OPTION.split(engine.spec or engine.label)[0]
        for option, value in options.items():
            # A join may set train beside test, and so the suite is part of what must be alike.
            rest = (target, frozenset(options.items() - {(option, value)}), suite)
            stem = engine.label.replace(f",{option}={value}", "", 1)
            groups[option][rest].append(_Point(value, stem, engine))
    found = []
    for option, alike in groups.items():
        swept = [points for points in alike.values() if len({p.value for p in points}) > 1]
        if any(len(point.engine.decisions) for points in swept for point in points):
            found.append(_sweep(results, option, list(map(_curves, swept))))
    return found


def options_of(engine: StoredEngine) -> dict[str, str]:
    """Those that its spec gives. Recorded moves have a name, which need not be a spec."""
    try:
        return Spec(engine.spec or engine.label).options
    except InputError:
        return {}


def have_same_code(first: StoredEngine, second: StoredEngine) -> bool:
    """Whether no source, and no file that both have read, is known to differ."""
    return len({first.fingerprint, second.fingerprint} - {None}) < 2 and all(
        second.files.get(path, digest) == digest for path, digest in first.files.items()
    )


def plies_per_tenfold(costs: Sequence[float], reaches: Sequence[Estimate]) -> Estimate:
    """The least-squares slope of reach against the logarithm of cost.

    The slope is a weighted sum of the reaches, so their intervals add in quadrature to give its
    own. That errs on the wide side, since the points share their positions.
    """
    tenfolds = np.log10(costs) - np.log10(costs).mean()
    terms = np.array(reaches) * (tenfolds / (tenfolds @ tenfolds))[:, None]
    slope, shifts = float(terms[:, 0].sum()), np.nan_to_num(terms - terms[:, :1])
    if not shifts.any():
        return Estimate(slope)
    below, above = math.hypot(*shifts.min(axis=1)), math.hypot(*shifts.max(axis=1))
    return Estimate(slope, slope - below, slope + above)


def _sweep(results: Results, option: str, groups: list[list[list[_Point]]]) -> Sweep:
    curves = [curve for group in groups for curve in group]
    values = list(dict.fromkeys(point.value for curve in curves for point in curve))
    numbers = {}
    for value in values:
        with suppress(ValueError):
            if math.isfinite(float(value)):
                numbers[value] = float(value)
    values.sort(key=lambda value: numbers.get(value, math.inf))
    series, edited = {}, []
    for name, curve in zip(_names(curves), curves, strict=True):
        labels = {point.value: point.engine.label for point in curve}
        series[name] = {value: labels[value] for value in values if value in labels}
        if [curve] not in groups and not curve[0].engine.commands:  # a join has its own note
            edited.append(name)
    return Sweep(option, values, numbers, series, _moved_counter(results, option, curves), edited)


def _moved_counter(results: Results, option: str, curves: list[list[_Point]]) -> CostCounter | None:
    """Output tokens, or the counter of the option's name, or else the first that it changes."""
    counters = [c for curve in curves for p in curve for c in results.counters_of(p.engine.label)]
    for counter in sorted(counters, key=lambda c: (c.name != OUTPUT_TOKENS, c.name != option)):
        key = COST + counter.name
        for curve in curves if not (counter.is_share or counter.higher_is_better) else ():
            counted = [p.engine.decisions[key] for p in curve if key in p.engine.decisions]
            if len({(costs / len(costs)).sum() for costs in counted}) > 1:
                return counter
    return None


def _curves(points: list[_Point]) -> list[list[_Point]]:
    """A point extends the first curve that has its code and lacks its value."""
    of_files = list(_sweeps_of_files(points))
    curves: list[list[_Point]] = []
    for point in points:
        if not any(point in curve for curve in of_files):
            fitting = (curve for curve in curves if all(_fit(point, other) for other in curve))
            if curve := next(fitting, None):
                curve.append(point)
            else:
                curves.append([point])
    return of_files + curves


def _sweeps_of_files(points: list[_Point]) -> Iterator[list[_Point]]:
    """An option such as `prompt` chooses a file, so that in one run each value has its own hash."""
    by_run: dict[object, list[_Point]] = defaultdict(list)
    for point in points:
        by_run[point.engine.commands].append(point)
    for own in by_run.values():
        hashes = [point.engine.fingerprint for point in own if point.engine.fingerprint]
        if len(set(hashes)) == len(hashes) > 1 and len({p.value for p in own}) == len(own):
            yield own


def _fit(first: _Point, second: _Point) -> bool:
    """Whether they may be on one curve. An engine that never loaded has only its label to go by."""
    is_known = first.engine.fingerprint and second.engine.fingerprint
    is_alike = have_same_code(first.engine, second.engine)
    is_named_alike = first.stem.startswith(second.stem) or second.stem.startswith(first.stem)
    return first.value != second.value and is_alike and bool(is_known or is_named_alike)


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
