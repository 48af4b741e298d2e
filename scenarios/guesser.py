"""The guesser against which ladders are drawn. It weighs each cell's lines, and never searches.

features  the counts that it sees at a cell
trap      a position on which it does no better than chance

It learns from each trap as a perceptron does, so whatever would have helped on one trap is unlearnt
by the next, and there is no fixed rule that a player could invert. All its arithmetic is in whole
numbers, so it is the same on any machine.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenarios.game import Game, cells_of
from scenarios.tactics import Masks, best_cells, bits, two_ply_moves

Features = NDArray[np.int32]

WARM_UP = 6  # the first traps only teach it
_REMEMBERED = 50  # the latest traps, which it goes over again whenever it meets a new one
_PASSES = 2


class _Perceptron:
    """It has two opinions: its latest weights, and the sum of all the weights that it has had."""

    def __init__(self, size: int) -> None:
        self.latest = self.total = np.zeros(size, np.int64)

    def learn(self, seen: Features, right: int, moves: int) -> None:
        """If a wrong move scores best on a board, move the weights from it towards a right one."""
        scores = (seen @ self.latest).tolist()
        best, rival = (max(cells_of(at), key=scores.__getitem__) for at in (right, moves & ~right))
        if scores[best] <= scores[rival]:
            self.latest = self.latest + seen[best] - seen[rival]
        self.total = self.total + self.latest


class Guesser:
    """It chooses among the moves that look best two plies ahead, as any guesser would.

    Under gravity there are so few that plain rules often hit on what a learner of traps has missed.
    So there it has a third opinion, which is learnt from every position that it is shown.
    """

    def __init__(self, game: Game) -> None:
        self._game, empty = game, np.zeros(1, np.uint64)
        size = features(empty, empty, game).shape[-1]
        self._on_traps, self._on_all = _Perceptron(size), _Perceptron(size)
        self._lessons: deque[tuple[Features, int, int]] = deque(maxlen=_REMEMBERED)

    def guesses(self, own: Masks, other: Masks) -> Masks:
        """By opinion and board, the moves that it likes best."""
        game = self._game
        return self._favourites(features(own, other, game), two_ply_moves(own, other, game))

    def traps(self, own: Masks, other: Masks, optimal: Masks) -> Iterator[int]:
        """Go through boards in order, learning from each trap, and give the traps' places."""
        seen, moves = features(own, other, self._game), two_ply_moves(own, other, self._game)
        lessons = list(zip(seen, optimal.tolist(), moves.tolist(), strict=True))
        for lesson in lessons if self._game.gravity else ():
            self._on_all.learn(*lesson)
        guesses = self._favourites(seen, moves)
        for place, (_, right, choices) in enumerate(lessons):
            good, size, tried = right.bit_count(), choices.bit_count(), guesses[:, place].tolist()
            if any((at & right).bit_count() * size > at.bit_count() * good for at in tried):
                continue
            self._lessons.append((seen[place].copy(), right, choices))
            for lesson in list(self._lessons) * _PASSES:
                self._on_traps.learn(*lesson)
            guesses = self._favourites(seen, moves)
            if len(self._lessons) > WARM_UP:
                yield place

    def _favourites(self, seen: Features, moves: Masks) -> Masks:
        opinions = [self._on_traps.latest, self._on_traps.total]
        if self._game.gravity:
            opinions.append(self._on_all.total)
        return np.array([best_cells(seen @ weights, moves, self._game) for weights in opinions])


def features(own: Masks, other: Masks, game: Game) -> Features:
    """By board and cell, counts of each side's open lines through the cell, and of their links."""
    holds = _incidence(game)
    through = holds.T
    marks = [bits(side, game).T.astype(np.int32, order="C") for side in (own, other)]
    free, held = 1 - marks[0] - marks[1], [holds @ each for each in marks]
    # For each side, its open lines by the number of cells that they lack, from 1.
    lines = [
        [(ours == game.k - lacking) & (theirs == 0) for lacking in range(1, 6)]
        for ours, theirs in (held, held[::-1])
    ]
    counts = [[free * (through @ kind) for kind in side] for side in lines]

    def links(side: int, lacking: int, cells: NDArray[np.bool_]) -> Features:
        """How many others of these cells share such a line with each cell."""
        shared = through @ (lines[side][lacking - 1] * (holds @ cells))
        return np.asarray(shared - counts[side][lacking - 1] * cells)

    columns = []
    for side in (0, 1):
        threats, their_threats = counts[side][1], counts[1 - side][1]
        columns += [*counts[side], threats > 0, threats > 1, links(side, 3, threats > 0)]
        columns += [links(side, 2, threats > 1), links(side, 2, their_threats > 0)]
    if game.gravity:
        # A move also opens the cell above it, and a threat is urgent only if it can be carried out.
        playable = bits(game.legal(own | other), game).T
        columns += [links(side, 2, playable) for side in (0, 1)]
        columns += [np.pad(each, ((game.columns, 0), (0, 0)))[: game.size] for each in columns]
    return np.array(columns, np.int32).T


@cache
def _incidence(game: Game) -> Any:
    """By line and cell, whether the line has that cell."""
    from scipy.sparse import csr_array  # most commands have no need of SciPy

    return csr_array(bits(np.array(game.line_masks, np.uint64), game), dtype=np.int32)
