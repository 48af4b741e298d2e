"""Wiring that a clock switches."""

from collections.abc import Callable
from typing import Any

import nengo
import numpy as np
from nengo.params import NdarrayParam
from numpy.typing import ArrayLike

from engines.spiking.rig import Floats, Ints


class Multiplexer(nengo.Process):  # type: ignore[misc]
    """Passes its input through `wirings[schedule[n]]` in millisecond n. The schedule repeats.

    It is an ordinary Nengo process. Unlike a Python function, it is data that the batch executor
    can read.
    """

    wirings = NdarrayParam("wirings", shape=("*", "*", "*"))
    schedule = NdarrayParam("schedule", shape=("*",))

    def __init__(self, wirings: ArrayLike, schedule: ArrayLike) -> None:
        _, outputs, inputs = np.shape(wirings)
        super().__init__(default_size_in=inputs, default_size_out=outputs)
        self.wirings = wirings
        self.schedule = schedule
        if not len(self.schedule) or not np.isin(self.schedule, range(len(self.wirings))).all():
            raise ValueError(f"The schedule must list wirings from 0 to {len(self.wirings) - 1}.")

    def selected(self, steps: int) -> Ints:
        """The number of the wiring in each of the first `steps` milliseconds."""
        return np.resize(self.schedule.astype(np.int64), steps)

    def make_step(
        self, shape_in: Any, shape_out: Any, dt: float, rng: Any, state: Any
    ) -> Callable[[float, Floats], Floats]:
        wirings, schedule = self.wirings, self.schedule.astype(int)

        def step(t: float, x: Floats) -> Floats:
            millisecond = int((t - dt) * 1000 + 1e-6)
            wiring: Floats = wirings[schedule[millisecond % len(schedule)]]
            return wiring @ x

        return step
