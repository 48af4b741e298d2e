"""OpenSpiel's alpha-beta and Monte Carlo tree search, as outside yardsticks, and users' bots."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any, Literal
from zlib import crc32

from engines.agents import Agent, action_of_cell, cell_of_action
from engines.base import Decision, Engine, Explanation, Traits, Unavailable, UnsupportedGame
from engines.counters import CostCounter
from scenarios.board import Board
from scenarios.game import STANDARD, Game

# As in OpenSpiel's MCTS example.
EXPLORATION = 2.0
ROLLOUTS = 1  # for each new leaf
MAX_MEMORY_MB = 1000


class _OpenSpiel(Engine):
    """What these engines share: OpenSpiel's game, and its state for a board."""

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
        if game.gravity:
            name = f"connect_four(rows={game.rows},columns={game.columns},x_in_row={game.k})"
        elif replace(game, misere=False) == STANDARD:
            name = "tic_tac_toe()"
        self._game = pyspiel.load_game(f"misere(game={name})" if game.misere else name)

    def runs_on(self) -> str:
        return "OpenSpiel"

    def versions(self) -> Mapping[str, str]:
        return {"open_spiel": metadata.version("open_spiel")}

    def _state(self, board: Board) -> Any:
        board.require_playable()
        state = self._game.new_initial_state()
        for cell in board.history():
            state.apply_action(action_of_cell(board.game, cell))
        return state


class AlphaBeta(_OpenSpiel):
    """OpenSpiel's alpha-beta search, to the end of the game."""

    def setup(self, game: Game, seed: int) -> None:
        super().setup(game, seed)
        self._search = import_module("open_spiel.python.algorithms.minimax").alpha_beta_search

    def decide(self, board: Board) -> Decision:
        return self.explain(board).decision

    def explain(self, board: Board) -> Explanation:
        value, action = self._search(self._game, self._state(board), maximum_depth=len(board))
        cell = cell_of_action(board, action)
        evidence = f"Move {board.game.move_name(cell)} is the first with the best value, {value:g}."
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
        return _decision(board, self._tree(board))

    def explain(self, board: Board) -> Explanation:
        root = self._tree(board)
        lines, means = ["move  visits  mean reward  proven"], {}
        for child in sorted(root.children, key=lambda child: child.action):
            if visits := child.explore_count:
                cell = cell_of_action(board, child.action)
                means[cell], name = child.total_reward / visits, board.game.move_name(cell)
                proven = f"  {child.outcome[child.player]:6.0f}" if child.outcome else ""
                lines.append(f"{name:>4}  {visits:6}  {means[cell]:11.2f}{proven}")
        return Explanation(_decision(board, root), means, "\n".join(lines))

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


class Bot(_OpenSpiel, Agent):
    """An OpenSpiel bot, from a function of the game and the player."""

    def setup(self, game: Game, seed: int) -> None:
        super().setup(game, seed)
        self._bots = [self._function(self._game, player) for player in (0, 1)]
        self._can_restart = all(hasattr(bot, "restart_at") for bot in self._bots)

    def act(self, board: Board) -> Any:
        import pyspiel

        state = self._state(board)
        bot = self._bots[state.current_player()]
        try:
            if self._can_restart:
                bot.restart_at(state)
        except pyspiel.SpielError as error:
            if "not implemented" not in str(error):  # which is what the base class says
                raise
            self._can_restart = False
        return bot.step(state)


def _decision(board: Board, root: Any) -> Decision:
    cell = cell_of_action(board, root.best_child().action)
    return Decision((cell,), {"simulations": root.explore_count})
