"""The learner, taught by the oracle."""

from random import Random

import nengo
import numpy as np
import pytest

from engines import Example
from engines.spiking.engine import NengoLearner
from engines.spiking.learner import FEATURES, TRIAL_MS
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite

MISERE = Game(misere=True)
BLOCK = Board("o...x.x..")


@pytest.fixture
def examples(solved):
    def draw(game, count):
        by_depth = solved("train", game)
        return Random(0).sample([e for depth in by_depth if depth for e in by_depth[depth]], count)

    return draw


@pytest.fixture
def taught(ready):
    def teach(lessons, game=STANDARD, seed=0, **options):
        engine = ready(NengoLearner(**options), game, seed)
        engine.fit(lessons)
        return engine

    return teach


def open_lines(board, cell, mark, gaps):
    through = ([board[c] for c in line] for line in board.game.lines if cell in line)
    return sum(set(line) <= {mark, "."} and line.count(".") <= gaps for line in through)


@pytest.mark.slow
@pytest.mark.parametrize("game", [STANDARD, MISERE], ids=str)
def test_learns_three_plies_of_positions_that_it_has_not_seen(
    taught, examples, accuracy, solved, game
):
    engine = taught(examples(game, 1000), game)
    for depth in (1, 2, 3):
        assert accuracy(engine, solved("test", game)[depth]) >= 0.8, depth
    assert engine.runs_on() == "batch executor"


@pytest.mark.slow
def test_learns_to_win_with_lines_of_three_and_does_so_with_four(
    taught, examples, accuracy, from_random_games
):
    game = Game(4, 4, 4)
    wins = [
        Example(board, cells, 1)
        for board in from_random_games(game, 600)
        if (cells := [c for c in board.legal_moves if open_lines(board, c, board.to_move, 1)])
    ]
    assert len(wins) > 50
    assert accuracy(taught(examples(STANDARD, 1000), game), wins) > 0.9


@pytest.mark.slow
def test_what_it_learns_carries_over_to_lines_that_are_not_straight(
    taught, examples, accuracy, solved
):
    game = Game.parse("cubes")
    engine = taught(examples(STANDARD, 1000), game)
    for depth in (1, 2, 3):
        assert accuracy(engine, solved("graded:100", game)[depth]) >= 0.8, depth


@pytest.mark.slow
def test_until_examples_tell_cells_apart_all_free_cells_tie(ready, taught, examples):
    boards = list(Suite.named("sample:100"))
    forced = Example(Board("xoxxoo.xo"), (6,), 1)
    set_up_again = ready(taught(examples(STANDARD, 10)))
    for engine in ready(NengoLearner()), taught([]), taught([forced]), set_up_again:
        candidates = [decision.candidates for decision in engine.decide_many(boards)]
        assert candidates == [board.legal_moves for board in boards]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "count"), [("double", 1), ("3,4,3", 3), ("8,8,5", 30)])
def test_keeps_to_the_free_cells_whatever_it_has_learned(
    taught, examples, from_random_games, game, count
):
    game = Game.parse(game)
    engine, boards = taught(examples(MISERE, count), game), from_random_games(game, 100)
    for board, decision in zip(boards, engine.decide_many(boards), strict=True):
        assert set() < set(decision.candidates) <= set(board.legal_moves)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["3,3,3", "3,3,2", "squares"])
def test_its_neurons_count_the_open_lines_through_each_cell(ready, from_random_games, game):
    game = Game.parse(game)
    engine = ready(NengoLearner(), game)
    for board in from_random_games(game, 40):
        spikes = engine._rig.by_ensemble(engine._record(board)[1])[engine._rig.network.counts]
        assert spikes.sum(axis=0).tolist() == [
            open_lines(board, cell, mark, gaps) >= lines
            for cell in range(game.size)
            for mark in (board.to_move, board.opponent)
            for gaps, lines in FEATURES
        ]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"noise": 0.2, "silenced": 0.1}], ids=str)
def test_decides_and_costs_the_same_on_the_stock_simulator(taught, examples, options):
    batch, reference = (
        taught(examples(STANDARD, 100), seed=1, backend=name, **options)
        for name in ("batch", "reference")
    )
    boards = [Board.empty(), *Suite.named("sample:12")]
    assert batch.decide_many(boards) == reference.decide_many(boards)
    assert reference.runs_on() == "nengo.Simulator"
    assert batch.decide(BLOCK).costs["synaptic_ops"] > batch.decide(BLOCK).costs["spikes"] > 100


@pytest.mark.slow
def test_what_it_has_learned_runs_in_plain_nengo(taught, examples):
    engine = taught(examples(STANDARD, 100))
    with nengo.Network() as model:
        network = engine.build(STANDARD)
        nengo.Connection(nengo.Node(engine.encode(BLOCK)), network.input, synapse=None)
        output = nengo.Probe(network.output)
    with nengo.Simulator(model, model=nengo.builder.Model(), progress_bar=False) as simulator:
        simulator.run_steps(TRIAL_MS)
    scores = simulator.data[output][-1]
    assert scores.argmax() == 2
    assert np.allclose(scores, list(engine.explain(BLOCK).scores.values()))
    assert {type(ensemble.neuron_type) for ensemble in network.all_ensembles} == {nengo.LIF}
