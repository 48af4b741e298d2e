"""Accuracy by depth and by ply. Each engine has a row, so engines that score alike all show."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from harness.analysis.estimates import Estimate
from harness.reporting.formats.labels import cut_middle
from harness.reporting.plots.names import Names, inches, lettered
from harness.reporting.plots.parts import finish, new_figure
from harness.reporting.plots.plot import INK, QUIET, Plot
from harness.reporting.report import Report
from harness.reporting.tables.measures import HORIZON_MEANS, REACH_MEANS
from harness.reporting.tables.table import MISSING, Qualified, as_estimate, is_missing, percentage

# These two are the same in dark mode. A cell is see-through, so the paper's colour tints it.
_BLUE, _ON_BLUE = "#0b5fa5", "#fefefe"
_STRONGEST_TINT = 0.5  # of a share below 100%, so that the solid cells stand apart
_GAP = 0.03  # around a cell, as a share of its height
_TYPE, _SMALL_TYPE = 8, 7  # points
_LONGEST_NAME = 30  # characters
_LEAST_WIDTH = 5.1  # inches; the page would shrink a narrower plot to fit a phone
_MOST_PLIES = 16  # columns; more plies than this are taken several at a time


class _Entry(NamedTuple):
    """What one cell shows."""

    text: str = ""
    interval: str = ""
    share: float | None = None  # tints the cell


def by_depth(report: Report, rows: pd.DataFrame) -> Plot:
    accuracy, depths = report.table("accuracy"), report.table("depths")
    figures = {a["engine"]: {**a, **d} for a, d in zip(accuracy.rows, depths.rows, strict=True)}
    engines = [figures[label] for label in rows.index]
    columns = {
        key.capitalize(): [_entry(row[key]) for row in engines] for key in ("reach", "horizon")
    }
    for column in depths.columns[1:]:
        if column.key not in depths.hidden:
            entries = [_entry(row.get(column.key)) for row in (*engines, *depths.footer)]
            columns[column.title.replace(" ", "\n")] = entries
    names = Names(accuracy, rows.index, _LONGEST_NAME)
    yardsticks = [lettered(cut_middle(row["engine"], _LONGEST_NAME)) for row in depths.footer]
    figure, axes = _heat_map([*names.shown, *yardsticks], columns)
    for label in axes.get_yticklabels()[len(rows) :]:
        label.set(style="italic", color=QUIET)
    axes.axhline(len(rows) - 0.5, color=INK, linewidth=0.8)
    terms = (
        "Depth is the plies of lookahead that a position needs, and chance is what a random "
        f"legal move scores. {REACH_MEANS} {HORIZON_MEANS}"
    )
    finish(figure, [terms, *_interval_note(columns), *names.key])
    return Plot("accuracy-by-depth", "Accuracy by depth", figure)


def by_ply(report: Report, rows: pd.DataFrame) -> Plot:
    results = report.results
    plies = sorted(
        set().union(*(results.positions_of(e)["ply"].unique().tolist() for e in rows.index))
    )
    step = math.ceil((plies[-1] - plies[0] + 1) / _MOST_PLIES)
    columns = {}
    for first in range(plies[0], plies[-1] + 1, step):
        if held := [ply for ply in plies if first <= ply < first + step]:
            title = f"Ply\n{held[0]}" if len(held) == 1 else f"Plies\n{held[0]}–{held[-1]}"
            columns[title] = [
                _entry(
                    results.estimator_of(label).share(
                        results.positions_of(label)["score"], plies=slice(first, first + step)
                    )
                )
                for label in rows.index
            ]
    names = Names(report.table("accuracy"), rows.index, _LONGEST_NAME)
    figure, _ = _heat_map(names.shown, columns)
    terms = "A ply is one move by one side, so a position's ply is the marks on its board."
    finish(figure, [terms, *_interval_note(columns), *names.key])
    return Plot("accuracy-by-ply", "Accuracy by ply", figure)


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


def _heat_map(names: Sequence[str], columns: Mapping[str, list[_Entry]]) -> tuple[Figure, Axes]:
    """A row for each name. Across the axes, the unit is about an inch."""
    widths = [_width(title, entries) for title, entries in columns.items()]
    height = 0.34 if _interval_note(columns) else 0.26  # of a row, in inches
    figure = new_figure(
        max(_LEAST_WIDTH, inches(names) + 0.2 + sum(widths)), 0.5 + height * len(names)
    )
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
    axes.set(xlim=(0, sum(widths)), ylim=(len(names) - 0.5, -0.5), frame_on=False)
    axes.grid(visible=False)
    axes.tick_params(length=0)
    axes.xaxis.tick_top()
    axes.set_xticks(middles, list(columns), size=_TYPE)
    axes.set_yticks(range(len(names)), names)
    return figure, axes


def _width(title: str, entries: Sequence[_Entry]) -> float:
    texts = inches([*title.split("\n"), "100%", *(entry.text for entry in entries)], _TYPE)
    return 0.12 + max(texts, inches([entry.interval for entry in entries], _SMALL_TYPE))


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


def _interval_note(columns: Mapping[str, list[_Entry]]) -> list[str]:
    has_intervals = any(entry.interval for entries in columns.values() for entry in entries)
    return ["Under a figure is its 95% interval."] if has_intervals else []
