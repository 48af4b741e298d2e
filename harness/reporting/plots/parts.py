"""What the plots share: engines' names, axes, markers, intervals and the small print."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from harness.reporting.formats.labels import ShortLabels, key_lines
from harness.reporting.plots.plot import QUIET, SERIES, Plot
from harness.reporting.table import Table, footnote_lines
from harness.reporting.tables.measures import DEEP_ACCURACY, REACH

WIDTH, HEIGHT, TWO_PANELS = 5.0, 3.3, 6.5  # inches
LONGEST_NAME = 32  # characters
TITLES = {"accuracy": "Accuracy", "deep_accuracy": "Deep accuracy", "reach": "Reach"}  # by key
TERMS = {"accuracy": (), "deep_accuracy": DEEP_ACCURACY.terms, "reach": REACH.terms}

_MARKERS = "osD^v<>ph"
_DASHES = ("-", "--", ":", "-.")
_SMALL_PRINT = 7.5  # points


class Names:
    """What stands for some of a table's engines, and the small print that explains it.

    `curves` gives the labels of each curve, by its name. A curve has the marks of its engines.
    """

    def __init__(
        self, table: Table, labels: Iterable[str], curves: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        groups = {label: [label] for label in labels} | dict(curves or {})
        short, numbered = ShortLabels([*table.labels, *groups], LONGEST_NAME), stand_ins(table)
        self.shown, footnotes = {}, {}
        for name, own in groups.items():
            bare = short(name)
            if lettered(name) != name:
                bare = "; ".join(numbered.get(label, label) for label in own)
            self.shown[name] = bare + max(map(table.mark, own), key=len)
            if notes := dict.fromkeys(filter(None, map(table.footnotes.get, own))):
                footnotes[bare] = "; ".join(notes)
        self.footnotes = footnote_lines(footnotes, footnotes)
        self.key = key_lines(short.key(name for name in groups if lettered(name) == name))
        if any(lettered(name) != name for name in groups):
            self.key.append("An engine whose label this font cannot draw goes by its number.")


def stand_ins(table: Table) -> dict[str, str]:
    """For each of a table's labels that the font cannot draw."""
    numbered = enumerate(table.labels, start=1)
    return {label: f"engine {place}" for place, label in numbered if lettered(label) != label}


def lettered(text: str) -> str:
    """A character that the font lacks is given by its code point, and not by an empty box."""
    if text.isascii():
        return text
    font = get_font(findfont(FontProperties()))
    return "".join(c if font.get_char_index(ord(c)) else f"<U+{ord(c):04X}>" for c in text)


def inches(texts: Iterable[str], points: float = 9) -> float:
    """The width of the widest."""
    font, measure = FontProperties(size=points), text_to_path.get_text_width_height_descent
    return float(max(measure(text, font, ismath=False)[0] for text in set(texts)) / 72)


def new_figure(width: float, height: float) -> Figure:
    figure = Figure((width, height))
    FigureCanvasAgg(figure)  # so that text can be measured
    return figure


def finished(
    name: str, title: str, figure: Figure, names: Names, notes: list[str], terms: Iterable[object]
) -> Plot:
    """Add the small print, and settle the layout: it is slow, and each file would redo it."""
    notes, height = list(dict.fromkeys([*notes, *names.key])), figure.get_figheight()
    per_line = int(figure.get_figwidth() * 72 / (0.58 * _SMALL_PRINT))
    texts = [" ".join(map(str, dict.fromkeys(terms))), *notes, *names.footnotes]
    lines = [line for text in texts for line in textwrap.wrap(lettered(text), per_line)]
    if lines:
        figure.set_figheight(height + len(lines) * 1.25 * _SMALL_PRINT / 72)
        text = figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=_SMALL_PRINT, c=QUIET)
    layout = figure.get_layout_engine()
    assert layout is not None
    layout.execute(figure)
    with rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    if lines:
        height = figure.get_figheight() - text.get_window_extent().y1 / figure.dpi - 0.02
    return Plot(name, title, figure, notes, height)


def look(index: int) -> dict[str, Any]:
    """A colour, a marker and dashes. Markers are hollow, so that one never hides another."""
    return {
        "color": SERIES[index % len(SERIES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "markersize": 5.5,
        "markerfacecolor": "none",
        "markeredgewidth": 1.3,
    }


def bounds(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column of a report as `low`, `mean` and `high`. Bounds are NaN where a figure is exact."""
    found = rows.reindex(columns=[f"{column}_low", column, f"{column}_high"]).astype(float)
    return found.set_axis(["low", "mean", "high"], axis="columns")


def draw_points(axes: Axes, x: Any, figures: pd.DataFrame, index: int, **options: Any) -> None:
    """Means against x, with their intervals and no line. `figures` is from `bounds`."""
    low, mean, high = figures.to_numpy().T
    if not np.isnan(low).all():
        axes.vlines(x, low, high, look(index)["color"], linewidth=0.8, alpha=0.6, **options)
    options |= look(index) | {"linestyle": "none"}
    axes.plot(np.asarray(x), mean, **options)


def draw_line(axes: Axes, x: Any, y: Any, index: int, **options: Any) -> None:
    """It has a gap wherever a figure is NaN."""
    options |= look(index) | {"marker": "none"}
    axes.plot(np.asarray(x), np.asarray(y), **options)


def add_legend(figure: Figure, names: Mapping[int, str]) -> None:
    """Of curves, by the indices of their looks. The figure grows to make room above the axes."""
    columns = max(1, min(5, int(figure.get_figwidth() / (inches(names.values()) + 0.6))))
    lines = [Line2D([], [], **look(index)) for index in names]
    legend = figure.legend(lines, names.values(), loc="outside upper center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def interval_note(figures: pd.DataFrame) -> list[str]:
    return ["Bars are 95% intervals."] if figures["low"].notna().any() else []


def y_axis(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    """For one of `TITLES`, with room around the figures for labels."""
    figures = bounds(rows, column).to_numpy()
    ticks: dict[float, str]
    if column == "reach":
        low, high = 0.0, math.ceil(np.nanmax(figures, initial=1))
        ticks = {n: f"{n}" for n in range(0, high + 1, math.ceil(high / 10))}
        # An engine that never falls short is drawn at its run's greatest depth.
        for top in set(rows.loc[rows["reach_qualifier"].notna(), "reach"]):
            ticks = {n: text for n, text in ticks.items() if abs(n - top) > 0.08 * high}
            ticks[top] = f"≥ {top:g}"
            axes.axhline(top, color=QUIET, linewidth=0.8, linestyle=":", zorder=1)
    else:
        low, high = np.nanmin(figures, initial=0.9), 1
        shares = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, 1)
        ticks = {share: f"{100 * share:.4g}%" for share in shares if 0 <= round(share, 9) <= 1}
    margin = 0.09 * (high - low)
    axes.set_yticks(list(ticks), list(ticks.values()))
    title = "Reach (moves ahead)" if column == "reach" else TITLES[column]
    axes.set(ylim=(low - margin, high + margin), ylabel=title)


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
