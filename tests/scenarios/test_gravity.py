"""The rules of gravity. `test_search.py` has the search for large games."""

import pickle
from contextlib import suppress
from itertools import product
from random import Random

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game, cells_of
from scenarios.oracle import ListOracle, TableOracle
from scenarios.search import Label
from scenarios.solution import UNREACHABLE, solve

CONNECT_FOUR = Game.parse("connect4")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("6,7,4,gravity", "connect4"),
        ("connect4,gravity", "connect4"),
        (" 5, 6, 4, Gravity ", "5,6,4,gravity"),
        ("4,4,3,misère,gravity", "4,4,3,gravity,misere"),
    ],
)
def test_a_game_is_made_again_from_its_name_or_its_definition(text, name):
    game = Game.parse(text)
    assert (str(game), game.gravity) == (name, True)
    assert Game.parse(name) == Game(**game.definition) == pickle.loads(pickle.dumps(game)) == game
    assert game != Game(game.rows, game.columns, game.k, misere=game.misere)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cubes,gravity", "Gravity needs straight lines"),
        ("mine.toml", "Gravity needs straight lines"),
        ("connect4,misere", "at most 16"),
        ("9,9,4,gravity", "limit is 64"),
        ("gravity", "is not a game"),
        ("connect-4", 'Did you mean "connect4"'),
    ],
)
def test_what_cannot_be_solved_is_refused(write, text, cause):
    write("mine.toml", "rows = 2\ncolumns = 2\nlines = [[0, 1]]\ngravity = true")
    with pytest.raises(InputError, match=cause):
        Game.parse(text)


def test_the_only_symmetry_is_the_mirror():
    assert Game(2, 2, 2, gravity=True).symmetries == ((0, 1, 2, 3), (1, 0, 3, 2))


def test_a_mark_lands_on_the_lowest_free_cell_of_its_column():
    board = Board.parse("4444445", CONNECT_FOUR)
    assert board.cells == "...o......x......o......x......o......xx.."
    assert list(map(board.landing, range(-1, 8))) == [None, 35, 36, 37, None, 32, 40, 41, None]
    assert board.legal_moves == (32, 35, 36, 37, 40, 41)
    assert "".join(map(CONNECT_FOUR.move_name, board.legal_moves)) == "512367"
    with pytest.raises(InputError, match="0 is not the lowest free cell of a column"):
        board.play(0)


@pytest.mark.parametrize("name", ["connect4", "8,8,4,gravity", "1,64,4,gravity", "8,8,6", "cubes"])
def test_a_history_replays_to_its_board_and_arrays_agree_on_what_is_legal(name):
    game, draw = Game.parse(name), Random(0)
    for _ in range(5):
        board = Board.empty(game)
        while not board.is_finished:
            [legal] = game.legal(np.array([board.mask("x") | board.mask("o")], np.uint64)).tolist()
            board = board.play(draw.choice(cells_of(legal)))
        replayed = Board.empty(game)
        for cell in Board(board.cells, game).history():
            replayed = replayed.play(cell)
        assert replayed == board


@pytest.mark.parametrize(
    ("text", "game", "cells"),
    [
        ("1 2, 2", "2,3,3,gravity", ".x.xo."),
        (".X./XO.", "2,3,3,gravity", ".x.xo."),
        ("10,1", "1,10,3,gravity", "o........x"),
    ],
)
def test_a_board_is_typed_as_cells_or_as_columns(text, game, cells):
    assert Board.parse(text, Game.parse(game)).cells == cells


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4444444", "move 7 is in column 4, which is full"),
        ("448", "move 3 is in column 8, but columns go from 1 to 7"),
        ("30", "move 2 is in column 0"),
        ("12121212", "move 8 comes after the end of the game"),
        pytest.param("1" * 5000, "move 7 is in column 1", id="long"),
        ("." * 28 + "..x....o......", "a mark in column 3 floats above an empty cell"),
        ("." * 28 + "x......o......", "no order of moves"),
        ("." * 28 + "oxoo...xxxxo..", "and the last move makes the line"),
    ],
)
def test_an_impossible_board_is_refused_with_the_reason(text, cause):
    with pytest.raises(InputError, match=cause):
        Board.parse(text, CONNECT_FOUR)


def test_the_search_for_an_order_of_moves_gives_up_on_a_wide_board(monkeypatch):
    monkeypatch.setattr("scenarios.board._MAX_DEAD_ENDS", 1000)
    cells = "xo" * 7 + "x." + "ox" * 7 + "o." + "x" * 15 + "." + "o" * 15 + "."  # x cannot start
    with pytest.raises(InputError, match="was found in 1,000 tries"):
        Board(cells, Game(4, 16, 16, gravity=True))


def test_without_gravity_digits_are_no_board():
    with pytest.raises(InputError, match="needs 9 cells"):
        Board.parse("123")


@pytest.mark.parametrize("name", ["3,3,3,gravity", "4,2,2,gravity", "2,4,3,gravity,misere"])
def test_boards_and_the_oracle_accept_just_what_play_reaches(name):
    game = Game.parse(name)
    reached, layer = set(), {Board.empty(game)}
    while layer:
        reached |= layer
        layer = {board.play(cell) for board in layer for cell in board.legal_moves}
    accepted = set()
    for cells in map("".join, product("xo.", repeat=game.size)):
        with suppress(InputError):
            accepted.add(Board(cells, game))
    assert accepted == reached
    oracle = TableOracle(game)
    playable = {board.cells for board in reached if not board.is_finished}
    assert set(oracle.boards(oracle.whole.positions)) == playable


def test_the_oracle_refuses_a_board_that_no_order_of_moves_gives():
    with pytest.raises(InputError, match="no order of moves"):
        TableOracle(Game.parse("3,3,3,gravity")).ids(["...x..o.."])


@pytest.mark.slow
def test_the_smallest_connect_four_is_drawn_and_has_john_tromps_161029_boards():
    scores = solve(Game.parse("4,4,4,gravity")).scores
    assert ((scores != UNREACHABLE).sum(), scores[0]) == (161_029, 0)


def test_chance_counts_legal_moves():
    board = Board.parse("12121", Game(4, 3, 4, gravity=True))
    table = TableOracle(board.game)
    ids = table.ids([board.cells])
    listed = ListOracle(board.game, table.labels(ids))
    assert cells_of(table.optimal_moves(ids).item()) == [board.landing(0)]
    assert table.chances(ids).item() == listed.chances(listed.ids([board.cells])).item() == 1 / 3


def test_a_label_that_names_a_floating_cell_is_refused():
    board = Board.parse("12131", CONNECT_FOUR)
    with pytest.raises(InputError, match="not its legal moves"):
        ListOracle(CONNECT_FOUR, {board.cells: Label(2, 0, 1)})
