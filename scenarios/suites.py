"""Suites: the sets of positions that a run can cover, and those that a learner learns from."""

import logging
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Self

import numpy as np

from scenarios.board import Board
from scenarios.classes import canonical_board, canonical_codes, is_held_out, shuffled
from scenarios.drawing import FILE, Drawing
from scenarios.errors import InputError
from scenarios.game import MAX_SOLVED_CELLS, STANDARD, Game
from scenarios.ladder import searched_ladder, solved_ladder
from scenarios.oracle import Ids, Oracle, TableOracle, Unsettled, is_solvable, label, oracle_for
from scenarios.playouts import cached
from scenarios.problems import DEPTHS, MAX_PROBLEMS, problems, shortfall, train_codes
from scenarios.search import BUDGET, Label
from scenarios.solution import Codes, solve

logger = logging.getLogger(__name__)

LADDER = "ladder:25"  # where the user names no suite, and the game is too large for `all`
MAX_SEARCHED = 10_000  # examples, where they come from playouts

_BLOCK = 4096  # boards decoded at a time, so that a suite of millions streams


@dataclass(frozen=True, eq=False)
class Suite:
    """Distinct positions of one game, held as four bytes each."""

    name: str
    oracle: Oracle
    ids: Ids
    is_sample: bool = False  # whether figures from it are estimates
    note: str = ""  # which positions were asked for and are not there
    drawing: Drawing = FILE

    @classmethod
    def named(cls, name: str, game: Game = STANDARD, seed: int = 0) -> Self:
        """One of `drawing.NAMES`. The seed draws those that have a count."""
        drawing = Drawing.parse(name)
        kind, count, _ = drawing
        if kind == "problems":
            return cls.problems(game, count, seed=seed)
        if is_solvable(game):
            ids, is_sample = _from_solution(drawing, game, seed)
            return cls(name, TableOracle(game), ids, is_sample, drawing=drawing)
        if kind != "ladder":
            raise InputError(
                f'Suite "{name}" needs every position of the game, and {game} has {game.size} '
                f"cells, past the {MAX_SOLVED_CELLS} that can be solved whole. Use --suite "
                f"{LADDER}, problems:N to train on, or --positions FILE."
            )
        labels, note = searched_ladder(game, count, seed)
        return replace(cls.listed(name, game, labels), is_sample=True, note=note, drawing=drawing)

    @classmethod
    def problems(
        cls, game: Game, count: int, depths: Collection[int] = DEPTHS, seed: int = 0
    ) -> Self:
        """The suite `problems:N`, or its like over other depths."""
        labels = dict(problems(game, count, depths, seed))
        note = shortfall((each.depth for each in labels.values()), count, depths)
        suite = cls.listed(f"problems:{count}", game, labels)
        return replace(suite, is_sample=True, note=note, drawing=Drawing("problems", count))

    @classmethod
    def of(cls, name: str, game: Game, boards: Iterable[Board], budget: int = BUDGET) -> Self:
        """The given boards in their order, each once. Its note tells of any that are unsettled."""
        distinct = list(dict.fromkeys(board.cells for board in boards))
        if is_solvable(game):
            oracle = TableOracle(game)
            return cls(name, oracle, oracle.ids(distinct))
        labels, note = _searched(distinct, game, budget)
        return replace(cls.listed(name, game, labels), note=note)

    @classmethod
    def listed(cls, name: str, game: Game, labels: dict[str, Label]) -> Self:
        """Boards whose labels are known, in their order."""
        oracle = oracle_for(game, labels)
        return cls(name, oracle, oracle.ids(list(labels)))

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

    def sample(self, count: int, seed: int) -> "Suite":
        """Up to `count` positions: from each ply in proportion, uniformly within the ply.

        A ladder gives its first ones, which stay the same when it grows.
        """
        if self.drawing.kind == "ladder":
            return replace(self, ids=self.ids[:count])
        ids, drawing = _by_ply(self.ids, self.oracle, count, seed), Drawing("sample", count)
        return Suite(f"sample:{count}", self.oracle, ids, count < len(self), drawing=drawing)


def training_suite(game: Game, count: int, seed: int, tested: Suite | None) -> Suite:
    """Decisive positions of `game`, in no class that is `tested` or that any ladder can hold.

    Fewer of them are the start of more.
    """
    draw = _from_train if is_solvable(game) else _from_playouts
    suite = draw(game, count, seed, tested if tested and tested.game == game else None)
    if len(suite) < count:
        remedy = "--suite test, which holds them apart" if is_solvable(game) else "another game"
        raise InputError(
            f"examples={count} is too many: game {game} has {len(suite):,} to learn from that "
            f"share no symmetry class with the run's positions. Ask for fewer, or use {remedy}."
        )
    return suite


def _from_train(game: Game, count: int, seed: int, tested: Suite | None) -> Suite:
    oracle, train = TableOracle(game), train_codes(game)
    ids = train[oracle.depths(train) > 0]
    if tested:
        ids = ids[~np.isin(oracle.classes(ids), oracle.classes(tested.ids))]
    return Suite("examples", oracle, shuffled(ids, seed)[:count])


def _from_playouts(game: Game, count: int, seed: int, tested: Suite | None) -> Suite:
    if count > MAX_SEARCHED:
        raise InputError(f"On a game of {game.size} cells, the limit is examples={MAX_SEARCHED}.")
    barred = set(tested.oracle.canonical_boards(tested.ids) if tested else ())
    stream = problems(game, min(count + len(barred), MAX_PROBLEMS), seed=seed)
    apart = (each for each in stream if canonical_board(each[0], game) not in barred)
    key = game, count, seed, sorted(barred)
    labels = cached("examples", key, lambda: dict(islice(apart, count)))
    return Suite.listed("examples", game, labels)


def _searched(boards: list[str], game: Game, budget: int) -> tuple[dict[str, Label], str]:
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
        return labels, ""
    named = ", ".join(f'"{cells}"' for cells in unsettled[:3])
    note = (
        f"{len(unsettled):,} of the {len(boards):,} boards could not be settled in {budget:,} "
        f"nodes, and no figure counts them: {named}{', and more' if unsettled[3:] else ''}."
    )
    if not labels:
        raise Unsettled(f"{note} --search-budget allows more nodes.")
    return labels, note


def _from_solution(drawing: Drawing, game: Game, seed: int) -> tuple[Codes, bool]:
    """The positions, and whether they stand for more."""
    kind, count, _ = drawing
    solution = solve(game)
    codes = solution.positions
    if drawing.least_depth:
        codes = codes[solution.depths[codes] >= drawing.least_depth]
    match kind:
        case "canonical":
            return codes[codes == canonical_codes(codes, game)], False
        case "train":
            return train_codes(game), False
        case "test":
            return codes[is_held_out(game)], True
        case "ladder":
            return solved_ladder(game, count, seed), True
        case "graded":
            drawn = _graded(game, count, seed)
            return drawn, len(drawn) < len(codes)
    if not count:
        return codes, False
    if count > len(codes):
        raise InputError(
            f'Suite "{kind}:{count}" is too large: there are {len(codes):,} to draw from.'
        )
    return _by_ply(codes, TableOracle(game), count, seed), count < len(codes)


def _by_ply(ids: Ids, oracle: Oracle, count: int, seed: int) -> Ids:
    plies, generator = oracle.plies(ids), Random(seed)
    drawn = [np.zeros(0, np.int32)]
    for ply, quota in enumerate(_quotas(np.bincount(plies).tolist(), min(count, len(ids)))):
        drawn.append(_draw(ids[plies == ply], quota, generator))
    return np.concatenate(drawn)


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
