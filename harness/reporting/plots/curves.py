"""Curves: accuracy against a swept option, learning against examples, and skill against depth."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation, offset_copy

from engines.counters import CostCounter
from harness.analysis.depths import skill
from harness.analysis.sweeps import Sweep
from harness.reporting.formats.labels import cut_middle
from harness.reporting.plots import parts
from harness.reporting.plots.names import LONGEST_NAME, Names, inches, lettered, stand_ins
from harness.reporting.plots.plot import QUIET, Plot
from harness.reporting.report import Report
from harness.reporting.tables.games import across_games
from harness.reporting.tables.measures import DEEP_MEANS, REACH_MEANS
from harness.storage.decisions import COST

_DASHES = ("-", "--", ":", "-.")
_LARGEST = 1e100  # beyond this, working out an axis overflows
_LOGARITHMIC = 30  # the ratio of greatest to least from which an axis is logarithmic
_TWO_PANELS = 6.5  # inches
_PANELS_ACROSS = 3


def of_sweep(report: Report, rows: pd.DataFrame, sweep: Sweep) -> Plot:
    rows = rows.loc[[label for points in sweep.series.values() for label in points.values()]]
    engines = map(report.results.engine, rows.index)
    if sweep.option == "examples" and any("examples_digest" in e.options for e in engines):
        return _learning(report, rows, sweep)
    counter = _moved_counter(report, rows, sweep)
    figure = parts.new_figure(_TWO_PANELS if counter else parts.WIDTH, parts.HEIGHT)
    panels = figure.subplots(1, 2 if counter else 1, sharey=True, squeeze=False)[0]
    lines = _against_option(panels[0], rows, sweep, "accuracy")
    parts.accuracy_axis(panels[0], "Accuracy")
    if counter:
        for index, points in enumerate(sweep.series.values()):
            own = rows.loc[list(points.values())]
            costs = own[COST + counter.name].astype(float)
            parts.draw_points(panels[1], costs, parts.bounds(own, "accuracy"), **_look(index))
        _cost_axis(panels[1], counter)
    _finish_sweep(figure, report, sweep, lines, parts.interval_note(parts.bounds(rows, "accuracy")))
    return Plot(f"sweep-{sweep.option}", f"Accuracy against {sweep.option}", figure)


def skill_by_depth(reports: Mapping[str, Report]) -> Plot | None:
    """A panel for each game. An engine looks the same in all of them."""
    table = across_games(reports)
    down = math.ceil(len(reports) / _PANELS_ACROSS)
    across = math.ceil(len(reports) / down)
    figure = parts.new_figure(max(parts.WIDTH, 0.5 + 2.7 * across), 0.4 + 2.2 * down)
    lines, notes = {}, set()
    for place, (game, report) in enumerate(reports.items()):
        axes = figure.add_subplot(down, across, place + 1)
        for label, skills in _skills(report).items():
            index, count = table.labels.index(label), len(table.labels)
            lines[label] = _draw_curve(axes, skills.index, skills, index, count)
            notes.update(parts.interval_note(skills))
        axes.axhline(0.5, color=QUIET, linewidth=0.8, zorder=1)
        axes.set_title(lettered(cut_middle(game, 28)), size=9, weight="bold")
        axes.set(xlabel="Depth", ylabel="" if place % across else "Skill", ylim=(-0.06, 1.06))
        axes.set_yticks([0, 0.5, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    if not lines:
        return None
    labels = [label for label in table.labels if label in lines]
    names = Names(table, labels)
    _add_legend(figure, [lines[label] for label in labels], names.shown)
    terms = (
        "Depth is the plies of lookahead that a position needs. Skill is 0% for a random legal "
        "move or worse, and 100% for perfect play. An engine's reach is half a ply short of where "
        "its curve first falls under 50%."
    )
    parts.finish(figure, [terms, *notes, *names.key])
    return Plot("skill-by-depth", "Skill against depth", figure)


def _skills(report: Report) -> dict[str, pd.DataFrame]:
    """For each engine that has a decisive position: its skill by depth, as `parts.bounds` gives."""
    found = {}
    for row in report.table("depths").records if report.find("depths") else ():
        by_depth = {}
        for depth, level in report.results.levels_of(row["engine"]).items():
            if depth:
                shares = [row.get(f"accuracy_depth_{depth}{end}") for end in ("_low", "", "_high")]
                by_depth[depth] = skill(np.array(shares, float), level.chance)
        if by_depth:
            found[row["engine"]] = pd.DataFrame(by_depth, index=["low", "mean", "high"]).T
    return found


def _learning(report: Report, rows: pd.DataFrame, sweep: Sweep) -> Plot:
    figure = parts.new_figure(_TWO_PANELS, parts.HEIGHT)
    reach, deep = figure.subplots(1, 2)
    lines = _against_option(reach, rows, sweep, "reach")
    _against_option(deep, rows, sweep, "deep_accuracy")
    for line, points in zip(lines, sweep.series.values(), strict=True):
        qualifiers = rows.reindex(list(points.values()), columns=["reach_qualifier"]).notna()
        for point in np.asarray(line.get_xydata())[qualifiers.to_numpy().ravel()]:
            above = offset_copy(line.get_transform(), figure, y=5, units="points")
            reach.text(*point, "≥", transform=above, ha="center", color=line.get_color())
    greatest = max(reach.dataLim.y1, 1)
    reach.set(ylabel="Reach", ylim=(-0.05 * greatest, 1.12 * greatest))
    parts.accuracy_axis(deep, "Deep accuracy")
    figures = pd.concat(parts.bounds(rows, key) for key in ("reach", "deep_accuracy"))
    notes = [f"{REACH_MEANS} {DEEP_MEANS}", *parts.interval_note(figures)]
    if figures["mean"].isna().any():
        notes.append(
            "A point is missing where the run has no position of the depths that it needs."
        )
    _finish_sweep(figure, report, sweep, lines, notes)
    return Plot("sweep-examples", "Learning from examples", figure)


def _against_option(axes: Axes, rows: pd.DataFrame, sweep: Sweep, column: str) -> list[Line2D]:
    places = _option_axis(axes, sweep)
    return [
        _draw_curve(
            axes,
            [places[value] for value in points],
            parts.bounds(rows.loc[list(points.values())], column),
            index,
            len(sweep.series),
        )
        for index, points in enumerate(sweep.series.values())
    ]


def _look(index: int) -> dict[str, Any]:
    return parts.look(index) | {"markersize": 4.5, "linestyle": _DASHES[index % len(_DASHES)]}


def _draw_curve(axes: Axes, x: Any, figures: pd.DataFrame, index: int, count: int) -> Line2D:
    """Curves often coincide. To stay in sight, each has its own dashes and a nudge sideways."""
    bars_before = len(axes.collections)
    line = parts.draw_points(axes, x, figures, **_look(index))
    nudge = min(3, 9 / count) * (index - (count - 1) / 2) / 72  # inches
    nudged = axes.transData + ScaledTranslation(nudge, 0, axes.figure.dpi_scale_trans)
    for artist in (line, *axes.collections[bars_before:]):
        artist.set_transform(nudged)
    return line


def _option_axis(axes: Axes, sweep: Sweep) -> dict[str, float]:
    """Where each value lies: numbers by their size, and anything else in even steps."""
    axes.set_xlabel(lettered(cut_middle(sweep.option, LONGEST_NAME)))
    numbers = {}
    with suppress(ValueError):
        numbers = {value: float(value) for value in sweep.values}
    if len(set(numbers.values())) > 1 and all(abs(n) < _LARGEST for n in numbers.values()):
        _number_axis(axes, sorted(set(numbers.values())))
        return numbers
    ticks = [lettered(cut_middle(value, 16)) for value in sweep.values]
    axes.set_xticks(range(len(ticks)), ticks)
    if len(ticks) * (1 + max(map(len, ticks))) > 36:  # characters across a panel
        axes.set_xticklabels(ticks, rotation=40, ha="right", rotation_mode="anchor")
    return {value: place for place, value in enumerate(sweep.values)}


def _number_axis(axes: Axes, numbers: Sequence[float]) -> None:
    """With a tick at each of these that has room. A logarithmic axis keeps a place for 0."""
    least = min(abs(number) for number in numbers if number)
    if numbers[0] >= 0 and numbers[-1] >= _LOGARITHMIC * least:
        axes.set_xscale("symlog", linthresh=least, linscale=0.7)
    scale = axes.xaxis.get_transform()
    places = scale.transform(numbers)
    span = places[-1] - places[0]
    axes.set_xlim(*scale.inverted().transform([places[0] - 0.07 * span, places[-1] + 0.07 * span]))
    texts = [parts.tick_text(number) for number in numbers]
    gap = span * (inches(texts) + 0.06) / 2.2  # a panel is at least so many inches wide
    kept = [0]
    for index, place in enumerate(places):
        if place - places[kept[-1]] >= gap:
            kept.append(index)
    axes.set_xticks([numbers[index] for index in kept], [texts[index] for index in kept])
    axes.xaxis.set_minor_locator(NullLocator())


def _moved_counter(report: Report, rows: pd.DataFrame, sweep: Sweep) -> CostCounter | None:
    """The counter of the option's name, or else the first that the option changes."""
    counters = [counter for label in rows.index for counter in report.results.counters_of(label)]
    for counter in sorted(counters, key=lambda counter: counter.name != sweep.option):
        means = rows[COST + counter.name].astype(float)
        is_moved = any(means[list(s.values())].nunique() > 1 for s in sweep.series.values())
        if is_moved and means.abs().max() < _LARGEST:
            return counter
    return None


