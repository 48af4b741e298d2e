"""The examples from which an engine may learn. Fewer of them are the start of more."""

from contextlib import closing
from itertools import islice

import numpy as np

from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.oracle import ListOracle, canonical_board, is_solvable
from scenarios.playouts import playouts
from scenarios.search import Label
from scenarios.shuffling import shuffled
from scenarios.suites import Suite

MAX_SEARCHED = 10_000  # examples, where they come from playouts
_SPARE_PLAYOUTS = 100  # beyond one for each example


def training_suite(game: Game, count: int, seed: int, tested: Suite) -> Suite:
    """Decisive positions of `game`, none of them in a symmetry class that is `tested`."""
    draw = _from_train if is_solvable(game) else _from_playouts
    suite = draw(game, count, seed, tested if tested.game == game else None)
    if len(suite) < count:
        remedy = "--suite test, which holds them apart" if is_solvable(game) else "another game"
        raise InputError(
            f"examples={count} is too many: game {game} has {len(suite):,} to learn from that "
            f"share no symmetry class with the run's positions. Ask for fewer, or use {remedy}."
        )
    return suite


def _from_train(game: Game, count: int, seed: int, tested: Suite | None) -> Suite:
    train = Suite.named("train", game)
    oracle, ids = train.oracle, train.ids[train.oracle.depths(train.ids) > 0]
    if tested:
        ids = ids[~np.isin(oracle.classes(ids), oracle.classes(tested.ids))]
    return Suite("examples", oracle, shuffled(ids, seed)[:count])


def _from_playouts(game: Game, count: int, seed: int, tested: Suite | None) -> Suite:
    if count > MAX_SEARCHED:
        raise InputError(f"On a game of {game.size} cells, the limit is examples={MAX_SEARCHED}.")
    barred = set(tested.oracle.canonical_boards(tested.ids) if tested else ())
    found: dict[str, Label] = {}
    with closing(playouts(game, seed, only_traps=False)) as games:
        for labels in islice(games, count + _SPARE_PLAYOUTS):
            found |= {b: labels[b] for b in labels if canonical_board(b, game) not in barred}
            if len(found) >= count:
                break
    return Suite.listed("examples", ListOracle(game, dict(islice(found.items(), count))))
