from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np
import pytest

from scenarios.classes import canonical_board, canonical_codes, has_hidden_symmetries
from scenarios.game import STANDARD, Game
from scenarios.solution import decode_all, solve

DISGUISE = str(Path(__file__).parents[2] / "examples" / "disguise.toml")


def classes_by_depth(game):
    solution = solve(game)
    names = np.unique(canonical_codes(solution.positions, game))
    return np.bincount(solution.depths[names]).tolist()


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("3,3,3", [26, 24, 10, 8]),
        (DISGUISE, [26, 24, 10, 8]),
        ("cubes", [180, 111, 171, 79]),
        pytest.param("4,4,4", [7015, 12037, 1099, 2833], marks=pytest.mark.slow),
    ],
)
def test_the_known_counts_of_deep_classes(name, counts):
    assert classes_by_depth(Game.parse(name))[3:7] == counts


@pytest.mark.parametrize(
    "lines", [[(0, 1, 2), (2, 3, 4)], [(0, 1), (1, 2), (2, 0)], [(0, 1), (2, 3), (4, 5)]], ids=str
)
def test_a_class_is_named_by_its_first_image_under_any_permutation_that_keeps_the_lines(lines):
    game, kept = Game(2, 3, len(lines[0]), lines=lines), set(map(frozenset, lines))
    group = [
        p for p in permutations(range(6)) if {frozenset(p[c] for c in s) for s in kept} == kept
    ]
    codes = solve(game).positions
    named = decode_all(canonical_codes(codes, game), game)
    for cells, name in zip(decode_all(codes, game), named, strict=True):
        images = ("".join(cells[cell] for cell in symmetry) for symmetry in group)
        first = min(images, key=lambda image: [".xo".index(mark) for mark in image])
        assert name == canonical_board(cells, game) == first


def test_a_solved_game_with_millions_of_symmetries():
    game = Game(3, 4, 2, lines=[(0, 11)])  # the ten cells between may be put in any order
    codes = solve(game).positions
    named = decode_all(canonical_codes(codes, game), game)
    for cells, name in list(zip(decode_all(codes, game), named, strict=True))[::97]:
        first, last = sorted(cells[0] + cells[11], key=".xo".index)
        assert name == first + "".join(sorted(cells[1:11], key=".xo".index)) + last


def test_a_large_game_with_a_huge_group():
    game = Game(8, 8, 2, lines=[(cell, cell + 1) for cell in range(0, 60, 2)])

    def essence(cells):
        return sorted(sorted(cells[a] + cells[b]) for a, b in game.lines), sorted(cells[60:])

    generator, names = Random(0), {}
    for _ in range(100):
        cells = "".join(generator.sample("xxxooo" + "." * 58, 64))
        name = canonical_board(cells, game)
        assert essence(name) == essence(cells)
        assert names.setdefault(repr(essence(cells)), name) == name
    assert 5 < len(names) < 30


def test_under_gravity_only_the_mirror_counts():
    game = Game.parse("4,4,4,gravity")
    names = [canonical_board("." * 12 + row, game)[12:] for row in ("x...", "...x", ".x..")]
    assert names == ["...x", "...x", "..x."]


def test_which_games_have_more_symmetries_than_their_grids():
    games = [STANDARD, *map(Game.parse, ["5,5,4", "connect4", "cubes", "qubic", "7,9,8"])]
    assert list(map(has_hidden_symmetries, games)) == [False] * 3 + [True] * 3
