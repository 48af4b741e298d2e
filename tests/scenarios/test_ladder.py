from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.greedy import Greedy
from engines.lookahead import Lookahead
from harness.testing import playable_boards
from scenarios import ladder
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.oracle import canonical_board, depth, optimal_moves
from scenarios.suites import Suite
from scenarios.training import training_suite

GAMES = [Game.parse(name) for name in ("3,3,3", "3,4,3,misere", "cubes", "squares", "8,8,5")]
LARGE = Game(5, 5, 4)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("scenarios.cache.user_cache_path", lambda _: tmp_path)


def greedy_by_definition(board):
    def weight(cell):
        lines = [[board[each] for each in line] for line in board.game.lines if cell in line]
        total = sum(
            Fraction(1, 2 ** line.count("."))
            for line in lines
            for other in "xo"
            if other not in line
        )
        return -total if board.game.misere else total

    search = Lookahead(2)
    search.setup(board.game, 0)
    candidates = search.decide(board).candidates
    return [cell for cell in candidates if weight(cell) == max(map(weight, candidates))]


def is_trap(board):
    optimal, chosen = set(optimal_moves(board)), Greedy().decide(board).candidates
    score = Fraction(len(optimal.intersection(chosen)), len(chosen))
    return depth(board) >= 3 and score <= Fraction(len(optimal), len(board.legal_moves))


def classes(suite):
    return [canonical_board(board.cells, suite.game) for board in suite]


@given(st.sampled_from(GAMES).flatmap(playable_boards))
def test_greedy_follows_its_definition(board):
    assert Greedy().decide(board).candidates == greedy_by_definition(board)


def test_the_traps_of_the_standard_game():
    deep = Suite.named("deep")
    assert Counter(map(depth, filter(is_trap, deep))) == {3: 68, 4: 18, 5: 36}
    assert ladder.may_hold(deep.ids, deep.oracle).tolist() == list(map(is_trap, deep))


@pytest.mark.parametrize("game", [STANDARD, Game.parse("cubes,misere"), LARGE], ids=str)
def test_a_ladder_has_traps_of_each_depth_once_and_can_grow(game):
    short, long = (Suite.named(name, game, seed=1) for name in ("ladder:2", "ladder:3"))
    assert list(short) == list(long)[: len(short)] != list(Suite.named("ladder:2", game, seed=2))
    assert all(is_trap(board) or depth(board) in (1, 2) for board in long)
    assert len(set(classes(long))) == len(long)
    counts = Counter(map(depth, long))
    assert [counts[each] for each in range(1, 10 if game == LARGE else 6)] == [3] * (
        9 if game == LARGE else 5
    )
    assert long.oracle.depths(long.ids).tolist() == list(map(depth, long))


def test_a_ladder_has_all_there_are_where_there_are_fewer():
    traps = {
        canonical_board(board.cells, STANDARD) for board in filter(is_trap, Suite.named("deep"))
    }
    assert traps <= set(classes(Suite.named("ladder:25")))


@pytest.mark.parametrize(
    ("game", "digest"),
    [
        ("3,3,3", "bb875cebe5181f1e"),
        ("cubes", "3a6ebd16fe9ebdaf"),
        ("5,5,4", "e783fbdf32286f79"),
        ("squares", "4b26da549315e203"),
        ("qubic", "a4e3e9f79764856a"),
    ],
)
def test_a_ladder_never_changes(game, digest):
    assert Suite.named("ladder:2", Game.parse(game)).digest[:16] == digest


def test_a_large_ladder_is_searched_once(monkeypatch):
    first = Suite.named("ladder:1", LARGE)
    monkeypatch.setattr("scenarios.playouts._play", None)
    again = Suite.named("ladder:1", LARGE)
    assert again.oracle.labels(again.ids) == first.oracle.labels(first.ids)


def test_a_depth_that_yields_too_few_is_named():
    suite = Suite.named("ladder:1", Game(1, 17, 2, lines=[(0, 1)]))
    assert "100 playouts gave" in suite.note
    assert "0 of depth 9" in suite.note


@pytest.mark.parametrize("name", ["all", "test", "graded:5", "sample:5"])
def test_a_suite_that_needs_the_whole_game_is_refused_with_the_remedy(name):
    with pytest.raises(InputError, match="Use --suite ladder:25"):
        Suite.named(name, LARGE)


@pytest.mark.parametrize(
    ("game", "name"), [(STANDARD, "test"), (STANDARD, "ladder:25"), (LARGE, "ladder:1")], ids=str
)
def test_examples_are_decisive_nested_and_apart_from_the_run(game, name):
    tested = Suite.named(name, game)
    few, many, other = (
        training_suite(game, n, seed, tested) for n, seed in [(10, 0), (60, 0), (10, 1)]
    )
    assert list(few) == list(many)[:10] != list(other)
    assert len(set(many)) == 60
    assert many.oracle.depths(many.ids).min() >= 1
    assert not set(classes(many)) & set(classes(tested))
    if game == STANDARD:
        assert set(many) <= set(Suite.named("train"))


def test_the_whole_game_leaves_no_examples_of_its_own():
    with pytest.raises(InputError, match="--suite test"):
        training_suite(STANDARD, 1, 0, Suite.named("all"))
    assert len(training_suite(Game(3, 4, 3), 5, 0, Suite.named("all"))) == 5
