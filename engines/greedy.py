"""A yardstick for guessing: a rule of thumb that sees no further than "win or block"."""

import inspect
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from engines.base import Decision, Engine, Explanation
from scenarios.board import Board
from scenarios.game import cells_of
from scenarios.tactics import Masks, cell_weights, greedy_moves


class Greedy(Engine):
    """Win or block, and otherwise take the cell whose open lines are nearest to complete."""

    def decide(self, board: Board) -> Decision:
        board.require_playable()
        return Decision(cells_of(int(greedy_moves(*_sides(board), board.game)[0])))

    def explain(self, board: Board) -> Explanation:
        decision, game = self.decide(board), board.game
        weights = game.line_value * cell_weights(*_sides(board), game)[0]
        evidence = (
            "Each line through a cell adds 2^-(its empty cells) for each side that could still "
            "hold it; in misère it subtracts that. Of the moves that look best two plies ahead, "
            "it takes those of the highest score."
        )
        return Explanation(decision, {cell: weights[cell] for cell in board.legal_moves}, evidence)

    def sources(self) -> Iterable[Path]:
        return [Path(__file__), Path(inspect.getfile(greedy_moves))]


def _sides(board: Board) -> tuple[Masks, Masks]:
    own, other = np.array([[board.mask(board.to_move)], [board.mask(board.opponent)]], np.uint64)
    return own, other
