"""Accuracy by depth and by ply. Each engine has a row, so engines that score alike all show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from harness.analysis.estimates import Estimate
from harness.reporting.formats.labels import cut_middle
from harness.reporting.plots import parts
from harness.reporting.plots.plot import INK, QUIET, Plot
from harness.reporting.report import Report
from harness.reporting.tables.measures import REACH_TERM
from harness.reporting.tables.table import (
    MISSING,
    Qualified,
    Term,
    as_estimate,
    is_missing,
    percentage,
    terms_in,
)

# These two are the same in dark mode. A cell is see-through, so the paper's colour tints it.
_BLUE, _ON_BLUE = "#0b5fa5", "#fefefe"
_STRONGEST_TINT = 0.5  # of a share below 100%, so that the solid cells stand apart
_GAP = 0.03  # around a cell, as a share of its height
_TYPE, _SMALL_TYPE = 8, 7  # points
_BLANK = Qualified(None, "", None)
_MOST_PLIES = 16  # columns; more plies than this are taken several at a time


class _Entry(NamedTuple):
    """What one cell shows."""

    text: str = ""
    interval: str = ""
    share: float | None = None  # tints the cell


@dataclass(frozen=True)
class HeatMap(Plot):
    """A plot with its entries, which the page sets as a table so that the names stay in sight."""

    labels: list[str]  # of its rows
    columns: Mapping[str, list[_Entry]]  # by title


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
    plies = sorted(
        set().union(*(results.positions_of(e)["ply"].unique().tolist() for e in rows.index))
    )
    step = math.ceil((plies[-1] - plies[0] + 1) / _MOST_PLIES)
    columns = {}
    for first in range(plies[0], plies[-1] + 1, step):
        if held := [ply for ply in plies if first <= ply < first + step]:
            title = f"Ply {held[0]}" if len(held) == 1 else f"Plies {held[0]}–{held[-1]}"
            columns[title] = [
                _entry(
                    results.estimator_of(label).share(
                        results.positions_of(label)["score"], plies=slice(first, first + step)
                    )
                )
                for label in rows.index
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
    report: Report,
    by: str,
    labels: list[str],
    columns: Mapping[str, list[_Entry]],
    terms: Sequence[Term],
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
    boxes, colours, middles = [], [], []
    for index, entries in enumerate(columns.values()):
        left, right = sum(widths[:index]), sum(widths[: index + 1])
        middles.append((left + right) / 2)
        for y, entry in enumerate(entries):
            _write(axes, middles[-1], y, entry)
            if entry.share is not None:
                boxes.append(_box(left + _GAP * height, right - _GAP * height, y))
                tint = 1 if entry.share == 1 else _STRONGEST_TINT * entry.share
                colours.append(to_rgba(_BLUE, tint))
    axes.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0))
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
    colour = _ON_BLUE if entry.share == 1 else INK
    lines = [(entry.text, y, _TYPE)]
    if entry.interval:
        lines = [(entry.text, y - 0.17, _TYPE), (entry.interval, y + 0.24, _SMALL_TYPE)]
    for text, middle, size in lines:
        axes.text(x, middle, text, c=colour, size=size, ha="center", va="center", in_layout=False)


def _box(left: float, right: float, y: int) -> list[tuple[float, float]]:
    top, bottom = y - 0.5 + _GAP, y + 0.5 - _GAP
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
