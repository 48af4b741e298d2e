"""The built-in networks as engines: the two of Shekhar and Wijekoon, and our race and learner."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from engines.base import Example, UnsupportedGame
from engines.baselines import cell_ranks
from engines.spiking.adapter import NetworkEngine
from engines.spiking.patterns import count_tactics, priorities
from engines.spiking.readout import GreatestReadout, Panel
from scenarios.game import STANDARD, Game

if TYPE_CHECKING:
    from engines.spiking.full import FullNetwork
    from engines.spiking.learner import LearnerNetwork
    from engines.spiking.pe import PENetwork
    from engines.spiking.race import RaceNetwork
    from engines.spiking.rig import Floats, Recording

MAX_LINES = 200  # for the paper's networks, which spend ensembles or time on each; 8,8,3 has 168
MAX_RANKS = 12  # of cells, each an action; with 14, the basal ganglia was seen to select wrongly
MAX_PATTERN_NEURONS = 100_000  # the race's weights are dense, and these take most of a gigabyte
FITTED = "Its patterns for 3,3,3 were fitted with the oracle's help."


@dataclass(kw_only=True)
class _PapersEngine(NetworkEngine):
    """One of the paper's two networks of ensembles."""

    scale: float = 1.0  # multiplies the number of neurons in every ensemble

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.scale <= 10:
            raise ValueError(f"scale must be above 0 and at most 10, not {self.scale}.")

    def check(self, game: Game) -> None:
        _require_that_lines_win(game)
        _require_no_gravity(game)
        if len(game.lines) > MAX_LINES:
            raise UnsupportedGame(
                f"This network is built for at most {MAX_LINES} lines, and game {game} has "
                f"{len(game.lines):,}. Use nengo-race."
            )


@dataclass(kw_only=True)
class NengoFull(_PapersEngine):
    """A published design of thousands of spiking neurons, which wins or blocks."""

    def check(self, game: Game) -> None:
        super().check(game)
        if (ranks := len(cell_ranks(game))) > MAX_RANKS:
            raise UnsupportedGame(
                f"The basal ganglia tells apart at most {MAX_RANKS} ranks of cells, by how many "
                f"lines they lie on, and game {game} has {ranks}. Use nengo-race."
            )

    def build(self, game: Game) -> "FullNetwork":
        from engines.spiking.full import FullNetwork

        return FullNetwork(game, scale=self.scale)

    def panels(self, network: "FullNetwork") -> list[Panel]:
        return [
            Panel("Basal ganglia", network.basal_ganglia.output, network.actions),
            Panel("Thalamus", network.thalamus.output, network.actions),
        ]


@dataclass(kw_only=True)
class NengoPE(_PapersEngine):
    """A published design of under 600 spiking neurons, which scans lines to win or block."""

    slot: int = 40  # ms that the processing element spends on a line
    veto: bool = True  # whether full lines are ruled out; the paper does not

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 10 <= self.slot <= 200:
            raise ValueError(f"slot must be from 10 to 200 ms, not {self.slot}.")

    def check(self, game: Game) -> None:
        super().check(game)
        if game.k != 3:
            raise UnsupportedGame(
                f"The processing element weighs lines of 3 cells, and game {game} has lines of "
                f"{game.k}. Use nengo-full."
            )

    def build(self, game: Game) -> "PENetwork":
        from engines.spiking.pe import PENetwork

        return PENetwork(game, scale=self.scale, slot=self.slot, veto=self.veto)

    def time_limit_ms(self, game: Game) -> int:
        from engines.spiking.pe import phases

        return sum(phase.ms for phase in phases(game, self.slot))

    def panels(self, network: "PENetwork") -> list[Panel]:
        return [
            Panel("Processing element", network.element.output, ["sum − 8"], synapse=None),
            Panel("Mode switcher", network.switcher.output, network.modes, synapse=None),
        ]


@dataclass(kw_only=True)
class NengoRace(NetworkEngine):
    """This project's spiking neurons, which race to find a win, a block or a fork."""

    copies: int = 3  # of each pattern's neuron; one survivor is enough
    plies: int | None = None  # if given, it knows only win (1), and block (2), and fork (3)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.copies <= 30:
            raise ValueError(f"copies must be from 1 to 30, not {self.copies}.")
        if self.plies not in (None, 1, 2, 3):
            raise ValueError(f"plies must be 1, 2, 3 or none, not {self.plies}.")

    def check(self, game: Game) -> None:
        _require_that_lines_win(game)
        if (neurons := self.copies * count_tactics(game, self.plies)) > MAX_PATTERN_NEURONS:
            raise UnsupportedGame(
                f"The patterns of game {game} need {neurons:,} neurons, and the limit is "
                f"{MAX_PATTERN_NEURONS:,}. Give fewer copies, or plies=2 to leave out the forks."
            )
        if self.plies is None and game == STANDARD:
            self.traits = replace(self.traits, note=self.traits.note or FITTED)

    def build(self, game: Game) -> "RaceNetwork":
        from engines.spiking.race import RaceNetwork

        return RaceNetwork(game, copies=self.copies, plies=self.plies)

    def time_limit_ms(self, game: Game) -> int:
        from engines.spiking.race import firing_ms

        one_slot_late = firing_ms(len(priorities(game, self.plies)))
        return one_slot_late + self.make_readout(game).levels.steps

    def _winner(self, recording: "Recording") -> str | None:
        network: RaceNetwork = self._rig.network
        return network.winner(self._rig.by_ensemble(recording))


@dataclass(kw_only=True)
class NengoLearner(NetworkEngine):
    """Spiking neurons whose output weights are solved from examples before play."""

    _seed: int = field(default=0, init=False, repr=False)
    _decoders: "Floats | None" = field(default=None, init=False, repr=False, compare=False)

    def check(self, game: Game) -> None:
        _require_no_gravity(game)

    def build(self, game: Game) -> "LearnerNetwork":
        from engines.spiking.learner import LearnerNetwork

        return LearnerNetwork(game, self._decoders, self._seed % 2**32)

    def make_readout(self, game: Game) -> GreatestReadout:
        return GreatestReadout(window_ms=1)  # the output is a sum over the trial already

    def time_limit_ms(self, game: Game) -> int:
        from engines.spiking.learner import TRIAL_MS

        return TRIAL_MS

    def setup(self, game: Game, seed: int) -> None:
        self._game, self._seed, self._decoders = game, seed, None
        super().setup(game, seed)

    def fit(self, examples: Iterable[Example]) -> None:
        """Solve the decoders, and build the network again with them."""
        from engines.spiking.learner import solve_decoders

        self._decoders = solve_decoders(self._lessons(examples))
        self.close()
        super().setup(self._game, self._seed)

    def _lessons(self, examples: Iterable[Example]) -> Iterator[tuple[Example, "Floats"]]:
        """Each example, with the responses of a network for its game, free of noise and damage."""
        by_game = defaultdict(list)
        for example in examples:
            by_game[example.board.game].append(example)
        for game, group in by_game.items():
            intact = NengoLearner()
            intact.check(game)
            intact.setup(game, self._seed)
            for example in group:
                _, recording = intact._record(example.board)
                yield example, intact._rig.network.responses(intact._rig.by_ensemble(recording))


def _require_no_gravity(game: Game) -> None:
    if game.gravity:
        raise UnsupportedGame(
            f"This network may take any empty cell, and game {game} has gravity. Use nengo-race."
        )


def _require_that_lines_win(game: Game) -> None:
    if game.misere:
        raise UnsupportedGame(
            f"This network is wired to complete lines, and in game {game} that loses."
        )
