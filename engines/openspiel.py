"""OpenSpiel's own alpha-beta and Monte Carlo tree search, as outside yardsticks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from itertools import cycle, islice
from typing import Any, Literal
from zlib import crc32

from engines.base import Decision, Engine, Explanation, Traits, Unavailable, UnsupportedGame
from engines.counters import CostCounter
from scenarios.board import Board
from scenarios.game import STANDARD, Game

# As in OpenSpiel's MCTS example.
EXPLORATION = 2.0
ROLLOUTS = 1  # for each new leaf
MAX_MEMORY_MB = 1000


class _OpenSpiel(Engine):
    """What both searches share: OpenSpiel's game, and its state for a board."""

    def check(self, game: Game) -> None:
        if not game.has_straight_lines:
            raise UnsupportedGame(f"OpenSpiel knows only straight lines, and {game} has its own.")
        if not find_spec("pyspiel"):
            raise Unavailable(
                'OpenSpiel is not installed. In the checkout, run: pip install ".[openspiel]"'
            )

    def setup(self, game: Game, seed: int) -> None:
        self.check(game)
        import pyspiel

        self._seed = seed
        name = f"mnk(m={game.columns},n={game.rows},k={game.k})"
        if replace(game, misere=False) == STANDARD:
            name = "tic_tac_toe()"
        self._game = pyspiel.load_game(f"misere(game={name})" if game.misere else name)

    def runs_on(self) -> str:
        return "OpenSpiel"

    def versions(self) -> Mapping[str, str]:
        from importlib import metadata

        return {"open_spiel": metadata.version("open_spiel")}

    def _state(self, board: Board) -> Any:
        """Replay the marks. Any order will do, since no line is complete."""
        board.require_playable()
        remaining = {
            mark: iter([cell for cell, held in enumerate(board) if held == mark]) for mark in "xo"
        }
        state = self._game.new_initial_state()
        for mover in islice(cycle("xo"), board.ply):
            state.apply_action(next(remaining[mover]))
        return state


class AlphaBeta(_OpenSpiel):
    """OpenSpiel's alpha-beta search, to the end of the game."""

    def setup(self, game: Game, seed: int) -> None:
        super().setup(game, seed)
        self._search = import_module("open_spiel.python.algorithms.minimax").alpha_beta_search

    def decide(self, board: Board) -> Decision:
        return self.explain(board).decision

    def explain(self, board: Board) -> Explanation:
        value, cell = self._search(self._game, self._state(board), maximum_depth=len(board))
        evidence = f"Cell {cell} is the first that reaches the best value, {int(value)}."
        return Explanation(Decision((cell,)), {cell: value}, evidence)


@dataclass
class Mcts(_OpenSpiel):
    """OpenSpiel's Monte Carlo tree search, with random rollouts."""

    traits = Traits(counters=[CostCounter("simulations", "Simulations", "simulations")])

    simulations: int = 1000
    solve: bool = True  # back up proven results, and stop once the root is proven

    def __post_init__(self) -> None:
        if not 2 <= self.simulations <= 10**9:  # the first only visits the root
            raise ValueError(f"simulations must be from 2 to 10**9, not {self.simulations}.")

    def decide(self, board: Board) -> Decision:
        return _decision(self._tree(board))

    def explain(self, board: Board) -> Explanation:
        root = self._tree(board)
        visited = [child for child in root.children if child.explore_count]
        visited.sort(key=lambda child: child.action)
        means = {child.action: child.total_reward / child.explore_count for child in visited}
        lines = ["cell  visits  mean reward  proven"]
        for child in visited:
            proven = f"{child.outcome[child.player]:6.0f}" if child.outcome else ""
            lines.append(
                f"{child.action:4}  {child.explore_count:6}  {means[child.action]:11.2f}  {proven}"
            )
        return Explanation(_decision(root), means, "\n".join(map(str.rstrip, lines)))

    def _tree(self, board: Board) -> Any:
        import pyspiel

        state = self._state(board)
        # A new bot for each board, because a bot's generator runs on from one search to the next.
        evaluator = pyspiel.RandomRolloutEvaluator(ROLLOUTS, self._seed_for("rollouts", board))
        bot = pyspiel.MCTSBot(
            self._game,
            evaluator,
            uct_c=EXPLORATION,
            max_simulations=self.simulations,
            max_memory_mb=MAX_MEMORY_MB,
            solve=self.solve,
            seed=self._seed_for("bot", board),
            verbose=False,
        )
        return bot.mcts_search(state)

    def _seed_for(self, use: Literal["bot", "rollouts"], board: Board) -> int:
        """A seed of 31 bits, since OpenSpiel takes a signed integer."""
        return crc32(f"{use[0]} {self._seed} {board}".encode()) >> 1


def _decision(root: Any) -> Decision:
    return Decision((root.best_child().action,), {"simulations": root.explore_count})
