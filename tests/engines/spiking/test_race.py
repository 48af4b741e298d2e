"""The race against the oracle, and its patterns against the rules of the game."""

from itertools import combinations
from pathlib import Path
from statistics import fmean

import nengo
import pytest

from engines.base import UnsupportedGame
from engines.spiking.engine import NengoRace
from engines.spiking.patterns import count_tactics, priorities
from engines.spiking.race import RaceNetwork
from scenarios.board import Board
from scenarios.game import Game
from scenarios.suites import Suite

DISGUISE = Game.parse(str(Path(__file__).parents[3] / "examples" / "disguise.toml"))
# Two of these lines share one, two or three cells.
OVERLAPPING = Game(3, 4, 4, lines=[c for c in combinations(range(12), 4) if sum(c) % 11 == 0])


@pytest.fixture(scope="module")
def positions(solved):
    return [example for examples in solved("all").values() for example in examples]


@pytest.mark.slow
def test_is_optimal_everywhere_on_few_neurons_spikes_and_milliseconds(
    built_in, accuracy, positions
):
    engine = built_in(NengoRace)
    assert accuracy(engine, positions) == 1
    costs = [decision.costs for decision in engine.decide_many([p.board for p in positions])]
    assert costs[0]["neurons"] == 237
    assert fmean(cost["spikes"] for cost in costs) <= 40
    assert fmean(cost["simulated_ms"] for cost in costs) <= 25
    assert engine.runs_on() == "batch executor"


def test_one_copy_is_enough_while_no_neuron_fails(ready, accuracy, positions):
    engine = ready(NengoRace(copies=1))
    assert engine.decide(Board.empty()).costs["neurons"] == 73
    assert accuracy(engine, positions) == 1
    assert accuracy(ready(NengoRace(copies=1, silenced=0.1)), positions) < 0.99


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "least"), [({"silenced": 0.1}, 0.999), ({"noise": 0.1}, 0.99)], ids=str
)
def test_withstands_damage_and_noise_over_ten_seeds(ready, accuracy, positions, options, least):
    engines = [ready(NengoRace(**options), seed=seed) for seed in range(10)]
    assert fmean(accuracy(engine, positions) for engine in engines) >= least


@pytest.mark.slow
@pytest.mark.parametrize(("plies", "patterns"), [(1, 8), (2, 16), (3, 38)])
def test_each_ply_adds_its_own_neurons_and_one_to_the_horizon(
    ready, accuracy, solved, plies, patterns
):
    engine = ready(NengoRace(plies=plies))
    is_right = {depth: accuracy(engine, group) == 1 for depth, group in solved("all").items()}
    assert min(depth for depth in is_right if not is_right[depth]) == plies + 1
    assert all(decision.candidates for decision in engine.decide_many(list(Suite.named("all"))))
    opening = engine.decide(Board.empty())
    assert opening.candidates == tuple(range(9))
    assert opening.costs["neurons"] == 3 * patterns + 2 * 9 * 4


def winning_cells(cells, mark, game):
    """The empty cells that would complete a line for `mark`."""
    gaps = ([cell for cell in line if cells[cell] != mark] for line in game.lines)
    return {gap[0] for gap in gaps if len(gap) == 1 and cells[gap[0]] == "."}


def tactical_moves(board):
    """The wins; else the blocks; else the moves that leave two different cells to win on."""
    game, mover = board.game, board.to_move
    return (
        winning_cells(board, mover, game)
        or winning_cells(board, board.opponent, game)
        or {m for m in board.legal_moves if len(winning_cells(board.play(m), mover, game)) > 1}
    )


GAMES = "3,4,3 3,5,3 4,4,3 4,4,4 2,8,4 1,16,5 1,9,3 4,4,2 double cubes squares qubic 8,8,5"


@pytest.mark.slow
@pytest.mark.parametrize("game", [*map(Game.parse, GAMES.split()), DISGUISE, OVERLAPPING], ids=str)
def test_wins_blocks_and_forks_in_any_game_and_else_takes_a_free_cell(
    ready, from_random_games, game
):
    engine = ready(NengoRace(copies=1), game)
    boards = from_random_games(game, 600 if game.size <= 16 else 150)
    for board, decision in zip(boards, engine.decide_many(boards), strict=True):
        if tactical := tactical_moves(board):
            assert set(decision.candidates) == tactical, board
        else:
            assert set() < set(decision.candidates) <= set(board.legal_moves), board
            assert decision.costs["simulated_ms"] > 26, board  # later than a fork's slot


