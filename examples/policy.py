"""Train a small policy on the suite `train`, and plot its accuracy on `train` and `test`.

python examples/policy.py    writes policy.png
"""

from copy import deepcopy
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure

import harness
from engines import Board, Engine

CHECKPOINTS = (10, 30, 100, 300, 1000)  # epochs
HIDDEN = 64  # units
LEARNING_RATE = 3.0


def planes(board: Board) -> list[bool]:
    """The mover's cells, the opponent's, and the empty ones."""
    return [cell == mark for mark in (board.to_move, board.opponent, ".") for cell in board]


class Policy(Engine):
    """One hidden layer, and a softmax over all nine cells. Nothing hides the taken ones."""

    def __init__(self) -> None:
        random = np.random.default_rng(0)
        self.first = random.normal(0, 0.3, (27, HIDDEN))
        self.second = random.normal(0, 0.1, (HIDDEN, 9))

    def decide(self, board: Board) -> dict[int, float]:
        _, probabilities = self.forward(np.array(planes(board), float))
        return dict(enumerate(probabilities))

    def forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(inputs @ self.first, 0)
        odds = np.exp(hidden @ self.second)
        return hidden, odds / odds.sum(axis=-1, keepdims=True)

    def learn(self, inputs: np.ndarray, is_optimal: np.ndarray) -> None:
        """One step of gradient descent on minus the log of the mass on optimal moves."""
        hidden, probabilities = self.forward(inputs)
        wanted = probabilities * is_optimal
        error = (probabilities - wanted / wanted.sum(axis=1, keepdims=True)) / len(inputs)
        self.first -= LEARNING_RATE * inputs.T @ (error @ self.second.T * (hidden > 0))
        self.second -= LEARNING_RATE * hidden.T @ error


def lessons() -> tuple[np.ndarray, np.ndarray]:
    """The boards of `train`, and their optimal moves, as a full-depth search finds them."""
    with TemporaryDirectory() as folder:
        harness.run("prolog,pruning=true", suite="train", latency_sample=0, out=folder)
        decisions = harness.export(folder)
    inputs = [planes(Board(cells)) for cells in decisions["board"]]
    is_optimal = [np.isin(range(9), cells) for cells in decisions["candidates"]]
    return np.array(inputs, float), np.array(is_optimal)


def main() -> None:
    inputs, is_optimal = lessons()
    policy, checkpoints = Policy(), {}
    for epoch in range(1, CHECKPOINTS[-1] + 1):
        policy.learn(inputs, is_optimal)
        if epoch in CHECKPOINTS:
            checkpoints[f"epoch {epoch}"] = deepcopy(policy)

    figure = Figure(layout="constrained")
    axes = figure.add_subplot(xlabel="Epochs", ylabel="Mass on optimal moves", xscale="log")
    for suite in ("train", "test"):
        table = harness.run(checkpoints, suite=suite, latency_sample=0)
        print(suite, table[["accuracy", "deep_accuracy"]].round(3), sep="\n")
        axes.plot(CHECKPOINTS, table["accuracy"], marker="o", label=suite)
    axes.legend()
    figure.savefig("policy.png")


if __name__ == "__main__":
    main()
