"""Accuracy against a swept option, and beside it against the cost that the option moves."""

from __future__ import annotations

import re
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from engines.counters import CostCounter
from harness.analysis.sweeps import Sweep
from harness.reporting.formats.labels import ShortLabels, cut_middle, key_lines
from harness.reporting.plots import parts
from harness.reporting.plots.plot import Plot
from harness.reporting.report import Report
from harness.storage.decisions import COST

_DASHES = ("-", "--", ":", "-.")
_LARGEST_COST = 1e100  # beyond this, working out an axis overflows


def curves(report: Report, rows: pd.DataFrame, sweep: Sweep) -> Plot:
    labels = [label for points in sweep.series.values() for label in points.values()]
    rows = rows.loc[labels]
    counter = _moved_counter(report, rows, sweep)
    figure = parts.new_figure(6.5 if counter else parts.WIDTH, parts.HEIGHT)
    panels = figure.subplots(1, 2 if counter else 1, sharey=True, squeeze=False)[0]
    short = ShortLabels(sweep.series, parts.LONGEST_NAME)
    lines = {}
    for index, (name, points) in enumerate(sweep.series.items()):
        own = rows.loc[list(points.values())]
        figures = parts.bounds(own, "accuracy")
        # Curves often coincide. To stay in sight, each has its own dashes and a nudge sideways.
        look = parts.look(index) | {"markersize": 5, "linestyle": _DASHES[index % len(_DASHES)]}
        nudge = 0.3 * (index - (len(sweep.series) - 1) / 2) / len(sweep.series)
        places = [sweep.values.index(value) + nudge for value in points]
        is_incomplete = not report.results.incomplete.isdisjoint(points.values())
        shown = f"{short(name)} (incomplete)" if is_incomplete else short(name)
        lines[shown] = parts.draw_points(panels[0], places, figures, **look)
        if counter:
            parts.draw_points(panels[1], own[COST + counter.name].astype(float), figures, **look)
    _option_axis(panels[0], sweep)
    parts.accuracy_axis(panels[0], "Accuracy")
    if counter:
        _cost_axis(panels[1], counter)
    _add_legend(figure, lines)
    notes = parts.interval_note(parts.bounds(rows, "accuracy"))
    parts.finish(figure, [*notes, *key_lines(short.key(sweep.series))])
    file_name = "sweep-" + re.sub(r"[^\w-]", "-", sweep.option)
    return Plot(file_name, f"Accuracy against {sweep.option}", figure)


def _moved_counter(report: Report, rows: pd.DataFrame, sweep: Sweep) -> CostCounter | None:
    """The counter of the option's name, or else the first that the option changes."""
    counters = [counter for label in rows.index for counter in report.results.counters_of(label)]
    for counter in sorted(counters, key=lambda counter: counter.name != sweep.option):
        means = rows[COST + counter.name].astype(float)
        is_moved = any(means[list(s.values())].nunique() > 1 for s in sweep.series.values())
        if is_moved and means.abs().max() < _LARGEST_COST:
            return counter
    return None


def _option_axis(axes: Axes, sweep: Sweep) -> None:
    ticks = [cut_middle(value, 16) for value in sweep.values]
    axes.set_xticks(range(len(ticks)), ticks)
    if len(ticks) * (1 + max(map(len, ticks))) > 36:  # characters across a panel
        axes.set_xticklabels(ticks, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_xlabel(cut_middle(sweep.option, parts.LONGEST_NAME))


def _cost_axis(axes: Axes, counter: CostCounter) -> None:
    title = f"{cut_middle(counter.title, 22)}, mean for a decision"
    low, high = axes.dataLim.intervalx
    if 0 < 30 * low < high:
        parts.log_x_axis(axes, title)
    else:
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(parts.tick_text))


def _add_legend(figure: Figure, lines: Mapping[str, Line2D]) -> None:
    """Above the axes, in as many columns as are measured to fit. The figure grows to make room."""
    for columns in range(min(4, len(lines)), 0, -1):
        legend = figure.legend(lines.values(), lines, loc="outside upper center", ncols=columns)
        extent = legend.get_window_extent()
        if extent.width < 0.96 * figure.bbox.width or columns == 1:
            figure.set_figheight(figure.get_figheight() + extent.height / figure.dpi)
            return
        legend.remove()
