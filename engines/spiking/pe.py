"""The small network: one processing element, scanned over the lines."""

from typing import NamedTuple

import nengo
import numpy as np
from nengo.dists import Choice, Uniform

from engines.baselines import cell_ranks
from engines.spiking.multiplexer import Multiplexer
from engines.spiking.parts import FAST, Thresholds, marks, scaled, wire
from engines.spiking.rig import Floats
from scenarios.game import STANDARD, Game

WEIGHTS, OFFSET = (6, 5, 4), -8  # two marks sum to 1, 2 or 3: the place of the line's other cell
MODES = ("win", "block", "priority")
SWITCH_MS = 20  # before each mode, for the switcher to settle
READ_MS = 10  # the sum passes 1 and 2 on its way to 3, so it is read only at the end of a slot
PRIORITY_MS = 60


class Phase(NamedTuple):
    """A stretch of the network's cycle, and what the parts outside the neurons do in it."""

    name: str
    ms: int
    pulsed: int | None = None  # the mode that the clock starts
    shown: int | None = None  # the line that the processing element is given
    read: int | None = None  # the line whose cells the places are routed to


def phases(game: Game, slot: int) -> list[Phase]:
    """The network's cycle through its three modes."""
    scan = []
    for line in range(len(game.lines)):
        scan += [
            Phase("sum the line", slot - READ_MS, shown=line),
            Phase("read the place", READ_MS, shown=line, read=line),
        ]
    return [
        Phase("switch to win", SWITCH_MS, pulsed=MODES.index("win")),
        *scan,
        Phase("switch to block", SWITCH_MS, pulsed=MODES.index("block")),
        *scan,
        Phase("switch to priority", SWITCH_MS, pulsed=MODES.index("priority")),
        Phase("take the best free cell", PRIORITY_MS),
    ]


class ProcessingElement(nengo.Network):  # type: ignore[misc]
    """One ensemble that weighs three cells. `output` is the sum less 8, or 0 if that is less."""

    is_one_population = True  # for `explain`

    def __init__(self, neurons: int) -> None:
        super().__init__(label="Processing element")
        with self:
            self.input = nengo.Node(size_in=3, label="cells")
            self.output = nengo.Node(size_in=1, label="place")
            self.sum = nengo.Ensemble(
                neurons,
                dimensions=1,
                radius=3.5,
                encoders=Choice([[1]]),
                intercepts=Uniform(0, 0.8),
                eval_points=np.linspace(0, 1, 128)[:, None],
                label="sum",
            )
            wire(self.input, self.sum, [WEIGHTS])
            wire(nengo.Node([OFFSET], label="offset"), self.sum)
            nengo.Connection(self.sum, self.output, synapse=0.005)


class PENetwork(nengo.Network):  # type: ignore[misc]
    """Scans the lines for a win, then for a block, then takes the best free cell.

    `input` takes the mover's marks and then the opponent's, as 1 or 0 for each cell. The move is
    the first cell at which `output` rises to 1. A line gets `slot` milliseconds. Without `veto`,
    two marks point at the line's third cell even when the other side holds it.
    """

    modes = MODES

    def __init__(
        self,
        game: Game = STANDARD,
        scale: float = 1,
        slot: int = 40,
        veto: bool = True,
        seed: int | None = None,
    ) -> None:
        if game.k != len(WEIGHTS):
            raise ValueError(f"The processing element needs lines of 3 cells, not {game.k}.")
        super().__init__(label="PE network", seed=seed)
        mine, theirs = marks(game)
        with self:
            self.input = nengo.Node(size_in=2 * game.size, label="board")
            self.output = nengo.Node(size_in=game.size, label="move")
            self._add_timing(game, slot)

            # Each mode excites itself and inhibits the others, until the clock starts the next.
            self.switcher = Thresholds("Switcher", 3, scaled(20, scale), ceiling=2)
            wire(self.clock, self.switcher.input, 4 * np.eye(3) - 2)
            wire(self.switcher.output, self.switcher.input, 2 * np.eye(3) - 1)

            # The win mode shuts out the opponent's marks, block the mover's, and priority both.
            self.sides = Thresholds("Side gates", 6, scaled(32, scale), synapse=0.003, rates=FAST)
            wire(self.line, self.sides.input)
            shut_by_mode = np.repeat([[0, -2, -2], [-2, 0, -2]], 3, axis=0)
            wire(self.switcher.output, self.sides.input, shut_by_mode)

            self.element = ProcessingElement(scaled(160, scale))
            wire(self.sides.output, self.element.input, np.tile(np.eye(3), 2))

            if veto:
                self.veto = Thresholds("Veto", 1, scaled(12, scale), offset=-2, synapse=0.003)
                wire(self.line, self.veto.input, np.ones((1, 6)))
                wire(self.veto.output, self.element.sum, -5)

            # Place n fires once the sum nears n, and inhibits the places below it.
            self.places = Thresholds("Places", 3, scaled(20, scale), synapse=0.003, rates=FAST)
            wire(self.element.output, self.places.input, np.full((3, 1), 1.5))
            wire(nengo.Node([-0.5, -2, -3.5], label="levels"), self.places.input)
            wire(self.places.output, self.places.input, [[0, -4, -6], [0, 0, -4], [0, 0, 0]])
            wire(self.places.output, self.address)

            # A cell fires in the priority mode if it is free and no cell ahead of it is.
            order = np.argsort([cell for rank in cell_ranks(game) for cell in rank])
            rivalry = np.eye(game.size) - (order[:, None] > order)
            self.priority = Thresholds("Priority", game.size, scaled(12, scale), offset=-1)
            wire(self.switcher.output[2], self.priority.input, np.ones((game.size, 1)))
            wire(nengo.Node(rivalry.sum(axis=1), label="all free"), self.priority.input)
            wire(self.input, self.priority.input, -rivalry @ (mine + theirs))
            wire(self.priority.output, self.output)

    def _add_timing(self, game: Game, slot: int) -> None:
        """Add the parts that are not neurons: `clock`, `line` and `address`."""
        cycle = phases(game, slot)
        lengths = [phase.ms for phase in cycle]
        pulses = np.eye(len(MODES))[:, :, None]  # by mode: the clock's input to that mode alone
        picks = np.eye(game.size)[np.array(game.lines)]  # by line: from the cells to its places
        both_sides = np.concatenate([picks @ side for side in marks(game)], axis=1)
        routes = picks.transpose(0, 2, 1)

        self.clock = _switch("clock", pulses, [phase.pulsed for phase in cycle], lengths)
        self.line = _switch("line", both_sides, [phase.shown for phase in cycle], lengths)
        self.address = _switch("address", routes, [phase.read for phase in cycle], lengths)
        wire(nengo.Node([1], label="one"), self.clock)
        wire(self.input, self.line)
        wire(self.address, self.output)


def _switch(
    label: str, wirings: Floats, selected: list[int | None], lengths: list[int]
) -> nengo.Node:
    """A node that takes the selected wiring in each phase, and connects nothing for None."""
    with_open = np.concatenate([np.zeros_like(wirings[:1]), wirings])
    numbers = [0 if number is None else number + 1 for number in selected]
    return nengo.Node(Multiplexer(with_open, np.repeat(numbers, lengths)), label=label)
