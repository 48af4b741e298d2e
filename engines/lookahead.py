"""A yardstick for depth: a plain search that sees a set number of plies ahead."""

from engines.base import Decision, Engine, Explanation, Traits
from engines.counters import CostCounter
from scenarios.board import Board
from scenarios.game import Game, cells_of


class Lookahead(Engine):
    """Tries every move and reply, to a fixed number of moves ahead."""

    traits = Traits(
        counters=[CostCounter("nodes", "Nodes", "nodes")],
        timeout_advice="Each further ply multiplies the work by the number of legal moves.",
    )

    def __init__(self, plies: int = 2) -> None:
        if plies < 0:
            raise ValueError("plies must be 0 or more")
        self.plies = plies

    def setup(self, game: Game, seed: int) -> None:
        # A set of cells is an integer, with bit n set for cell n.
        self._lines_through = [
            [line for line in game.line_masks if line >> cell & 1] for cell in range(game.size)
        ]
        self._game = game
        self._nodes = 0

    def decide(self, board: Board) -> Decision:
        return self.explain(board).decision

    def explain(self, board: Board) -> Explanation:
        board.require_playable()
        own, other = board.mask(board.to_move), board.mask(board.opponent)
        self._nodes = 0
        scores = {cell: self._score(cell, own, other, self.plies) for cell in board.legal_moves}
        best = max(scores.values())
        candidates = tuple(cell for cell in scores if scores[cell] == best)
        evidence = (
            f"Looking {self.plies} ahead, a move scores 1 if it forces a win, -1 if it allows "
            "a forced loss, and 0 otherwise."
        )
        return Explanation(Decision(candidates, {"nodes": self._nodes}), scores, evidence)

    def _score(self, cell: int, own: int, other: int, plies: int) -> int:
        """What taking `cell` is worth to the side that takes it. Each move tried is a node."""
        if plies == 0:
            return 0
        self._nodes += 1
        own |= 1 << cell
        for line in self._lines_through[cell]:
            if line & own == line:
                return self._game.line_value
        if plies == 1:
            return 0
        replies = cells_of(self._game.legal(own | other))
        return -max([self._score(reply, other, own, plies - 1) for reply in replies], default=0)
