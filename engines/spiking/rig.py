"""A network wired up for trials and built by Nengo: what both back ends run.

step      1 ms of simulated time
stimulus  the network's input in a trial: a row for each step, or one row for all of them
trial     one run from the initial state, until the output settles or time runs out
"""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

import nengo
import numpy as np
from nengo.builder import Model, Signal
from nengo.builder.operator import Copy
from nengo.cache import NoDecoderCache
from nengo.exceptions import BuildError, ValidationError
from numpy.typing import NDArray

from engines.base import EngineError
from engines.spiking.readout import Panel

log = logging.getLogger(__name__)

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DT = 0.001  # seconds in a step
SILENCING_CURRENT = -1e9  # a neuron fires above 1


class Recording(NamedTuple):
    """Each step of one trial."""

    activity: Floats  # by step and neuron: the number of its spikes, or its rate
    probed: list[Floats]  # for each of the rig's probes, by step and dimension


class Rig:
    """The network, inside another that feeds its input and probes its output."""

    def __init__(self, network: nengo.Network, seed: int, panels: Sequence[Panel] = ()) -> None:
        self.network = network
        self.seed = seed
        self.panels = panels
        # Of NumPy's generators, only RandomState promises the same stream in every version.
        self._generator = np.random.RandomState(0)
        self.ensembles = [
            ensemble
            for ensemble in network.all_ensembles
            if not isinstance(ensemble.neuron_type, nengo.Direct)
        ]
        self.neurons = 0
        self.slices: dict[nengo.Ensemble, slice] = {}  # the numbers of each ensemble's neurons
        for ensemble in self.ensembles:
            self.slices[ensemble] = slice(self.neurons, self.neurons + ensemble.n_neurons)
            self.neurons += ensemble.n_neurons
        if not self.neurons:
            raise EngineError("The network has no neurons.")
        self.is_spiking = np.concatenate(
            [np.full(e.n_neurons, e.neuron_type.spiking) for e in self.ensembles]
        )
        self.presented = np.zeros(network.input.size_in)  # read by Nengo in its next step

        with nengo.Network(seed=0, add_to_container=False) as outer:
            outer.add(network)
            self.feed = nengo.Node(lambda _: self.presented, label="board")
            nengo.Connection(self.feed, network.input, synapse=None)
            self.probes = [nengo.Probe(network.output)]
            self.probes += [nengo.Probe(panel.source, synapse=panel.synapse) for panel in panels]
        # Nengo's decoder cache is not safe between processes.
        self.model = Model(dt=DT, decoder_cache=NoDecoderCache())
        if network.seed is None:
            self.model.seeds[network] = seed % 2**32
        try:
            self.model.build(outer)
        except (BuildError, ValidationError) as error:
            raise EngineError(f"Nengo cannot build the network: {error}") from error

    def stimuli(
        self, encoded: Sequence[Sequence[float]], keys: Sequence[str], noise: float, steps: int
    ) -> Floats:
        """A stimulus for each encoding, under noise that depends on the seed and its key alone."""
        inputs = self.presented.size
        for values, key in zip(encoded, keys, strict=True):
            if len(values) != inputs:
                raise EngineError(f'"{key}" is not encoded as {inputs} numbers.')
        stimuli = np.array(encoded, np.float64)[:, None]
        if stimuli.ndim != 3 or not np.isfinite(stimuli).all():
            raise EngineError("encode() must return a flat sequence of finite numbers.")
        if noise:
            return stimuli + [self._random(key).normal(0, noise, (steps, inputs)) for key in keys]
        return stimuli

    def silence(self, share: float, lesion: Iterable[nengo.Ensemble] = ()) -> None:
        """Hold a random share of the neurons, and all of `lesion`, far below threshold."""
        whole = set(lesion)
        silent = self._random("silence").permutation(self.neurons) < round(share * self.neurons)
        for ensemble, part in self.slices.items():
            if (chosen := silent[part] | (ensemble in whole)).any():
                if ensemble.neuron_type.negative:
                    raise EngineError(f"{ensemble.neuron_type} neurons cannot be silenced.")
                current = Signal(chosen * SILENCING_CURRENT, readonly=True)
                self.model.add_op(Copy(current, self.model.sig[ensemble.neurons]["in"], inc=True))

    def by_ensemble(self, recording: Recording) -> dict[nengo.Ensemble, Floats]:
        """Each ensemble's activity, by step and neuron."""
        return {ensemble: recording.activity[:, part] for ensemble, part in self.slices.items()}

    def _random(self, purpose: str) -> np.random.RandomState:
        """The generator, seeded anew. That takes a tenth of the time of making another."""
        digest = sha256(f"{self.seed} {purpose}".encode()).digest()
        self._generator.seed(np.frombuffer(digest, "<u4"))
        return self._generator


def spike_height(ensemble: nengo.Ensemble) -> float:
    """A neuron's output in a step with one spike; 0 for a rate neuron."""
    neurons = ensemble.neuron_type
    return getattr(neurons, "amplitude", 1.0) / DT if neurons.spiking else 0.0


@contextmanager
def warnings_logged() -> Iterator[None]:
    """Log each kind of warning once. Nengo repeats its own for every ensemble."""
    with warnings.catch_warnings(record=True) as caught:
        # From gains and biases that were set directly, Nengo works out `max_rates`, which
        # nothing then uses, and warns where a neuron has none.
        warnings.filterwarnings("ignore", "Non-finite values detected in `max_rates`")
        warnings.filterwarnings("ignore", category=RuntimeWarning, module=r"nengo\.neurons")
        # What NumPy tells Nengo's authors is nothing that a network's author could mend.
        warnings.filterwarnings("ignore", category=DeprecationWarning, module=r"nengo\.")
        yield
    by_place: dict[tuple[str, int], list[str]] = {}
    for warning in caught:
        text = re.sub(r" at 0x[0-9a-f]+", "", str(warning.message))  # the same in every process
        by_place.setdefault((warning.filename, warning.lineno), []).append(text)
    for first, *rest in by_place.values():
        log.warning("%s", f"{first} (And {len(rest)} more like it.)" if rest else first)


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
