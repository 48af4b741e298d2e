"""Classes of boards that are one position in another guise, and their splits for training.

symmetry  here, any permutation of the cells that keeps the lines; under gravity, only the mirror
class     a board with its images under every symmetry, named by the first in the order . x o

A small group of symmetries is listed. A user's game can have millions, as when cells lie on no
line, and then only the group's generators or a canonical form are used.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenarios.game import Game, Symmetry
from scenarios.solution import Codes, solve, transform
from scenarios.tactics import Masks

_MOST_LISTED = 1500  # symmetries
_BLOCK = 1024  # boards whose images are held at a time
_TO_DIGITS, _TO_MARKS = str.maketrans(".xo", "012"), str.maketrans("012", ".xo")


def canonical_codes(codes: Codes, game: Game) -> Codes:
    """The code that names the class of each position of a solved game."""
    if _symmetries(game) is None:
        return _canonical_by_code(game)[codes]
    high, low = _half_images(game)
    least = np.empty_like(codes)
    for start in range(0, len(codes), _BLOCK):
        first, second = np.divmod(codes[start : start + _BLOCK], len(low))
        least[start : start + _BLOCK] = (high[first] + low[second]).min(axis=1)
    return least


def canonical_board(cells: str, game: Game) -> str:
    """The board that names a class. In a huge group it is a fixed member, and not the first."""
    digits = cells.translate(_TO_DIGITS)
    if (symmetries := _symmetries(game)) is None:
        return _fixed_image(digits, game).translate(_TO_MARKS)
    images = np.frombuffer(digits.encode(), np.uint8)[symmetries]
    least: bytes = min(images.view(f"S{game.size}").ravel().tolist())
    return least.decode().translate(_TO_MARKS)


def rounds(codes: Codes, game: Game, depths: Iterable[int], count: int, seed: int) -> Codes:
    """Up to `count` rounds of one position of each depth, in a seeded order. No class repeats."""
    drawn, turns = [codes[:0]], [np.arange(0)]
    for depth in depths:
        peers = shuffled(codes[solve(game).depths[codes] == depth], seed)
        _, firsts = np.unique(canonical_codes(peers, game), return_index=True)
        drawn.append(peers[np.sort(firsts)[:count]])
        turns.append(np.arange(len(drawn[-1])))
    return np.concatenate(drawn)[np.concatenate(turns).argsort(kind="stable")]


def is_held_out(game: Game) -> NDArray[np.bool_]:
    """For each position of a solved game, whether it is in the suite `test`.

    That has a fifth of the classes of each depth, and at least one where there are two. Published
    figures rest on this split, so it must never change.
    """
    solution = solve(game)
    names = canonical_codes(solution.positions, game)
    classes = shuffled(names[names == solution.positions])
    depths, held_out = solution.depths[classes], []
    for depth in np.unique(depths):
        peers = classes[depths == depth]
        count = max(1, round(len(peers) / 5)) if len(peers) > 1 else 0
        held_out.append(peers[:count])
    return np.isin(names, np.concatenate(held_out), kind="table")


def is_reserved(own: Masks, other: Masks, game: Game) -> NDArray[np.bool_]:
    """Whether each board is in the half of the classes that only ladders may use.

    The hash is of how many lines hold each number of marks, which no symmetry changes.
    """
    lines = np.array(game.line_masks, np.uint64)
    ours, theirs = (np.bitwise_count(lines & side[:, None]) for side in (own, other))
    census = _mixed(ours.astype(np.uint64) << 8 | theirs).sum(axis=1, dtype=np.uint64)
    return np.asarray(_mixed(census + np.bitwise_count(own | other).astype(np.uint64)) & 1 == 1)


def shuffled(codes: Codes, seed: int | None = None) -> Codes:
    """An order for each seed. It rests on no library's generator, so it never changes."""
    salt = 0 if seed is None else (seed + 1) << 31
    return codes[np.argsort(_mixed(codes.astype(np.uint64) + np.uint64(salt)))]


def has_hidden_symmetries(game: Game) -> bool:
    """Whether the game has more than the rotations and reflections of its grid."""
    symmetries = _symmetries(game)
    return symmetries is None or len(symmetries) > len(game.symmetries)


def _mixed(numbers: Masks) -> Masks:
    """SplitMix64's mixing function, which is one to one."""
    bits = numbers + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ bits >> np.uint64(31))


@cache
def _graph(game: Game) -> Any:
    """A vertex for each cell, and then one for each line, which is joined to its cells."""
    import igraph  # it takes a third of a second

    edges = [(cell, vertex) for vertex, line in enumerate(game.lines, game.size) for cell in line]
    is_line = [0] * game.size + [1] * len(game.lines)
    return igraph.Graph(len(is_line), edges, vertex_attrs={"is_line": is_line})


def _generators(game: Game) -> list[Symmetry]:
    return [tuple(each[: game.size]) for each in _graph(game).automorphism_group(color="is_line")]


@cache
def _symmetries(game: Game) -> NDArray[np.intp] | None:
    """By symmetry and cell, the cell that it takes its mark from. None if there are too many."""
    if game.gravity:
        return np.array(game.symmetries)
    if _graph(game).count_automorphisms(color="is_line") > _MOST_LISTED:
        return None
    generators, found = _generators(game), {tuple(range(game.size))}
    while new := {tuple(a[cell] for cell in b) for a in found for b in generators} - found:
        found |= new
    return np.array(list(found))


@lru_cache(maxsize=4)
def _half_images(game: Game) -> tuple[Codes, Codes]:
    """For each half of a board: by its code and a symmetry, what it adds to the image's code."""
    symmetries = _symmetries(game)
    assert symmetries is not None
    low = np.arange(3 ** (game.size // 2), dtype=np.int32)
    high = np.arange(0, 3**game.size, len(low), dtype=np.int32)
    images = [transform(np.concatenate([high, low]), game, each) for each in symmetries]
    by_code = np.column_stack(images)
    return by_code[: len(high)], by_code[len(high) :]


@lru_cache(maxsize=1)
def _canonical_by_code(game: Game) -> Codes:
    """Each position takes the least name that a generator leads it to, until none changes."""
    solution, generators = solve(game), _generators(game)
    names = np.zeros(3**game.size, np.int32)
    for ply in range(len(solution.counts)):
        codes = solution.positions[solution.plies == ply]
        names[codes], before = codes, codes[:0]
        while not np.array_equal(before, before := names[codes]):
            for generator in generators:
                least = np.minimum(names[codes], names[transform(codes, game, generator)])
                names[codes] = names[least]
    return names


def _fixed_image(digits: str, game: Game) -> str:
    """Put the board's graph in canonical form, and map that back on to the game's own graph."""
    graph = _graph(game).copy()
    graph.vs["digit"] = [*map(int, digits), *[3] * len(game.lines)]
    form = graph.permute_vertices(graph.canonical_permutation(color="digit"))
    # With its edges in order, nothing is left in the form of the board that it came from.
    plain = type(graph)(form.vcount(), sorted(form.get_edgelist()))
    kinds = {"color1": graph.vs["is_line"], "color2": form.vs["is_line"]}
    _, places, _ = graph.isomorphic_bliss(plain, return_mapping_12=True, **kinds)
    return "".join(str(form.vs[place]["digit"]) for place in places[: game.size])
