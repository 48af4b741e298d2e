import logging
from collections import Counter
from fractions import Fraction
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

import noughts
from engines.greedy import Greedy
from harness.testing import playable_boards
from scenarios.classes import canonical_board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game, cells_of
from scenarios.search.labelling import search_of
from scenarios.suites import Suite
from tests.harness.stored_runs import answer, store
from tests.scenarios import guessers
from tests.truth import depth

NAMES = ("3,3,3", "3,4,3,misere", "cubes", "squares", "8,8,5", "connect4", "4,4,3,gravity,misere")
LARGE = Game(5, 5, 4)
slow = pytest.mark.slow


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

    return guessers.best(guessers.lookahead(board, 2), weight)


def classes(suite):
    return [canonical_board(board.cells, suite.game) for board in suite]


def depths(suite):
    return suite.oracle.depths(suite.ids).tolist()


def traps(suite):
    """The optimal moves of each board past depth 3."""
    optimal = map(cells_of, suite.oracle.optimal_moves(suite.ids).tolist())
    return {b: moves for b, moves, at in zip(suite, optimal, depths(suite), strict=True) if at > 3}


def reaches(folder, players, game, seed):
    engines = {name: lambda b, _, p=player: answer(p(b)) for name, player in players.items()}
    store(folder, engines, "ladder:25", game=game, seed=seed)
    return noughts.report(folder, columns=["reach"])["reach"].to_dict()


def compiled_lookahead(plies):
    """The candidates of `lookahead`, which is too slow for these boards."""

    def choose(board):
        if plies < 3 or any(board.play(cell).winner for cell in board.legal_moves):
            return guessers.lookahead(board, min(plies, 2))
        position = board.mask(board.to_move), board.mask(board.opponent)

        def good(within):
            search, cells = search_of(board.game), board.legal_moves
            return [c for c in cells if search.first_good(*position, [c], within, 10**7) == 0]

        return good(plies - 1 + plies % 2) or good(plies - plies % 2) or board.legal_moves

    return choose


@given(st.sampled_from(list(map(Game.parse, NAMES))).flatmap(playable_boards))
def test_greedy_follows_its_definition(board):
    assert list(Greedy().decide(board).candidates) == greedy_by_definition(board)


@pytest.mark.parametrize(
    ("name", "deepest"),
    [
        ("3,3,3", 3),
        ("cubes", 3),
        ("cubes,misere", 7),
        pytest.param("connect4", 13, marks=slow),
        pytest.param("4,4,4", 3, marks=slow),
        pytest.param("double", 6, marks=slow),
        pytest.param("5,5,4", 9, marks=slow),
    ],
)
def test_a_ladder_has_each_depth_to_its_top_and_can_grow(name, deepest):
    game = Game.parse(name)
    short, long = (Suite.named(each, game) for each in ("ladder:1", "ladder:2"))
    assert list(short) == list(long)[:deepest] != list(Suite.named("ladder:1", game, seed=1))
    assert len(set(classes(long))) == len(long)
    assert depths(long) == list(map(depth, long)) == 2 * list(range(1, deepest + 1))


def test_a_solved_ladder_takes_its_shallow_depths_from_test():
    ladder, test = (Suite.named(name) for name in ("ladder:1000", "test"))
    assert set(ladder) < set(test)
    assert set(classes(ladder)) == {
        its_class for its_class, at in zip(classes(test), depths(test), strict=True) if 1 <= at <= 3
    }


def test_every_seed_draws_from_one_pool_of_traps():
    game = Game.parse("cubes,misere")
    one, two = (Suite.named("ladder:1000", game, seed) for seed in (1, 2))
    assert list(one) != list(two)
    assert set(classes(one)) == set(classes(two))
    assert min(Counter(depths(one)).values()) >= 5


