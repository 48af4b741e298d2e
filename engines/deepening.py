"""A yardstick for cost: a search that goes as deep as its budget allows, and always has an answer.

gap   a cell that is the only one that a side lacks of some line
goal  1 to ask whether a side can force a win, or 0 to ask whether it can avoid a loss

Sets of cells are masks. `prolog/deepening.pl` is the same search in Prolog.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from engines.base import Decision, Engine, Explanation, Traits
from engines.counters import CostCounter
from scenarios.board import EMPTY, Board
from scenarios.game import Game

PLIES = CostCounter("plies", "Plies", "plies", higher_is_better=True)  # of the last finished search

Position = tuple[int, int, int, int]  # the marks of the side to move, the other's, and their gaps


class _OutOfNodes(Exception):
    """The budget is spent."""


class Deepening(Engine):
    """A search in Python that looks as many moves ahead as its budget allows."""

    traits = Traits(counters=[CostCounter("nodes", "Nodes", "nodes"), PLIES])

    def __init__(self, nodes: int = 10_000) -> None:
        if nodes < 1:
            raise ValueError(f"nodes must be at least 1, not {nodes}.")
        self.nodes = nodes

    def setup(self, game: Game, seed: int) -> None:
        self._game = game
        bits = [1 << cell for cell in range(game.size)]
        cells = [(bit, [line for line in game.line_masks if line & bit]) for bit in bits]
        self._cells = sorted(cells, key=lambda cell: -len(cell[1]))  # the likeliest moves first

    def decide(self, board: Board) -> Decision:
        board.require_playable()
        self._visited, candidates, plies = 0, board.legal_moves, 0
        with suppress(_OutOfNodes):
            for best in self._deepen(board):
                candidates, plies = best, plies + 1
        return Decision(candidates, {"nodes": self._visited, "plies": plies})

    def explain(self, board: Board) -> Explanation:
        return explain_depth(self.decide(board))

    def _deepen(self, board: Board) -> Iterator[tuple[int, ...]]:
        """The best moves at 1 ply, at 2, and so on, until no deeper search can improve on them."""
        own, other = board.mask(board.to_move), board.mask(board.opponent)
        lines = self._game.line_masks
        position = own, other, _gaps(own, lines), _gaps(other, lines)
        safe = board.legal_moves
        for plies in range(1, board.cells.count(EMPTY) + 1):
            # A new last ply can only complete lines for the side that plays it. So each depth has
            # one thing to ask, and its alpha-beta window is the narrowest possible.
            goal = int(plies % 2 != self._game.misere)
            best = tuple(cell for cell in safe if self._reaches(goal, 1 << cell, position, plies))
            yield best or (safe if goal else board.legal_moves)
            if best if goal else len(best) < 2:
                return
            safe = best or safe

    def _reaches(self, goal: int, moves: int, position: Position, plies: int) -> bool:
        """Whether one of these moves reaches the goal within `plies`. Each call is a node."""
        if self._visited == self.nodes:
            raise _OutOfNodes
        self._visited += 1
        own, other, own_gaps, other_gaps = position
        if not moves:
            return goal == 0
        if self._game.misere:
            moves &= ~own_gaps
        elif moves & own_gaps:
            return True
        else:
            moves = moves & other_gaps or moves  # where a block is needed, nothing else can do
        if plies == 1:
            return goal == 0 and moves != 0
        for bit, lines in self._cells:
            if bit & moves:
                marks = own | bit
                after = other, marks, other_gaps, own_gaps | _gaps(marks, lines)
                if not self._reaches(1 - goal, self._game.legal(marks | other), after, plies - 1):
                    return True
        return False


def explain_depth(decision: Decision) -> Explanation:
    depth = "1 ply" if decision.costs["plies"] == 1 else f"{decision.costs['plies']} plies"
    return Explanation(decision, evidence=f"Its deepest finished search looked {depth} ahead.")


def _gaps(marks: int, lines: Iterable[int]) -> int:
    gaps = 0
    for line in lines:
        if (line & ~marks).bit_count() == 1:
            gaps |= line & ~marks
    return gaps
