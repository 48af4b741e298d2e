"""What the neurons did on one board, in words and as a figure."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engines.base import Decision, Explanation
from engines.spiking.adapter import Panel
from engines.spiking.rig import HOLD, ON, Floats, Recording, Rig
from scenarios.board import Board

# Okabe and Ito's colours, each with a dash of its own so that the figure survives in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1.5)))
RASTER_ROWS = 60  # the most neurons drawn of one population

Populations = list[tuple[str, slice]]


def explain(
    board: Board, decision: Decision, recording: Recording, rig: Rig, panels: Sequence[Panel]
) -> Explanation:
    """A cell's score is its output, averaged over the steps that settled the decision."""
    scores, *watched = (values[-HOLD:].mean(axis=0) for values in recording.probed)
    steps, populations = len(recording.spikes), _populations(rig)
    chosen = " or ".join(map(str, decision.candidates))
    outcome = f"cell {chosen} after {steps} ms" if chosen else f"no cell in {steps} ms"

    lines = [f"The output settled on {outcome} of simulated time."]
    for panel, values in zip(panels, watched, strict=True):
        pairs = zip(panel.labels, values.round(2) + 0.0, strict=True)
        lines.append(
            f"{panel.title}, last {HOLD} ms: " + ", ".join(f"{name} {v:.2f}" for name, v in pairs)
        )
    width = max(len(name) for name, _ in populations)
    lines += ["", f"{'':{width}}  {'neurons':>8} {'spikes':>8}"]
    for name, part in populations:
        spikes = recording.spikes[:, part]
        lines.append(f"{name:{width}}  {spikes.shape[1]:8,} {spikes.sum():8,}")

    title = f'{board.to_move} to move on "{board}": {outcome}'
    figure = _figure(title, decision, recording, populations, panels)
    return Explanation(decision, dict(enumerate(scores.tolist())), "\n".join(lines), figure)


def _populations(rig: Rig) -> Populations:
    """The neurons, by the top-level subnetwork that holds them."""
    owners = {e: part for part in rig.network.networks for e in part.all_ensembles}
    populations, stop = [], 0
    for owner, ensembles in groupby(rig.ensembles, lambda e: owners.get(e, rig.network)):
        start, stop = stop, stop + sum(ensemble.n_neurons for ensemble in ensembles)
        populations.append((owner.label or "Neurons", slice(start, stop)))
    return populations


def _figure(
    title: str,
    decision: Decision,
    recording: Recording,
    populations: Populations,
    panels: Sequence[Panel],
) -> Figure:
    heights = [max(1.2, 0.42 * len(populations)), *[1.1] * (len(panels) + 1)]
    figure = Figure(figsize=(7, sum(heights) + 1), dpi=150, layout="constrained")
    raster, *middle, motor = axes = figure.subplots(
        len(heights), sharex=True, height_ratios=heights
    )
    figure.suptitle(title, fontsize=10, family="monospace")
    output, *watched = recording.probed
    time = np.arange(1, len(output) + 1)

    _draw_raster(raster, recording, populations)
    for plot, panel, values in zip(middle, panels, watched, strict=True):
        plot.set_title(panel.title, loc="left", fontsize=9)
        for n, (label, trace) in enumerate(zip(panel.labels, values.T, strict=True)):
            colour, dash = COLOURS[n % len(COLOURS)], DASHES[n % len(DASHES)]
            plot.plot(time, trace, label=label, color=colour, linestyle=dash, linewidth=1.2)
    _draw_output(motor, output, decision.candidates)

    for plot in axes:
        plot.spines[["top", "right"]].set_visible(False)
        plot.tick_params(labelsize=8)
        if plot is not raster:
            columns = 1 + (len(plot.get_legend_handles_labels()[1]) - 1) // 6
            plot.legend(
                loc="center left", bbox_to_anchor=(1, 0.5), ncols=columns, frameon=False, fontsize=8
            )
    motor.set_xlim(0, len(output) + 0.5)
    motor.set_xlabel("Simulated time (ms)", fontsize=9)
    return figure


def _draw_raster(plot: Axes, recording: Recording, populations: Populations) -> None:
    size = 1.8 if len(recording.spikes) < 150 else 0.5  # points squared
    for band, (_, part) in enumerate(populations):
        spikes = recording.spikes[:, part]
        rows = min(RASTER_ROWS, spikes.shape[1])
        step, row = spikes[:, np.linspace(0, spikes.shape[1] - 1, rows).astype(int)].nonzero()
        height = band + 0.05 + 0.9 * (row + 0.5) / rows
        plot.axhspan(band, band + 1, color="0.94" if band % 2 else "white", linewidth=0)
        plot.scatter(step + 1, height, s=size, color="black", marker="s", linewidths=0)
    plot.set_yticks(np.arange(len(populations)) + 0.5, [name for name, _ in populations])
    plot.set_ylim(len(populations), 0)
    plot.tick_params(axis="y", length=0)
    plot.set_title(f"Spikes, of up to {RASTER_ROWS} neurons in each part", loc="left", fontsize=9)


def _draw_output(plot: Axes, output: Floats, chosen: Sequence[int]) -> None:
    time = np.arange(1, len(output) + 1)
    for n, cell in enumerate(chosen):
        colour = COLOURS[n % len(COLOURS)]
        plot.plot(
            time, output[:, cell], label=f"cell {cell}", color=colour, linewidth=1.6, zorder=3
        )
    if others := plot.plot(time, np.delete(output, chosen, axis=1), color="0.6", linewidth=0.8):
        others[0].set_label("other cells" if chosen else "all cells")
    plot.axhline(ON, color="black", linestyle=":", linewidth=0.8, label="threshold")
    if chosen:
        plot.axvspan(time[-HOLD] - 0.5, time[-1] + 0.5, color="0.9", linewidth=0, label="settled")
    plot.set_title("Motor output", loc="left", fontsize=9)
