"""Whole games between recorded policies, worked out exactly.

policy  a function that gives, for some positions, the chance of each move. What is left of 1 is the
        chance of a failed decision, which forfeits the game.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from harness.analysis.scoring import ROUNDING, Shares, move_probabilities, uniform_over
from harness.storage.decisions import CHUNK
from scenarios.oracle import Ids, Oracle

Policy = Callable[[Ids], Shares]
Indices = NDArray[np.intp]

_WIN, _DRAW, _LOSS = range(3)  # as in `Chances`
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
        return uniform_over(self._oracle.legal(ids), self._game)

    def perfect(self, ids: Ids) -> Shares:
        return uniform_over(self._oracle.optimal_moves(ids), self._game)

    def chances(self, policy: Policy, side: str, opponents: Sequence[Policy]) -> list[Chances]:
        """Against each opponent, by pushing the chance of reaching each position forward."""
        games = len(opponents)
        flow, endings = np.ones((1, games)), np.zeros((len(Chances._fields), games))
        for ply, layer in enumerate(self._layers[:-1]):
            is_ours = "xo"[ply % 2] == side
            following = self._layers[ply + 1]
            arrivals = np.zeros((len(following) + len(endings), games))  # the endings come last
            for rows in _in_chunks(np.flatnonzero(flow.any(axis=1))):
                # By game, position and cell; our own policy is the same in every game.
                chances = np.array(
                    [mover(layer[rows]) for mover in ([policy] if is_ours else opponents)]
                )
                forfeited = (flow[rows] * _forfeits(chances).T).sum(axis=0)
                endings[_LOSS if is_ours else _WIN] += forfeited
                origins, cells, after = self._moves(chances.any(axis=0), layer[rows], ply)
                is_over, result = self._endings(after, is_ours)
                targets = np.where(
                    is_over,
                    len(following) + _DRAW - result.astype(int),
                    following.searchsorted(after),
                )
                moved = flow[rows[origins]] * chances[:, origins, cells].T
                np.add.at(
                    arrivals.ravel(),
                    np.add.outer(games * targets, range(games)).ravel(),
                    moved.ravel(),
                )
            flow, ended = np.split(arrivals, [len(following)])
            endings += ended
        return [Chances(*each) for each in endings.T.tolist()]

    def shortest_defeat(self, policy: Policy, side: str) -> Defeat | None:
        """A shortest game that the policy can lose, if its draws fall badly. None if it cannot."""
        # For each ply and position, the first cell whose move leads there.
        last_moves = [np.zeros(1, np.int8)]
        for ply, layer in enumerate(self._layers[:-1]):
            is_ours = "xo"[ply % 2] == side
            following = self._layers[ply + 1]
            last_moves.append(np.full(len(following), _UNREACHED, np.int8))
            for ids in _in_chunks(layer[last_moves[ply] != _UNREACHED]):
                chances = (policy if is_ours else self.random)(ids)
                if (forfeits := _forfeits(chances)).any():
                    position = ids[forfeits.argmax()]
                    return Defeat(self._path(position, ply, last_moves), is_forfeit=True)
                origins, cells, after = self._moves(chances > 0, ids, ply)
                is_over, result = self._endings(after, is_ours)
                if (is_lost := result == -1).any():
                    move = np.flatnonzero(is_lost)[origins[is_lost].argmin()]
                    moves = self._path(ids[origins[move]], ply, last_moves)
                    return Defeat([*moves, int(cells[move])], is_forfeit=False)
                reached = following.searchsorted(after[~is_over])
                np.minimum.at(last_moves[ply + 1], reached, cells[~is_over].astype(np.int8))
        return None

    def consistency(self, policy: Policy) -> float:
        """The share of positions that have a move, whose chances turn with the board.

        If that holds for one board under every symmetry, it holds for all of its images.
        """
        consistent = 0
        for ids in _in_chunks(self._least_images):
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
    def _least_images(self) -> Ids:
        """One position for each set of rotations and reflections. A class may hold several sets."""
        least = []
        for ids in _in_chunks(self._solution.positions):
            images = [self._solution.transformed(ids, each) for each in self._game.symmetries]
            least.append(ids[ids == np.min(images, axis=0)])
        return np.concatenate(least)

    def _moves(self, is_played: ArrayLike, ids: Ids, ply: int) -> tuple[Indices, Indices, Ids]:
        """From flags by position and cell, each move's position, its cell and where it leads."""
        # Cell by cell, so that the boards come out in rising runs, which are quick to look up.
        cells, origins = np.nonzero(np.transpose(is_played))
        return origins, cells, self._solution.after(ids[origins], ply, cells)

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


def _forfeits(chances: Shares) -> Shares:
    """What the chances of the moves leave of 1."""
    rest = 1 - chances @ np.ones(chances.shape[-1])
    return np.where(rest < ROUNDING, 0.0, rest)


def _in_chunks(numbers: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (numbers[start : start + CHUNK] for start in range(0, len(numbers), CHUNK))
