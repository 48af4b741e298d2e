"""The search for a small board on which an engine fails."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, product, takewhile
from random import Random
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis.errors import NoSuchExample

from harness.checks.strategies import playable_boards
from harness.execution.workers.messages import Launch
from harness.model.limits import COSTLY_EXAMPLES, EXAMPLES
from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.game import Game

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
