from collections import Counter

import pytest

from scenarios.board import STANDARD, Game, InputError
from scenarios.oracle import optimal_moves
from scenarios.suites import Suite


def is_decisive(board):
    return optimal_moves(board) != board.legal_moves


def test_decisive_positions_are_those_with_a_wrong_move():
    assert list(Suite.named("decisive")) == list(filter(is_decisive, Suite.named("all")))


def test_canonical_has_one_board_of_each_symmetry_class():
    canonical = list(Suite.named("canonical"))
    images = {board.transformed(s) for board in canonical for s in STANDARD.symmetries}
    assert (len(canonical), sum(map(is_decisive, canonical))) == (627, 431)
    assert images == set(Suite.named("all"))


@pytest.mark.parametrize("count", [1, 5, 9, 100, 4519, 4520])
def test_a_sample_has_as_many_distinct_boards_as_asked_and_every_ply(count):
    sample = Suite.named(f"sample:{count}")
    assert len(set(sample)) == len(sample) == count
    assert sample.is_sample == (count < 4520)
    assert count < 9 or {board.ply for board in sample} == set(range(9))


def test_a_sample_depends_on_the_seed_alone():
    digests = [Suite.named("sample:50", seed=seed).digest for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]


def test_plies_are_sampled_in_proportion():
    whole = Counter(board.ply for board in Suite.named("all"))
    drawn = Counter(board.ply for board in Suite.named("sample:452"))
    assert all(abs(drawn[ply] - whole[ply] / 10) < 1.5 for ply in whole)


def test_boards_of_a_ply_are_drawn_equally_often():
    whole = Suite.named("all")
    drawn = Counter(b for seed in range(450) for b in whole.sample(9, seed) if b.ply == 1)
    assert len(drawn) == 9
    assert all(28 <= count <= 72 for count in drawn.values())  # 50, give or take 3.3 sigma


def test_a_decisive_sample_of_a_larger_game():
    sample = list(Suite.named("decisive:40", Game(3, 4, 3)))
    assert len(sample) == 40
    assert all(map(is_decisive, sample))


@pytest.mark.parametrize("name", ["everything", "", "sample:0", "sample:x", "sample:4521"])
def test_a_bad_suite_is_refused_by_name(name):
    with pytest.raises(InputError, match=f'"{name}"'):
        Suite.named(name)
