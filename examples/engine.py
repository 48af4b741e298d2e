"""An engine as a class, with an option and a cost: noughts run -e examples/engine.py:Rollouts"""

from dataclasses import dataclass
from random import Random

from noughts import Board, CostCounter, Decision, Engine, Game, Traits


@dataclass
class Rollouts(Engine):
    """Play random games after each move, and keep the moves that fare best."""

    games: int = 10

    traits = Traits(counters=[CostCounter("playouts", "Playouts", unit="games")])

    def setup(self, game: Game, seed: int) -> None:
        self.seed = seed

    def decide(self, board: Board) -> Decision:
        # Seeded by the board too, so that the order of positions makes no difference.
        random = Random(f"{self.seed} {board}")
        points = {board.to_move: 1, None: 0, board.opponent: -1}
        totals = {
            cell: sum(points[winner(board.play(cell), random)] for _ in range(self.games))
            for cell in board.legal_moves
        }
        best = [cell for cell in totals if totals[cell] == max(totals.values())]
        return Decision(best, costs={"playouts": self.games * len(totals)})


def winner(board: Board, random: Random) -> str | None:
    while not board.is_finished:
        board = board.play(random.choice(board.legal_moves))
    return board.winner
