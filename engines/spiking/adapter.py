"""The engine that plays with a `nengo.Network`, whether ours or a user's."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from engines.base import Decision, Engine, Explanation, Traits
from engines.counters import JOULES_PER_NEURON_UPDATE, JOULES_PER_SYNAPTIC_OP, CostCounter
from engines.spiking.readout import Panel, Readout, ThresholdReadout
from scenarios.board import Board
from scenarios.game import Game

if TYPE_CHECKING:
    import nengo

    from engines.spiking.rig import Floats, Recording

BATCH_SIZE = 64
MAX_NOISE = 2**22  # random numbers drawn at once, which bounds the memory of long trials

# docs/spiking.md defines each.
COUNTERS = (
    CostCounter("spikes", "Spikes", "spikes"),
    CostCounter("multiply_accumulates", "MACs", "multiply-accumulates"),
    CostCounter("neurons", "Neurons", "neurons"),
    CostCounter("simulated_ms", "Simulated ms", "ms"),
    # Where every neuron spikes. These three are priced in energy on neuromorphic chips.
    CostCounter("synaptic_ops", "Synaptic ops", "operations", joules=JOULES_PER_SYNAPTIC_OP),
    CostCounter("input_synaptic_ops", "Input ops", "operations", joules=JOULES_PER_SYNAPTIC_OP),
    CostCounter("neuron_updates", "Neuron updates", "updates", joules=JOULES_PER_NEURON_UPDATE),
    # Where some do not. Those chips' figures do not apply, so the same work has other names.
    CostCounter("accumulates", "ACs", "accumulates"),
    CostCounter("input_multiply_accumulates", "Input MACs", "multiply-accumulates"),
    CostCounter("activation_sparsity", "Sparsity", is_share=True, higher_is_better=True),
    CostCounter("footprint_bytes", "Bytes", "bytes"),
)


@dataclass(kw_only=True)
class NetworkEngine(Engine):
    """A player made of a Nengo network. Only `build` is required.

    The network's `input` receives the board, and its `output` has one value for each cell.
    """

    backend: Literal["batch", "reference"] = "batch"
    noise: float = 0.0  # standard deviation of the noise on each input in each step; a mark is 1
    silenced: float = 0.0  # share of the neurons that never fire

    traits = Traits(counters=COUNTERS)

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "__init__" in vars(cls):  # written by hand: `@dataclass` adds its own only later
            cls.__init__ = _with_inherited_options(cls)  # type: ignore[method-assign]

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

    def make_readout(self, game: Game) -> Readout:
        """How the output becomes a move. By default: 10 ms above 0.5, with the rest below 0.25."""
        return ThresholdReadout()

    def time_limit_ms(self, game: Game) -> int:
        """The simulated time after which a trial ends, with a move or without."""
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
        return BATCH_SIZE if backend == "batch" else 1

    def setup(self, game: Game, seed: int) -> None:
        from engines.spiking.backends import open_backend
        from engines.spiking.rig import Rig, require_ports, warnings_logged

        empty = Board.empty(game)
        with warnings_logged():
            network = self.build(game)
            require_ports(network, inputs=len(self.encode(empty)), outputs=game.size)
            self._rig = Rig(network, seed, self.panels(network))
        self._rig.silence(self.silenced, self.lesion(network))
        limit, readout = self.time_limit_ms(game), self.make_readout(game)
        self._backend = open_backend(self.backend, self._rig, limit, readout)
        self.decide(empty)  # loads or compiles the kernel

    def decide(self, board: Board) -> Decision:
        return self.decide_many([board])[0]

    def decide_many(self, boards: Sequence[Board]) -> list[Decision]:
        for board in boards:
            board.require_playable()
        decisions, size = [], self.batch_size
        if self.noise:
            size = min(size, 1 + MAX_NOISE // (self._backend.limit * self._rig.presented.size))
        for start in range(0, len(boards), size):
            decisions += self._backend.run(self._stimuli(boards[start : start + size]))
        return decisions

    def explain(self, board: Board) -> Explanation:
        from engines.spiking.explain import explain

        decision, recording = self._record(board)
        winner = self._winner(recording) if decision.candidates else None
        return explain(board, decision, recording, self._rig, self._backend.readout.levels, winner)

    def close(self) -> None:
        if hasattr(self, "_backend"):
            self._backend.close()

    def sources(self) -> Iterable[Path]:
        package = Path(__file__).parent
        return [*super().sources(), package, package.with_name("baselines.py")]

    def runs_on(self) -> str:
        if self._backend.name == "batch":
            return "batch executor"
        return "nengo.Simulator (fallback)" if self.backend == "batch" else "nengo.Simulator"

    def versions(self) -> Mapping[str, str]:
        from importlib.metadata import version

        return {name: version(name) for name in ("nengo", "numba", "numpy", "scipy")}

    def _record(self, board: Board) -> tuple[Decision, "Recording"]:
        board.require_playable()
        return self._backend.record(self._stimuli([board])[0])

    def _stimuli(self, boards: Sequence[Board]) -> "Floats":
        encoded, keys = [self.encode(board) for board in boards], [board.cells for board in boards]
        return self._rig.stimuli(encoded, keys, self.noise, self._backend.limit)

    def _winner(self, recording: "Recording") -> str | None:
        """The name of whatever brought the move about, if the network can tell from its spikes."""
        return None


def _with_inherited_options(cls: Any) -> Callable[..., None]:
    """The class's `__init__`, extended by a keyword for each inherited field that it leaves out.

    Those that are given are set after the class's own `__init__` has run, and then checked.
    """
    own_init: Callable[..., None] = cls.__init__
    signature = inspect.signature(own_init)
    named = [p for p in signature.parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
    catch_all = [p for p in signature.parameters.values() if p.kind is Parameter.VAR_KEYWORD]
    inherited = [
        Parameter(field.name, Parameter.KEYWORD_ONLY, default=getattr(cls, field.name))
        for field in fields(cls)
        if field.init and hasattr(cls, field.name) and field.name not in signature.parameters
    ]

    @wraps(own_init)
    def init(self: Any, *args: Any, **options: Any) -> None:
        given = {p.name: options[p.name] for p in inherited if p.name in options}
        if not catch_all:
            options = {name: value for name, value in options.items() if name not in given}
        vars(self).update(given)  # for the class's own `__init__` to read
        own_init(self, *args, **options)
        if given:
            vars(self).update(given)  # a bare `super().__init__()` has put the defaults back
            self.__post_init__()

    vars(init)["__signature__"] = signature.replace(parameters=[*named, *inherited, *catch_all])
    return init
