"""Two ways to run trials on a rig, with the same spikes and so the same decisions."""

import logging
import math
from abc import ABC, abstractmethod

import nengo
import numpy as np
from nengo.builder import Model
from nengo.builder.neurons import SimNeurons
from nengo.builder.processes import SimProcess
from nengo.exceptions import BuildError

from engines.base import Decision, EngineError
from engines.spiking.costs import Meter
from engines.spiking.executor import kernel
from engines.spiking.executor.circuit import Trials
from engines.spiking.executor.compiler import compile_model
from engines.spiking.executor.graph import Graph
from engines.spiking.executor.support import UnsupportedModel
from engines.spiking.readout import NEGLIGIBLE, Levels, Readout, require_whole_ms
from engines.spiking.rig import Floats, Recording, Rig, spike_height
from scenarios.game import cells_of, mask_of

log = logging.getLogger(__name__)

OVERFLOW = "The network's activity overflowed. Look for a loop or a filter with a gain above 1."


class Backend(ABC):
    """Runs trials, and makes a decision of each."""

    name: str

    def __init__(self, rig: Rig, limit: int, readout: Readout) -> None:
        self.limit = limit  # steps
        self.readout = readout
        self._rig = rig
        self._graph = Graph(rig.model)
        self._meter = Meter(rig, self._graph, limit)
        self._cells = rig.probes[0].size_in

    def run(self, stimuli: Floats) -> list[Decision]:
        trials = Trials.allocate(len(stimuli), self._cells)
        self._simulate(stimuli, trials)
        return self._decisions(stimuli, trials)

    def record(self, stimulus: Floats) -> tuple[Decision, Recording]:
        trials = Trials.allocate(1, self._cells)
        recording = self._record(stimulus, trials)
        return self._decisions(stimulus[None], trials)[0], recording

    def close(self) -> None:  # noqa: B027
        """Release what the constructor took."""

    @abstractmethod
    def _simulate(self, stimuli: Floats, trials: Trials) -> None:
        """Fill in a trial for each stimulus."""

    @abstractmethod
    def _record(self, stimulus: Floats, trials: Trials) -> Recording:
        """Fill in the one trial, and return each of its steps."""

    def _decisions(self, stimuli: Floats, trials: Trials) -> list[Decision]:
        if not math.isfinite(trials.synaptic_ops.sum() + trials.last_sums.sum()):
            raise EngineError(OVERFLOW)
        decisions = []
        for trial, costs in enumerate(self._meter.costs(trials, stimuli)):
            if bits := int(trials.cells[trial]):
                decisions.append(Decision(tuple(cells_of(bits)), costs))
                continue
            means = (trials.last_sums[trial] / self.readout.levels.steps).tolist()
            if cells := self.readout.at_time_limit(means):
                decisions.append(Decision(cells, costs))
            else:
                message = self.readout.why_no_move(self.limit, trials.peaks[trial].tolist(), means)
                decisions.append(Decision((), costs, message=message))
        return decisions


class BatchExecutor(Backend):
    """The compiled kernel. Raises `UnsupportedModel` for a model that it cannot run exactly."""

    name = "batch"

    def __init__(self, rig: Rig, limit: int, readout: Readout) -> None:
        super().__init__(rig, limit, readout)
        compiled = compile_model(rig, self._graph, self._meter.fan_out, limit, readout.levels)
        self._circuit, self._others, self._neuron_order = compiled

    def _simulate(self, stimuli: Floats, trials: Trials) -> None:
        no_rows = np.zeros((0, 0))
        kernel.run(self._circuit, self._others, stimuli, trials, no_rows, no_rows)

    def _record(self, stimulus: Floats, trials: Trials) -> Recording:
        probe_ends = np.cumsum([probe.size_in for probe in self._rig.probes])
        activity = np.zeros((self.limit, self._rig.neurons))
        probed = np.zeros((self.limit, probe_ends[-1]))
        stimuli = np.array([stimulus])
        kernel.run(self._circuit, self._others, stimuli, trials, activity, probed)
        steps = trials.steps[0]
        in_rig_order = activity[:steps, np.argsort(self._neuron_order)]
        return Recording(in_rig_order, np.hsplit(probed[:steps], probe_ends[:-1]))


