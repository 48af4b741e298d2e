"""A user's own network."""

import pickle
import re
import runpy
from pathlib import Path

import cloudpickle
import nengo
import numpy as np
import pytest

import engines
from engines.base import EngineError
from engines.registry import load, sources_of
from engines.spec import Spec
from engines.spiking import NetworkEngine
from engines.spiking.engine import NengoRace
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.pe import PENetwork
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.suites import Suite

EXAMPLE = Path(__file__).parents[3] / "examples" / "network.py"
BLOCK = Board("o...x.x..")


def returning(network):
    class Own(NetworkEngine):
        def build(self, game):
            return network

    return Own()


def test_the_example_takes_the_middle_or_ties_the_free_cells(ready):
    engine = ready(runpy.run_path(str(EXAMPLE))["Network"]())
    boards = list(Suite.named("sample:200"))
    assert [decision.candidates for decision in engine.decide_many(boards)] == [
        (4,) if board[4] == "." else board.legal_moves for board in boards
    ]
    assert engine.runs_on() == "batch executor"
    assert engine.decide(BLOCK).costs["neurons"] == 900
    assert "cell 1 or 2 or 3 or 5 or 7 or 8" in engine.explain(BLOCK).evidence


def test_a_users_network_may_play_misere(ready):
    game = Game(misere=True)
    engine = ready(runpy.run_path(str(EXAMPLE))["Network"](), game)
    assert engine.decide(Board.empty(game)).candidates == (4,)


def test_the_users_file_is_among_the_sources():
    class Own(NetworkEngine):
        def build(self, game):
            raise NotImplementedError

    assert Path(__file__) in Own().sources()


def test_every_file_of_the_package_and_all_that_they_import_from_engines_are_hashed():
    root = Path(engines.__file__).parent
    own = {*root.glob("spiking/**/*.py"), *root.glob("spiking/**/*.toml")}
    imported = {
        root / f"{module.replace('.', '/')}.py"
        for path in own
        for module in re.findall(r"(?:from|import) engines\.(?!spiking)([\w.]+)", path.read_text())
    }
    interface = {root / "base.py", root / "counters.py"}
    assert {"kernel.py", "patterns.toml", "baselines.py"} < {path.name for path in own | imported}
    assert set(sources_of(NengoRace())) >= (own | imported) - interface


def test_a_network_keeps_its_own_seed_or_takes_the_runs(ready):
    def spikes(network, seed):
        return ready(returning(network), seed=seed).decide(BLOCK).costs["spikes"]

    unseeded = PENetwork()
    assert spikes(unseeded, 1) != spikes(unseeded, 2) == spikes(PENetwork(seed=2), 1)


def ports(inputs=18, outputs=9):
    with nengo.Network() as network:
        network.input, network.output = nengo.Node(size_in=inputs), nengo.Node(size_in=outputs)
    return network


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (None, "must return a nengo.Network, not NoneType"),
        (nengo.Network(), "`input` node or ensemble with size_in=18, and has none"),
        (ports(inputs=9), "size_in=18, and has one with size_in=9"),
        (ports(outputs=1), "size_out=9, and has one with size_out=1"),
        (ports(), "has no neurons"),
    ],
)
def test_a_network_that_does_not_fit_is_refused_with_the_cause(ready, network, message):
    with pytest.raises(EngineError, match=message):
        ready(returning(network))


def test_a_loop_without_a_synapse_is_refused(custom):
    def loop(network):
        nengo.Ensemble(1, 1)
        nengo.Connection(network.input[:9], network.output, synapse=None)
        nengo.Connection(network.output, network.input[:9], synapse=None)

    with pytest.raises(EngineError, match="Nengo cannot"):
        custom(loop)


def test_a_schedule_must_name_wirings_that_exist():
    with pytest.raises(ValueError, match="from 0 to 0"):
        Multiplexer([[[1]]], [0, 1])


OWN_INIT = """
from engines.spiking.engine import NengoPE

class Own(NengoPE):
    def __init__(self, colour: str = "red"{more}):
        {call}
        self.colour = colour
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("more", "call"),
    [
        ("", "pass"),
        ("", "super().__init__()"),
        (", **options", "super().__init__(**options)"),
        (", **options", "pass"),
    ],
)
def test_a_subclass_with_its_own_init_keeps_the_inherited_options(write, more, call):
    path = write("own.py", OWN_INIT.format(more=more, call=call))
    spec = f"{path}:Own,colour=blue,noise=0.5,silenced=0.25,backend=reference,slot=30"
    engine = load(Spec(spec)).engine
    assert (engine.colour, engine.noise, engine.silenced) == ("blue", 0.5, 0.25)
    assert (engine.backend, engine.slot, engine.veto) == ("reference", 30, True)
    with pytest.raises(InputError, match="silenced must be"):
        load(Spec(f"{path}:Own,silenced=2"))


def test_what_its_own_init_fixes_stands_unless_given_even_after_pickling():
    class Noisy(NetworkEngine):
        def __init__(self):
            super().__init__(noise=0.2)

        def build(self, game):
            return PENetwork()

    for kind in (Noisy, pickle.loads(cloudpickle.dumps(Noisy))):
        assert (kind().noise, kind(silenced=0.5).noise, kind(noise=0).noise) == (0.2, 0.2, 0)


@pytest.mark.slow
def test_explain_has_a_row_for_each_label(custom):
    def labelled(network):
        nengo.Ensemble(3, 1, label="first")
        nengo.Ensemble(4, 1)
        nengo.Ensemble(5, 1, label="second", neuron_type=nengo.LIFRate())
        with nengo.Network(label="cortex"):
            nengo.Ensemble(6, 1, label="inner")
            nengo.Ensemble(7, 1)
            nengo.networks.EnsembleArray(4, 2, label="array")

    explanation = custom(labelled).explain(BLOCK)
    rows = [line.split() for line in explanation.evidence.splitlines()[3:]]
    assert {row[0]: int(row[1]) for row in rows} == {
        "first": 3,
        "Neurons": 4,
        "second": 5,
        "inner": 6,
        "cortex": 7,
        "array": 8,
    }
    assert [row[0] for row in rows if row[-1] == "(rates)"] == ["second"]
    assert len(explanation.figure.axes[0].get_yticklabels()) == 6


def test_gains_that_are_set_directly_raise_no_warning(custom, caplog, recwarn):
    def direct(network):
        for neurons in (nengo.LIF(), nengo.RectifiedLinear()):
            nengo.Ensemble(3, 1, gain=[1, 1, 0], bias=[-0.5, 0, 1], neuron_type=neurons)

    custom(direct)
    assert (caplog.messages, recwarn.list) == ([], [])


def test_a_warning_that_nengo_repeats_is_logged_once(custom, caplog):
    def overspecified(network):
        for _ in range(5):
            nengo.Ensemble(1, 1, gain=[1], bias=[1], intercepts=nengo.dists.Choice([0.5]))

    custom(overspecified)
    [message] = caplog.messages
    assert "either max_rates or intercepts has no effect. (And 4 more like it.)" in message
    assert "0x" not in message


@pytest.mark.parametrize("values", [[np.nan] * 18, [[1, 2]] * 18], ids=["nan", "nested"])
def test_an_encoding_must_be_finite_numbers(ready, values):
    engine = returning(PENetwork(scale=0.1))
    engine.encode = lambda board: values
    with pytest.raises(EngineError, match="flat sequence of finite numbers"):
        ready(engine)
