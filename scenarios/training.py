"""The examples from which an engine may learn. Fewer of them are the start of more."""

from itertools import islice

import numpy as np

from scenarios.classes import canonical_board, shuffled
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.oracle import TableOracle, is_solvable
from scenarios.playouts import cached
from scenarios.problems import MAX_PROBLEMS, problems, train_codes
from scenarios.suites import Suite

MAX_SEARCHED = 10_000  # examples, where they come from playouts


def training_suite(game: Game, count: int, seed: int, tested: Suite | None) -> Suite:
    """Decisive positions of `game`, in no class that is `tested` or that any ladder can hold."""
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
