"""Curves: a figure against a swept option, and skill against depth."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation, Transform

from engines.counters import CostCounter
from harness.analysis.depths import pooled, skill
from harness.analysis.sweeps import Sweep
from harness.reporting.formats.labels import cut_middle
from harness.reporting.plots import parts
from harness.reporting.plots.costs import draw_sweep
from harness.reporting.plots.plot import QUIET, Plot
from harness.reporting.plots.point_labels import label_points
from harness.reporting.report import Report
from harness.reporting.tables.summary import across_games
from harness.storage.decisions import COST

_LARGEST = 1e100  # beyond this, working out an axis overflows
_LOGARITHMIC = 30  # the ratio of greatest to least from which an axis is logarithmic
_PANELS_ACROSS = 3


def of_sweep(report: Report, rows: pd.DataFrame, sweep: Sweep) -> Plot:
    """Reach on a ladder, and else accuracy, against the option and the counter that it moves.

    A learner's examples have reach and deep accuracy instead.
    """
    swept = {name: list(points.values()) for name, points in sweep.series.items()}
    rows = rows.loc[[label for labels in swept.values() for label in labels]]
    has_reach = report.results.is_ladder and rows["reach"].notna().any()
    columns, counter = ["reach" if has_reach else "accuracy"], sweep.counter
    title = f"{parts.TITLES[columns[0]]} against {sweep.option}"
    engines = map(report.results.engine, rows.index)
    if sweep.option == "examples" and any("examples_digest" in e.options for e in engines):
        columns, counter, title = ["reach", "deep_accuracy"], None, "Learning from examples"
    if counter and rows[COST + counter.name].astype(float).abs().max() >= _LARGEST:
        counter = None
    count = len(columns) + bool(counter)
    figure = parts.new_figure(parts.TWO_PANELS if count > 1 else parts.WIDTH, parts.HEIGHT)
    panels = figure.subplots(1, count, sharey=bool(counter), squeeze=False)[0]
    for axes, column in zip(panels, columns, strict=False):
        _against_option(axes, rows, sweep, column)
    if counter:
        for index, points in enumerate(sweep.series.values()):
            draw_sweep(panels[1], rows, COST + counter.name, columns[0], sweep, points, index)
        _cost_axis(panels[1], counter)
    names = parts.Names(report.table("accuracy"), [], swept)
    parts.add_legend(figure, dict(enumerate(names.shown.values())))
    figures = pd.concat(parts.bounds(rows, column) for column in columns)
    notes = parts.interval_note(figures)
    if figures["mean"].isna().any():
        notes.append("A point is missing where an engine has no such figure.")
    terms = [term for column in columns for term in parts.TERMS[column]]
    plot = parts.finished(f"sweep-{sweep.option}", title, figure, names, notes, terms)
    if counter:
        label_points(panels[1])
    return plot


def skill_by_depth(reports: Mapping[str, Report]) -> Plot | None:
    """A panel for each game. An engine looks the same in all of them."""
    table = across_games(reports)
    down = math.ceil(len(reports) / _PANELS_ACROSS)
    across = math.ceil(len(reports) / down)
    figure = parts.new_figure(max(parts.WIDTH, 0.5 + 2.7 * across), 0.4 + 2.2 * down)
    labels, notes = {}, []
    for place, (game, report) in enumerate(reports.items()):
        axes = figure.add_subplot(down, across, place + 1)
        for label, skills in _skills(report).items():
            labels[index := table.labels.index(label)] = label
            nudged = _nudged(axes, index, len(table.labels))
            positions = [report.results.levels_of(label)[depth].positions for depth in skills.index]
            curve = pooled(skills["mean"].to_numpy(), positions)
            parts.draw_line(axes, skills.index, curve, index, transform=nudged)
            parts.draw_points(axes, skills.index, skills, index, transform=nudged)
            axes.update_datalim([(depth, 0) for depth in skills.index])
            notes += parts.interval_note(skills)
        axes.axhline(0.5, color=QUIET, linewidth=0.8, zorder=1)
        axes.set_title(parts.lettered(cut_middle(game, 28)), size=9, weight="bold")
        axes.set(xlabel="Depth", ylabel="" if place % across else "Skill", ylim=(-0.06, 1.06))
        axes.set_yticks([0, 0.5, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    if not labels:
        return None
    names = parts.Names(table, labels.values())
    parts.add_legend(figure, {index: names.shown[labels[index]] for index in sorted(labels)})
    notes.append(
        "Skill is 0% for a random legal move or worse, and 100% for perfect play. The points are "
        "as measured, and the line pools neighbouring depths. Reach is half a move short of where "
        "the line first falls under 50%."
    )
    return parts.finished("skill-by-depth", "Skill against depth", figure, names, notes, [])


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


def _nudged(axes: Axes, index: int, count: int) -> Transform:
    """Curves often coincide. To stay in sight, each is moved a little sideways."""
    inches = min(3, 9 / count) * (index - (count - 1) / 2) / 72
    return axes.transData + ScaledTranslation(inches, 0, axes.figure.dpi_scale_trans)


def _against_option(axes: Axes, rows: pd.DataFrame, sweep: Sweep, column: str) -> None:
    """Numbers are to scale, and joined. Other values follow in even steps, with no line."""
    sizes = {value: sweep.numbers.get(value, math.inf) for value in sweep.values}
    numbers = {value: size for value, size in sizes.items() if abs(size) < _LARGEST}
    places = _option_axis(axes, sweep, numbers)
    for index, points in enumerate(sweep.series.values()):
        x, nudged = np.array([places[v] for v in points]), _nudged(axes, index, len(sweep.series))
        figures = parts.bounds(rows.loc[list(points.values())], column)
        joined = [value in numbers for value in points]
        parts.draw_line(axes, x[joined], figures["mean"][joined], index, transform=nudged)
        parts.draw_points(axes, x, figures, index, transform=nudged)
    parts.y_axis(axes, rows, column)


def _option_axis(axes: Axes, sweep: Sweep, numbers: Mapping[str, float]) -> dict[str, float]:
    """Where each value lies. A logarithmic axis keeps a place for 0."""
    sizes = sorted(set(numbers.values())) or [0.0]
    least = min((abs(size) for size in sizes if size), default=1)
    if sizes[0] >= 0 and sizes[-1] >= _LOGARITHMIC * least:
        axes.set_xscale("symlog", linthresh=least, linscale=0.7)
    # Distances are worked out along the axis as it is drawn.
    scale = axes.xaxis.get_transform()
    along = dict(zip(numbers, scale.transform(list(numbers.values())), strict=True))
    first, last = scale.transform([sizes[0], sizes[-1]])
    step = (last - first) / 3 or max(abs(last), 1)
    words = [value for value in sweep.values if value not in numbers]
    along |= {word: last + step * place for place, word in enumerate(words, start=1)}
    places = dict(zip(along, scale.inverted().transform(list(along.values())), strict=True))
    low, high = min(along.values()), max(along.values())
    span = high - low or step
    axes.set_xlim(*scale.inverted().transform([low - 0.08 * span, high + 0.08 * span]))
    if numbers and words:
        axes.axvline(scale.inverted().transform([last + step / 2])[0], c=QUIET, linewidth=0.8)
    ticks, previous = {}, -math.inf
    for value, size in numbers.items():  # each that has room, in a panel of 2.2 inches
        if along[value] - previous >= span * (parts.inches([parts.tick_text(size)]) + 0.06) / 2.2:
            ticks[size], previous = parts.tick_text(size), along[value]
    ticks |= {places[word]: parts.lettered(cut_middle(word, 16)) for word in words}
    axes.set_xticks(list(ticks), list(ticks.values()))
    if words and parts.inches(ticks.values()) > 2.2 * step / span:
        axes.set_xticklabels(ticks.values(), rotation=40, ha="right", rotation_mode="anchor")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(parts.lettered(cut_middle(sweep.option, parts.LONGEST_NAME)))
    return {**places, **numbers}


def _cost_axis(axes: Axes, counter: CostCounter) -> None:
    title = f"{parts.lettered(cut_middle(counter.title, 22))}, mean for a board"
    low, high = axes.dataLim.intervalx
    if 0 < _LOGARITHMIC * low < high:
        parts.log_x_axis(axes, title)
    else:
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(parts.tick_text))
