"""Whole games between recorded policies, worked out exactly.

policy  a function that gives, for some positions, the chance of each move. What is left of 1 is the
        chance of a failed decision, which forfeits the game.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.analysis.scoring import ROUNDING, Shares, move_probabilities, uniform_over
from harness.storage.decisions import CHUNK
from scenarios.game import Game
from scenarios.solution import NO_POSITION, Codes, canonical, marked, places, solve, transform

Policy = Callable[[Codes], Shares]
Integer = TypeVar("Integer", np.int32, np.intp)

_UNREACHED = 127  # in place of a cell
_SAME_CHANCE = 1e-6  # the arithmetic of single precision differs by this much between orders


class Chances(NamedTuple):
    """How a game ends for one of its players."""

    win: float
    draw: float
    loss: float


class Defeat(NamedTuple):
    """A game that a player loses."""

    moves: list[int]  # from the empty board, x first
    is_forfeit: bool  # whether it ends in a failed decision, and not in a line


class _Step(NamedTuple):
    """The moves that a policy may make from some positions."""

    forfeits: Shares  # for each position
    origins: NDArray[np.intp]  # for each move from here on: which position it is made from
    cells: NDArray[np.intp]
    chances: Shares
    after: Codes


class RecordedPolicy:
    """An engine's answers under one seed, of which there is one for every position."""

    def __init__(self, decisions: pd.DataFrame, game: Game) -> None:
        self._game = game
        self._decisions = decisions
        self._rows = np.argsort(decisions["code"].to_numpy()).astype(np.int32)
        self._codes = decisions["code"].to_numpy()[self._rows]
        # A small game is played many times over, and a large one must not be held in memory.
        is_small = len(decisions) <= CHUNK
        self._table = move_probabilities(decisions, game) if is_small else None

    def __call__(self, codes: Codes) -> Shares:
        rows = self._rows[np.searchsorted(self._codes, codes)]
        if self._table is None:
            return move_probabilities(self._decisions.take(rows), self._game)
        return self._table[rows]


class GameGraph:
    """Every position of a game, and where each move leads."""

    def __init__(self, game: Game) -> None:
        self._game, self._solution = game, solve(game)
        ends = np.cumsum(self._solution.counts.sum(axis=1))
        self._layers = np.split(self._solution.positions, ends)  # by ply; the last is empty

    def random(self, codes: Codes) -> Shares:
        return uniform_over(marked(codes, self._game, "."), self._game)

    def perfect(self, codes: Codes) -> Shares:
        return uniform_over(self._solution.optimal_moves(codes), self._game)

    def chances(self, policy: Policy, side: str, opponent: Policy) -> Chances:
        """Push the probability of reaching each position forward from the empty board."""
        win = draw = loss = 0.0
        reach = np.ones(1)
        for ply, layer in enumerate(self._layers[:-1]):
            is_ours = "xo"[ply % 2] == side
            following = self._layers[ply + 1]
            arrivals = np.zeros(len(following))
            for rows in _in_chunks(np.flatnonzero(reach)):
                step = self._step(policy if is_ours else opponent, layer[rows], ply)
                flow = reach[rows][step.origins] * step.chances
                is_over, is_won = self._endings(step.after)
                won, forfeited = flow[is_won].sum(), float(reach[rows] @ step.forfeits)
                win += won if is_ours else forfeited
                loss += forfeited if is_ours else won
                draw += flow[is_over & ~is_won].sum()
                np.add.at(arrivals, following.searchsorted(step.after[~is_over]), flow[~is_over])
            reach = arrivals
        return Chances(win, draw, loss)

    def shortest_defeat(self, policy: Policy, side: str) -> Defeat | None:
        """A shortest game that the policy can lose, if its draws fall badly. None if it cannot."""
        # For each ply and position, the first cell whose move leads there.
        last_moves = [np.zeros(1, np.int8)]
        for ply, layer in enumerate(self._layers[:-1]):
            is_ours = "xo"[ply % 2] == side
            following = self._layers[ply + 1]
            last_moves.append(np.full(len(following), _UNREACHED, np.int8))
            for codes in _in_chunks(layer[last_moves[ply] != _UNREACHED]):
                step = self._step(policy if is_ours else self.random, codes, ply)
                if step.forfeits.any():
                    code = codes[step.forfeits.argmax()]
                    return Defeat(self._path(code, ply, last_moves), is_forfeit=True)
                is_over, is_won = self._endings(step.after)
                if not is_ours and is_won.any():
                    move = np.flatnonzero(is_won)[step.origins[is_won].argmin()]
                    moves = self._path(codes[step.origins[move]], ply, last_moves)
                    return Defeat([*moves, int(step.cells[move])], is_forfeit=False)
                reached = following.searchsorted(step.after[~is_over])
                np.minimum.at(last_moves[ply + 1], reached, step.cells[~is_over].astype(np.int8))
        return None

    def consistency(self, policy: Policy) -> float:
        """The share of positions that have a move, whose chances turn with the board.

        If that holds for one board under every symmetry, it holds for the whole of its class.
        """
        consistent = 0
        for codes in _in_chunks(self._classes):
            chances = policy(codes)
            agrees = chances.any(axis=1)
            unmoved = np.ones(len(codes), int)  # how many symmetries leave each board as it is
            for symmetry in self._game.symmetries[1:]:
                images = transform(codes, self._game, symmetry)
                difference = np.abs(policy(images) - chances[:, symmetry])
                agrees &= difference.max(axis=1) <= _SAME_CHANCE
                unmoved += images == codes
            consistent += int((len(self._game.symmetries) // unmoved[agrees]).sum())
        return consistent / len(self._solution.positions)

    @cached_property
    def _classes(self) -> Codes:
        chunks = _in_chunks(self._solution.positions)
        return np.concatenate([codes[codes == canonical(codes, self._game)] for codes in chunks])

    def _step(self, policy: Policy, codes: Codes, ply: int) -> _Step:
        chances = policy(codes)
        forfeits = 1 - chances.sum(axis=1)
        # Cell by cell, so that the boards come out in rising runs, which are quick to look up.
        cells, origins = np.nonzero(chances.T)
        after = codes[origins] + (1 + ply % 2) * places(self._game)[cells]
        forfeits[forfeits < ROUNDING] = 0
        return _Step(forfeits, origins, cells, chances[origins, cells], after)

    def _endings(self, after: Codes) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Whether each move has ended the game, and whether it has won it."""
        is_over = self._solution.depths[after] == NO_POSITION
        return is_over, is_over & (self._solution.values[after] == -1)

    def _path(self, code: np.int32, ply: int, last_moves: list[NDArray[np.int8]]) -> list[int]:
        moves = []
        for earlier in reversed(range(ply)):
            cell = int(last_moves[earlier + 1][self._layers[earlier + 1].searchsorted(code)])
            moves.append(cell)
            code -= (1 + earlier % 2) * places(self._game)[cell]
        return moves[::-1]


def recorded_policies(decisions: pd.DataFrame, game: Game) -> dict[int, Policy]:
    """An engine's policy under each seed, given one answer to every position under each."""
    seeds = decisions["seed"].unique().tolist()
    if len(seeds) == 1:  # with no copy of what may be millions of rows
        return {seeds[0]: RecordedPolicy(decisions, game)}
    return {seed: RecordedPolicy(decisions[decisions["seed"] == seed], game) for seed in seeds}


def _in_chunks(numbers: NDArray[Integer]) -> Iterator[NDArray[Integer]]:
    return (numbers[start : start + CHUNK] for start in range(0, len(numbers), CHUNK))
