"""The engines that play on OpenNARS."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from engines.base import Unavailable
from engines.counters import CostCounter
from engines.nars.answers import Answers
from engines.nars.opennars.installation import find_jars, find_java, require_jpype
from engines.nars.player import ANSWER_COUNTERS, FilePlayer, PaperPlayer, Player
from scenarios.board import Board
from scenarios.game import Game

MAX_CYCLES = 2**31 - 1  # a Java int


@dataclass
class OpenNars(Player):
    """Puts each board to a new OpenNARS reasoner."""

    counters = (CostCounter("cycles", "Cycles", "cycles"), *ANSWER_COUNTERS)

    steps: int = field(default=2000, kw_only=True)  # cycles, for all of a board's questions
    classpath: str | None = field(default=None, kw_only=True)  # else from the environment

    def __post_init__(self) -> None:
        if not 0 <= self.steps <= MAX_CYCLES:
            raise ValueError(f"steps must be from 0 to {MAX_CYCLES:,}, not {self.steps}.")

    def check(self, game: Game) -> None:
        super().check(game)
        find_jars(self.classpath)
        find_java()
        require_jpype()

    def setup(self, game: Game, seed: int) -> None:
        self.check(game)
        from engines.nars.opennars.bridge import load_build  # needs JPype, which is optional

        super().setup(game, seed)
        self._build = load_build(find_jars(self.classpath))
        self._seed = seed
        self.decide(Board.empty(game))  # finds bad rules, and has Java compile its hot code

    def ask(self, facts: Sequence[str], questions: Sequence[str], explain: bool) -> Answers:
        return self._build.ask([*self._rules, *facts], questions, self.steps, self._seed, explain)

    def _load(self, game: Game) -> None:
        super()._load(game)
        self._rules = [rule.text for rule in self._placed_rules]

    def sources(self) -> Iterable[Path]:
        found = list(super().sources())
        with suppress(Unavailable):
            found += find_jars(self.classpath)
        return found

    def runs_on(self) -> str:
        return "OpenNARS"

    def versions(self) -> Mapping[str, str]:
        return self._build.versions()


@dataclass
class OpenNarsV1(OpenNars, PaperPlayer):
    """Published rules for winning and blocking, run by the logic engine OpenNARS."""

    version = "v1"


@dataclass
class OpenNarsV2(OpenNars, PaperPlayer):
    """A revision of published rules for winning and blocking, run by the logic engine OpenNARS."""

    version = "v2"


@dataclass
class OpenNarsFile(OpenNars, FilePlayer):
    """Rules from a file, run by the logic engine OpenNARS."""
