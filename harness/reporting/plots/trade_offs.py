"""Accuracy against latency: one labelled point for each engine."""

from __future__ import annotations

import math

import pandas as pd

from harness.reporting.plots import parts
from harness.reporting.plots.plot import Plot
from harness.reporting.plots.point_labels import LabelledPoint, label_points
from harness.reporting.report import Report

_LATENCY = "latency_median_ms"
_LONGEST_NAME = 30  # characters; names share the axes with the points
_ROOMY = 12  # engines; for more, the figure grows


def against_latency(report: Report, rows: pd.DataFrame, column: str, title: str) -> Plot | None:
    """None if no engine has both figures."""
    known = rows.reindex(columns=[column, _LATENCY]).astype(float)
    rows = rows[known[column].notna() & (known[_LATENCY] > 0)]
    if rows.empty:
        return None
    names = parts.Names(report.results, list(rows.index), _LONGEST_NAME)
    figures = parts.bounds(rows, column)
    scale = math.sqrt(max(1, len(rows) / _ROOMY))
    figure = parts.new_figure(scale * parts.WIDTH, scale * parts.HEIGHT)
    axes = figure.subplots()
    points = []
    for index, (label, ms) in enumerate(rows[_LATENCY].items()):
        look = parts.look(report.results.labels.index(str(label)))
        marker = parts.draw_points(axes, [ms], figures.iloc[[index]], markersize=6.5, **look)
        low, _, high = figures.iloc[index]
        points.append(LabelledPoint(marker, names.shown[index], (low, high)))
    parts.log_x_axis(axes, "Median latency (ms)")
    parts.accuracy_axis(axes, title)
    notes = [*parts.interval_note(figures), *parts.latency_notes(report.results)]
    parts.finish(figure, [*notes, *names.key])
    label_points(axes, points)
    return Plot(f"{column.replace('_', '-')}-latency", f"{title} against latency", figure)
