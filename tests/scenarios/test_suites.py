from collections import Counter
from hashlib import sha256

import pytest

from scenarios.drawing import Drawing
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import depth, optimal_moves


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


def test_deep_positions_need_three_plies_or_more():
    deep = list(Suite.named("deep"))
    assert deep == [board for board in Suite.named("all") if depth(board) >= 3]
    assert len(deep) == 467
    assert set(Suite.named("deep:30")) < set(deep)


def test_a_graded_suite_is_even_over_depths_as_far_as_they_go():
    suite = Suite.named("graded:50")
    assert Counter(map(depth, set(suite))) == {1: 50, 2: 50, 3: 50, 4: 50, 5: 50, 6: 45}
    assert suite.is_sample
    assert suite.digest != Suite.named("graded:50", seed=1).digest
    whole = Suite.named("graded:5000")
    assert (set(whole), whole.is_sample) == (set(Suite.named("decisive")), False)


def test_no_test_board_has_a_twin_in_training():
    train, test = set(Suite.named("train")), set(Suite.named("test"))
    assert train | test == set(Suite.named("all"))
    assert not train & {board.transformed(s) for board in test for s in STANDARD.symmetries}


def test_a_fifth_of_the_classes_of_each_depth_are_held_out():
    classes = set(Suite.named("canonical"))
    held_out = Counter(map(depth, classes & set(Suite.named("test"))))
    assert held_out == {d: round(n / 5) for d, n in Counter(map(depth, classes)).items()}


@pytest.mark.parametrize(
    ("game", "name", "released"),
    [
        ("3,3,3", "all", "c4ec412e92704048"),
        ("3,3,3", "decisive", "43cfa5fb933fcfe7"),
        ("3,3,3", "deep", "f281c44368410268"),
        ("3,3,3", "canonical", "a1ff665a971c85b3"),
        ("3,3,3", "train", "6f14f704a02cecfc"),
        ("3,3,3", "test", "cd4d4352edef9f67"),
        ("3,3,3", "sample:50", "a6ca31ff5b0b83ee 1bda97f7e4710d49"),
        ("3,3,3", "decisive:50", "3f2f99eb39ba40d6 ecacd2ccb89d4922"),
        ("3,3,3", "deep:50", "5c70b4950de77c73 45aefb18807d12de"),
        ("3,3,3", "graded:10", "798032dfacca68c3 b5584ce17974f9d4"),
        ("3,4,3", "all", "648f560104efbfdf"),
        ("3,4,3", "decisive", "0ed60ae23d1475de"),
        ("3,4,3", "deep", "a2e323dd782a6506"),
        ("3,4,3", "canonical", "803569a08deeecc2"),
        ("3,4,3", "test", "0445f16f11515b93"),
        ("3,4,3", "sample:50", "03697172913671ca 4c32bae7a81a0e6d"),
        ("3,4,3", "decisive:50", "f1a5d3cffb614314 008c26fae98adf35"),
        ("3,4,3", "deep:50", "0e14a198b7174d4d f8207bb5c3a5b5ef"),
        ("3,4,3", "graded:10", "d386dcb5c592a402 46a0165b089fb328"),
    ],
)
def test_a_suite_keeps_its_released_positions_and_their_order(game, name, released):
    """Under seeds 0 and 1. A suite that no seed changes has one digest."""
    suites = [Suite.named(name, Game.parse(game), seed) for seed in (0, 1)]
    digests = [sha256(" ".join(map(str, suite)).encode()).hexdigest()[:16] for suite in suites]
    assert list(dict.fromkeys(digests)) == released.split()


@pytest.mark.parametrize(
    ("name", "game", "digest"),
    [("sample:200", "3,3,3", "0d2271744c80"), ("test", "3,4,3", "7adf2462fbf9")],
)
def test_the_digest_that_stores_hold_is_the_same_in_every_release(name, game, digest):
    assert Suite.named(name, Game.parse(game), seed=3).digest.startswith(digest)


@pytest.mark.parametrize(
    ("name", "drawing", "strata"),
    [
        ("deep", Drawing("deep"), None),
        ("deep:07", Drawing("deep", 7), "ply"),
        ("graded:2", Drawing("graded", 2), "depth"),
        ("ladder:3", Drawing("ladder", 3), None),
    ],
)
def test_a_suite_says_how_it_was_drawn(name, drawing, strata):
    suite = Suite.named(name)
    assert (suite.drawing, suite.drawing.strata) == (drawing, strata)
    assert min(map(depth, suite)) == drawing.least_depth
    assert Suite.of(name, STANDARD, suite).drawing == Drawing("file")


@pytest.mark.parametrize(
    "name",
    ["everything", "", "sample:0", "sample:x", "sample:4521", "deep:468", "graded", "test:5"],
)
def test_a_bad_suite_is_refused_by_name(name):
    with pytest.raises(InputError, match=f'"{name}"'):
        Suite.named(name)
