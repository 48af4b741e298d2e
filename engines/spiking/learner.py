"""The learner: fixed neurons count each cell's lines, and decoders from examples score the cell.

open line  for a side, a line with no mark of the other side
gaps       the empty cells of an open line
feature    whether a cell lies on at least so many of a side's open lines with at most so many gaps
"""

from collections.abc import Iterable, Mapping

import nengo
import numpy as np
from nengo.dists import Uniform

from engines.base import Example
from engines.spiking.parts import detectors, marks, membership, wire
from engines.spiking.rig import Floats
from scenarios.game import MAX_CELLS, STANDARD, Game

# For each side: (the most gaps, the least lines). No feature depends on the length of a line or
# grows with the board, so that what is learned of them holds in another game.
ANY = MAX_CELLS
FEATURES = ((1, 1), (2, 1), (2, 2), (ANY, 1), (ANY, 2), (ANY, 3))

NEURONS = 100  # that score one cell
DETECTION_MS = 5  # for each of the two layers that make the features
TRIAL_MS = 60
FREE_BONUS = 5  # lifts free cells over taken ones, which output 0; scores lie within about ±1
GATE = 10  # inhibition that no features overcome

# An integrator: a spike of one step becomes a lasting 1.
HOLD = nengo.LinearFilter([1], [1, 0])


class LearnerNetwork(nengo.Network):  # type: ignore[misc]
    """Scores each free cell by its features, on any game.

    `input` takes the mover's marks and then the opponent's, as 1 or 0 for each cell. After
    `TRIAL_MS`, `output` is greatest at the chosen cells. `decoders` come from `solve_decoders`, for
    a network of any game with the same `seed`. Without them, all free cells tie.
    """

    def __init__(
        self, game: Game = STANDARD, decoders: Floats | None = None, seed: int = 0
    ) -> None:
        super().__init__(label="Learner", seed=seed)
        weights = np.zeros(NEURONS) if decoders is None else decoders
        with self:
            self.input = nengo.Node(size_in=2 * game.size, label="board")
            self.output = nengo.Node(size_in=game.size, label="move")
            self.one = nengo.Node([1], label="one")
            features = self._add_features(game)

            # These fire with the last of the counts, so that scoring starts on settled features.
            self.free = detectors("Free cells", game.size, 2 * DETECTION_MS)
            wire(self.input, self.free.neurons, -np.add(*marks(game)))
            nengo.Connection(self.free.neurons, self.output, transform=FREE_BONUS, synapse=HOLD)
            shut = nengo.Node(size_in=game.size, label="shut")
            wire(self.one, shut, np.ones((game.size, 1)))
            nengo.Connection(self.free.neurons, shut, transform=-1, synapse=HOLD)

            # One seed gives every cell the same neurons, so that they can share their decoders.
            self.scorers: list[nengo.Ensemble] = []
            size = 2 * len(FEATURES)
            for cell in range(game.size):
                scorer = nengo.Ensemble(
                    NEURONS, size, intercepts=Uniform(-0.5, 0.5), label="Scores", seed=seed
                )
                wire(features[cell * size : (cell + 1) * size], scorer)
                wire(shut[cell], scorer.neurons, np.full((NEURONS, 1), -GATE))
                nengo.Connection(
                    scorer.neurons, self.output[cell], transform=[weights], synapse=HOLD
                )
                self.scorers.append(scorer)

    def responses(self, spikes: Mapping[nengo.Ensemble, Floats]) -> Floats:
        """By cell and neuron, the spikes that reach the output, from each ensemble's by step."""
        # A synapse takes a step, so the last one's spikes come too late.
        return np.array([spikes[scorer][:-1].sum(axis=0) for scorer in self.scorers])

    def _add_features(self, game: Game) -> nengo.Node:
        """Add `lines` and `counts`. The node holds, by cell and feature, 0.5 or -0.5."""
        on_line = membership(game.lines, game.size)
        held = [on_line @ side for side in marks(game)]  # by side: from the input to each line
        features = [(side, min(gaps, game.k), lines) for side in (0, 1) for gaps, lines in FEATURES]
        kinds = sorted({(side, gaps) for side, gaps, _ in features})

        # A neuron for each kind and line. One mark of the other side keeps it from firing.
        weights = np.vstack([held[side] - gaps * held[1 - side] for side, gaps in kinds])
        needed = np.repeat([game.k - gaps for _, gaps in kinds], len(game.lines))
        self.lines = detectors("Open lines", len(needed), DETECTION_MS)
        wire(self.input, self.lines.neurons, weights)
        wire(self.one, self.lines.neurons, -needed[:, None])

        # A neuron for each cell and feature, which hears the lines of its kind through the cell.
        heard = [[kind == (side, gaps) for kind in kinds] for side, gaps, _ in features]
        weights = np.vstack([np.kron(heard, through_cell) for through_cell in on_line.T])
        needed = np.tile([lines for _, _, lines in features], game.size)
        self.counts = detectors("Counts", len(needed), DETECTION_MS)
        nengo.Connection(self.lines.neurons, self.counts.neurons, transform=weights, synapse=HOLD)
        wire(self.one, self.counts.neurons, -needed[:, None])

        node = nengo.Node(size_in=len(needed), label="features")
        wire(self.one, node, np.full((len(needed), 1), -0.5))
        nengo.Connection(self.counts.neurons, node, synapse=HOLD)
        return node


def solve_decoders(lessons: Iterable[tuple[Example, Floats]]) -> Floats | None:
    """From examples and the network's `responses` to them. None if they tell no two cells apart.

    Optimal moves are to score 1 more than the others. Only the differences between the free cells
    of one board choose a move, so each board's mean is taken off both sides of the fit.
    """
    activities, targets = [], []
    for example, responses in lessons:
        free = list(example.board.legal_moves)
        is_optimal = np.isin(free, example.optimal_moves)
        activities.append(responses[free] - responses[free].mean(axis=0))
        targets.append(is_optimal - is_optimal.mean())
    if not any(activity.any() for activity in activities):
        return None
    decoders: Floats
    decoders, _ = nengo.solvers.LstsqL2()(np.vstack(activities), np.concatenate(targets))
    return decoders
