"""The paper's two networks as players."""

import csv
import gzip
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import nengo
import numpy as np
import pytest

from engines.base import UnsupportedGame
from engines.baselines import Rules, cell_ranks
from engines.spiking.engine import NengoFull, NengoPE, NengoRace
from engines.spiking.full import FullNetwork
from engines.spiking.pe import PENetwork, phases
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.suites import Suite

REFERENCE = Path(__file__).parents[3] / "results" / "reference.csv.gz"
BLOCK = Board("o...x.x..")
EVERY_TRIPLE = Game(3, 4, 3, lines=combinations(range(12), 3))
both = pytest.mark.parametrize("kind", [NengoFull, NengoPE])


def sample(count):
    return list(Suite.named(f"sample:{count}"))


def off_policy(engine, boards, decisions=None):
    """The boards on which the engine does not give exactly one move of the `rules` policy."""
    return [
        board
        for board, decision in zip(boards, decisions or engine.decide_many(boards), strict=True)
        if decision.candidates not in [(cell,) for cell in Rules().decide(board).candidates]
    ]


def open_pairs(board):
    """For each line with just two marks of one side, its third cell: the mover's lines first."""
    return [
        rest[0]
        for mark in (board.to_move, board.opponent)
        for line in board.game.lines
        if len(rest := [cell for cell in line if board[cell] != mark]) == 1
    ]


def best_free_cell(board):
    return next(cell for rank in cell_ranks(board.game) for cell in rank if board[cell] == ".")


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), [(NengoFull, "nengo-full"), (NengoPE, "nengo-pe")])
def test_plays_the_rules_policy_on_the_whole_game_as_published(built_in, kind, name):
    boards = list(Suite.named("all"))
    decisions = built_in(kind).decide_many(boards)
    assert off_policy(built_in(kind), boards, decisions) == []
    with gzip.open(REFERENCE, "rt") as file:
        published = {row["board"]: row for row in csv.DictReader(file) if row["engine"] == name}
    assert [(d.candidates, d.costs["spikes"]) for d in decisions] == [
        ((int(row["move"]),), float(row["cost_spikes"]))
        for row in (published[board.cells] for board in boards)
    ]


@pytest.mark.slow
@both
@pytest.mark.parametrize("seed", range(1, 10))
def test_plays_the_rules_policy_with_other_seeds(ready, kind, seed):
    assert off_policy(ready(kind(), seed=seed), list(Suite.named("sample:200", seed=seed))) == []


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "least", "most"), [(NengoFull, 7000, 10000), (NengoPE, 1, 599)])
def test_has_as_many_neurons_as_the_paper_says_times_the_scale(built_in, ready, kind, least, most):
    engines = built_in(kind), ready(kind(scale=0.5))
    whole, half = (engine.decide(BLOCK).costs["neurons"] for engine in engines)
    assert least <= whole <= most
    assert half == whole / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "game", "needed"),
    [
        (NengoFull, Game(3, 4, 3), 11900),
        (NengoFull, Game(4, 4, 3), 13550),
        (NengoFull, Game(4, 4, 4), 11200),
        (NengoFull, Game.parse("cubes"), 10900),
        (NengoPE, Game.parse("double"), 664),
        (NengoPE, Game(3, 4, 3), 628),
        (NengoPE, Game(4, 4, 3), 676),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)),
)
def test_plays_the_rules_policy_on_larger_games(ready, from_random_games, kind, game, needed):
    engine = ready(kind(), game)
    assert off_policy(engine, from_random_games(game, 200)) == []
    neurons = engine.decide(Board.empty(game)).costs["neurons"]
    assert neurons == needed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "close_call"),
    [(Game(3, 5, 3), "..o...xxoo.xoxx"), (Game(1, 16, 8), "x.xx.oxxoo..oxoo")],
    ids=str,
)
def test_the_basal_ganglia_tells_seven_to_ten_actions_apart(
    ready, from_random_games, game, close_call
):
    # With evenly spaced utilities alone, it selects the wrong action on the close call.
    boards = [Board(close_call, game), *from_random_games(game, 100)]
    assert off_policy(ready(NengoFull(), game), boards) == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", [NengoFull, NengoPE, NengoRace])
def test_a_cell_on_no_line_is_played_when_no_other_is_left(ready, kind):
    board = Board("xoxo.", Game(1, 5, 3, lines=[(0, 1, 2), (1, 2, 3)]))
    assert ready(kind(), board.game).decide(board).candidates == (4,)


def test_the_cycle_of_the_processing_element_is_as_documented():
    cycle = phases(Game(), slot=40)
    assert sum(phase.ms for phase in cycle) == 760
    assert [phase.pulsed for phase in cycle if phase.pulsed is not None] == [0, 1, 2]
    assert [(phase.read, phase.ms) for phase in cycle if phase.read is not None] == [
        (line, 10) for _ in ("win", "block") for line in range(8)
    ]


@pytest.mark.parametrize(
    ("kind", "game", "reason"),
    [
        (NengoPE, Game(4, 4, 4), "lines of 3 cells"),
        (NengoFull, Game(2, 32, 16), "at most 12 ranks of cells.* has 16"),
        *((kind, EVERY_TRIPLE, "at most 200 lines.* has 220") for kind in (NengoFull, NengoPE)),
        *((kind, Game(misere=True), "that loses") for kind in (NengoFull, NengoPE, NengoRace)),
    ],
)
def test_a_game_that_the_wiring_does_not_suit_is_refused_with_the_reason(kind, game, reason):
    with pytest.raises(UnsupportedGame, match=reason):
        kind().check(game)


