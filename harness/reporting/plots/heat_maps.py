"""Accuracy by depth and by ply. Each engine has a row, so engines that score alike all show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from harness.analysis.estimates import Estimate
from harness.reporting.formats.labels import cut_middle
from harness.reporting.plots import parts
from harness.reporting.plots.plot import INK, PAPER, QUIET, Plot
from harness.reporting.report import Report
from harness.reporting.table import (
    MISSING,
    Qualified,
    as_estimate,
    is_missing,
    percentage,
    terms_in,
)
from harness.reporting.tables.measures import REACH_TERM

_BLUE = "#0b5fa5"
_STRONGEST_TINT = 0.5  # of a share below 100%, so that the solid cells stand apart
_TYPE, _SMALL_TYPE = 8, 7  # points
_BLANK = Qualified(None, "", None)
_MOST_PLIES = 16  # columns; more plies than this are taken several at a time


class _Entry(NamedTuple):
    """What one cell shows."""

    text: str = ""
    interval: str = ""
    share: float | None = None  # tints the cell


_Columns = Mapping[str, list[_Entry]]  # by title


@dataclass(frozen=True)
class HeatMap(Plot):
    """A plot with its entries, which the page sets as a table so that the names stay in sight."""

    labels: list[str]  # of its rows
    columns: _Columns


def by_depth(report: Report, rows: pd.DataFrame) -> HeatMap:
    accuracy, depths = report.table("accuracy"), report.table("depths")
    figures = {a["engine"]: {**a, **d} for a, d in zip(accuracy.rows, depths.rows, strict=True)}
    shown = [*(figures[label] for label in rows.index), *depths.footer]
    columns = {"Reach": [_entry(row.get("reach", _BLANK)) for row in shown]}
    for column in depths.columns[1:]:
        if column.key not in depths.hidden:
            columns[column.title] = [_entry(row.get(column.key)) for row in shown]
    terms = [*terms_in([depths]), REACH_TERM]
    return _heat_map(report, "depth", [row["engine"] for row in shown], columns, terms)


def by_ply(report: Report, rows: pd.DataFrame) -> HeatMap:
    results = report.results
    positions = {label: results.positions_of(label) for label in rows.index}
    plies = sorted(set().union(*(own["ply"].unique().tolist() for own in positions.values())))
    step = math.ceil((plies[-1] - plies[0] + 1) / _MOST_PLIES)
    columns = {}
    for first in range(plies[0], plies[-1] + 1, step):
        if held := [ply for ply in plies if first <= ply < first + step]:
            title = f"Ply {held[0]}" if len(held) == 1 else f"Plies {held[0]}–{held[-1]}"
            span = slice(first, first + step)
            columns[title] = [
                _entry(results.estimator_of(label).share(own["score"], plies=span))
                for label, own in positions.items()
            ]
    return _heat_map(report, "ply", list(rows.index), columns, terms_in([report.table("plies")]))


def _entry(value: Qualified | Estimate | float | None) -> _Entry:
    """A figure that has words of its own, or else a share."""
    if isinstance(value, Qualified):
        return _Entry(value.text, value.interval.strip("()"))
    if is_missing(value):
        return _Entry(MISSING)
    # Equal shares that were summed in different orders must not round different ways.
    mean, low, high = (round(share, 9) for share in as_estimate(value))
    if math.isnan(low) or low == high:
        return _Entry(percentage(mean, 0), share=mean)
    interval = f"{math.floor(100 * low + 1e-9)} to {math.ceil(100 * high - 1e-9)}"
    return _Entry(percentage(mean, 0), interval, mean)


def _heat_map(
    report: Report, by: str, labels: list[str], columns: _Columns, terms: Sequence[object]
) -> HeatMap:
    """The engines' rows come before any others. Across the axes, the unit is about an inch."""
    engines = [label for label in labels if label in report.results.labels]
    names = parts.Names(report.table("accuracy"), engines)
    others = [parts.lettered(cut_middle(n, parts.LONGEST_NAME)) for n in labels[len(engines) :]]
    rows = [*names.shown.values(), *others]
    widths = [_width(title, entries) for title, entries in columns.items()]
    has_intervals = any(entry.interval for entries in columns.values() for entry in entries)
    height = 0.34 if has_intervals else 0.26  # of a row, in inches
    width = max(parts.WIDTH, parts.inches(rows) + 0.2 + sum(widths))
    figure = parts.new_figure(width, 0.5 + height * len(rows))
    axes = figure.subplots()
    edges = np.cumsum([0, *widths])
    middles, colours = (edges[:-1] + edges[1:]) / 2, np.zeros((len(rows), len(columns), 4))
    for x, entries in enumerate(columns.values()):
        for y, entry in enumerate(entries):
            _write(axes, middles[x], y, entry)
            tint = 1 if entry.share == 1 else _STRONGEST_TINT * (entry.share or 0)
            colours[y, x] = to_rgba(_BLUE, tint)
    axes.pcolormesh(edges, np.arange(len(rows) + 1) - 0.5, colours, edgecolors=PAPER, linewidth=1)
    axes.set(xlim=(0, sum(widths)), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.grid(visible=False)
    axes.tick_params(length=0)
    axes.xaxis.tick_top()
    axes.set_xticks(middles, [title.replace(" ", "\n") for title in columns], size=_TYPE)
    axes.set_yticks(range(len(rows)), rows)
    for label in axes.get_yticklabels()[len(engines) :]:
        label.set(style="italic", color=QUIET)
    if others:
        axes.axhline(len(engines) - 0.5, color=INK, linewidth=0.8)
    notes = ["Under a figure is its 95% interval."] if has_intervals else []
    plot = parts.finished(f"accuracy-by-{by}", f"Accuracy by {by}", figure, names, notes, terms)
    return HeatMap(plot.name, plot.title, figure, notes, plot.height, labels, columns)


def _width(title: str, entries: Sequence[_Entry]) -> float:
    texts = parts.inches([*title.split(), "100%", *(entry.text for entry in entries)], _TYPE)
    return 0.12 + max(texts, parts.inches([entry.interval for entry in entries], _SMALL_TYPE))


def _write(axes: Axes, x: float, y: float, entry: _Entry) -> None:
    colour = PAPER if entry.share == 1 else INK
    lines = [(entry.text, y, _TYPE)]
    if entry.interval:
        lines = [(entry.text, y - 0.17, _TYPE), (entry.interval, y + 0.24, _SMALL_TYPE)]
    for text, middle, size in lines:
        axes.text(x, middle, text, c=colour, size=size, ha="center", va="center", in_layout=False)