def _cost_axis(axes: Axes, counter: CostCounter) -> None:
    title = f"{lettered(cut_middle(counter.title, 22))}, mean for a decision"
    low, high = axes.dataLim.intervalx
    if 0 < _LOGARITHMIC * low < high:
        parts.log_x_axis(axes, title)
    else:
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(parts.tick_text))


def _finish_sweep(
    figure: Figure, report: Report, sweep: Sweep, lines: Sequence[Line2D], notes: Sequence[str]
) -> None:
    """A curve carries the marks of all its engines."""
    results, numbered = report.results, stand_ins(report.results.labels)
    series = {}
    for name, points in sweep.series.items():
        labels = list(points.values())
        is_drawn = lettered(name) == name
        series[name if is_drawn else "; ".join(numbered.get(e, e) for e in labels)] = labels
    of_curves = replace(
        report.table("accuracy"),
        rows=[{"engine": name} for name in series],
        incomplete=frozenset(n for n, own in series.items() if results.incomplete & set(own)),
        footnotes={
            name: note
            for name, own in series.items()
            if (note := "; ".join(dict.fromkeys(filter(None, map(results.footnotes.get, own)))))
        },
    )
    names = Names(of_curves, series)
    if any(len({results.engine(e).fingerprint for e in own}) > 1 for own in series.values()):
        notes = [*notes, "The source hash differs from point to point of a curve."]
    _add_legend(figure, lines, names.shown)
    parts.finish(figure, [*notes, *names.key])


def _add_legend(figure: Figure, lines: Sequence[Line2D], names: Sequence[str]) -> None:
    """Above the axes, in as many columns as fit. The figure grows to make room."""
    columns = max(1, min(5, int(figure.get_figwidth() / (inches(names) + 0.6))))
    legend = figure.legend(lines, names, loc="outside upper center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)