@pytest.mark.parametrize(
    ("game", "suite", "digest"),
    [
        ("3,3,3", "ladder:25", "0c5ec0e24cc2467b"),
        ("cubes", "ladder:25", "1bd1a8426c869922"),
        ("cubes,misere", "ladder:25", "0908fa81b8cd46fd"),
        pytest.param("connect4", "ladder:1", "32f24437e9419338", marks=slow),
        ("5,5,4", "ladder:1", "72c84b928a4b0047"),
        pytest.param("connect4", "ladder:25", "9f6373360f11bec3", marks=slow),
        pytest.param("5,5,4", "ladder:25", "40e2b8c6f7ff2e45", marks=slow),
        pytest.param("squares", "ladder:25", "0552ee7b187c04a0", marks=slow),
        pytest.param("7,7,5", "ladder:25", "dff87459ba2277ac", marks=slow),
    ],
)
def test_a_ladder_never_changes(game, suite, digest):
    assert Suite.named(suite, Game.parse(game)).digest[:16] == digest


def assert_guessing_does_not_pass_for_depth(name, folder):
    game, seeds = Game.parse(name), range(3)
    solved = [traps(Suite.named("ladder:25", game, seed)) for seed in seeds]
    found = []
    for seed in seeds:
        others = {b: moves for each in seeds if each != seed for b, moves in solved[each].items()}
        players = {
            "greedy": lambda board: Greedy().decide(board).candidates,
            "own lines": guessers.own_lines,
            "their lines": guessers.their_lines,
            "second choice": guessers.second_choice,
            "fitted counts": guessers.fitted(guessers.line_counts, others),
            "fitted thresholds": guessers.fitted(guessers.line_thresholds, others),
        }
        found.append(reaches(folder / str(seed), players, game, seed))
    typical = {player: median(each[player] for each in found) for player in players}
    assert all(2 <= reach <= 3.5 for reach in typical.values()), typical


@slow
@pytest.mark.parametrize("name", ["5,5,4", "connect4"])  # the benchmarks have two costlier games
def test_guessing_does_not_pass_for_depth(name, tmp_path):
    assert_guessing_does_not_pass_for_depth(name, tmp_path)


@slow
@pytest.mark.parametrize(
    ("name", "deepest"), [("5,5,4", 9), ("squares", 9), ("7,7,5", 9), ("connect4", 13)]
)
def test_a_search_of_n_plies_has_a_reach_of_n(name, deepest, tmp_path):
    players = {str(plies): compiled_lookahead(plies) for plies in range(1, deepest + 1)}
    found = reaches(tmp_path, players, Game.parse(name), seed=0)
    assert found == {plies: pytest.approx(int(plies), abs=0.2) for plies in players}


def test_a_short_search_gains_little_on_a_solved_games_traps():
    ladder = Suite.named("ladder:5", Game.parse("cubes,misere"))
    for board, optimal in traps(ladder).items():
        chance = Fraction(len(optimal), len(board.legal_moves))
        accuracy = Fraction(len(optimal), len(guessers.lookahead(board, depth(board) - 1)))
        assert (accuracy - chance) / (1 - chance) <= Fraction(1, 4)


@slow
def test_a_large_ladder_shows_its_progress_and_is_drawn_once(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr("scenarios.cache.user_cache_path", lambda _: tmp_path)
    game = Game.parse("connect4")
    with caplog.at_level(logging.INFO, "scenarios.ladder"):
        first = Suite.named("ladder:1", game)
    shares = [record.progress for record in caplog.records]
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1
    monkeypatch.setattr("scenarios.playouts._play", None)
    again = Suite.named("ladder:1", game)
    assert again.oracle.labels(again.ids) == first.oracle.labels(first.ids)


@slow
def test_a_depth_that_falls_short_is_named_and_the_ladder_still_grows():
    short, long = (Suite.named(name, Game(3, 6, 3)) for name in ("ladder:1", "ladder:2"))
    assert list(short) == list(long)[: len(short)]
    assert "3,584 playouts gave" in short.note
    assert "0 of depth 9" in short.note


@pytest.mark.parametrize("name", ["all", "test", "graded:5", "sample:5"])
def test_a_suite_that_needs_the_whole_game_is_refused_with_the_remedy(name):
    with pytest.raises(InputError, match="Use --suite ladder:25"):
        Suite.named(name, LARGE)


def test_only_a_searched_ladder_has_a_limit():
    assert len(Suite.named("ladder:1001", STANDARD)) == len(Suite.named("ladder:100", STANDARD))
    with pytest.raises(InputError, match="the limit is ladder:1000"):
        Suite.named("ladder:1001", LARGE)
