"""Which boards go out next: the order of asking, and how much to ask at a time."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from harness.execution.workers.messages import Launch
from harness.model.outcome import FAULTS, Outcome
from scenarios.solution import decode_all, encode
from scenarios.suites import Suite

_TASK_SECONDS = 0.3  # long enough to hide the cost of a task, short enough to lose little
_MOST_BOARDS = 1024


class Order:
    """A suite's positions in a fixed, scattered order. A turn is a place in that order.

    Suites run from early to late positions, which differ greatly in cost. Scattering them makes
    the time left a fair guess, and the decisions of an unfinished run a fair cross-section.
    Stores hold turns, so a change to this order needs a new format version.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        golden = len(suite) * 618 // 1000
        self._stride = next(n for n in count(golden) if math.gcd(n, len(suite)) == 1)

    def positions(self, turns: range) -> list[int]:
        return [turn * self._stride % len(self._suite) for turn in turns]

    def boards(self, turns: range) -> list[str]:
        return decode_all(self._suite.codes[self.positions(turns)], self._suite.game)

    def turn(self, board: str) -> int:
        position = int(np.argmax(self._suite.codes == encode(board)))
        return position * pow(self._stride, -1, len(self._suite)) % len(self._suite)


@dataclass
class Player:
    """How one engine is faring, over all its seeds."""

    id: int
    launch: Launch
    is_stopped: bool = False
    faults_in_a_row: int = 0
    appetite: int = 1  # boards in its next task

    def observe(self, outcomes: list[Outcome], batch_size: int) -> None:
        for outcome in outcomes:
            self.faults_in_a_row = self.faults_in_a_row + 1 if outcome.status in FAULTS else 0
        seconds = sum(outcome.seconds or 0 for outcome in outcomes) + 1e-9
        fitting = min(_TASK_SECONDS * len(outcomes) / seconds, 8 * self.appetite, _MOST_BOARDS)
        self.appetite = max(1, int(fitting) // batch_size) * batch_size


@dataclass
class Job:
    """The turns that one engine has yet to take with one seed."""

    player: Player
    seed: int
    turns: deque[range] = field(default_factory=deque)

    def __len__(self) -> int:
        return sum(map(len, self.turns))

    def claim(self) -> range:
        turns = self.turns.popleft()
        self.put_back(turns[self.player.appetite :])
        return turns[: self.player.appetite]

    def put_back(self, turns: range) -> None:
        if turns:
            self.turns.appendleft(turns)
