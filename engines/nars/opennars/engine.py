"""The engines that play on OpenNARS."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from engines.base import Unavailable
from engines.nars.opennars import jars
from engines.nars.player import Answers, FilePlayer, PaperPlayer, Player
from scenarios.board import Board, Game

MAX_CYCLES = 2**31 - 1  # a Java int


@dataclass
class OpenNars(Player):
    """Puts each board to a new OpenNARS reasoner."""

    steps: int = field(default=2000, kw_only=True)  # cycles, for all of a board's questions
    classpath: str | None = field(default=None, kw_only=True)  # the user's own build

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.steps <= MAX_CYCLES:
            raise ValueError(f"steps must be from 0 to {MAX_CYCLES:,}, not {self.steps}.")

    def check(self, game: Game) -> None:
        super().check(game)
        if not find_spec("jpype"):
            raise Unavailable(
                'JPype is not installed. In the checkout, run: pip install ".[opennars]"'
            )
        if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
            raise Unavailable(
                "Java is missing. Install version 11 or later, and put it on PATH or in JAVA_HOME."
            )
        jars.locate(self.classpath)

    def setup(self, game: Game, seed: int) -> None:
        self.check(game)
        from engines.nars.opennars.machine import machine

        super().setup(game, seed)
        self._machine, self._seed = machine(jars.locate(self.classpath)), seed
        self.decide(Board.empty(game))  # finds bad rules, and has Java compile its hot code

    def ask(
        self,
        rules: tuple[str, ...],
        facts: Sequence[str],
        questions: Sequence[str],
        *,
        explain: bool = False,
    ) -> Answers:
        return self._machine.ask([*rules, *facts], questions, self.steps, self._seed, explain)

    def sources(self) -> Iterable[Path]:
        found = [*super().sources(), Path(__file__).with_name("machine.py")]
        with suppress(Unavailable):
            found += jars.locate(self.classpath)
        return found

    def runs_on(self) -> str:
        return "OpenNARS"

    def versions(self) -> Mapping[str, str]:
        return self._machine.versions()


@dataclass
class OpenNarsV1(OpenNars, PaperPlayer):
    """Lin's first Narsese rule set, on OpenNARS."""

    version = "v1"


@dataclass
class OpenNarsV2(OpenNars, PaperPlayer):
    """Lin's revised Narsese rule set, on OpenNARS."""

    version = "v2"


@dataclass
class OpenNarsFile(OpenNars, FilePlayer):
    """Your own Narsese rule set, on OpenNARS."""
