"""Accuracy by depth and by ply. Each engine has a row, so engines that score alike all show."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from harness.reporting.plots.parts import Names, bounds, finish, new_figure
from harness.reporting.plots.plot import INK, QUIET, Plot
from harness.reporting.report import Report
from harness.reporting.tables.table import MISSING, percentage

# These two are the same in dark mode. A cell is see-through, so the paper's colour tints it.
_BLUE, _ON_BLUE = "#0b5fa5", "#fefefe"
_STRONGEST_TINT = 0.5  # of a share below 100%, so that the solid cells stand apart
_GAP = 0.03  # around a cell, as a share of its side


def by_depth(report: Report, rows: pd.DataFrame) -> Plot:
    depths = sorted(report.chance_by_depth)
    keys = [f"accuracy_depth_{depth}" for depth in depths]
    chance = pd.DataFrame([[report.chance_by_depth[depth] for depth in depths]], columns=keys)
    names = Names(report.results, list(rows.index))
    shares = pd.concat([rows.filter(like="accuracy_depth_").astype(float), chance])
    horizons = _horizons(report, list(rows.index))
    figure, axes = _heat_map(shares, keys, names.inches + 0.075 * max(map(len, horizons)))
    axes.set_yticks(range(len(rows) + 1), [*names.shown, "chance"])
    axes.get_yticklabels()[-1].set(style="italic", color=QUIET)
    axes.axhline(len(rows) - 0.5, color=INK, linewidth=0.8)
    axes.set_xticks(range(len(depths)), map(str, depths))
    axes.set_xlabel("Depth: the plies of lookahead that a position needs")
    _add_column(axes, horizons)
    finish(figure, [*_notes(rows), *names.key])
    return Plot("accuracy-by-depth", "Accuracy by depth", figure)


def by_ply(report: Report, rows: pd.DataFrame) -> Plot:
    plies = [ply for ply in range(report.results.game.size) if f"accuracy_ply_{ply}" in rows]
    names = Names(report.results, list(rows.index))
    figure, axes = _heat_map(rows, [f"accuracy_ply_{ply}" for ply in plies], names.inches)
    axes.set_yticks(range(len(rows)), names.shown)
    axes.set_xticks(range(len(plies)), map(str, plies))
    axes.set_xlabel("Ply: the marks on the board")
    finish(figure, [*_notes(rows), *names.key])
    return Plot("accuracy-by-ply", "Accuracy by ply", figure)


def _heat_map(rows: pd.DataFrame, keys: Sequence[str], margins: float) -> tuple[Figure, Axes]:
    """A cell for each row and key. `margins` is the inches to leave beside them."""
    columns = [bounds(rows, key) for key in keys]
    has_intervals = any(column["low"].notna().any() for column in columns)
    cell_width, cell_height = (0.56, 0.34) if has_intervals else (0.46, 0.26)  # inches
    figure = new_figure(margins + max(3.4, cell_width * len(keys)), 0.55 + cell_height * len(rows))
    axes = figure.subplots()
    squares, colours = [], []
    for x, column in enumerate(columns):
        for y, (low, mean, high) in enumerate(column.to_numpy()):
            _write_cell(axes, x, y, low, mean, high)
            if not math.isnan(mean):
                squares.append(_square(x, y))
                colours.append(to_rgba(_BLUE, 1 if _is_all(mean) else _STRONGEST_TINT * mean))
    axes.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0))
    axes.set(xlim=(-0.5, len(keys) - 0.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.grid(visible=False)
    axes.tick_params(length=0)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    return figure, axes


def _write_cell(axes: Axes, x: int, y: int, low: float, mean: float, high: float) -> None:
    if math.isnan(mean):
        _write(axes, x, y, MISSING, QUIET)
        return
    colour = _ON_BLUE if _is_all(mean) else INK
    if math.isnan(low) or high - low < 1e-9:
        _write(axes, x, y, percentage(mean, 0), colour)
    else:
        _write(axes, x, y - 0.16, percentage(mean, 0), colour)
        interval = f"{math.floor(100 * low + 1e-9)} to {math.ceil(100 * high - 1e-9)}"
        _write(axes, x, y + 0.24, interval, colour, size=6.5)


def _horizons(report: Report, labels: Sequence[str]) -> list[str]:
    """The column's title, and then its cells."""
    table = report.table("accuracy")
    [column] = [column for column in table.columns if column.key == "horizon"]
    texts = {row["engine"]: table.cell(row, column).text for row in table.rows}
    return [column.title, *(texts[label] for label in labels)]


def _add_column(axes: Axes, texts: Sequence[str]) -> None:
    """A title and a text for each row, to the right of the cells."""
    beside: dict[str, Any] = {
        "xycoords": axes.get_yaxis_transform(),
        "textcoords": "offset points",
        "annotation_clip": False,
        "ha": "center",
    }
    shift = 6 + 2.5 * max(map(len, texts))  # points to the middle of the column
    axes.annotate(texts[0], (1, -0.5), (shift, 3.5), va="bottom", **beside)
    for y, text in enumerate(texts[1:]):
        axes.annotate(text, (1, y), (shift, 0), va="center", **beside)


def _write(axes: Axes, x: float, y: float, text: str, colour: str, size: float = 8) -> None:
    axes.text(x, y, text, color=colour, size=size, ha="center", va="center", in_layout=False)


def _square(x: int, y: int) -> list[tuple[float, float]]:
    reach = 0.5 - _GAP
    corners = [(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)]
    return [(x + right, y + down) for right, down in corners]


def _is_all(share: float) -> bool:
    return percentage(share, 0) == "100%"


def _notes(rows: pd.DataFrame) -> list[str]:
    has_intervals = bounds(rows, "accuracy")["low"].notna().any()
    return ["Under each accuracy is its 95% interval."] if has_intervals else []
