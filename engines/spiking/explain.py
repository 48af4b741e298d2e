"""What the neurons did on one board, in words and as a figure with one time axis."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import nengo
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engines.base import Decision, Explanation
from engines.spiking.readout import NEGLIGIBLE, Levels, Panel
from engines.spiking.rig import Floats, Recording, Rig
from scenarios.board import Board

# Okabe and Ito's colours, each with a dash of its own so that the figure survives in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1.5)))
RASTER_ROWS = 60  # the most neurons drawn of one population
LEGEND_ROWS = 6
TITLE_COLUMNS = 76  # that fit the figure's width
BAND_INCHES, PLOT_INCHES, MAX_RASTER_INCHES = 0.42, 1.1, 20


class Population(NamedTuple):
    """Neurons that share a row of the table and a band of the raster."""

    name: str
    is_spiking: bool
    activity: Floats  # by step and neuron: spikes, or the rate


def explain(
    board: Board,
    decision: Decision,
    recording: Recording,
    rig: Rig,
    levels: Levels,
    winner: str | None,
) -> Explanation:
    """A cell's score is its output, averaged over the steps that settled the decision."""
    scores, *watched = (values[-levels.steps :].mean(axis=0) for values in recording.probed)
    steps, populations = len(recording.activity), _populations(rig, recording)
    chosen = " or ".join(map(str, decision.candidates))
    outcome = f"cell {chosen} after {steps} ms" if chosen else f"no cell in {steps} ms"
    title = f'{board.to_move} to move on "{board}": {outcome}'

    lines = [f"The output settled on {outcome} of simulated time."]
    if winner:
        lines.append(f'The race was won by "{winner}".')
        title += f'\nwon by "{winner}"'
    for panel, values in zip(rig.panels, watched, strict=True):
        rounded = values.round(2) + 0.0  # adding 0 turns -0 into 0
        means = (f"{label} {value:.2f}" for label, value in zip(panel.labels, rounded, strict=True))
        lines.append(f"{panel.title}, last {levels.steps} ms: {', '.join(means)}")
    lines += ["", *_table(populations)]

    figure, (raster, *middle, motor) = _make_figure(title, len(populations), len(recording.probed))
    _draw_raster(raster, populations, winner)
    for plot, panel, values in zip(middle, rig.panels, recording.probed[1:], strict=True):
        _draw_panel(plot, panel, values)
    _draw_output(motor, recording.probed[0], decision.candidates, levels)
    return Explanation(decision, dict(enumerate(scores.tolist())), "\n".join(lines), figure)


def _table(populations: Sequence[Population]) -> Iterator[str]:
    width = max(len(population.name) for population in populations)
    yield f"{'':{width}}  {'neurons':>8} {'first ms':>9} {'spikes':>8}"
    for name, is_spiking, activity in populations:
        active_steps = np.flatnonzero(activity.any(axis=1))
        first = active_steps[0] + 1 if len(active_steps) else "-"
        spikes = f"{activity.sum():,.0f}" if is_spiking else "(rates)"
        yield f"{name:{width}}  {activity.shape[1]:8,} {first:>9} {spikes:>8}"


def _populations(rig: Rig, recording: Recording) -> list[Population]:
    """The neurons, grouped by label. Rate neurons are kept apart from spiking ones."""
    names = dict(_names(rig.network, "Neurons"))
    groups: dict[tuple[str, bool], list[Floats]] = {}
    for ensemble, activity in rig.by_ensemble(recording).items():
        groups.setdefault((names[ensemble], ensemble.neuron_type.spiking), []).append(activity)
    return [
        Population(name, is_spiking, np.hstack(parts))
        for (name, is_spiking), parts in groups.items()
    ]


def _names(network: nengo.Network, outer_name: str) -> Iterator[tuple[nengo.Ensemble, str]]:
    """Each ensemble with its own label, or else that of the nearest network around it.

    Ready-made networks, such as Nengo's `EnsembleArray` and our `Thresholds`, are not divided.
    """
    name = network.label or outer_name
    is_nengos = type(network).__module__.startswith("nengo.networks.")
    if is_nengos or getattr(network, "is_one_population", False):
        yield from ((ensemble, name) for ensemble in network.all_ensembles)
        return
    yield from ((ensemble, ensemble.label or name) for ensemble in network.ensembles)
    for part in network.networks:
        yield from _names(part, name)


