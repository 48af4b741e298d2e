"""What the race looks for on a board, as weighted sums that one neuron can compute.

pattern   a test of the board, and the cells to play if it passes
priority  patterns that are equally urgent, under one name
"""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from pathlib import Path

from engines.baselines import cell_ranks
from scenarios.game import STANDARD, Game

TABLE = Path(__file__).with_name("patterns.toml")

# By what a cell may hold, with the mover as x: the weights of an x and of an o there, and the
# greatest sum that they can give. Anything that the cell may not hold gives one less.
CELL_TESTS = {
    "x": (1, 0, 1),
    "o": (0, 1, 1),
    ".": (-1, -1, 0),
    "xo": (1, 1, 1),
    "o.": (-1, 0, 0),
    "x.": (0, -1, 0),
    "?": (0, 0, 0),
}


@dataclass(frozen=True, slots=True)
class Pattern:
    """Matches a board whose weighted marks reach `threshold`. A miss is short by 1 or more."""

    weights: tuple[int, ...]  # of the mover's mark on each cell, then of the opponent's
    threshold: int
    moves: frozenset[int]  # to play, where they are legal


@dataclass(frozen=True, slots=True)
class Priority:
    """Patterns that share a time slot in the race."""

    name: str
    patterns: tuple[Pattern, ...]
    not_below: tuple[str, ...] = ()  # priorities whose moves, once matched, veto the cells below

    @property
    def is_unconditional(self) -> bool:
        return not any(any(pattern.weights) for pattern in self.patterns)

    @property
    def moves(self) -> frozenset[int]:
        return frozenset().union(*(pattern.moves for pattern in self.patterns))


def priorities(game: Game, plies: int | None = None) -> list[Priority]:
    """Win, block and fork; then the table on 3,3,3, and elsewhere the cells on the most lines.

    With `plies`, there are only that many of the three tactics, and after them all cells tie.
    Under gravity, a cell below one that wins is put off: below the opponent's it loses, and below
    the mover's own it gives away a win that the opponent might have been forced to allow.
    """
    depth, anywhere = plies or 3, (matching(game, {}, range(game.size)),)
    vetoes = ("block", "win")[: depth - 1] if game.gravity else ()
    found = [Priority("win", tuple(_nearly_held(game, by_mover=True)))]
    if depth > 1:
        found.append(Priority("block", tuple(_nearly_held(game, by_mover=False))))
    if depth > 2 and game.gravity:
        forks = tuple(_one_move_from(game, *threats) for threats in _double_threats(game))
        found += [Priority("fork", forks, ("block",)), Priority("trap", (*_traps(game),), vetoes)]
    elif depth > 2:
        found.append(Priority("fork", tuple(_forks(game))))
    if plies is not None:
        found.append(Priority("any cell", anywhere, vetoes))
    elif game == STANDARD:
        table = tomllib.loads(TABLE.read_text("utf-8"))
        found += [Priority(name, _images(game, grid.split())) for name, grid in table.items()]
    else:
        found += [
            Priority(f"any cell of rank {rank}", (matching(game, {}, cells),), vetoes)
            for rank, cells in enumerate(cell_ranks(game), start=1)
        ]
    if "win" in vetoes:
        found.append(Priority("below my winning cell", anywhere, vetoes[:1]))
    if "block" in vetoes:
        found.append(Priority("below their winning cell", anywhere))
    return [priority for priority in found if priority.patterns]


def count_tactics(game: Game, plies: int | None) -> int:
    """How many patterns the tactics have, without making them."""
    if game.gravity:
        forks = len([*_double_threats(game), *_traps(game)])
    else:
        crossings = Counter(cell for line in game.lines for cell in line)
        forks = sum(comb(lines, 2) for lines in crossings.values())
    return sum((len(game.lines), len(game.lines), forks)[:plies])


