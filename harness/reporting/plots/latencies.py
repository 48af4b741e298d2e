"""Every timed board, as a strip for each engine."""

from __future__ import annotations

import numpy as np
import pandas as pd

from harness.reporting.plots import parts
from harness.reporting.plots.plot import INK, Plot
from harness.reporting.report import Report

_MOST_DOTS = 300  # in one strip; more are thinned evenly, from the fastest to the slowest


def distributions(report: Report, rows: pd.DataFrame) -> Plot | None:
    results = report.results
    timed = results.latencies[results.latencies["seconds"] > 0]
    labels = [label for label in rows.index if (timed["engine"] == label).any()]
    if not labels:
        return None
    names = parts.Names(results, labels)
    figure = parts.new_figure(max(parts.WIDTH, names.inches + 3.4), 0.7 + 0.28 * len(labels))
    axes = figure.subplots()
    jitter = np.random.default_rng(0)
    for y, label in enumerate(labels):
        ms = 1000 * timed.loc[timed["engine"] == label, "seconds"].to_numpy()
        dots = np.quantile(ms, np.linspace(0, 1, min(len(ms), _MOST_DOTS)), method="nearest")
        colour = parts.look(results.labels.index(label))["color"]
        heights = y + jitter.uniform(-0.25, 0.25, len(dots))
        axes.plot(dots, heights, "o", markersize=2.6, markeredgewidth=0, color=colour, alpha=0.55)
        median = rows["latency_median_ms"][label]
        axes.vlines(median, y - 0.38, y + 0.38, color=INK, linewidth=1.2, zorder=3)
    axes.set_yticks(range(len(labels)), names.shown)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    parts.log_x_axis(axes, "Latency (ms); the bar is the median")
    parts.finish(figure, [*parts.latency_notes(results), *names.key])
    return Plot("latency", "Latency distributions", figure)
