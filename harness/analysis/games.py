"""Whole games between recorded policies, worked out exactly.

policy  for each position of the game, in the solution's order, the mask of the moves that a player
        picks from at random. An empty mask is a failed decision, which forfeits the game.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scenarios.board import Game
from scenarios.solution import Codes, Masks, marked, places, solve, transform

Policy = Masks


class Chances(NamedTuple):
    win: float
    draw: float
    loss: float


class Defeat(NamedTuple):
    moves: list[int]  # from the empty board, x first
    is_forfeit: bool  # whether it ends in a failed decision, and not in a line


class GameGraph:
    """Every position of a game, and where each move leads."""

    def __init__(self, game: Game) -> None:
        solution = solve(game)
        self.game, self._codes = game, solution.positions
        self._sorted = np.argsort(self._codes)
        self.random: Policy = marked(self._codes, game, ".")
        self.perfect: Policy = solution.optimal_moves(self._codes)
        starts = np.searchsorted(solution.plies, np.arange(solution.plies[-1] + 2))
        self._plies = [slice(start, end) for start, end in pairwise(starts)]
        # After the positions come two ends: the mover has won, and the board is full.
        self._won, self._drawn = len(self._codes), len(self._codes) + 1
        self._next = np.empty((len(self._codes), game.size), np.int32)
        for cell, place in enumerate(places(game)):
            is_free = self.random >> cell & 1
            after = self._codes + is_free * (1 + solution.plies % 2) * place
            index = self._index(after)
            end = np.where(solution.values[after] == -1, self._won, self._drawn)
            self._next[:, cell] = np.where(self._codes[index] == after, index, end)

    def policies(self, decisions: pd.DataFrame) -> dict[int, Policy]:
        """An engine's policy under each seed for which it has answered every position."""
        policies = {}
        for _, rows in decisions.groupby("seed"):
            if len(rows) == rows["code"].nunique() == len(self._codes):
                policy = np.empty(len(rows), np.int32)
                policy[self._index(rows["code"].to_numpy())] = rows["mask"]
                policies[int(rows["seed"].iloc[0])] = policy
        return policies

    def chances(self, policy: Policy, side: str, opponent: Policy) -> Chances:
        """Push the probability of reaching each position forward from the empty board."""
        reach = np.zeros(self._drawn + 1)
        reach[0] = 1.0
        wins = {"x": 0.0, "o": 0.0}
        for ply, layer in enumerate(self._plies):
            mover, other = "xo"[ply % 2], "ox"[ply % 2]
            picks = self._picks((policy if mover == side else opponent)[layer])
            choices = picks.sum(axis=1)
            wins[other] += reach[layer][choices == 0].sum()
            flow = np.repeat(reach[layer] / np.maximum(choices, 1), choices)
            arrivals = np.bincount(self._next[layer][picks], flow, minlength=len(reach))
            wins[mover] += arrivals[self._won]
            reach += arrivals
        return Chances(wins[side], reach[self._drawn], wins["o" if side == "x" else "x"])

    def shortest_defeat(self, policy: Policy, side: str) -> Defeat | None:
        """A shortest game that the policy can lose, if its ties fall badly. None if it cannot."""
        came_from = np.zeros((self._drawn + 1, 2), np.int32)  # a position, and the move from it
        here: NDArray[np.int32] = np.zeros(1, np.int32)
        for ply in range(len(self._plies)):
            is_ours = "xo"[ply % 2] == side
            masks = (policy if is_ours else self.random)[here]
            if not masks.all():
                return Defeat(self._path(came_from, int(here[masks.argmin()])), is_forfeit=True)
            rows, cells = np.nonzero(self._picks(masks))
            reached, first = np.unique(self._next[here[rows], cells], return_index=True)
            came_from[reached] = np.column_stack([here[rows[first]], cells[first]])
            if not is_ours and self._won in reached:
                return Defeat(self._path(came_from, self._won), is_forfeit=False)
            here = reached[reached < self._won]
        return None

    def consistency(self, policy: Policy) -> float:
        """The share of positions whose candidates turn with the board under every symmetry."""
        agrees = np.ones(len(policy), bool)
        for symmetry in self.game.symmetries[1:]:
            turned = sum((policy >> source & 1) << cell for cell, source in enumerate(symmetry))
            agrees &= policy[self._index(transform(self._codes, self.game, symmetry))] == turned
        return float(agrees.mean())

    def _index(self, codes: Codes) -> NDArray[np.intp]:
        found = np.searchsorted(self._codes, codes, sorter=self._sorted)
        return self._sorted[np.minimum(found, len(self._codes) - 1)]

    def _picks(self, masks: Masks) -> NDArray[np.bool_]:
        return np.asarray(masks[:, None] >> np.arange(self.game.size, dtype=np.int32) & 1, bool)

    @staticmethod
    def _path(came_from: NDArray[np.int32], position: int) -> list[int]:
        moves = []
        while position:
            position, move = came_from[position].tolist()
            moves.append(move)
        return moves[::-1]
