from importlib.util import find_spec

import pytest

from engines import openspiel
from engines.base import Unavailable, UnsupportedGame
from engines.openspiel import AlphaBeta, Mcts
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import optimal_moves

needs_openspiel = pytest.mark.skipif(
    not find_spec("pyspiel"), reason="needs the extra .[openspiel]"
)


def ready(engine, game=STANDARD, seed=0):
    engine.setup(game, seed)
    return engine


def mistakes(engine, boards):
    return [b for b in boards if engine.decide(b).candidates[0] not in optimal_moves(b)]


@needs_openspiel
def test_alpha_beta_is_optimal_on_every_position():
    assert mistakes(ready(AlphaBeta()), Suite.named("all")) == []


@needs_openspiel
@pytest.mark.parametrize(
    "engine", [AlphaBeta(), Mcts(simulations=50_000)], ids=["alpha-beta", "mcts"]
)
@pytest.mark.parametrize(
    "game", [Game(3, 4, 3), Game(4, 3, 3), Game(3, 4, 3, gravity=True)], ids=str
)
def test_oblong_games_are_the_right_way_round(engine, game):
    boards = [board for board in Suite.named("decisive:40", game) if board.ply >= 5]
    assert len(boards) > 20
    assert mistakes(ready(engine, game), boards) == []


@needs_openspiel
@pytest.mark.parametrize("engine", [AlphaBeta(), Mcts()], ids=["alpha-beta", "mcts"])
@pytest.mark.parametrize("game", [Game(misere=True), Game(2, 4, 3, misere=True)], ids=str)
def test_misere_is_played_to_avoid_a_line(engine, game):
    boards = [board for board in Suite.named("decisive:40", game) if board.ply >= 4]
    assert len(boards) > 20
    assert mistakes(ready(engine, game), boards) == []


@needs_openspiel
@pytest.mark.parametrize("engine", [AlphaBeta(), Mcts()], ids=["alpha-beta", "mcts"])
def test_the_one_winning_move_of_a_large_board_is_found(engine):
    board = Board("xxoxoxoo.xxo..oo.x..xx.oo", Game(5, 5, 4))
    assert ready(engine, board.game).decide(board).candidates == (13,)


@needs_openspiel
def test_under_gravity_the_scores_are_by_cell_and_the_evidence_by_column():
    board = Board.parse("121212", Game.parse("connect4"))
    explanation = ready(Mcts(solve=False), board.game).explain(board)
    assert (explanation.decision.candidates, explanation.scores[14]) == ((14,), 1)
    assert [line.split()[0] for line in explanation.evidence.splitlines()[1:]] == list("1234567")


def test_a_game_with_its_own_lines_is_refused():
    with pytest.raises(UnsupportedGame, match="only straight lines, and cubes has its own"):
        Mcts().check(Game.parse("cubes"))


@needs_openspiel
def test_more_simulations_make_fewer_mistakes():
    boards = Suite.named("decisive:200")
    few, many = (mistakes(ready(Mcts(simulations=count)), boards) for count in (2, 1000))
    assert len(many) < 5 < 50 < len(few)


@needs_openspiel
def test_the_tree_search_follows_the_seed_and_not_the_order():
    boards = list(Suite.named("sample:30"))
    engine, other = (ready(Mcts(simulations=10), seed=seed) for seed in (0, 1))
    decisions = [engine.decide(board) for board in boards]
    assert [engine.decide(board) for board in boards[::-1]] == decisions[::-1]
    assert [other.decide(board) for board in boards] != decisions


@needs_openspiel
def test_only_a_solving_search_stops_early():
    board = Board("xx.oo....")
    plain, solving = (ready(Mcts(solve=solve)).explain(board) for solve in (False, True))
    assert solving.decision.costs["simulations"] < plain.decision.costs["simulations"] == 1000
    assert plain.decision.candidates == solving.decision.candidates == (2,)
    assert plain.scores[2] == 1


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(openspiel, "find_spec", lambda name: None)
    with pytest.raises(Unavailable, match=r"\.\[openspiel\]"):
        AlphaBeta().check(STANDARD)


def test_a_search_needs_two_simulations():
    with pytest.raises(ValueError, match="simulations must be"):
        Mcts(simulations=1)
