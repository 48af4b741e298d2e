"""Hypothesis strategies for boards, and the searches for a board on which an engine fails."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, product, takewhile
from random import Random
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from harness.execution.session import Session, started
from harness.execution.verdict import hint
from harness.execution.workers.messages import Launch
from harness.model.limits import COSTLY_EXAMPLES, EXAMPLES
from harness.model.outcome import Outcome, Status
from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game, Symmetry


def boards(game: Game = STANDARD) -> st.SearchStrategy[Board]:
    """Any board that can arise in play, finished or not."""
    return _games(game, game.size).map(lambda history: history[-1])


def playable_boards(game: Game = STANDARD) -> st.SearchStrategy[Board]:
    """Any board with a move to make."""
    return _games(game, game.size - 1).map(lambda history: history[-1 - history[-1].is_finished])


def finished_boards(game: Game = STANDARD) -> st.SearchStrategy[Board]:
    """Any board that is won or full."""
    return _games(game, game.size, least=game.size).map(lambda history: history[-1])


def symmetries(game: Game = STANDARD) -> st.SearchStrategy[Symmetry]:
    """Arguments for `Board.transformed`."""
    return st.sampled_from(game.symmetries)


@st.composite
def _games(draw: st.DrawFn, game: Game, most: int, least: int = 0) -> list[Board]:
    """The boards of one game, cut off after a drawn number of moves."""
    history = [Board.empty(game)]
    for _ in range(draw(st.integers(least, most))):
        if moves := history[-1].legal_moves:
            history.append(history[-1].play(draw(st.sampled_from(moves))))
    return history


_OPENINGS = 334  # boards to try in order of size: on 3,3,3, all those with up to three marks


class Finding(NamedTuple):
    """What a search came to."""

    tried: int  # distinct boards
    board: Board | None = None  # the smallest that fails
    flaw: str | None = None


def search(
    flaw: Callable[[Board], str | None], launch: Launch, examples: int | None, is_costly: bool
) -> Finding:
    """For a costly engine, draw fewer boards, and stop at the first that fails."""
    # Judged once each: Hypothesis cannot shrink a verdict that changes, and a hang is slow.
    judged = cache(flaw)
    how = settings(
        max_examples=examples or (COSTLY_EXAMPLES if is_costly else EXAMPLES),
        database=None,
        deadline=None,
        phases=[Phase.generate] if is_costly else [Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    try:
        board = find(
            playable_boards(launch.game),
            lambda board: judged(board) is not None,
            settings=how,
            random=Random(launch.seed),
        )
    except NoSuchExample:
        return Finding(judged.cache_info().currsize)
    if not is_costly:
        board = _with_fewest_marks(board, judged)
    return Finding(judged.cache_info().currsize, board, judged(board))


def openings(game: Game) -> Iterator[Board]:
    """Every playable board, those with fewer marks first."""
    layer = [Board.empty(game)]
    while layer:
        yield from layer
        following = dict.fromkeys(board.play(cell) for board in layer for cell in board.legal_moves)
        layer = [board for board in following if not board.is_finished]


def _with_fewest_marks(board: Board, fails: Callable[[Board], object]) -> Board:
    """Hypothesis shrinks the moves that led to a board, which can miss one with fewer marks."""
    while smaller := next(filter(fails, _with_marks_removed(board)), None):
        board = smaller
    ply = board.ply
    earlier = takewhile(lambda opening: opening.ply < ply, openings(board.game))
    return next(filter(fails, islice(earlier, _OPENINGS)), board)


def _with_marks_removed(board: Board) -> Iterator[Board]:
    xs, os = ([cell for cell, mark in enumerate(board) if mark == side] for side in "xo")
    for removed in [*product(xs, os), *((cell,) for cell in xs + os)]:
        cells = "".join(EMPTY if cell in removed else mark for cell, mark in enumerate(board))
        with suppress(InputError):
            yield Board(cells, board.game)


_LARGEST_BATCH = 8  # boards

Property = Callable[[Session, Launch, int | None], Finding]


def find_illegal(engine: Session, launch: Launch, examples: int | None) -> Finding:
    """Search for a board that gets anything but legal moves."""
    answers: dict[Board, Outcome] = {}

    def flaw(board: Board) -> str | None:
        outcome = answers[board] = engine.ask(board.cells)
        is_legal = outcome.status is Status.OK and set(outcome.candidates) <= set(board.legal_moves)
        return None if is_legal else f"Its answer: {outcome.describe()}."

    finding = search(flaw, launch, examples, engine.traits.costly)
    if finding.board and (text := hint(answers)):
        return finding._replace(flaw=f"{finding.flaw} On the boards tried, {text}")
    return finding


def find_unrepeatable(engine: Session, launch: Launch, examples: int | None) -> Finding:
    """Search for a board whose answer differs on a repeat, or after other boards."""
    with started(launch) as twin:
        earlier: list[Board] = []

        def flaw(board: Board) -> str | None:
            outcomes = [engine.ask(board.cells), engine.ask(board.cells)]
            if earlier:
                twin.ask(earlier[len(earlier) // 2].cells)  # so that the two have different pasts
            earlier.append(board)
            first, again, other = (o.describe() for o in [*outcomes, twin.ask(board.cells)])
            if first == again == other:
                return None
            return f"Its answers: {first}; then {again}; and in a second process {other}."

        return search(flaw, launch, examples, engine.traits.costly)


def find_bad_batch(engine: Session, launch: Launch, examples: int | None) -> Finding:
    """Search for a board in whose batch `decide_many` fails, or disagrees with `decide`."""
    size = min(engine.batch_size, _LARGEST_BATCH)
    recent = list(islice(openings(launch.game), size))

    @cache
    def alone(board: Board) -> str:
        return engine.ask(board.cells).describe()

    def flaw(board: Board) -> str | None:
        batch = list(dict.fromkeys([board, *recent]))[:size]
        recent[:] = batch
        expected = list(map(alone, batch))
        answers = engine.ask_many([member.cells for member in batch])
        if failure := next((w for w in engine.warnings if w.startswith("decide_many")), None):
            return f"{failure}."
        for member, outcome, single in zip(batch, answers, expected, strict=True):
            if outcome.describe() != single:
                return (
                    f'In its batch, decide_many answers "{member}" with {outcome.describe()}, '
                    f"but decide answers {single}."
                )
        return None

    return search(flaw, launch, examples, engine.traits.costly)
