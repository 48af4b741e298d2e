"""Each readout on outputs that follow a script, on both back ends."""

import nengo
import numpy as np
import pytest

from engines.base import EngineError
from engines.spiking import FirstSpikeReadout, GreatestReadout, ThresholdReadout
from engines.spiking.multiplexer import Multiplexer
from scenarios.board import Board

BOARD = Board("o...x.x..")
DEFAULT, WEAK = ThresholdReadout(), ThresholdReadout(on=0.1, hold_ms=3)


@pytest.fixture(params=["batch", "reference"])
def scripted(request, custom):
    """An engine of 40 ms whose first two outputs take `levels` in turn, over and over."""

    def make(levels, readout):
        def fill(network):
            nengo.Ensemble(1, 1)
            script = nengo.Node(Multiplexer(np.array(levels)[..., None], np.arange(len(levels))))
            nengo.Connection(nengo.Node(1), script, synapse=None)
            nengo.Connection(script, network.output[:2], synapse=None)

        return custom(fill, readout=readout, backend=request.param)

    return make


@pytest.mark.parametrize(
    ("readout", "levels", "candidates", "ms"),
    [
        (DEFAULT, [[0.6, 0.2]], (0,), 10),
        (DEFAULT, [[0.6, 0.3]], (), 40),
        (DEFAULT, [[0.6, 0.6]], (0, 1), 10),
        (DEFAULT, [[0.4, 0.0]], (), 40),
        (DEFAULT, [[1, 0]] * 9 + [[0, 1]] * 10, (1,), 19),
        (DEFAULT, [[1, 0]] * 9 + [[0, 0]], (), 40),
        (DEFAULT, [[0, 0]] * 30 + [[1, 0]] * 10, (0,), 40),
        (WEAK, [[0.04, 0.2]], (1,), 3),
        (WEAK, [[0.06, 0.2]], (), 40),
        (ThresholdReadout(on=0.1, off=0.1), [[0.06, 0.2]], (1,), 10),
        (GreatestReadout(), [[0.001, 0.002]], (1,), 40),
        (GreatestReadout(), [[0.3, 0.1 + 0.2]], (0, 1), 40),
        (GreatestReadout(), [[0, 9]] * 30 + [[3, 0]] + [[0, 0.3]] * 9, (0,), 40),
        (GreatestReadout(window_ms=9), [[0, 9]] * 30 + [[3, 0]] + [[0, 0.3]] * 9, (1,), 40),
        (GreatestReadout(), [[-1, -1]], (2, 3, 4, 5, 6, 7, 8), 40),
        (GreatestReadout(), [[0, 0]], (), 40),
        (FirstSpikeReadout(), [[0, 0]] * 6 + [[-1, 0.01], [1000, 0]], (1,), 7),
        (FirstSpikeReadout(), [[0, 0], [1, 1000]], (0, 1), 2),
        (FirstSpikeReadout(), [[0, -1]], (), 40),
    ],
)
def test_the_readout_decides_the_cells_and_the_time(scripted, readout, levels, candidates, ms):
    decision = scripted(levels, readout).decide(BOARD)
    assert (decision.candidates, decision.costs["simulated_ms"]) == (candidates, ms)
    assert (decision.message is None) == bool(candidates)


@pytest.mark.parametrize(
    ("levels", "seen"),
    [
        ([[0.1, 0.05], [0, 0.21]], "the outputs peaked at 0.21 (cell 1), but a move needs 10 ms"),
        ([[0.9, 0.3]], "the outputs peaked at 0.9 (cell 0) and cell 1 ended at 0.3"),
        ([[0, 0]], "no output rose above 0"),
    ],
)
def test_no_move_comes_with_the_peak_of_the_outputs(scripted, levels, seen):
    assert seen in scripted(levels, DEFAULT).decide(BOARD).message


@pytest.mark.parametrize("readout", [WEAK, GreatestReadout(), FirstSpikeReadout()])
def test_explain_scores_the_steps_that_were_read_out(scripted, readout):
    explanation = scripted([[0, 0]] * 5 + [[0, 0.2]] * 35, readout).explain(BOARD)
    assert explanation.decision.candidates == (1,)
    assert explanation.scores[1] == pytest.approx(0.2)


@pytest.mark.parametrize("backend", ["batch", "reference"])
def test_the_output_may_be_neurons_whose_first_spike_is_the_move(custom, backend):
    def racing(network):
        lif = nengo.LIF(initial_state={"voltage": nengo.dists.Choice([0])})
        bias = [2, 2, 5, 2, 2, 4, 2, 2, 2]
        network.output = nengo.Ensemble(9, 1, gain=np.ones(9), bias=bias, neuron_type=lif).neurons

    decision = custom(racing, readout=FirstSpikeReadout(), backend=backend).decide(BOARD)
    # A current of 5 brings a neuron to its threshold in 20 ms × log(5 / 4) = 4.5 ms.
    assert (decision.candidates, decision.costs["simulated_ms"]) == ((2,), 5)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (ThresholdReadout, {"on": 0.1, "off": 0.25}, "off at most on"),
        (ThresholdReadout, {"on": float("nan")}, "must be finite"),
        (ThresholdReadout, {"hold_ms": 0.01}, "hold_ms must be a whole number of ms"),
        (GreatestReadout, {"window_ms": 0}, "window_ms must be a whole number of ms"),
    ],
)
def test_a_bad_setting_is_named(kind, options, message):
    with pytest.raises(ValueError, match=message):
        kind(**options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"readout": ThresholdReadout(hold_ms=41)}, "needs 41 ms, but the time limit is 40"),
        ({"readout": "greatest"}, "must return a readout"),
        ({"limit": 0.3}, "time limit must be a whole number of ms"),
    ],
)
def test_a_trial_that_could_never_end_in_a_move_is_refused(custom, options, message):
    with pytest.raises(EngineError, match=message):
        custom(lambda network: nengo.Ensemble(1, 1), **options)
