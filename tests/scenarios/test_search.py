import csv
from functools import cache
from itertools import count
from pathlib import Path
from random import Random

import pytest

from scenarios.board import Board
from scenarios.game import Game
from scenarios.oracle import Unsettled, label
from scenarios.search.labelling import Search
from scenarios.suites import Suite


def random_game(seed):
    """Lines that overlap in every way, as a user's may."""
    draw = Random(seed)
    k = draw.choice([2, 3, 3, 4, 4])
    return Game(3, 4, k, lines=[draw.sample(range(12), k) for _ in range(k * draw.randint(1, 8))])


@pytest.mark.parametrize(
    "game",
    [*map(Game.parse, ["3,3,3", "3,4,3", "cubes", "double"]), *map(random_game, range(8))],
    ids=str,
)
def test_the_search_agrees_with_the_whole_game_solver(game):
    search = Search(game)
    for suite in (Suite.named(name, game) for name in ("graded:40", "sample:100")):
        for cells, truth in suite.oracle.labels(suite.ids).items():
            board = Board(cells, game)
            sides = board.mask(board.to_move), board.mask(board.opponent)
            assert search.label(*sides, budget=10**7) == truth, cells


@cache
def scores(board, plies):
    """Each move's score in a full-width search, straight from the definition."""

    def score(after):
        if plies == 0:
            return 0
        if after.is_finished:
            return 1 if after.winner else 0
        return -max(scores(after, plies - 1).values())

    return {cell: score(board.play(cell)) for cell in board.legal_moves}


def best(by_cell):
    return {cell for cell in by_cell if by_cell[cell] == max(by_cell.values())}


def late_board(game, draw):
    """Six cells are free, since no move took a line while it had another choice."""
    while True:
        board = Board.empty(game)
        while quiet := [b for b in map(board.play, board.legal_moves) if not b.is_finished]:
            board = draw.choice(quiet)
            if len(board.legal_moves) == 6:
                return board


@pytest.mark.parametrize("name", ["5,5,4", "squares", "8,8,6"])
def test_the_search_agrees_with_a_plain_one_on_late_positions(name):
    draw = Random(0)
    for board in (late_board(Game.parse(name), draw) for _ in range(6)):
        found, truth = label(board), scores(board, 6)
        assert found.move_values(board) == truth
        assert found.depth == next(n for n in count() if best(scores(board, n)) <= best(truth))


def require_agreement(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 50
    for row in rows:
        board = Board(row["board"], Game.parse(row["game"]))
        found = label(board, 10**7)
        values = found.move_values(board)
        assert (max(values.values()), found.depth) == (int(row["value"]), int(row["depth"]))
        assert best(values) == set(map(int, row["optimal_moves"].split()))


def test_the_search_agrees_with_a_part_of_the_reference():
    require_agreement(Path(__file__).with_name("large-boards.csv"))


def test_the_search_agrees_with_the_whole_reference(shared):
    require_agreement(shared / "reference" / "large-boards.csv")


def test_a_board_past_the_budget_is_named_and_never_guessed():
    with pytest.raises(
        Unsettled, match=r'"\.{64}" was not settled in 1,000 nodes. --search-budget'
    ):
        label(Board.empty(Game.parse("qubic")), 1000)