@pytest.mark.slow
def test_without_its_thalamus_the_full_network_sees_the_threat_but_never_moves(ready):
    class Lesioned(NengoFull):
        def lesion(self, network):
            return network.thalamus.all_ensembles

    engine = ready(Lesioned())
    assert {decision.candidates for decision in engine.decide_many(sample(50))} == {()}
    evidence = engine.explain(BLOCK).evidence
    spikes = {line.split()[0]: line.split()[-1] for line in evidence.splitlines() if line}
    assert spikes["Thalamus"] == "0" != spikes["Threats"]


def test_without_its_processing_element_the_small_network_neither_wins_nor_blocks(ready):
    class Lesioned(NengoPE):
        def lesion(self, network):
            return network.element.all_ensembles

    engine, boards = ready(Lesioned()), sample(200)
    moves = [decision.candidates for decision in engine.decide_many(boards)]
    assert moves == [(best_free_cell(board),) for board in boards]
    assert len(off_policy(engine, boards)) > 50


def test_without_the_veto_the_sum_points_at_occupied_cells_as_in_the_paper(ready):
    boards = sample(300)
    moves = [d.candidates for d in ready(NengoPE(veto=False)).decide_many(boards)]
    assert moves == [((*open_pairs(board), best_free_cell(board))[0],) for board in boards]
    assert sum(board[cell] != "." for board, [cell] in zip(boards, moves, strict=True)) > 100


def test_a_short_slot_is_quicker_but_leaves_the_sum_no_time_to_settle(ready):
    engine = ready(NengoPE(slot=20))
    assert engine.decide(Board.empty()).costs["simulated_ms"] < 400
    assert len(off_policy(engine, sample(100))) > 20


@pytest.mark.slow
@both
def test_with_every_neuron_silenced_there_is_no_spike_and_no_move(ready, kind):
    decision = ready(kind(scale=0.1, silenced=1)).decide(BLOCK)
    assert (decision.candidates, decision.costs["spikes"]) == ((), 0)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"noise": 0.3}, {"silenced": 0.3}], ids=str)
def test_noise_and_silencing_depend_on_seed_and_board_alone(ready, options):
    boards = sample(70)
    engine = ready(NengoPE(**options))
    decisions = engine.decide_many(boards)
    assert [engine.decide(board) for board in boards] == decisions
    assert ready(NengoPE(**options)).decide_many(boards[::-1]) == decisions[::-1]
    assert ready(NengoPE(**options), seed=1).decide_many(boards) != decisions
    assert ready(NengoPE()).decide_many(boards) != decisions


@pytest.mark.parametrize(
    "option",
    [
        {"backend": "gpu"},
        {"scale": 0},
        {"scale": float("inf")},
        {"noise": -1},
        {"noise": float("nan")},
        {"silenced": 1.5},
        {"slot": 9},
    ],
    ids=str,
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        NengoPE(**option)


def test_a_finished_board_is_refused(built_in):
    engine, won = built_in(NengoPE), Board("xxxoo....")
    for ask in (engine.decide, engine.explain, lambda board: engine.decide_many([BLOCK, board])):
        with pytest.raises(InputError, match="x has won"):
            ask(won)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "seconds"), [(FullNetwork, 0.1), (PENetwork, 0.68)])
def test_the_networks_run_in_plain_nengo(kind, seconds):
    with nengo.Network() as model:
        network = kind(seed=0)
        board = nengo.Node([float(cell == mark) for mark in "ox" for cell in BLOCK])
        nengo.Connection(board, network.input, synapse=None)
        probe = nengo.Probe(network.output)
    with nengo.Simulator(model, model=nengo.builder.Model(), progress_bar=False) as simulator:
        simulator.run(seconds)
    assert set(np.nonzero(simulator.data[probe] > 0.5)[1]) == {2}
    assert {type(ensemble.neuron_type) for ensemble in network.all_ensembles} == {nengo.LIF}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "panel"), [(NengoFull, "Basal ganglia"), (NengoPE, "Mode switcher")]
)
def test_explain_shows_the_run_that_decided(built_in, tmp_path, kind, panel):
    engine = built_in(kind)
    explanation = engine.explain(BLOCK)
    assert explanation.decision == engine.decide(BLOCK)
    assert [cell for cell, score in explanation.scores.items() if score > 0.25] == [2]
    assert f"cell 2 after {explanation.decision.costs['simulated_ms']} ms" in explanation.evidence
    raster, *plots = explanation.figure.axes
    assert len(raster.get_yticklabels()) == len(engine.build(BLOCK.game).networks)
    assert sum(len(points.get_offsets()) for points in raster.collections) > 100
    assert {panel, "Motor output"} <= {plot.get_title("left") for plot in plots}
    explanation.figure.savefig(tmp_path / "figure.pdf")


def test_no_heavy_library_loads_before_setup():
    script = """
import sys
from engines.spiking.engine import NengoFull, NengoLearner, NengoPE, NengoRace
from scenarios.game import STANDARD
for engine in NengoFull(), NengoPE(), NengoRace(), NengoLearner():
    engine.check(STANDARD), engine.sources(), engine.batch_size
print(*{"nengo", "numba", "numpy", "matplotlib"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
