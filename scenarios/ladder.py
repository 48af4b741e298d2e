"""Ladders: positions of each depth, of which those past depth 3 are traps for a guesser.

A ladder lists first what `ladder:1` holds, then what `ladder:2` adds, and so on. So under one seed
a shorter ladder is the start of a longer one, and a run can grow. Each depth has its own guesser,
so what it finds does not depend on when the other depths are full.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from scenarios.classes import canonical_board, canonical_codes, is_held_out, rounds, shuffled
from scenarios.drawing import DEEP
from scenarios.errors import InputError
from scenarios.game import Game, cells_of
from scenarios.guesser import WARM_UP, Guesser
from scenarios.oracle import TableOracle, is_solvable
from scenarios.playouts import BATCH, BUDGET, Batch, Position, batches, cached, labelled, searcher
from scenarios.search import Label
from scenarios.solution import Codes, solve
from scenarios.tactics import completing_cells, forking_cells

logger = logging.getLogger(__name__)

MAX_RUNGS = 1000  # where a ladder comes from playouts
_SIFTED_PER_BATCH = 4  # further batches, which are sifted for the scarce traps of depth 4
_LEAST_POOL, _MOST_POOL = 5, 200  # traps of one depth, in a solved game
_BLOCK = 256  # positions of a solved game that the guesser is shown at a time
_FORK_STOPPED = DEEP + 1  # the depth of a position on which a fork must be stopped


def solved_ladder(game: Game, count: int, seed: int) -> Codes:
    """Drawn from `test` up to depth 3, and from the pool beyond. A depth may have fewer."""
    solution = solve(game)
    is_shallow = solution.depths[solution.positions] <= DEEP
    codes = solution.positions[np.where(is_shallow, is_held_out(game), is_in_pool(game))]
    return rounds(codes, game, range(1, game.size + 1), count, seed)


def is_in_pool(game: Game) -> NDArray[np.bool_]:
    """For each position of a solved game, whether its class is one of the game's fixed traps."""
    return np.isin(canonical_codes(solve(game).positions, game), _pool(game))


def searched_ladder(game: Game, count: int, seed: int) -> tuple[dict[str, Label], str]:
    """The positions in their order, and a sentence on the depths that gave too few."""
    if count > MAX_RUNGS:
        raise InputError(f"On a game of {game.size} cells, the limit is ladder:{MAX_RUNGS}.")
    labels = cached("ladder", (game, count, seed), lambda: _from_playouts(game, count, seed))
    counts = Counter(label.depth for label in labels.values())
    short = [f"{counts[each]} of depth {each}" for each in _depths(game) if counts[each] < count]
    effort = (count + WARM_UP) * _batches_per_rung(game) * BATCH
    note = f"ladder:{count} has too few positions: {effort:,} playouts gave {', '.join(short)}."
    return labels, note if short else ""


def _depths(game: Game) -> range:
    """Under gravity there are few moves to choose from, so engines see further."""
    return range(1, (13 if game.gravity else 9) + 1)


def _batches_per_rung(game: Game) -> int:
    """The effort is a count for each rung, since a limit on the whole would break the nesting."""
    return 8 if game.gravity else 4


@cache
def _pool(game: Game) -> Codes:
    """The classes that trap a guesser, up to the first depth that has too few of them."""
    oracle, pool = TableOracle(game), list[str]()
    positions = oracle.whole.positions
    depths = oracle.depths(positions)
    for depth in range(DEEP + 1, int(depths.max()) + 1):
        classes = shuffled(np.unique(oracle.classes(positions[depths == depth])))
        traps = list(islice(_solved_traps(classes, oracle), _MOST_POOL))
        if len(traps) < _LEAST_POOL:
            break
        pool += [trap.board(game) for trap in traps]
    return oracle.ids(pool)


def _solved_traps(codes: Codes, oracle: TableOracle) -> Iterator[Position]:
    guesser = Guesser(oracle.game)
    for block in np.split(codes, range(_BLOCK, len(codes), _BLOCK)):
        own, other = oracle.sides(block)
        positions = map(Position, own.tolist(), other.tolist(), oracle.labels(block).values())
        yield from _traps(positions, guesser, oracle.game)


