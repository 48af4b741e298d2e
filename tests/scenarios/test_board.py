from itertools import product

import pytest
from hypothesis import given

from harness.testing import boards, playable_boards, symmetries
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game


def reachable(game):
    """Every board, found by playing."""
    found, layer = set(), {Board.empty(game)}
    while layer:
        found |= layer
        layer = {board.play(cell) for board in layer for cell in board.legal_moves}
    return found


@pytest.mark.parametrize("game", [STANDARD, Game(2, 4, 2), Game(1, 7, 3)], ids=str)
def test_a_board_is_accepted_exactly_if_play_reaches_it(game):
    accepted = set()
    for marks in product("xo.", repeat=game.size):
        try:
            accepted.add(Board("".join(marks), game))
        except InputError:
            continue
    assert accepted == reachable(game)


def test_there_are_5478_boards_and_765_up_to_symmetry():
    found = reachable(STANDARD)
    classes = {min(board.transformed(s).cells for s in STANDARD.symmetries) for board in found}
    assert (len(found), len(classes)) == (5478, 765)


def test_there_are_255168_games():
    ways = {Board.empty(): 1}
    for board in sorted(reachable(STANDARD), key=lambda board: board.ply):
        for after in map(board.play, board.legal_moves):
            ways[after] = ways.get(after, 0) + ways[board]
    assert sum(count for board, count in ways.items() if board.is_finished) == 255_168


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("xxx.oo.o.", "o moved after x had won"),
        ("xx.......", "x has 2 marks and o has 0"),
        ("x.o", "needs 9 cells"),
        ("x...?...o", "needs 9 cells"),
    ],
)
def test_an_impossible_board_is_refused_with_the_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        Board(cells)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9,9,4", "limit is 64"),
        ("3,3", "ROWS,COLUMNS,K"),
        ("3,3,4", "does not fit"),
        ("0,3,3", "a row"),
    ],
)
def test_a_bad_game_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Game.parse(text)


@pytest.mark.parametrize(
    ("game", "lines", "turns"), [("3,3,3", 8, 8), ("3,4,3", 14, 4), ("4,4,4", 10, 8)]
)
def test_symmetries_map_lines_to_lines(game, lines, turns):
    game = Game.parse(game)
    assert (len(game.lines), len(game.symmetries)) == (lines, turns)
    for symmetry in game.symmetries:
        images = {frozenset(symmetry[cell] for cell in line) for line in game.lines}
        assert images == set(map(frozenset, game.lines))


@given(boards(), symmetries())
def test_the_winner_is_unchanged_by_symmetry(board, symmetry):
    assert board.transformed(symmetry).winner == board.winner


@given(playable_boards().filter(lambda board: board.ply))
def test_a_taken_cell_cannot_be_played(board):
    with pytest.raises(InputError, match="not an empty cell"):
        board.play(board.cells.index("x"))
