"""Suites: the sets of positions that a run can cover."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from scenarios.board import Board
from scenarios.classes import canonical_codes
from scenarios.drawing import DEEP, FILE, Drawing
from scenarios.errors import InputError
from scenarios.game import MAX_SOLVED_CELLS, STANDARD, Game
from scenarios.ladder import searched_ladder, solved_ladder
from scenarios.oracle import Ids, ListOracle, Oracle, TableOracle, Unsettled, is_solvable, label
from scenarios.search import BUDGET
from scenarios.shuffling import shuffled
from scenarios.solution import Codes, solve

logger = logging.getLogger(__name__)

# Of the positions that each kind of sample draws from.
LEAST_DEPTH = {"sample": 0, "decisive": 1, "deep": DEEP, "graded": 1, "ladder": 1}
LADDER = "ladder:25"  # where the user names no suite, and the game is too large for `all`

_BLOCK = 4096  # boards decoded at a time, so that a suite of millions streams


@dataclass(frozen=True, eq=False)
class Suite:
    """Distinct positions of one game, held as four bytes each."""

    name: str
    oracle: Oracle
    ids: Ids
    is_sample: bool = False  # whether figures from it are estimates
    is_file: bool = False  # whether the positions are the user's own
    note: str = ""  # which positions were asked for and are not there
    drawing: Drawing = FILE

    @classmethod
    def named(cls, name: str, game: Game = STANDARD, seed: int = 0) -> Suite:
        """One of `drawing.NAMES`. The seed draws those that have a count."""
        drawing = Drawing.parse(name)
        return replace(cls._drawn(name, drawing, game, seed), drawing=drawing)

    @classmethod
    def _drawn(cls, name: str, drawing: Drawing, game: Game, seed: int) -> Suite:
        kind, count, _ = drawing
        if not is_solvable(game):
            if kind != "ladder":
                raise InputError(
                    f'Suite "{name}" needs every position of the game, and {game} has {game.size} '
                    f"cells, past the {MAX_SOLVED_CELLS} that can be solved whole. Use --suite "
                    f"{LADDER}, or --positions FILE."
                )
            found, note = searched_ladder(game, count, seed)
            return replace(cls.listed(name, found), is_sample=True, note=note)
        oracle = TableOracle(game)
        if not count:
            return cls(name, oracle, _whole_suite(name, game), is_sample=name == "test")
        if kind == "ladder":
            return cls(name, oracle, solved_ladder(oracle, count, seed), is_sample=True)
        if kind == "graded":
            codes = _graded(game, count, seed)
            available = solve(game).counts[:, 1:].sum()
            return cls(name, oracle, codes, is_sample=bool(len(codes) < available))
        whole = cls.named("all" if kind == "sample" else kind, game)
        if count > len(whole):
            raise InputError(f'Suite "{name}" is too large: there are {len(whole):,} to draw from.')
        return cls(name, oracle, whole.sample(count, seed).ids, is_sample=count < len(whole))

    @classmethod
    def of(cls, name: str, game: Game, boards: Iterable[Board], budget: int = BUDGET) -> Suite:
        """The given boards in their order, each once. Its note tells of any that are unsettled."""
        distinct = list(dict.fromkeys(board.cells for board in boards))
        if is_solvable(game):
            oracle = TableOracle(game)
            return cls(name, oracle, oracle.ids(distinct), is_file=True)
        found, note = _searched(distinct, game, budget)
        return replace(cls.listed(name, found), is_file=True, note=note)

    @classmethod
    def listed(cls, name: str, oracle: ListOracle) -> Suite:
        """All the positions that an oracle has been given."""
        return cls(name, oracle, np.arange(oracle.count, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Board]:
        for block in self.blocks():
            yield from (Board(cells, self.game) for cells in self.oracle.boards(block))

    def blocks(self) -> Iterator[Ids]:
        return (self.ids[start : start + _BLOCK] for start in range(0, len(self), _BLOCK))

    @property
    def game(self) -> Game:
        return self.oracle.game

    @property
    def digest(self) -> str:
        """Identifies the positions and their order."""
        return self.oracle.digest(self.ids)

    @property
    def is_ladder(self) -> bool:
        return self.drawing.kind == "ladder"

    def sample(self, count: int, seed: int) -> Suite:
        """Up to `count` positions: from each ply in proportion, uniformly within the ply.

        A ladder gives its first ones, which stay the same when it grows.
        """
        if self.is_ladder:
            return replace(self, ids=self.ids[:count])
        plies = self.oracle.plies(self.ids)
        sizes = np.bincount(plies).tolist()
        generator = Random(seed)
        drawn = [np.zeros(0, np.int32)]
        for ply, quota in enumerate(_quotas(sizes, min(count, len(self)))):
            drawn.append(_draw(self.ids[plies == ply], quota, generator))
        return Suite(f"sample:{count}", self.oracle, np.concatenate(drawn), count < len(self))


def parse_sample(name: str) -> tuple[str, int]:
    """The kind and the count of a suite such as `deep:100`."""
    return Drawing.parse(name)[:2]


def _searched(boards: list[str], game: Game, budget: int) -> tuple[ListOracle, str]:
    """Those that the budget settles, and a sentence on the others."""
    labels, unsettled = {}, []
    for done, cells in enumerate(boards, 1):
        try:
            labels[cells] = label(Board(cells, game), budget)
        except Unsettled as error:
            logger.warning("%s", error)
            unsettled.append(cells)
        if done % 10 == 0:
            progress = f"Searching board {done:,} of {len(boards):,}"
            logger.info(progress, extra={"progress": done / len(boards)})
    if not unsettled:
        return ListOracle(game, labels), ""
    named = ", ".join(f'"{cells}"' for cells in unsettled[:3])
    note = (
        f"{len(unsettled):,} of the {len(boards):,} boards could not be settled in {budget:,} "
        f"nodes, and no figure counts them: {named}{', and more' if unsettled[3:] else ''}."
    )
    if not labels:
        raise Unsettled(f"{note} --search-budget allows more nodes.")
    return ListOracle(game, labels), note


def _whole_suite(name: str, game: Game) -> Codes:
    solution = solve(game)
    codes = solution.positions
    if name == "all":
        return codes
    if name in LEAST_DEPTH:
        return codes[solution.depths[codes] >= LEAST_DEPTH[name]]
    classes = canonical_codes(codes, game)
    if name == "canonical":
        return np.extract(codes == classes, codes)
    is_held_out = np.isin(classes, _test_classes(codes[codes == classes], game), kind="table")
    return codes[is_held_out] if name == "test" else codes[~is_held_out]


def _test_classes(classes: Codes, game: Game) -> Codes:
    """A fifth of the classes of each depth, and at least one where there are two.

    Published figures rest on this split, so it must never change.
    """
    classes = shuffled(classes)
    depths = solve(game).depths[classes]
    held_out = []
    for depth in np.unique(depths):
        peers = classes[depths == depth]
        count = max(1, round(len(peers) / 5)) if len(peers) > 1 else 0
        held_out.append(peers[:count])
    return np.concatenate(held_out)


def _graded(game: Game, count: int, seed: int) -> Codes:
    """`count` positions of each depth from 1 up, drawn uniformly, or all where there are fewer."""
    solution, generator = solve(game), Random(seed)
    depths = solution.depths[solution.positions]
    drawn = [np.zeros(0, np.int32)]
    for depth in range(1, int(depths.max()) + 1):
        peers = solution.positions[depths == depth]
        drawn.append(_draw(peers, min(count, len(peers)), generator))
    return np.concatenate(drawn)


def _draw(codes: Codes, count: int, generator: Random) -> Codes:
    """A uniform sample, in the given order, by Floyd's algorithm."""
    picks: set[int] = set()
    for top in range(len(codes) - count, len(codes)):
        # Python promises the same sequence in every version for `random()` alone.
        pick = int(generator.random() * (top + 1))
        picks.add(top if pick in picks else pick)
    return codes[sorted(picks)]


def _quotas(sizes: list[int], count: int) -> list[int]:
    """Share `count` among the plies by size, with one from each ply if there is room."""
    total = sum(sizes)
    plies = [ply for ply, size in enumerate(sizes) if size]
    least = 1 if count >= len(plies) else 0
    quotas = [max(least, size * count // total) if size else 0 for size in sizes]

    def shortfall(ply: int) -> int:
        return sizes[ply] * count - quotas[ply] * total

    while sum(quotas) < count:
        quotas[max(plies, key=shortfall)] += 1
    while sum(quotas) > count:
        quotas[min((ply for ply in plies if quotas[ply] > least), key=shortfall)] -= 1
    return quotas
