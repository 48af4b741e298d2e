"""The built-in Prolog programs, and the user's own, as engines."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from zlib import crc32

from engines.base import Decision, Engine, EngineError, Explanation, Traits
from engines.counters import CostCounter
from engines.deepening import PLIES, explain_depth
from engines.prolog import install, runtime
from engines.prolog.program import UNLIMITED, Program
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import MAX_SOLVED_CELLS, Game

HERE = Path(__file__).parent
INFERENCES = CostCounter("inferences", "Inferences", "inferences")
_INTEGER = re.compile(r"-?[0-9]+")
# Each further empty cell multiplies the time of a whole search, so a longer wait gains few boards.
_LARGE_GAME_TIMEOUT = 0.5  # seconds


@dataclass(kw_only=True)
class _PrologEngine(Engine):
    """Each solution of the program's `best_move(+Board, +Player, -Cell)` is a candidate."""

    traits = Traits(counters=[INFERENCES])
    entry = "best_move"  # the predicate that gives the moves

    path: Path = field(init=False)  # of the program
    tabling: bool = False  # remember positions within one decision
    inferences: int | None = None  # the budget for one decision

    def __post_init__(self) -> None:
        if self.inferences is not None and not 1 <= self.inferences <= UNLIMITED:
            raise ValueError(f"inferences must be from 1 to 2**62, not {self.inferences}.")
        self._program: Program | None = None
        self._seed = 0

    def check(self, game: Game) -> None:
        self._require_file()
        install.check()

    def setup(self, game: Game, seed: int) -> None:
        self._require_file()
        self.close()
        self._program = Program(self.path, self.entry, game, self._options())
        self._seed = seed

    def decide(self, board: Board) -> Decision:
        board.require_playable()
        answers, spent = self._solve(self.entry, ["Cell"], board)
        for answer in answers:
            if not _INTEGER.fullmatch(answer):
                raise EngineError(
                    f'{self.path}: {self.entry}/3 gave {answer[:40]} for "{board}", '
                    "which is not a cell number."
                )
        cells = tuple(sorted(set(map(int, answers))))
        if cells:
            return Decision(cells, {"inferences": spent})
        ending = "ran out of its budget" if spent == self.inferences else "found no move"
        return Decision((), {"inferences": spent}, message=f"the search {ending}")

    def explain(self, board: Board) -> Explanation:
        decision = self.decide(board)
        if decision.candidates:
            return Explanation(decision, self._scores(board), self._principal_line(board, decision))
        spent = decision.costs["inferences"]
        evidence = f"{str(decision.message).capitalize()} after {spent:,} inferences."
        return Explanation(decision, evidence=evidence)

    def close(self) -> None:
        if self._program:
            self._program.close()
            self._program = None

    def sources(self) -> Iterable[Path]:
        files = [self.path.absolute(), *(self._program.files() if self._program else [])]
        return [HERE, *(file for file in dict.fromkeys(files) if file.parent != HERE)]

    def runs_on(self) -> str:
        return "SWI-Prolog"

    def versions(self) -> Mapping[str, str]:
        from importlib import metadata

        return {"SWI-Prolog": runtime.version(), "pyswip": metadata.version("pyswip")}

    def _options(self) -> list[str]:
        return [f"(tabling :- {str(self.tabling).lower()})"]

    def _require_file(self) -> None:
        try:
            self.path.open("rb").close()
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from None

    @property
    def _loaded(self) -> Program:
        if not self._program:
            raise EngineError("The program is not loaded: call setup first.")
        return self._program

    def _solve(self, predicate: str, outputs: list[str], board: Board) -> tuple[list[str], int]:
        budget = self.inferences or UNLIMITED
        return self._loaded.solve(predicate, outputs, board, self._random_seed(board), budget)

    def _random_seed(self, board: Board) -> int | None:
        """None where the program draws no random numbers: seeding outlasts many a search."""
        return None

    def _scores(self, board: Board) -> dict[int, float]:
        if not self._loaded.defines("move_score", 4):
            return {}
        answers, _ = self._solve("move_score", ["Cell", "Score"], board)
        try:
            pairs = [answer.split(":") for answer in answers]
            return {int(cell): float(score) for cell, score in pairs}
        except ValueError:
            raise EngineError(
                f"{self.path}: move_score/4 must give a cell number and a numeric score."
            ) from None

    def _principal_line(self, board: Board, decision: Decision) -> str:
        """The game that follows when the program plays both sides, taking its lowest candidate."""
        steps = []
        ending = "The program gives no legal move from here."
        while decision.candidates and decision.candidates[0] in board.legal_moves:
            cell = decision.candidates[0]
            mover, board = board.to_move, board.play(cell)
            steps.append(f"  {mover} takes {cell:<2}  {board}")
            if board.is_finished:
                ending = f"{board.winner} wins." if board.winner else "The game is drawn."
                break
            decision = self.decide(board)
        return "\n".join(["Principal line, with the program playing both sides:", *steps, ending])


class _ExhaustiveSearch(_PrologEngine):
    """It cannot finish on most boards of a large game. Those are results, and must come quickly."""

    def check(self, game: Game) -> None:
        super().check(game)
        if game.size > MAX_SOLVED_CELLS and self.inferences is None:
            advice = "It searches to the end of the game. Give --timeout, or use prolog-deepening."
            self.traits = replace(
                self.traits, timeout=_LARGE_GAME_TIMEOUT, timeout_advice=advice, may_time_out=True
            )


@dataclass(kw_only=True)
class Prolog(_ExhaustiveSearch):
    """A Prolog search to the end of the game, for the quickest win or the slowest loss."""

    pruning: bool = False  # alpha-beta

    def __post_init__(self) -> None:
        super().__post_init__()
        self.path = HERE / ("alphabeta.pl" if self.pruning else "minimax.pl")


class PrologSafe(_ExhaustiveSearch):
    """A published Prolog search to the end of the game, for any move that cannot lose."""

    path = HERE / "safe.pl"


@dataclass(kw_only=True)
class PrologDeepening(_PrologEngine):
    """A Prolog search that looks as many moves ahead as its budget allows."""

    traits = Traits(counters=[INFERENCES, PLIES])
    path, entry = HERE / "deepening.pl", "deepest"

    tabling: bool = field(default=False, init=False)
    inferences: int = 100_000

    def decide(self, board: Board) -> Decision:
        board.require_playable()
        answers, spent = self._loaded.solve(self.entry, ["Answer"], board, None, UNLIMITED)
        plies, *cells = map(int, answers)
        return Decision(tuple(cells), {"inferences": spent, "plies": plies})

    def explain(self, board: Board) -> Explanation:
        return explain_depth(self.decide(board))

    def _options(self) -> list[str]:
        return [f"budget({self.inferences})"]  # which the program keeps to by itself


@dataclass
class PrologFile(_PrologEngine):
    """A Prolog program, from a file."""

    path: Path
    entry: str = field(default="best_move", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.path, self.entry = Path(self.path), self.entry.removesuffix("/3")
        if not re.fullmatch(r"[a-z][A-Za-z0-9_]*", self.entry):
            raise ValueError(
                f'entry must be the name of a predicate of three arguments, not "{self.entry}".'
            )

    def _random_seed(self, board: Board) -> int:
        return crc32(f"{self._seed} {board}".encode())
