"""Problems to train on: positions that are even over depths, and that no ladder can hold."""

import logging
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from scenarios.classes import canonical_board, is_held_out, rounds
from scenarios.errors import InputError
from scenarios.game import MAX_CELLS, Game
from scenarios.ladder import is_in_pool
from scenarios.oracle import TableOracle, is_solvable
from scenarios.playouts import Position, batches, labelled
from scenarios.search import Label
from scenarios.solution import Codes, solve

logger = logging.getLogger(__name__)

DEPTHS = range(1, 9)
MAX_PROBLEMS = 100_000
_PATIENCE = 32  # batches of playouts without a new class, after which a depth has run out
_BLOCK = 256  # positions that are held in readiness, of each depth

Problem = tuple[str, Label]  # a board, and the truth about it


def problems(
    game: Game, count: int, depths: Iterable[int] = DEPTHS, seed: int = 0
) -> Iterator[Problem]:
    """One of each depth in turn, and one of a class at most. Fewer are the start of more.

    A depth that runs out leaves its turns to the others: `shortfall` words that.
    """
    if not 1 <= count <= MAX_PROBLEMS:
        raise InputError(f"Ask for 1 to {MAX_PROBLEMS:,} problems, not {count:,}.")
    depths = set(depths)
    if not depths or not depths <= set(range(1, MAX_CELLS + 1)):
        raise InputError(f"Give one or more depths, each a whole number from 1 to {MAX_CELLS}.")
    draw = _from_train if is_solvable(game) else _from_playouts
    return _with_progress(draw(game, sorted(depths), seed), count)


def shortfall(found: Iterable[int], count: int, depths: Iterable[int] = DEPTHS) -> str:
    """From the depths of the problems found, a sentence on those that ran out, or nothing."""
    counts, depths = Counter(found), sorted(set(depths))
    short = [
        f"{counts[depth]:,} of depth {depth}"
        for turn, depth in enumerate(depths)
        if counts[depth] < len(range(turn, count, len(depths)))
    ]
    total = f"{counts.total():,} of the {count:,} problems"
    return f"Some depths ran out. There are {total}, with {', '.join(short)}." if short else ""


def train_codes(game: Game) -> Codes:
    """The suite `train` of a solved game: what is neither in `test` nor in the pool of traps."""
    return solve(game).positions[~is_held_out(game) & ~is_in_pool(game)]


def _with_progress(stream: Iterator[Problem], count: int) -> Iterator[Problem]:
    for done, problem in enumerate(islice(stream, count), 1):
        if done % 100 == 0:
            logger.info(f"Drawing position {done:,} of {count:,}", extra={"progress": done / count})
        yield problem


def _from_train(game: Game, depths: list[int], seed: int) -> Iterator[Problem]:
    codes = rounds(train_codes(game), game, depths, MAX_PROBLEMS, seed)
    for start in range(0, len(codes), _BLOCK):
        yield from TableOracle(game).labels(codes[start : start + _BLOCK]).items()


def _from_playouts(game: Game, depths: list[int], seed: int) -> Iterator[Problem]:
    """All the depths share one supply. What a common depth has in excess is dropped."""
    supply = batches(game, f"problems {seed}", reserved=False)
    waiting = {depth: deque[Position](maxlen=_BLOCK) for depth in depths}

    def of_depth(depth: int) -> Iterator[Problem]:
        classes, fruitless = set(), 0
        while waiting[depth] or fruitless < _PATIENCE:
            if not waiting[depth]:
                fruitless += 1
                for position in labelled(next(supply), game):
                    waiting.get(position.label.depth, deque()).append(position)
                continue
            position = waiting[depth].popleft()
            if (its_class := canonical_board(position.board(game), game)) not in classes:
                classes.add(its_class)
                fruitless = 0
                yield position.board(game), position.label

    return (each for turn in zip_longest(*map(of_depth, depths)) for each in turn if each)
