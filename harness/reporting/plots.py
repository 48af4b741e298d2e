"""The plots of a report, sized and lettered for a paper."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from harness.analysis.sweeps import Sweep
from harness.reporting.formats import shorten
from harness.reporting.output import save
from harness.reporting.report import Report
from harness.storage.decisions import COST

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ as well.
_COLOURS = ("#7f7f7f", "#000000", "#0072b2", "#56b4e9", "#d55e00", "#e69f00", "#009e73", "#cc79a7")
_CONTRASTING = (2, 4, 6, 7, 3, 5, 1, 0)  # an order of the above for a plot with few lines
_MARKERS = "osD^vP*X<>h"
_STYLE: Any = {
    "font.size": 9,
    "lines.linewidth": 1.2,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a $ in a label is only a $
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
    "svg.hashsalt": "noughts",  # the same run gives the same file
}
_WIDTH, _HEIGHT = 5.0, 3.0  # inches, before the legend


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    title: str
    figure: Figure

    @cached_property
    def svg(self) -> bytes:
        """Kept, since it goes both into the page and into a file."""
        return self._drawn("svg")

    @property
    def pdf(self) -> bytes:
        return self._drawn("pdf")

    def _drawn(self, form: str) -> bytes:
        picture = io.BytesIO()
        undated = {"Date" if form == "svg" else "CreationDate": None}
        with style():
            self.figure.savefig(picture, format=form, metadata=undated)
        return picture.getvalue()


def figures(report: Report) -> list[Plot]:
    rows = report.frame.dropna(subset="accuracy").set_index("engine")
    if rows.empty:
        return []
    latencies = report.results.latencies.dropna(subset="seconds")
    names = {e: f"{e} (incomplete)" if e in report.results.incomplete else e for e in rows.index}
    with style():
        plots = [Plot("accuracy-by-ply", "Accuracy by ply", _by_ply(rows, names))]
        if len(latencies):
            plots += [
                Plot("accuracy-latency", "Accuracy against latency", _trade_off(rows, names)),
                Plot("latency", "Latency distributions", _latencies(latencies, names)),
            ]
        for sweep in report.sweeps:
            title = f"Accuracy against {sweep.option}"
            plots.append(Plot(f"sweep-{sweep.option}", title, _sweep(rows, sweep)))
    return plots


def save_figures(plots: Sequence[Plot], folder: Path) -> None:
    for plot in plots:
        save(plot.pdf, folder / f"{plot.name}.pdf")
        save(plot.svg, folder / f"{plot.name}.svg")


@contextmanager
def style() -> Iterator[None]:
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def look(index: int, size: float = 5) -> dict[str, Any]:
    """The colour and marker of the engine with this place in a run."""
    marker = _MARKERS[index % len(_MARKERS)]
    size *= 1.6 if marker == "*" else 1
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": marker, "markersize": size}


def draw(axes: Axes, x: Any, rows: pd.DataFrame, column: str, **options: Any) -> Any:
    """A column of a report against x, with its interval where it has one."""
    low, mean, high = (
        rows.reindex(columns=[f"{column}_low", column, f"{column}_high"]).to_numpy(float).T
    )
    reach = np.nan_to_num([mean - low, high - mean]).clip(0)
    axes.errorbar(x, mean, reach, fmt="none", color=options["color"], linewidth=0.7, alpha=0.6)
    return axes.plot(x, mean, **options)[0]


def add_legend(figure: Figure, lines: Mapping[str, Any]) -> None:
    """Below the axes, where it hides nothing. The figure grows to make room."""
    labels = [shorten(label) for label in lines]
    columns = max(1, min(4, int(figure.get_figwidth() * 14) // (max(map(len, labels)) + 6)))
    figure.set_figheight(figure.get_figheight() + 0.19 * math.ceil(len(labels) / columns))
    figure.legend(lines.values(), labels, loc="outside lower center", ncols=columns)


def accuracy_axis(axes: Axes, title: str = "Accuracy") -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(max(-0.02, min(low, 0.9)), min(1.02, high))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    axes.set_ylabel(title)


def log_axis(axes: Axes, which: str, title: str) -> None:
    """A logarithmic axis with plain numbers, of which at least one is in view."""
    axes.set(**{f"{which}scale": "log", f"{which}label": title})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    if high < 100 * low:
        limits = 10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high))
        axes.set(**{f"{which}lim": limits})
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def _by_ply(rows: pd.DataFrame, names: Mapping[str, str]) -> Figure:
    figure = Figure((_WIDTH, _HEIGHT))
    axes = figure.subplots()
    plies = [ply for ply in range(16) if f"accuracy_ply_{ply}" in rows]
    lines = {}
    for index, label in enumerate(rows.index):
        means = rows.loc[label].reindex([f"accuracy_ply_{ply}" for ply in plies]).astype(float)
        # Engines often score alike, so each is nudged sideways to stay in sight.
        nudge = 0.3 * (index - (len(rows) - 1) / 2) / len(rows)
        [lines[names[label]]] = axes.plot(np.add(plies, nudge), means, **look(index))
    axes.set(xlabel="Marks on the board (ply)", xticks=plies)
    accuracy_axis(axes)
    add_legend(figure, lines)
    return figure


def _trade_off(rows: pd.DataFrame, names: Mapping[str, str]) -> Figure:
    figure = Figure((_WIDTH, _HEIGHT))
    axes = figure.subplots()
    lines = {}
    for index, (label, median) in enumerate(rows["latency_median_ms"].items()):
        if pd.notna(median):
            options = look(index, size=7) | {"linestyle": "none"}
            lines[names[str(label)]] = draw(
                axes, [median], rows.iloc[[index]], "accuracy", **options
            )
    log_axis(axes, "x", "Median latency (ms)")
    accuracy_axis(axes)
    add_legend(figure, lines)
    return figure


def _latencies(latencies: pd.DataFrame, names: Mapping[str, str]) -> Figure:
    figure = Figure((_WIDTH, 0.8 + 0.32 * len(names)))
    axes = figure.subplots()
    for index, label in enumerate(names):
        ms = 1000 * np.asarray(latencies.loc[latencies["engine"] == label, "seconds"], float)
        if len(ms):
            spread = index + np.linspace(-0.25, 0.25, len(ms))
            axes.scatter(ms, spread, s=7, color=look(index)["color"], alpha=0.55, linewidths=0)
            axes.vlines(np.median(ms), index - 0.38, index + 0.38, color="black", linewidth=1.2)
    axes.set_yticks(range(len(names)), [shorten(name, 28) for name in names.values()])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    log_axis(axes, "x", "Latency (ms); the bar is the median")
    return figure


def _sweep(rows: pd.DataFrame, sweep: Sweep) -> Figure:
    """On the left against the option's value; on the right against the cost that it moves."""
    counter = _moved_counter(rows, sweep)
    figure = Figure((_WIDTH + 1.5 * bool(counter), _HEIGHT))
    panels = figure.subplots(1, 1 + bool(counter), sharey=True, squeeze=False)[0]
    lines = {}
    for index, (name, labels) in enumerate(sweep.series.items()):
        points, options = (
            rows.loc[list(labels.values())],
            look(_CONTRASTING[index % len(_CONTRASTING)]),
        )
        places = [sweep.values.index(value) for value in labels]
        lines[name] = draw(panels[0], places, points, "accuracy", **options)
        if counter:
            draw(panels[1], points[counter].astype(float), points, "accuracy", **options)
    ticks = [shorten(value, 16) for value in sweep.values]
    is_crowded = len(ticks) * (1 + max(map(len, ticks))) > 36  # characters across a panel
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    panels[0].set_xticks(range(len(ticks)), ticks, **slant)
    panels[0].set_xlabel(sweep.option)
    accuracy_axis(panels[0])
    if counter:
        title = f"Mean {counter.removeprefix(COST).replace('_', ' ')} for a decision"
        low, high = panels[1].dataLim.intervalx
        if 0 < 30 * low < high:
            log_axis(panels[1], "x", title)
        else:
            panels[1].set_xlabel(title)
            panels[1].xaxis.set_major_locator(MaxNLocator(4))
            panels[1].xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    add_legend(figure, lines)
    return figure


def _moved_counter(rows: pd.DataFrame, sweep: Sweep) -> str | None:
    """The counter of the option's name, or else the first that the option changes."""
    counters = [column for column in (COST + sweep.option, *rows) if column in rows]
    for counter in (column for column in counters if column.startswith(COST)):
        if any(rows[counter][list(s.values())].nunique() > 1 for s in sweep.series.values()):
            return str(counter)
    return None
