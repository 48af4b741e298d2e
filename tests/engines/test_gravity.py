"""Under gravity, the rules and the race must find the legal moves for themselves."""

from contextlib import closing

import pytest

from engines import UnsupportedGame
from engines.nars.engine import NarsFile, NarsTactics, NarsV1, NarsV2
from engines.nars.learner import NarsLearner
from engines.spiking.engine import NengoFull, NengoLearner, NengoPE, NengoRace
from scenarios.board import Board
from scenarios.game import Game

CONNECT4 = Game.parse("connect4")
both = pytest.mark.parametrize("kind", [NarsTactics, NengoRace])


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def ready(engine, game):
    engine.check(game)
    engine.setup(game, 0)
    return closing(engine)


def threatens(board, cell):
    """Whether the move wins, or leaves a win that could be played at once."""
    after = board.play(cell)
    gaps = {line & ~after.mask(board.to_move) for line in board.game.line_masks}
    return after.is_finished or any(1 << move in gaps for move in after.legal_moves)


@both
@pytest.mark.parametrize(
    ("name", "games", "plies"),
    [
        ("4,4,3,gravity", 4, None),
        ("3,4,3,gravity", 8, 1),
        ("3,4,3,gravity", 8, 2),
        slow("3,3,3,gravity", 5, None),
        ("1,7,3,gravity", 5, 3),
        slow("4,5,3,gravity", 10, 3),
        slow("5,4,2,gravity", 5, None),
        slow("connect4", 3, None),
    ],
)
def test_every_candidate_is_a_best_move_of_a_search_as_deep(
    kind, name, games, plies, careful_games, lookahead
):
    game, depth = Game.parse(name), plies or 3
    with ready(kind(plies=plies), game) as engine:
        for board in careful_games(game, games):
            best = lookahead(board, depth).decision.candidates
            if depth == 3 and not any(threatens(board, cell) for cell in best):
                best = lookahead(board, 2).decision.candidates  # a quiet win may be missed
            assert set() < set(engine.decide(board).candidates) <= set(best), board


@both
def test_they_find_quiet_wins_that_leave_the_opponent_only_losing_moves(kind, lookahead):
    game = Game(4, 4, 4, gravity=True)
    with ready(kind(), game) as engine:
        for cells in ("..ooo.xox.xoxxox", "ox..xx.oox.xxooo", ".o.oxo.xox.xxx.o"):
            board = Board(cells, game)
            best = lookahead(board, 3).decision.candidates
            assert engine.decide(board).candidates == best != board.legal_moves
            assert not any(threatens(board, cell) for cell in best)


def test_the_rules_are_asked_about_every_empty_cell_and_answer_for_the_playable_ones():
    board = Board.parse("4453", CONNECT4)
    scores = NarsTactics(plies=1).explain(board).scores
    assert len(scores) == 38
    assert tuple(cell for cell in scores if scores[cell] > 0.5) == board.legal_moves


@pytest.mark.slow
@pytest.mark.parametrize("steps", [0, 300])
def test_rules_that_are_cut_short_give_a_legal_move_or_none(steps):
    board = Board.parse("231", Game(4, 4, 3, gravity=True))
    assert set(NarsTactics(steps=steps).decide(board).candidates) <= set(board.legal_moves)


def test_a_users_rules_are_told_of_gravity_and_their_moves_are_not_masked(tmp_path):
    path = tmp_path / "mine.nal"
    path.write_text(
        "@ set y = 2 if gravity else 0\n"
        "<(&&,<{x0y0} --> [taken]>,<{x0y`y`} --> [black]>) ==> <{player1} --> win>>.\n"
    )
    board = Board.parse("1", Game(gravity=True))
    assert NarsFile(path).decide(board).candidates == (0,)
    assert 0 not in board.legal_moves


def test_without_the_neurons_that_find_floating_cells_the_race_moves_illegally():
    class Lesioned(NengoRace):
        def lesion(self, network):
            return [ensemble for ensemble in network.ensembles if ensemble.label == "floating"]

    game = Game(gravity=True)
    with ready(Lesioned(plies=1), game) as engine:
        assert engine.decide(Board.empty(game)).candidates == tuple(range(9))


@pytest.mark.parametrize("game", [CONNECT4, Game(5, 4, 2, gravity=True)], ids=str)
def test_every_condition_of_the_rules_can_be_supplied(game):
    assert NarsTactics().rule_set().faults(game) == []


@pytest.mark.parametrize("kind", [NarsV1, NarsV2, NarsLearner, NengoFull, NengoPE, NengoLearner])
def test_the_others_refuse_and_name_an_engine_that_plays(kind):
    with pytest.raises(UnsupportedGame, match=r"gravity\. Use (nars-tactics|nengo-race)"):
        kind().check(Game(gravity=True))
