"""The plots of cost: a figure against the time or tokens for a board, and every timed board."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from harness.analysis.sweeps import OUTPUT_TOKENS, Sweep
from harness.reporting.formats.labels import cut_middle
from harness.reporting.plots import parts
from harness.reporting.plots.plot import INK, Plot
from harness.reporting.plots.point_labels import label_points
from harness.reporting.report import Report
from harness.storage.decisions import COST

_MEAN, _MEDIAN, _TOKENS = "latency_mean_ms", "latency_median_ms", COST + OUTPUT_TOKENS
_AXES = {_MEAN: "Mean time for a board (ms)", _TOKENS: "Mean output tokens for a board"}
_ROOMY = 12  # labelled points; for more, the figure grows
_MOST_DOTS = 300  # in one strip; more are thinned evenly, from the fastest to the slowest


def trade_off(report: Report, rows: pd.DataFrame, column: str) -> Plot | None:
    """A curve for each sweep, and a point for each other engine. None if none has both figures.

    Against reach, language models have a panel of their own, where the cost is in tokens.
    """
    costs = rows.reindex(columns=list(_AXES)).astype(float)
    is_model = costs[_TOKENS].notna() & (column == "reach")
    cost = costs[_TOKENS].where(is_model, costs[_MEAN])
    shown = rows[(cost > 0) & rows[column].notna()]
    if shown.empty:
        return None
    panels = {_MEAN: shown[~is_model[shown.index]], _TOKENS: shown[is_model[shown.index]]}
    panels = {key: own for key, own in panels.items() if len(own)}
    curves = _curves(report, shown)
    swept = {name: list(points.values()) for name, (_, points) in curves.items()}
    alone = [label for label in shown.index if not any(label in own for own in swept.values())]
    names = parts.Names(report.table("accuracy"), alone, swept)
    scale = math.sqrt(max(1, len(alone) / _ROOMY))
    width = parts.TWO_PANELS if len(panels) > 1 else parts.WIDTH
    figure = parts.new_figure(scale * width, scale * width * parts.HEIGHT / parts.WIDTH)
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (key, own) in zip(all_axes, panels.items(), strict=True):
        for index, label in enumerate(alone, start=len(curves)):
            _draw_point(axes, own.reindex([label]), key, column, index, names.shown[label])
        for index, (sweep, points) in enumerate(curves.values()):
            draw_sweep(axes, own, key, column, sweep, points, index)
        parts.log_x_axis(axes, _AXES[key])
    parts.y_axis(all_axes[0], shown, column)
    if curves:
        parts.add_legend(figure, dict(enumerate(names.shown[name] for name in curves)))
    title = parts.TITLES[column]
    notes = [
        *parts.interval_note(parts.bounds(shown, column)),
        *_timing_notes(report, rows.index[~is_model], rows.index[cost > 0]),
        *_naming(report, f"Left out, with no {title.lower()}", rows.index[rows[column].isna()]),
    ]
    against = "cost" if column == "reach" else "latency"
    name, terms = f"{column.replace('_', '-')}-{against}", parts.TERMS[column]
    plot = parts.finished(name, f"{title} against {against}", figure, names, notes, terms)
    for axes in all_axes:
        label_points(axes)
    return plot


def draw_sweep(
    axes: Axes,
    rows: pd.DataFrame,
    cost: str,
    column: str,
    sweep: Sweep,
    points: dict[str, str],
    index: int,
) -> None:
    """One curve against a cost, with each point named by its value.

    The line joins the values that are numbers, in order. If none is, it follows the cost.
    """
    figures = rows.reindex(list(points.values()), columns=[cost, column]).astype(float)
    is_number = [value in sweep.numbers for value in points]
    joined = figures[is_number] if any(is_number) else figures.sort_values(cost)
    parts.draw_line(axes, joined[cost], joined[column], index)
    for value, label in points.items():
        text = parts.lettered(cut_middle(value, 16))
        _draw_point(axes, rows.reindex([label]), cost, column, index, text)


def distributions(report: Report, rows: pd.DataFrame) -> Plot | None:
    """A strip of dots for each engine."""
    results, timed = report.results, rows[parts.bounds(rows, _MEDIAN)["mean"] > 0]
    if timed.empty:
        return None
    names = parts.Names(report.table("accuracy"), timed.index)
    width = max(parts.WIDTH, parts.inches(names.shown.values()) + 3.7)
    figure = parts.new_figure(width, 0.7 + 0.28 * len(timed))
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
    axes.set_yticks(middles, names.shown.values())
    axes.set_ylim(len(timed) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    parts.log_x_axis(axes, "Latency (ms); the bar is the median")
    notes = _timing_notes(report, rows.index, timed.index)
    return parts.finished("latency", "Latency distributions", figure, names, notes, [])


def _curves(report: Report, rows: pd.DataFrame) -> dict[str, tuple[Sweep, dict[str, str]]]:
    """By name. An engine is on one curve alone: that of the option with the most values."""
    curves, left = {}, set(rows.index)
    for sweep in sorted(report.sweeps, key=lambda sweep: -len(sweep.values)):
        for name, points in sweep.series.items():
            drawn = set(rows.index).intersection(points.values())
            if drawn and drawn <= left:
                curves[f"{name}, by {sweep.option}"] = sweep, points
                left -= drawn
    return curves


def _draw_point(
    axes: Axes, row: pd.DataFrame, cost: str, column: str, index: int, text: str
) -> None:
    """Nothing is drawn for an engine that lacks either figure."""
    if row[[cost, column]].notna().all(axis=None):
        parts.draw_points(axes, row[cost], parts.bounds(row, column), index, label=text)


def _timing_notes(report: Report, wanted: "pd.Index[str]", measured: "pd.Index[str]") -> list[str]:
    """Why the times in a plot may not be alike, and who has none."""
    latencies = report.results.latencies[report.results.latencies["engine"].isin(wanted)]
    from_requests = latencies.loc[~latencies["is_alone"], "engine"].unique()
    is_mixed = latencies["machine"].nunique() > 1
    return [
        *(["These times come from more than one machine."] if is_mixed else []),
        *_naming(report, "Timed on the run's own requests, and not alone", from_requests),
        *_naming(report, "Left out, with no latency", wanted.difference(measured, sort=False)),
    ]


def _naming(report: Report, remark: str, labels: Iterable[str]) -> list[str]:
    names = parts.Names(report.table("accuracy"), labels)
    return [f"{remark}: {'; '.join(names.shown.values())}.", *names.key] if names.shown else []
