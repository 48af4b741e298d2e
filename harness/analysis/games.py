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
from scenarios.oracle import Ids, Oracle

Policy = Callable[[Ids], Shares]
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
    after: Ids


class RecordedPolicy:
    """An engine's answers under one seed, of which there is one for every position."""

    def __init__(self, decisions: pd.DataFrame, oracle: Oracle) -> None:
        self._oracle = oracle
        self._decisions = decisions
        self._rows = np.argsort(decisions["id"].to_numpy()).astype(np.int32)
        self._ids = decisions["id"].to_numpy()[self._rows]
        # A small game is played many times over, and a large one must not be held in memory.
        is_small = len(decisions) <= CHUNK
        self._table = move_probabilities(decisions, oracle) if is_small else None

    def __call__(self, ids: Ids) -> Shares:
        rows = self._rows[np.searchsorted(self._ids, ids)]
        if self._table is None:
            return move_probabilities(self._decisions.take(rows), self._oracle)
        return self._table[rows]


class GameGraph:
    """Every position of a game, and where each move leads."""

    def __init__(self, oracle: Oracle) -> None:
        assert oracle.whole
        self._oracle, self._game, self._solution = oracle, oracle.game, oracle.whole
        ends = np.cumsum(self._solution.counts.sum(axis=1))
        self._layers = np.split(self._solution.positions, ends)  # by ply; the last is empty

    def random(self, ids: Ids) -> Shares:
        return uniform_over(self._oracle.free(ids), self._game)

    def perfect(self, ids: Ids) -> Shares:
        return uniform_over(self._oracle.optimal_moves(ids), self._game)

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
                is_over, result = self._endings(step.after, is_ours)
                forfeited = float(reach[rows] @ step.forfeits)
                win += flow[result == 1].sum() + (0 if is_ours else forfeited)
                loss += flow[result == -1].sum() + (forfeited if is_ours else 0)
                draw += flow[is_over & (result == 0)].sum()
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
            for ids in _in_chunks(layer[last_moves[ply] != _UNREACHED]):
                step = self._step(policy if is_ours else self.random, ids, ply)
                if step.forfeits.any():
                    position = ids[step.forfeits.argmax()]
                    return Defeat(self._path(position, ply, last_moves), is_forfeit=True)
                is_over, result = self._endings(step.after, is_ours)
                if (is_lost := result == -1).any():
                    move = np.flatnonzero(is_lost)[step.origins[is_lost].argmin()]
                    moves = self._path(ids[step.origins[move]], ply, last_moves)
                    return Defeat([*moves, int(step.cells[move])], is_forfeit=False)
                reached = following.searchsorted(step.after[~is_over])
                np.minimum.at(last_moves[ply + 1], reached, step.cells[~is_over].astype(np.int8))
        return None

    def consistency(self, policy: Policy) -> float:
        """The share of positions that have a move, whose chances turn with the board.

        If that holds for one board under every symmetry, it holds for the whole of its class.
        """
        consistent = 0
        for ids in _in_chunks(self._classes):
            chances = policy(ids)
            agrees = chances.any(axis=1)
            unmoved = np.ones(len(ids), int)  # how many symmetries leave each board as it is
            for symmetry in self._game.symmetries[1:]:
                images = self._solution.transformed(ids, symmetry)
                difference = np.abs(policy(images) - chances[:, symmetry])
                agrees &= difference.max(axis=1) <= _SAME_CHANCE
                unmoved += images == ids
            consistent += int((len(self._game.symmetries) // unmoved[agrees]).sum())
        return consistent / len(self._solution.positions)

    @cached_property
    def _classes(self) -> Ids:
        chunks = _in_chunks(self._solution.positions)
        return np.concatenate([ids[ids == self._oracle.classes(ids)] for ids in chunks])

    def _step(self, policy: Policy, ids: Ids, ply: int) -> _Step:
        chances = policy(ids)
        forfeits = 1 - chances.sum(axis=1)
        # Cell by cell, so that the boards come out in rising runs, which are quick to look up.
        cells, origins = np.nonzero(chances.T)
        after = self._solution.after(ids[origins], ply, cells)
        forfeits[forfeits < ROUNDING] = 0
        return _Step(forfeits, origins, cells, chances[origins, cells], after)

    def _endings(self, after: Ids, is_ours: bool) -> tuple[NDArray[np.bool_], NDArray[np.int8]]:
        """Whether each move has ended the game, and if so how for us: 1, 0 or −1."""
        is_over = self._solution.is_over(after)
        for_next_mover = self._oracle.values(after) * is_over
        return is_over, -for_next_mover if is_ours else for_next_mover

    def _path(self, position: np.int32, ply: int, last_moves: list[NDArray[np.int8]]) -> list[int]:
        moves = []
        for earlier in reversed(range(ply)):
            cell = int(last_moves[earlier + 1][self._layers[earlier + 1].searchsorted(position)])
            moves.append(cell)
            position = self._solution.before(position, earlier, cell)
        return moves[::-1]


def recorded_policies(decisions: pd.DataFrame, oracle: Oracle) -> dict[int, Policy]:
    """An engine's policy under each seed, given one answer to every position under each."""
    seeds = decisions["seed"].unique().tolist()
    if len(seeds) == 1:  # with no copy of what may be millions of rows
        return {seeds[0]: RecordedPolicy(decisions, oracle)}
    return {seed: RecordedPolicy(decisions[decisions["seed"] == seed], oracle) for seed in seeds}


def _in_chunks(numbers: NDArray[Integer]) -> Iterator[NDArray[Integer]]:
    return (numbers[start : start + CHUNK] for start in range(0, len(numbers), CHUNK))