def _make_figure(title: str, populations: int, plots: int) -> tuple[Figure, list[Axes]]:
    """A raster with a band for each population, and so many plots below it."""
    raster_inches = min(max(PLOT_INCHES, BAND_INCHES * populations), MAX_RASTER_INCHES)
    heights = [raster_inches, *[PLOT_INCHES] * plots]
    figure = Figure(figsize=(7, sum(heights) + 1), dpi=150, layout="constrained")
    lines = [part for line in title.splitlines() for part in textwrap.wrap(line, TITLE_COLUMNS)]
    figure.suptitle("\n".join(lines), fontsize=10, family="monospace")
    axes = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    for plot in axes:
        plot.spines[["top", "right"]].set_visible(False)
        plot.tick_params(labelsize=8)
    axes[-1].set_xlabel("Simulated time (ms)", fontsize=9)
    return figure, list(axes)


def _label(plot: Axes, title: str) -> None:
    plot.set_title(title, loc="left", fontsize=9)
    ncols = math.ceil(len(plot.get_legend_handles_labels()[1]) / LEGEND_ROWS)
    plot.legend(loc="center left", bbox_to_anchor=(1, 0.5), ncols=ncols, frameon=False, fontsize=8)


def _draw_raster(plot: Axes, populations: Sequence[Population], winner: str | None) -> None:
    names = []
    for band, (name, is_spiking, activity) in enumerate(populations):
        shade = "0.94" if band % 2 else "white"
        plot.axhspan(band, band + 1, color="#FBE9C6" if name == winner else shade, linewidth=0)
        drawn = activity[:, _drawn_neurons(activity)]
        if is_spiking:
            step, row = drawn.nonzero()
            height = band + 0.05 + 0.9 * (row + 0.5) / drawn.shape[1]
            size = np.clip(200 / len(drawn), 0.5, 8)  # points squared
            plot.scatter(step + 1, height, s=size, color="black", marker="s", linewidths=0)
        else:
            extent = (0.5, len(drawn) + 0.5, band + 0.95, band + 0.05)
            image = plot.imshow(abs(drawn.T), "Greys", vmin=0, aspect="auto", extent=extent)
            image.set(interpolation="nearest", zorder=2)
        names.append(name if is_spiking else f"{name} (rates)")
    plot.set_yticks(np.arange(len(populations)) + 0.5, names, parse_math=False)
    plot.set_ylim(len(populations), 0)
    plot.tick_params(axis="y", length=0)
    shown = "Spikes" if all(population.is_spiking for population in populations) else "Activity"
    plot.set_title(f"{shown}, of up to {RASTER_ROWS} neurons in each part", loc="left", fontsize=9)


def _drawn_neurons(activity: Floats) -> list[int]:
    """An even sample of a population, which leaves out no active neuron if there are few."""
    neurons = activity.shape[1]
    if neurons <= RASTER_ROWS:
        return list(range(neurons))
    active = np.flatnonzero(activity.any(axis=0)).tolist()
    kept = active if len(active) <= RASTER_ROWS else []
    sample = np.linspace(0, neurons - 1, RASTER_ROWS - len(kept)).astype(int)
    return sorted({*kept, *sample.tolist()})


def _draw_panel(plot: Axes, panel: Panel, values: Floats) -> None:
    time = np.arange(1, len(values) + 1)
    for n, (label, trace) in enumerate(zip(panel.labels, values.T, strict=True)):
        plot.plot(time, trace, label=label, linewidth=1.2, **_style(n))
    _label(plot, panel.title)


def _draw_output(plot: Axes, output: Floats, chosen: Sequence[int], levels: Levels) -> None:
    time = np.arange(1, len(output) + 1)
    if len(chosen) > LEGEND_ROWS:
        tied = plot.plot(time, output[:, chosen], linewidth=1.6, zorder=3, **_style(0))
        tied[0].set_label(f"{len(chosen)} tied cells")
    else:
        for n, cell in enumerate(chosen):
            label = f"cell {cell}"
            plot.plot(time, output[:, cell], label=label, linewidth=1.6, zorder=3, **_style(n))
    if others := plot.plot(time, np.delete(output, chosen, axis=1), color="0.6", linewidth=0.8):
        others[0].set_label("other cells" if chosen else "all cells")
    if NEGLIGIBLE < abs(levels.on) < math.inf:
        plot.axhline(levels.on, color="black", linestyle=":", linewidth=0.8, label="threshold")
    if chosen:
        start, stop = time[-levels.steps] - 0.5, time[-1] + 0.5
        plot.axvspan(start, stop, color="0.9", linewidth=0, label="read out")
    plot.set_xlim(0, len(output) + 0.5)
    _label(plot, "Motor output")


def _style(line: int) -> dict[str, Any]:
    return {"color": COLOURS[line % len(COLOURS)], "linestyle": DASHES[line % len(DASHES)]}
