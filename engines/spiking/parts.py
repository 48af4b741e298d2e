"""The pieces that the networks are made of."""

from collections.abc import Collection, Sequence
from typing import Any

import nengo
import numpy as np
from nengo.dists import Choice, Uniform
from numpy.typing import ArrayLike

from engines.spiking.rig import Floats
from scenarios.game import Game

# Peak rates in Hz. Close to saturation, the output ripples less and hardly varies with the input.
FAST = (380, 480)

# Of neurons that fire once.
TAU_RC = 0.02  # seconds
TAU_REF = 1.0  # seconds; longer than any trial
MARGIN = 0.8  # a detector stays silent once its input is short by this much


class Thresholds(nengo.Network):  # type: ignore[misc]
    """A row of ensembles. Each outputs 1 while its input is near 1 or above, and 0 at 0 or below.

    With whole-number weights and an `offset`, one is an AND, an OR or a veto. `ceiling` is the
    largest input to expect. The synapse is on the output, so connections from it need none.
    """

    is_one_population = True  # for `explain`

    def __init__(
        self,
        label: str,
        count: int,
        neurons: int,
        offset: float = 0,
        ceiling: float = 1,
        synapse: float = 0.005,
        rates: tuple[float, float] = (250, 400),
    ) -> None:
        super().__init__(label=label)
        # Nengo is slow to make these objects, so the ensembles share them.
        tuning = {
            "encoders": Choice([[1]]),
            "intercepts": Uniform(0.1, 0.4),
            "max_rates": Uniform(*rates),
            "eval_points": np.geomspace(0.8, 1.25 * ceiling, 64)[:, None],
        }
        lowpass = nengo.Lowpass(synapse)
        with self:
            self.input = nengo.Node(size_in=count, label="input")
            self.output = nengo.Node(size_in=count, label="output")
            if offset:
                wire(nengo.Node(np.full(count, offset), label="offset"), self.input)
            for index in range(count):
                ensemble = nengo.Ensemble(neurons, dimensions=1, label=f"{label} {index}", **tuning)
                wire(self.input[index], ensemble)
                nengo.Connection(ensemble, self.output[index], function=_one, synapse=lowpass)


def single_spike_neurons(label: str, gain: Floats, bias: Floats) -> nengo.Ensemble:
    """Neurons that start at rest, and fire at most once in a trial."""
    lif = nengo.LIF(TAU_RC, TAU_REF, initial_state={"voltage": Choice([0])})
    return nengo.Ensemble(len(bias), 1, gain=gain, bias=bias, neuron_type=lif, label=label)


def detectors(label: str, count: int, ms: int) -> nengo.Ensemble:
    """Neurons that fire once: in step `ms` at an input of 0, sooner above it, and never at -1."""
    bias = current_to_fire_in(np.full(count, ms))
    return single_spike_neurons(label, (bias - 1) / MARGIN, bias)


def current_to_fire_in(ms: Floats) -> Floats:
    """Solves `current * (1 - exp(-t / TAU_RC)) = 1` for the middle of a step, clear of rounding."""
    return -1 / np.expm1(-(ms - 0.5) / 1000 / TAU_RC)


def wire(source: Any, target: Any, weights: ArrayLike | None = None) -> None:
    """Connect with no delay."""
    nengo.Connection(source, target, transform=weights, synapse=None)


def scaled(neurons: int, scale: float) -> int:
    """The size of an ensemble at this scale."""
    return max(1, round(neurons * scale))


def marks(game: Game) -> tuple[Floats, Floats]:
    """The matrices that pick the mover's marks, and the opponent's, from the input."""
    both = np.eye(2 * game.size)
    return both[: game.size], both[game.size :]


def membership(groups: Sequence[Collection[int]], cells: int) -> Floats:
    """A row for each group, with 1 at its cells."""
    return np.array([[cell in group for cell in range(cells)] for group in groups], np.float64)


def _one(_: Floats) -> float:
    return 1.0
