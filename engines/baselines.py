"""The two yardsticks: no skill at all, and the policy that the spiking networks implement."""

from collections import Counter
from functools import cache

from engines.base import Decision, Engine, Explanation, UnsupportedGame
from scenarios.board import Board
from scenarios.game import Game


class Random(Engine):
    """Plays any legal move, at random."""

    def decide(self, board: Board) -> Decision:
        board.require_playable()
        return Decision(board.legal_moves)


class Rules(Engine):
    """Wins if it can, else blocks, else takes the cell that lies on the most lines."""

    def check(self, game: Game) -> None:
        if game.line_value != 1:
            raise UnsupportedGame("its rules complete and block lines, and in misère a line loses.")

    def setup(self, game: Game, seed: int) -> None:
        cell_ranks(game)  # so that no board's time includes it

    def decide(self, board: Board) -> Decision:
        return Decision(_first_rule(board)[1])

    def explain(self, board: Board) -> Explanation:
        rule, cells = _first_rule(board)
        return Explanation(Decision(cells), evidence=f"The first rule that applies: {rule}.")


@cache
def cell_ranks(game: Game) -> tuple[tuple[int, ...], ...]:
    """The cells grouped by how many lines cross them, most first.

    On 3,3,3 the groups are the centre, the corners and the sides. They depend on the lines alone.
    """
    crossings = Counter(cell for line in game.lines for cell in line)
    return tuple(
        tuple(cell for cell in range(game.size) if crossings[cell] == count)
        for count in sorted({crossings[cell] for cell in range(game.size)}, reverse=True)
    )


def _first_rule(board: Board) -> tuple[str, tuple[int, ...]]:
    board.require_playable()
    legal = board.legal_moves
    for rule, mark in (("win", board.to_move), ("block", board.opponent)):
        lacking = ~board.mask(mark)
        gaps = {line & lacking for line in board.game.line_masks}
        if cells := tuple(cell for cell in legal if 1 << cell in gaps):
            return rule, cells
    ranks = (tuple(cell for cell in rank if cell in legal) for rank in cell_ranks(board.game))
    return "take a cell that lies on the most lines", next(filter(None, ranks))