def matching(game: Game, allowed: Mapping[int, str], moves: Iterable[int]) -> Pattern:
    """The pattern in which each cell of `allowed` holds what its key of `CELL_TESTS` says."""
    tests = [CELL_TESTS[allowed.get(cell, "?")] for cell in range(game.size)]
    mine, theirs, sums = zip(*tests, strict=True)
    return Pattern(mine + theirs, sum(sums), frozenset(moves))


def _nearly_held(game: Game, by_mover: bool) -> Iterator[Pattern]:
    """For each line: one side holds all its cells but one, and the other side none."""
    for line in game.lines:
        holder = tuple(int(cell in line) for cell in range(game.size))
        other = tuple(-weight for weight in holder)
        weights = holder + other if by_mover else other + holder
        yield Pattern(weights, game.k - 1, frozenset(line))


def _forks(game: Game) -> Iterator[Pattern]:
    """For two lines and a cell on both: a mark there leaves each line with a gap of its own.

    So the mover holds any other cell that they share, and all but two of the rest, and the
    opponent holds none. If one line had both gaps, the other would be a win, which comes first.
    """
    for first, second in combinations(map(set, game.lines), 2):
        shared, rest = first & second, first ^ second
        for move in sorted(shared):
            mine, theirs = [0] * game.size, [0] * game.size
            for cell in rest:
                mine[cell], theirs[cell] = 1, -1
            for cell in shared - {move}:
                mine[cell] = 3  # more than the two gaps could make up for
            theirs[move] = -3
            yield Pattern((*mine, *theirs), sum(mine) - 2, frozenset({move}))


def _threats(game: Game) -> list[tuple[int, set[int]]]:
    """Under gravity: each cell on which a line can be completed, with the line's other cells."""
    ends = [(gap, line) for line in game.lines for gap in line if gap - game.columns not in line]
    return [(gap, set(line) - {gap}) for gap, line in ends]


def _double_threats(game: Game) -> Iterator[tuple[set[int], set[int]]]:
    """Two gaps and their lines' marks, where one gap lies on the other or one move may arm both."""
    for (a, marks_a), (b, marks_b) in combinations(_threats(game), 2):
        is_stacked = abs(a - b) == game.columns
        common = (marks_a | {a + game.columns}) & (marks_b | {b + game.columns})
        if (is_stacked or ((a - b) % game.columns and common)) and not {a, b} & (marks_a | marks_b):
            yield {a, b}, marks_a | marks_b


def _traps(game: Game) -> Iterator[Pattern]:
    """A mark would make a winning cell just above one that can be played."""
    for gap, marks in _threats(game):
        if (below := gap + game.columns) < game.size and below not in marks:
            yield replace(_one_move_from(game, {gap, below}, marks), moves=frozenset(marks))


def _one_move_from(game: Game, empty: set[int], marks: set[int]) -> Pattern:
    """Under gravity: with one more mark, the mover holds `marks`, and `empty` rest on taken cells.

    The pattern proposes every cell that this needs. All but the missing one are taken.
    """
    supports = {cell + game.columns for cell in empty if cell + game.columns < game.size} - empty
    needed = dict.fromkeys(supports, "xo") | dict.fromkeys(marks, "x")
    whole = matching(game, needed | dict.fromkeys(empty, "."), needed)
    return replace(whole, threshold=whole.threshold - 1)


def _images(game: Game, grid: list[str]) -> tuple[Pattern, ...]:
    """A pattern of the table, in each of its distinct rotations and reflections."""
    moves: dict[tuple[str, ...], set[int]] = {}
    for symmetry in game.symmetries:
        image = [grid[cell] for cell in symmetry]
        allowed = tuple(entry.strip("[]") for entry in image)
        bracketed = {cell for cell, entry in enumerate(image) if entry.startswith("[")}
        moves.setdefault(allowed, set()).update(bracketed)
    return tuple(matching(game, dict(enumerate(image)), cells) for image, cells in moves.items())
