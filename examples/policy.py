"""A small network that learns from examples.

noughts run -e examples/policy.py:Policy --suite test --sweep examples=0,10,100,1000
"""

import numpy as np

from noughts import Board, Engine, Example, Game, UnsupportedGame

HIDDEN = 64  # units
EPOCHS = 1000
LEARNING_RATE = 3.0


def planes(board: Board) -> list[bool]:
    """The mover's cells, the opponent's, and the empty ones."""
    return [cell == mark for mark in (board.to_move, board.opponent, ".") for cell in board]


class Policy(Engine):
    """One hidden layer, and a softmax over all the cells. Nothing hides the taken ones."""

    def setup(self, game: Game, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.size = game.size
        self.first = random.normal(0, 0.3, (3 * game.size, HIDDEN))
        self.second = random.normal(0, 0.1, (HIDDEN, game.size))

    def fit(self, examples: list[Example]) -> None:
        """Gradient descent on minus the log of the mass on optimal moves."""
        if any(len(example.board) != self.size for example in examples):
            raise UnsupportedGame("it learns only from boards of the size that it plays.")
        inputs = np.array([planes(example.board) for example in examples], float)
        is_optimal = np.array([np.isin(range(self.size), each.optimal_moves) for each in examples])
        for _ in range(EPOCHS if examples else 0):
            hidden, probabilities = self.forward(inputs)
            wanted = probabilities * is_optimal
            error = (probabilities - wanted / wanted.sum(axis=1, keepdims=True)) / len(inputs)
            self.first -= LEARNING_RATE * inputs.T @ (error @ self.second.T * (hidden > 0))
            self.second -= LEARNING_RATE * hidden.T @ error

    def decide(self, board: Board) -> dict[int, float]:
        _, probabilities = self.forward(np.array(planes(board), float))
        return dict(enumerate(probabilities))

    def forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(inputs @ self.first, 0)
        logits = hidden @ self.second
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return hidden, odds / odds.sum(axis=-1, keepdims=True)
