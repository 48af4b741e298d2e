"""What the neurons did on one board, in words and as a figure."""

from collections.abc import Iterator, Sequence

import nengo
import numpy as np

from engines.base import Decision, Explanation
from engines.spiking.explain import Panel
from engines.spiking.explain.figure import Population, draw_trial
from engines.spiking.readout import Levels
from engines.spiking.rig import Floats, Recording, Rig
from scenarios.board import Board


def explain(
    board: Board,
    decision: Decision,
    recording: Recording,
    rig: Rig,
    panels: Sequence[Panel],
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
    for panel, values in zip(panels, watched, strict=True):
        rounded = values.round(2) + 0.0  # adding 0 turns -0 into 0
        means = (f"{label} {value:.2f}" for label, value in zip(panel.labels, rounded, strict=True))
        lines.append(f"{panel.title}, last {levels.steps} ms: {', '.join(means)}")
    lines += ["", *_table(populations)]

    figure = draw_trial(title, decision, recording, populations, panels, levels, winner)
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
