"""The examples that the harness gives to an engine that learns."""

from __future__ import annotations

import pickle
from dataclasses import replace
from hashlib import sha256

from engines.base import Example
from scenarios.game import Game, cells_of
from scenarios.suites import Suite
from scenarios.training import training_suite

NO_LEARNER = "--train-game names the game of the examples, so an engine needs examples=N."


class Training:
    """Draws examples of one game, apart from the positions that are tested."""

    def __init__(self, game: Game, tested: Suite) -> None:
        self._game, self._tested = game, tested
        self._drawn: dict[int, Suite] = {}  # the most so far, by seed: fewer are their start

    def pickled(self, count: int, seed: int) -> bytes:
        """The list that `fit` gets."""
        if not count:
            return pickle.dumps([])
        suite = self._suite(count, seed)
        moves, values = suite.oracle.optimal_moves(suite.ids), suite.oracle.values(suite.ids)
        solved = zip(suite, moves.tolist(), values.tolist(), strict=True)
        return pickle.dumps([Example(board, tuple(cells_of(m)), v) for board, m, v in solved])

    def digests(self, count: int, seeds: range) -> list[str]:
        """Of the first seed's examples, then of the first two seeds', and so on.

        Raises `InputError` if there are too few to draw from.
        """
        game, digests = self._game, []
        running = sha256(repr((game.rows, game.columns, game.lines, game.misere)).encode())
        for seed in seeds:
            running.update(self._suite(count, seed).digest.encode() if count else b"")
            digests.append(running.hexdigest())
        return digests

    def _suite(self, count: int, seed: int) -> Suite:
        if len(self._drawn.get(seed, ())) < count:
            self._drawn[seed] = training_suite(self._game, count, seed, self._tested)
        return replace(self._drawn[seed], ids=self._drawn[seed].ids[:count])
