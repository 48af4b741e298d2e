import csv
import subprocess
import sys
import textwrap
from bisect import bisect
from functools import cache
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.game import Game
from scenarios.oracle import TableOracle, Unsettled, label
from scenarios.search.labelling import Search

CONNECT_FOUR = Game.parse("connect4")
SOLVED = [
    *["3,3,3", "3,4,3", "cubes"],
    *["3,4,3,gravity", "4,3,3,gravity", "6,2,2,gravity", "2,6,3,gravity", "1,9,3,gravity"],
    *(pytest.param(name, marks=pytest.mark.slow) for name in ["double", "4,4,4,gravity"]),
]


def random_game(seed):
    """Lines that overlap in every way, as a user's may."""
    draw = Random(seed)
    k = draw.choice([2, 3, 3, 4, 4])
    return Game(3, 4, k, lines=[draw.sample(range(12), k) for _ in range(k * draw.randint(1, 8))])


@pytest.mark.parametrize(
    "game",
    [*SOLVED, *map(random_game, range(8))],
    ids=str,
)
def test_the_search_agrees_with_the_whole_game_solver(game):
    game = Game.parse(game) if isinstance(game, str) else game
    search, oracle, draw = Search(game), TableOracle(game), np.random.default_rng(0)
    positions = oracle.whole.positions
    depths = oracle.depths(positions)
    ids = np.concatenate(
        [draw.choice(positions[depths == depth], 60) for depth in np.unique(depths)]
    )
    for cells, truth in oracle.labels(ids).items():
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


def late_board(game, draw, free):
    """Few cells are free, since no move took a line while it had another choice."""
    while True:
        board = Board.empty(game)
        while quiet := [b for b in map(board.play, board.legal_moves) if not b.is_finished]:
            board = draw.choice(quiet)
            if game.size - board.ply == free:
                return board


@pytest.mark.parametrize(
    ("name", "free"),
    [
        ("5,5,4", 6),
        ("squares", 6),
        ("8,8,6", 6),
        ("connect4", 12),
        ("8,8,5,gravity", 9),
        ("15,4,5,gravity", 11),
        ("4,16,4,gravity", 7),
        ("1,64,4,gravity", 6),
        ("64,1,2,gravity", 5),
    ],
)
def test_the_search_agrees_with_a_plain_one_on_late_positions(name, free):
    draw = Random(0)
    for board in (late_board(Game.parse(name), draw, free) for _ in range(6)):
        found, truth = label(board), scores(board, free)
        assert found.move_values(board) == truth
        assert found.depth == next(n for n in count() if best(scores(board, n)) <= best(truth))


def require_agreement(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 50
    for row in rows:
        board = Board(row["board"], Game.parse(row.get("game", "connect4")))
        found = label(board, 10**7)
        values = found.move_values(board)
        assert (max(values.values()), found.depth) == (int(row["value"]), int(row["depth"]))
        assert best(values) == set(map(int, row["optimal_moves"].split()))


@pytest.mark.parametrize("name", ["large-boards.csv", "connect4.csv"])
def test_the_search_agrees_with_a_part_of_the_reference(name):
    require_agreement(Path(__file__).with_name(name))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["large-boards.csv", "connect4.csv"])
def test_the_search_agrees_with_the_whole_reference(shared, name):
    require_agreement(shared / "reference" / name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["end-easy", "middle-easy"])
def test_values_and_the_lengths_of_wins_are_those_of_pascal_pons(shared, name):
    lines = (shared / "reference" / "pons" / f"{name}.txt").read_text().splitlines()
    assert len(lines) == 1000
    for played, score in map(str.split, lines):
        board, score = Board.parse(played, CONNECT_FOUR), int(score)
        found = label(board, 10**8)
        assert max(found.move_values(board).values()) == (score > 0) - (score < 0)
        if found.winning and found.depth % 2:
            assert found.depth == 2 * (22 - score - board.ply // 2) - 1


@pytest.mark.parametrize(
    "board",
    [
        Board.parse("271713432331713132", CONNECT_FOUR),
        Board("x...oo...xo.xo.x.oo.oxxx.", Game(5, 5, 4)),
    ],
    ids=str,
)
def test_the_least_budget_that_settles_a_board_does_not_depend_on_earlier_searches(board):
    search, sides = Search(board.game), (board.mask(board.to_move), board.mask(board.opponent))
    least = bisect(range(10**6), False, key=lambda budget: bool(search.label(*sides, budget)))
    assert search.label(*sides, least) == Search(board.game).label(*sides, least) == label(board)
    assert search.label(*sides, least - 1) is Search(board.game).label(*sides, least - 1) is None


def test_a_loss_is_seen_only_with_enough_plies():
    board = Board.parse("445", CONNECT_FOUR)  # unless o stops it, x makes an open three
    search, sides = Search(CONNECT_FOUR), (board.mask("o"), board.mask("x"))
    for plies, columns in [(2, ""), (4, "12457")]:
        losing = [c for c in board.legal_moves if search.loses_within(*sides, c, plies, 1000)]
        assert sorted(map(CONNECT_FOUR.move_name, losing)) == list(columns)


def test_a_board_past_the_budget_is_named_and_never_guessed():
    with pytest.raises(
        Unsettled, match=r'"\.{64}" was not settled in 1,000 nodes. --search-budget'
    ):
        label(Board.empty(Game.parse("qubic")), 1000)


@pytest.mark.slow
def test_another_process_and_another_game_need_no_compiling():
    label(Board.parse("5554224333234511764415115", CONNECT_FOUR))
    program = textwrap.dedent("""
        from scenarios.game import Game
        from scenarios.search import gravity, labelling
        labelling.search_of(Game(5, 6, 4, gravity=True)).label(0, 0, 100)
        stats = gravity.settle_values.stats
        print(stats.cache_hits.total(), stats.cache_misses.total())
    """)
    assert subprocess.check_output([sys.executable, "-Pc", program], text=True) == "1 0\n"
