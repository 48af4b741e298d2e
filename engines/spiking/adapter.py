"""The engine that plays with a `nengo.Network`, whether ours or a user's."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from engines.base import Decision, Engine, Explanation
from scenarios.board import Board, Game

if TYPE_CHECKING:
    import nengo

    from engines.spiking.rig import Floats


class Panel(NamedTuple):
    """A signal inside the network that `explain` draws over time."""

    title: str
    source: "nengo.Node"  # or anything else that Nengo can probe
    labels: Sequence[str]  # one for each dimension
    synapse: float | None = 0.005  # seconds of smoothing


@dataclass(kw_only=True)
class NetworkEngine(Engine):
    """A player made of a Nengo network. Only `build` is required.

    The network's `input` receives the board, and its `output` has one value for each cell. The
    candidates are the cells above 0.5, once they have been for 10 ms with all others below 0.25.
    """

    backend: Literal["batch", "reference"] = "batch"
    noise: float = 0.0  # standard deviation of the noise on each input in each step; a mark is 1
    silenced: float = 0.0  # share of the neurons that never fire

    def __post_init__(self) -> None:
        if self.backend not in ("batch", "reference"):
            raise ValueError(f'backend must be batch or reference, not "{self.backend}".')
        if not 0 <= self.noise <= 100:
            raise ValueError(f"noise must be from 0 to 100, not {self.noise}.")
        if not 0 <= self.silenced <= 1:
            raise ValueError(f"silenced must be a share from 0 to 1, not {self.silenced}.")

    @abstractmethod
    def build(self, game: Game) -> "nengo.Network":
        """Make a network with an `input` and an `output`. Left unseeded, it gets the run's seed."""

    def encode(self, board: Board) -> Sequence[float]:
        """The input: 1 for each cell that the mover holds, then the same for the opponent."""
        return [cell == mark for mark in (board.to_move, board.opponent) for cell in board.cells]

    def time_limit_ms(self, game: Game) -> int:
        """The simulated time after which the network has made no move."""
        return 300

    def lesion(self, network: "nengo.Network") -> Iterable["nengo.Ensemble"]:
        """Ensembles to silence whole."""
        return ()

    def panels(self, network: "nengo.Network") -> Sequence[Panel]:
        """What `explain` draws between the spikes and the output."""
        return ()

    @property
    def batch_size(self) -> int:
        backend = self._backend.name if hasattr(self, "_backend") else self.backend
        return 64 if backend == "batch" else 1

    def setup(self, game: Game, seed: int) -> None:
        from engines.spiking.backends import open_backend
        from engines.spiking.rig import Rig, require_ports

        network, empty = self.build(game), Board.empty(game)
        require_ports(network, inputs=len(self.encode(empty)), outputs=game.size)
        self._panels = self.panels(network)
        self._rig = Rig(network, seed, [(p.source, p.synapse) for p in self._panels])
        self._rig.silence(self.silenced, self.lesion(network))
        self._backend = open_backend(self.backend, self._rig, self.time_limit_ms(game))
        self.decide(empty)  # loads or compiles the kernel

    def decide(self, board: Board) -> Decision:
        return self.decide_many([board])[0]

    def decide_many(self, boards: Sequence[Board]) -> list[Decision]:
        for board in boards:
            board.require_playable()
        decisions, size = [], self.batch_size
        for start in range(0, len(boards), size):
            decisions += self._backend.run(list(map(self._stimulus, boards[start : start + size])))
        return decisions

    def explain(self, board: Board) -> Explanation:
        from engines.spiking.evidence import explain

        board.require_playable()
        decision, recording = self._backend.record(self._stimulus(board))
        return explain(board, decision, recording, self._rig, self._panels)

    def close(self) -> None:
        if hasattr(self, "_backend"):
            self._backend.close()

    def sources(self) -> Iterable[Path]:
        package = Path(__file__).parent
        code = {*super().sources(), package.parent / "baselines.py", *package.glob("*.py")}
        code.add(package / "patterns.toml")
        return sorted(code - {package / "evidence.py"})

    def runs_on(self) -> str:
        if self._backend.name == "batch":
            return "batch executor"
        return "nengo.Simulator" + (" (fallback)" if self.backend == "batch" else "")

    def versions(self) -> Mapping[str, str]:
        from importlib.metadata import version

        return {name: version(name) for name in ("nengo", "numba", "numpy", "scipy")}

    def _stimulus(self, board: Board) -> "Floats":
        steps = self._backend.limit
        return self._rig.stimulus(self.encode(board), board.cells, self.noise, steps)
