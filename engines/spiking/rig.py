"""A network wired up for trials and built by Nengo: what both back ends run.

step      1 ms of simulated time
stimulus  the network's input in a trial: a row for each step, or one row for all of them
trial     one run from the initial state, until the output settles or time runs out
"""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import nengo
import numpy as np
from nengo.builder import Model, Signal
from nengo.builder.operator import Copy
from nengo.cache import NoDecoderCache
from nengo.exceptions import BuildError, ValidationError
from numpy.typing import NDArray

from engines.base import EngineError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DT = 0.001  # seconds in a step
ON, OFF = 0.5, 0.25  # an output is on above the one and off below the other
HOLD = 10  # steps for which the same outputs must be on, and the rest off
SILENCING_CURRENT = -1e9  # a neuron fires above 1


class Recording(NamedTuple):
    spikes: NDArray[np.bool_]  # by step and neuron
    probed: list[Floats]  # for each of the rig's probes, by step and dimension


class Rig:
    """The network, inside another that feeds its input and probes its output."""

    def __init__(
        self, network: nengo.Network, seed: int, watched: Sequence[tuple[Any, float | None]] = ()
    ) -> None:
        self.network = network
        self.seed = seed
        self.ensembles = [
            ensemble
            for ensemble in network.all_ensembles
            if not isinstance(ensemble.neuron_type, nengo.Direct)
        ]
        starts = [0, *accumulate(ensemble.n_neurons for ensemble in self.ensembles)]
        self.slices = [slice(*ends) for ends in pairwise(starts)]  # each ensemble's neurons
        self.neurons: int = starts[-1]
        if not self.neurons:
            raise EngineError("The network has no neurons.")
        self.presented = np.zeros(network.input.size_in)  # read by Nengo in its next step

        with nengo.Network(seed=0, add_to_container=False) as outer:
            outer.add(network)
            self.feed = nengo.Node(lambda _: self.presented, label="board")
            nengo.Connection(self.feed, network.input, synapse=None)
            self.probes = [nengo.Probe(network.output)]
            self.probes += [nengo.Probe(source, synapse=tau) for source, tau in watched]
        # Nengo's decoder cache is not safe between processes.
        self.model = Model(dt=DT, decoder_cache=NoDecoderCache())
        if network.seed is None:
            self.model.seeds[network] = seed % 2**32
        try:
            self.model.build(outer)
        except (BuildError, ValidationError) as error:
            raise EngineError(f"Nengo cannot build the network: {error}") from error

    def stimulus(self, values: Sequence[float], key: str, noise: float, steps: int) -> Floats:
        """`values` as a stimulus, under noise that depends on the seed and `key` alone."""
        stimulus = np.array([values], np.float64)
        if stimulus.shape != (1, self.presented.size):
            raise EngineError(f'"{key}" is not encoded as {self.presented.size} numbers.')
        if noise:
            return stimulus + self._random(key).normal(0, noise, (steps, stimulus.size))
        return stimulus

    def silence(self, share: float, lesion: Iterable[nengo.Ensemble] = ()) -> None:
        """Hold a random share of the neurons, and all of `lesion`, far below threshold."""
        whole = set(lesion)
        silent = self._random("silence").permutation(self.neurons) < round(share * self.neurons)
        for ensemble, part in zip(self.ensembles, self.slices, strict=True):
            if (chosen := silent[part] | (ensemble in whole)).any():
                if ensemble.neuron_type.negative:
                    raise EngineError(f"{ensemble.neuron_type} neurons cannot be silenced.")
                current = Signal(chosen * SILENCING_CURRENT, readonly=True)
                self.model.add_op(Copy(current, self.model.sig[ensemble.neurons]["in"], inc=True))

    def _random(self, purpose: str) -> np.random.RandomState:
        # Of NumPy's generators, only RandomState promises the same stream in every version.
        digest = sha256(f"{self.seed} {purpose}".encode()).digest()
        return np.random.RandomState(np.frombuffer(digest, "<u4"))


def require_ports(network: Any, inputs: int, outputs: int) -> None:
    """Refuse what is not a network with an `input` and an `output` of these sizes."""
    if not isinstance(network, nengo.Network):
        raise EngineError(f"build() must return a nengo.Network, not {type(network).__name__}.")
    for name, size, needed in (("input", "size_in", inputs), ("output", "size_out", outputs)):
        found = getattr(getattr(network, name, None), size, None)
        if found != needed:
            raise EngineError(
                f"The network needs an `{name}` node or ensemble with {size}={needed}, and has "
                + ("none." if found is None else f"one with {size}={found}.")
            )
