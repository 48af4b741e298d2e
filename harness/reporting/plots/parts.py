"""What the plots share: axes, markers, intervals and the small print."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from harness.reporting.plots.names import lettered
from harness.reporting.plots.plot import QUIET, SERIES

WIDTH, HEIGHT = 5.0, 3.3  # inches
_MARKERS = "osD^v<>ph"
_SMALL_PRINT = 7.5  # points


def new_figure(width: float, height: float) -> Figure:
    figure = Figure((width, height))
    FigureCanvasAgg(figure)  # so that text can be measured
    return figure


def finish(figure: Figure, small_print: Sequence[str]) -> None:
    """Add lines under the axes, and settle the layout: it is slow, and each file would redo it."""
    per_line = int(figure.get_figwidth() * 72 / (0.58 * _SMALL_PRINT))
    texts = dict.fromkeys(small_print)
    lines = [line for text in texts for line in textwrap.wrap(lettered(text), per_line)]
    if lines:
        figure.set_figheight(figure.get_figheight() + len(lines) * 1.25 * _SMALL_PRINT / 72)
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=_SMALL_PRINT, color=QUIET)
    layout = figure.get_layout_engine()
    assert layout is not None
    layout.execute(figure)
    with rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)


def look(index: int) -> dict[str, Any]:
    """A colour and a marker. Markers are hollow, so that one never hides another."""
    return {
        "color": SERIES[index % len(SERIES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markerfacecolor": "none",
        "markeredgewidth": 1.3,
    }


def bounds(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column of a report as `low`, `mean` and `high`. Bounds are NaN where a figure is exact."""
    found = rows.reindex(columns=[f"{column}_low", column, f"{column}_high"]).astype(float)
    return found.set_axis(["low", "mean", "high"], axis="columns")


def draw_points(axes: Axes, x: Any, figures: pd.DataFrame, **options: Any) -> Line2D:
    """Means against x, with their intervals. `figures` is from `bounds`."""
    low, mean, high = figures.to_numpy().T
    if not np.isnan(low).all():
        axes.vlines(x, low, high, options["color"], linewidth=0.8, alpha=0.6)
    return axes.plot(np.asarray(x), mean, **options)[0]


def interval_note(figures: pd.DataFrame) -> list[str]:
    return ["Bars are 95% intervals."] if figures["low"].notna().any() else []


def accuracy_axis(axes: Axes, title: str) -> None:
    """From the lowest figure to 100%, with room around them for labels."""
    lowest = min(axes.dataLim.y0, 0.9)
    margin = 0.09 * (1 - lowest)
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(lowest, 1)
    axes.set_yticks([tick for tick in ticks if 0 <= round(tick, 9) <= 1])
    axes.set_ylim(lowest - margin, 1 + margin)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    axes.set_ylabel(title)


def log_x_axis(axes: Axes, title: str) -> None:
    """A logarithmic axis with plain numbers, of which at least two are in view."""
    axes.set(xscale="log", xlabel=title)
    low, high = axes.dataLim.intervalx
    if high < 100 * low:
        low, high = 10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high) + 1e-9)
    margin = (high / low) ** 0.08
    axes.set_xlim(low / margin, high * margin)
    steps = (1, 2, 5) if high < 100 * low else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=8))
    axes.xaxis.set_major_formatter(FuncFormatter(tick_text))
    axes.xaxis.set_minor_locator(NullLocator())


def tick_text(value: float, _: object = None) -> str:
    """Such as 0.01, 1,000 or 10M."""
    if 1e6 <= abs(value) < 1e9:
        return f"{value / 1e6:g}M"
    return f"{value:,.6g}"
