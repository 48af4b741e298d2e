import csv
from collections import Counter
from functools import cache
from itertools import count
from random import Random

import numpy as np
import pytest
from hypothesis import given

from harness.testing import playable_boards, symmetries
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game, cells_of
from scenarios.oracle import TableOracle
from scenarios.solution import (
    UNREACHABLE,
    compute,
)
from scenarios.suites import Suite
from tests.truth import depth, move_values, optimal_moves, value

# From an independent solver.
POSITIONS_BY_DEPTH = {
    "3,3,3": [1_329, 1_904, 820, 192, 162, 68, 45],
    "3,4,3": [18_856, 53_162, 4_868, 2_016, 238, 300, 100, 17, 6],
    "4,4,3": [407_913, 2_999_026, 35_452, 19_790, 546, 754, 20, 32, 0, 8],
    "4,4,4": [4_033_607, 2_294_456, 2_002_312, 218_288, 378_120, 34_648, 89_788, 2_528, 8_872],
}


@pytest.mark.parametrize(
    ("game", "known"),
    [
        ("3,3,3", (5_478, 4_520, 3_191, 0)),
        ("3,4,3", (111_973, 79_563, 60_707, 1)),
        pytest.param("3,5,3", (2_286_668, 1_407_070, 1_191_274, 1), marks=pytest.mark.slow),
        pytest.param("4,4,3", (6_036_001, 3_463_541, 3_055_628, 1), marks=pytest.mark.slow),
        pytest.param("4,4,4", (9_722_011, 9_062_619, 5_029_012, 0), marks=pytest.mark.slow),
    ],
)
def test_counts_and_the_value_of_the_empty_board(game, known):
    solved = compute(Game.parse(game))
    reachable, decisive = (solved.scores != UNREACHABLE).sum(), (solved.depths > 0).sum()
    assert (reachable, len(solved.positions), decisive, np.sign(solved.scores[0])) == known
    if game in POSITIONS_BY_DEPTH:
        assert solved.counts.sum(axis=0).tolist() == POSITIONS_BY_DEPTH[game]


@cache
def lookahead_scores(board, plies):
    """Each move's score in a full-width search, straight from the definition."""

    def score(after):
        if plies == 0:
            return 0
        if after.is_finished:
            return {board.to_move: 1, board.opponent: -1, None: 0}[after.winner]
        return -max(lookahead_scores(after, plies - 1).values())

    return {cell: score(board.play(cell)) for cell in board.legal_moves}


@pytest.mark.parametrize(
    ("suite", "game"),
    [
        ("all", STANDARD),
        ("graded:2", Game(3, 4, 3)),
        ("graded:10", Game(3, 4, 3, gravity=True)),
        ("graded:10", Game(4, 3, 3, gravity=True, misere=True)),
    ],
    ids=str,
)
def test_depth_is_the_least_lookahead_with_only_optimal_candidates(suite, game):
    def is_right(board, plies):
        scores = lookahead_scores(board, plies)
        candidates = {cell for cell in scores if scores[cell] == max(scores.values())}
        return candidates <= set(optimal_moves(board))

    for board in Suite.named(suite, game):
        if game.gravity:
            assert move_values(board) == lookahead_scores(board, game.size - board.ply)
        if game != Game(3, 4, 3) or depth(board) <= 5:  # a deeper plain search takes minutes
            assert depth(board) == next(plies for plies in count() if is_right(board, plies))


def test_a_finished_board_has_no_depth():
    with pytest.raises(InputError, match="is finished"):
        depth(Board("xxxoo...."))


@pytest.mark.slow
@given(playable_boards(Game(3, 5, 3)))
def test_the_canonical_board_is_the_first_image_in_the_order_empty_x_o(board):
    images = [board.transformed(symmetry).cells for symmetry in board.game.symmetries]
    oracle = TableOracle(board.game)
    assert set(oracle.canonical_boards(oracle.ids(images))) == {
        min(images, key=lambda c: c.replace("o", "z"))
    }


def test_the_mover_wins_2836_draws_1052_and_loses_632():
    assert Counter(map(value, Suite.named("all"))) == {1: 2836, 0: 1052, -1: 632}


def test_every_move_value_matches_the_reference(shared):
    with (shared / "reference" / "move-values.csv").open() as file:
        known = {
            (row["board"], int(row["move"])): int(row["value"]) for row in csv.DictReader(file)
        }
    ours = {
        (board.cells, cell): worth
        for board in Suite.named("all")
        for cell, worth in move_values(board).items()
    }
    assert len(known) == 16_167
    assert ours == known


@given(playable_boards(), symmetries())
def test_value_is_unchanged_by_rotation_and_reflection(board, symmetry):
    assert value(board.transformed(symmetry)) == value(board)


@given(playable_boards(Game(3, 4, 3)))
def test_arrays_and_single_boards_agree(board):
    oracle = TableOracle(board.game)
    [mask] = oracle.optimal_moves(oracle.ids([board.cells])).tolist()
    assert tuple(cells_of(mask)) == optimal_moves(board)


@pytest.mark.parametrize("game", [STANDARD, Game(3, 4, 3), Game(4, 3, 3), Game(3, 4, 4)], ids=str)
def test_rules_and_values_match_openspiel(game):
    pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    theirs = pyspiel.load_game("mnk", {"m": game.columns, "n": game.rows, "k": game.k})
    random = Random(0)
    for _ in range(20):
        state, board = theirs.new_initial_state(), Board.empty(game)
        while not state.is_terminal():
            assert tuple(state.legal_actions()) == board.legal_moves
            if len(board.legal_moves) <= 7:
                assert value(board) == alpha_beta_search(theirs, state)[0]
            cell = random.choice(board.legal_moves)
            state.apply_action(cell)
            board = board.play(cell)
        assert board.is_finished
        assert state.returns()[0] == {"x": 1, "o": -1, None: 0}[board.winner]