def _from_playouts(game: Game, count: int, seed: int) -> dict[str, Label]:
    guessers = {depth: Guesser(game) for depth in _depths(game)}
    # By depth and class, each position with its rung.
    found: dict[int, dict[str, tuple[int, Position]]] = {depth: {} for depth in guessers}
    supply, to_sift = (batches(game, f"{use} {seed}", reserved=True) for use in ("ladder", "sift"))
    # Without gravity a guesser learns to stop nearly every fork, so those traps are sifted for.
    sifted = set() if game.gravity else {_FORK_STOPPED}
    effort = (count + WARM_UP) * _batches_per_rung(game)
    for step in range(effort):
        short = {depth for depth in found if len(found[depth]) < count}
        if not short:
            break
        positions = list(labelled(next(supply), game)) if short - sifted else []
        for depth in short:
            guesser, by_class = guessers[depth], found[depth]
            if depth in sifted:
                more = islice(to_sift, _SIFTED_PER_BATCH)
                peers = [each for batch in more for each in _forks_missed(batch, guesser, game)]
            else:
                peers = [each for each in positions if each.label.depth == depth]
            for each in _traps(peers, guesser, game) if depth > DEEP else peers:
                rung = max(len(by_class), step // _batches_per_rung(game) - WARM_UP)
                if rung < count:
                    by_class.setdefault(canonical_board(each.board(game), game), (rung, each))
        sizes = list(map(len, found.values()))
        progress = f"Drawing ladder:{count}: {sum(sizes):,} of {count * len(sizes):,} positions"
        logger.info(progress, extra={"progress": max(min(sizes) / count, (step + 1) / effort)})
    placed = (each for by_class in found.values() for each in by_class.values())
    return {each.board(game): each.label for _, each in sorted(placed, key=itemgetter(0))}


def _traps(positions: Iterable[Position], guesser: Guesser, game: Game) -> Iterator[Position]:
    """Those that defeat both the guesser and a search that is one ply too short."""
    hard = [position for position in positions if _defeats_shorter_search(position, game)]
    masks = np.array([(each.own, each.other, each.optimal) for each in hard], np.uint64)
    return (hard[place] for place in guesser.traps(*masks.reshape(-1, 3).T))


def _defeats_shorter_search(position: Position, game: Game) -> bool:
    """Whether such a search has a skill of ¼ at most, by ruling out the moves that lose sooner."""
    own, other, (depth, _, _) = position
    good, wrong = position.optimal.bit_count(), cells_of(game.legal(own | other) ^ position.optimal)
    if is_solvable(game):
        scores, free = solve(game).move_scores(own, other), game.size - (own | other).bit_count()
        ruled_out = sum(scores[cell] < depth - 1 - free for cell in wrong)
    else:
        search, plies = searcher(game), (depth - 1) // 2 * 2
        ruled_out = sum(search.loses_within(own, other, cell, plies, BUDGET) for cell in wrong)
    candidates = good + len(wrong) - ruled_out
    return 4 * good * ruled_out <= len(wrong) * candidates


def _forks_missed(batch: Batch, guesser: Guesser, game: Game) -> Iterator[Position]:
    """Positions of depth 4, one of a playout at most, labelled only if the guesser's moves lose."""
    owns, others, _ = batch
    is_quiet = completing_cells(owns, others, game) | completing_cells(others, owns, game) == 0
    batch = batch.where(is_quiet & (forking_cells(others, owns, game) != 0))
    columns = np.array([*batch, *guesser.guesses(batch.own, batch.other)], np.uint64)
    search, finished = searcher(game), None
    for own, other, playout, *guesses in columns.T.tolist():
        cells = {guess.bit_length() - 1 for guess in guesses}
        losses = (search.loses_within(own, other, cell, _FORK_STOPPED, BUDGET) for cell in cells)
        if playout == finished or not all(losses):
            continue
        if (label := search.label(own, other, BUDGET)) is None:
            finished = playout
        elif label.depth == _FORK_STOPPED:
            finished = playout
            yield Position(own, other, label)