@pytest.mark.slow
@pytest.mark.parametrize("game", [Game(3, 4, 3), Game.parse("cubes"), OVERLAPPING], ids=str)
def test_has_a_horizon_of_three_beyond_the_game_that_its_table_is_for(
    ready, accuracy, solved, game
):
    engine, by_depth = ready(NengoRace(), game), solved("graded:300", game)
    assert len(by_depth[3]) == 300
    assert [accuracy(engine, by_depth[depth]) for depth in (1, 2, 3)] == [1, 1, 1]


@pytest.mark.parametrize("backend", ["batch", "reference"])
def test_the_last_of_64_cells_can_be_the_move(ready, backend):
    board = Board("oo.oo..." + "." * 51 + "xxxx.", Game(8, 8, 5))
    engine = ready(NengoRace(copies=1, plies=1, backend=backend), board.game)
    assert engine.decide(board).candidates == (58, 63)


def test_the_picture_of_64_tied_cells_stays_on_the_page(ready):
    board = Board.empty(Game.parse("qubic"))
    figure = ready(NengoRace(plies=1), board.game).explain(board).figure
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert 0 <= drawn.x0 < drawn.x1 <= figure.get_figwidth()
    assert figure.axes[0].get_position().width > 0.5


def test_too_many_forks_are_refused_before_any_is_made():
    dense = Game(8, 8, 3, lines=[(0, *pair) for pair in combinations(range(1, 45), 2)])
    with pytest.raises(UnsupportedGame, match=r"need 1,465,827 neurons.*plies=2"):
        NengoRace().check(dense)
    NengoRace(plies=2).check(dense)
    made = sum(len(priority.patterns) for priority in priorities(OVERLAPPING)[:3])
    assert count_tactics(OVERLAPPING, None) == made


@pytest.mark.parametrize(
    ("plies", "game", "is_fitted"),
    [(None, Game(), True), (3, Game(), False), (None, DISGUISE, False)],
)
def test_says_that_it_was_fitted_where_the_table_plays(plies, game, is_fitted):
    engine = NengoRace(plies=plies)
    engine.check(game)
    assert ("oracle's help" in engine.traits.note) == is_fitted
    assert engine.traits.counters


def test_plays_a_game_whose_lines_never_meet(ready):
    game = Game(2, 3, 3)
    assert ready(NengoRace(), game).decide(Board("xx.oo.", game)).candidates == (2,)


def test_two_lines_that_share_their_gap_are_no_fork(ready):
    # Cell 2 or 3 would threaten along both 0-3 and 1-4, but o could block both at the other.
    board = Board("xx..xoo..o......", Game(1, 16, 4))
    assert 'won by "any cell of rank 1"' in ready(NengoRace(), board.game).explain(board).evidence


@pytest.mark.parametrize(
    ("board", "winner"),
    [
        ("xx.oo....", "win"),
        ("o...x.x..", "block"),
        ("xo..x...o", "fork"),
        ("x.......o", "threat from my corner"),
        ("x........", "centre, with no side of mine"),
        ("x...o...x", "any side"),
    ],
)
def test_explain_names_the_winner_and_marks_it_in_the_race(built_in, board, winner):
    engine = built_in(NengoRace)
    explanation = engine.explain(Board(board))
    assert explanation.decision == engine.decide(Board(board))
    assert f'The race was won by "{winner}".' in explanation.evidence
    assert winner in explanation.figure.get_suptitle()
    raster = explanation.figure.axes[0]
    assert {"taken", "win", "fork", "moves"} < {t.get_text() for t in raster.get_yticklabels()}
    drawn = sum(len(points.get_offsets()) for points in raster.collections)
    assert drawn == explanation.decision.costs["spikes"]


@pytest.mark.filterwarnings("error")
def test_runs_in_plain_nengo_with_one_spike_from_a_neuron():
    with nengo.Network() as model:
        race = RaceNetwork()
        board = nengo.Node([float(cell == mark) for mark in "ox" for cell in "o...x.x.."])
        nengo.Connection(board, race.input, synapse=None)
        output = nengo.Probe(race.output)
        spikes = [nengo.Probe(ensemble.neurons) for ensemble in race.all_ensembles]
    with nengo.Simulator(model, model=nengo.builder.Model(), progress_bar=False) as simulator:
        simulator.run(0.1)
    assert set(simulator.data[output].nonzero()[1]) == {2}
    assert max((simulator.data[probe] != 0).sum(axis=0).max() for probe in spikes) == 1
    assert {type(ensemble.neuron_type) for ensemble in race.all_ensembles} == {nengo.LIF}


@pytest.mark.parametrize(
    "option", [{"copies": 0}, {"copies": 31}, {"plies": 0}, {"plies": 4}], ids=str
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        NengoRace(**option)
