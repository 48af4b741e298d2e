"""The plots of time: accuracy against latency, and every timed board."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.reporting.plots import parts
from harness.reporting.plots.names import Names, inches
from harness.reporting.plots.plot import INK, Plot
from harness.reporting.plots.point_labels import LabelledPoint, label_points
from harness.reporting.report import Report

_MEDIAN = "latency_median_ms"
_LONGEST_NAME = 30  # characters, where names share the axes with the points
_ROOMY = 12  # labelled points; for more, the figure grows
_MOST_DOTS = 300  # in one strip; more are thinned evenly, from the fastest to the slowest


def trade_off(report: Report, rows: pd.DataFrame, column: str, title: str) -> Plot | None:
    """One labelled point for each engine. None if no engine has both figures."""
    timed = _timed(rows)
    shown = timed[timed[column].notna()]
    if shown.empty:
        return None
    names = Names(report.table("accuracy"), shown.index, _LONGEST_NAME)
    figures = parts.bounds(shown, column)
    scale = math.sqrt(max(1, len(shown) / _ROOMY))
    figure = parts.new_figure(scale * parts.WIDTH, scale * parts.HEIGHT)
    axes = figure.subplots()
    points = []
    for index, (label, ms) in enumerate(shown[_MEDIAN].items()):
        look = parts.look(report.results.labels.index(str(label)))
        marker = parts.draw_points(axes, [ms], figures.iloc[[index]], markersize=6.5, **look)
        low, _, high = figures.iloc[index]
        points.append(LabelledPoint(marker, names.shown[index], (low, high)))
    parts.log_x_axis(axes, "Median latency (ms)")
    parts.accuracy_axis(axes, title)
    lacking = list(timed.index.difference(shown.index))
    notes = [
        *parts.interval_note(figures),
        *_notes(report, timed),
        *_naming(report, f"Left out, with no {title.lower()}", lacking),
    ]
    parts.finish(figure, [*notes, *names.key])
    label_points(axes, points)
    return Plot(f"{column.replace('_', '-')}-latency", f"{title} against latency", figure)


def distributions(report: Report, rows: pd.DataFrame) -> Plot | None:
    """A strip of dots for each engine."""
    results, timed = report.results, _timed(rows)
    if timed.empty:
        return None
    names = Names(report.table("accuracy"), timed.index)
    figure = parts.new_figure(max(parts.WIDTH, inches(names.shown) + 3.7), 0.7 + 0.28 * len(timed))
    axes = figure.subplots()
    jitter = np.random.default_rng(0)
    seconds = results.latencies[results.latencies["seconds"] > 0].groupby("engine")["seconds"]
    for y, label in enumerate(timed.index):
        ms = 1000 * seconds.get_group(label).to_numpy()
        dots = np.quantile(ms, np.linspace(0, 1, min(len(ms), _MOST_DOTS)), method="nearest")
        colour = parts.look(results.labels.index(label))["color"]
        heights = y + jitter.uniform(-0.25, 0.25, len(dots))
        axes.plot(dots, heights, "o", markersize=2.6, markeredgewidth=0, color=colour, alpha=0.55)
    middles = np.arange(len(timed))
    axes.vlines(timed[_MEDIAN], middles - 0.38, middles + 0.38, INK, linewidth=1.2, zorder=3)
    axes.set_yticks(middles, names.shown)
    axes.set_ylim(len(timed) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    parts.log_x_axis(axes, "Latency (ms); the bar is the median")
    parts.finish(figure, [*_notes(report, timed), *names.key])
    return Plot("latency", "Latency distributions", figure)


def _timed(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[parts.bounds(rows, _MEDIAN)["mean"] > 0]


def _notes(report: Report, timed: pd.DataFrame) -> list[str]:
    """Why the times in a plot may not be alike, and who has none."""
    latencies = report.results.latencies
    from_requests = list(latencies.loc[~latencies["is_alone"], "engine"].unique())
    untimed = [label for label in report.results.labels if label not in timed.index]
    is_mixed = latencies["machine"].nunique() > 1
    return [
        *(["These times come from more than one machine."] if is_mixed else []),
        *_naming(report, "Timed on the run's own requests, and not alone", from_requests),
        *_naming(report, "Left out, with no latency", untimed),
    ]


def _naming(report: Report, remark: str, labels: Sequence[str]) -> list[str]:
    names = Names(report.table("accuracy"), labels)
    return [f"{remark}: {'; '.join(names.shown)}.", *names.key] if labels else []