class StockSimulator(Backend):
    """`nengo.Simulator`, stepped until the readout is met."""

    name = "reference"

    def __init__(self, rig: Rig, limit: int, readout: Readout) -> None:
        super().__init__(rig, limit, readout)
        for number, op in enumerate(rig.model.operators):
            if isinstance(op, SimProcess) and not isinstance(op.process, nengo.synapses.Synapse):
                _seed_process(op, [rig.seed % 2**32, number])
        try:
            self._simulator = nengo.Simulator(
                None, model=rig.model, progress_bar=False, optimize=_is_safe_to_optimize(rig.model)
            )
        except BuildError as error:
            raise EngineError(f"Nengo cannot simulate the network: {error}") from error
        signals = self._simulator.signals
        self._neuron_outputs = [signals[rig.model.sig[e.neurons]["out"]] for e in rig.ensembles]
        self._spike_heights = np.concatenate(
            [np.full(ensemble.n_neurons, spike_height(ensemble)) for ensemble in rig.ensembles]
        )
        # A reset leaves out the generators of stochastic neurons.
        self._generators = [
            (generator, generator.get_state())
            for op in rig.model.operators
            if isinstance(op, SimNeurons)
            for generator in op.state_extra.values()
        ]

    def close(self) -> None:
        self._simulator.close()

    def _simulate(self, stimuli: Floats, trials: Trials) -> None:
        for trial, stimulus in enumerate(stimuli):
            self._record(stimulus, trials, trial)

    def _record(self, stimulus: Floats, trials: Trials, trial: int = 0) -> Recording:
        try:
            cells, activity = self._step_until_settled(stimulus)
        except FloatingPointError as error:
            raise EngineError(OVERFLOW) from error
        spiking, fan_out = self._rig.is_spiking, self._meter.fan_out
        is_active = abs(activity) > NEGLIGIBLE
        # A neuron may spike more than once in a step. One of a user's type may have any height.
        spikes = np.maximum(abs(activity[:, spiking]) / self._spike_heights[spiking], 1).round()
        activity[:, spiking] = spikes * is_active[:, spiking]
        spike_counts = activity[:, spiking].sum(axis=0)
        probed = [self._simulator.data[probe] for probe in self._rig.probes]

        trials.cells[trial] = mask_of(cells)
        trials.steps[trial] = len(activity)
        trials.spikes[trial] = spike_counts.sum()
        trials.synaptic_ops[trial] = spike_counts @ fan_out[spiking]
        trials.rate_ops[trial] = is_active[:, ~spiking].sum(axis=0) @ fan_out[~spiking]
        trials.active[trial] = is_active.sum()
        trials.peaks[trial] = probed[0].max(axis=0)
        trials.last_sums[trial] = probed[0][self.limit - self.readout.levels.steps :].sum(axis=0)
        return Recording(activity, probed)

    def _step_until_settled(self, stimulus: Floats) -> tuple[tuple[int, ...], Floats]:
        """The cells that settled, if any; and the neurons' outputs, by step and neuron."""
        simulator, rig, levels = self._simulator, self._rig, self.readout.levels
        simulator.reset()
        for generator, state in self._generators:
            generator.set_state(state)
        outputs, settled = [], []
        for step in range(self.limit):
            rig.presented[:] = stimulus[min(step, len(stimulus) - 1)]
            simulator.step()
            outputs.append(np.concatenate(self._neuron_outputs))
            cells = _settled(rig.model.params[rig.probes[0]][-1], levels)
            settled.append(cells)
            if cells and settled[-levels.steps :].count(cells) == levels.steps:
                return cells, np.array(outputs, np.float64)
        return (), np.array(outputs, np.float64)


def open_backend(name: str, rig: Rig, limit: int, readout: Readout) -> Backend:
    """The named back end, or the stock simulator if the batch executor refuses the model."""
    try:
        require_whole_ms("The time limit", limit)
    except ValueError as error:
        raise EngineError(str(error)) from None
    if not isinstance(readout, Readout):
        raise EngineError(
            f"make_readout() must return a readout, such as GreatestReadout(), not {readout!r}."
        )
    if readout.levels.steps > limit:
        raise EngineError(
            f"The readout needs {readout.levels.steps} ms, but the time limit is {limit} ms."
        )
    if name == "batch":
        try:
            return BatchExecutor(rig, limit, readout)
        except UnsupportedModel as obstacles:
            log.warning(
                "Falling back to nengo.Simulator, which is far slower than the batch executor. %s",
                obstacles,
            )
    return StockSimulator(rig, limit, readout)


def _is_safe_to_optimize(model: Model) -> bool:
    """Whether no slice has a step other than 1, as `[::-1]` and `[::2]` do.

    Nengo's optimizer joins a view to the one that starts `nbytes` after it. For such slices that
    is another place than the view's end, which gives an error or wrong outputs.
    """
    views = (signal for op in model.operators for signal in op.all_signals if signal.is_view)
    return all(view.ndim == 1 and view.elemstrides == (1,) for view in views)


def _seed_process(op: SimProcess, seed: list[int]) -> None:
    """Nengo seeds processes in the order of its operators, which differs from build to build."""
    make_step = op.make_step
    op.make_step = lambda signals, dt, _: make_step(signals, dt, np.random.RandomState(seed))


def _settled(output: Floats, levels: Levels) -> tuple[int, ...]:
    """The cells that are on, provided that all the others are off."""
    is_on, is_off = output > levels.on, output < levels.off
    return tuple(np.flatnonzero(is_on).tolist()) if (is_on | is_off).all() else ()
