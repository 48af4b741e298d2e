"""What every engine owes the harness, and the search for a small board on which it fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, product
from random import Random
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis.errors import NoSuchExample

from harness.checks.strategies import playable_boards
from harness.execution.workers.messages import Launch
from harness.execution.workers.worker import Worker, started
from harness.model.outcome import Outcome, Status
from scenarios.board import EMPTY, Board, InputError

_OPENINGS = 334  # boards to try in order of size: on 3,3,3, all those with up to three marks


class Finding(NamedTuple):
    tried: int  # distinct boards
    board: Board | None = None  # the smallest that fails
    flaw: str | None = None


def find_illegal(launch: Launch, examples: int) -> Finding:
    """Search for a board that gets anything but legal moves."""
    with started(launch) as worker:

        def flaw(board: Board) -> str | None:
            outcome = _ask(worker, board)
            return None if outcome.status == Status.OK else f"Its answer: {_said(outcome)}."

        return _search(flaw, launch, examples)


def find_unrepeatable(launch: Launch, examples: int) -> Finding:
    """Search for a board whose answer differs on a repeat, or after other boards."""
    with started(launch) as worker, started(launch) as twin:
        earlier: list[Board] = []

        def flaw(board: Board) -> str | None:
            answers = [_ask(worker, board), _ask(worker, board)]
            if earlier:
                _ask(twin, earlier[len(earlier) // 2])  # so that the two have different pasts
            earlier.append(board)
            first, again, other = (_said(outcome) for outcome in [*answers, _ask(twin, board)])
            if first == again == other:
                return None
            return f"Its answers: {first}; then {again}; and in a second process {other}."

        return _search(flaw, launch, examples)


def _ask(worker: Worker, board: Board) -> Outcome:
    return worker.decide([board.cells], alone=True)[0]


def _said(outcome: Outcome) -> str:
    if outcome.status == Status.OK:
        return " ".join(map(str, outcome.candidates))
    return f"{outcome.status} ({outcome.message})" if outcome.message else outcome.status


def _search(flaw: Callable[[Board], str | None], launch: Launch, examples: int) -> Finding:
    # Judged once each: Hypothesis cannot shrink a verdict that changes, and a hang is slow.
    judged = cache(flaw)
    rules = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
    )
    try:
        board = find(
            playable_boards(launch.game),
            lambda board: judged(board) is not None,
            settings=rules,
            random=Random(launch.seed),
        )
    except NoSuchExample:
        return Finding(judged.cache_info().currsize)
    # Hypothesis shrinks the moves that led to a board, which can miss a board with fewer marks.
    while smaller := next(filter(judged, _with_fewer_marks(board)), None):
        board = smaller
    board = next(filter(judged, islice(_openings(board), _OPENINGS)), board)
    return Finding(judged.cache_info().currsize, board, judged(board))


def _openings(limit: Board) -> Iterator[Board]:
    """Every playable board with fewer marks than `limit`, smallest first."""
    layer = [Board.empty(limit.game)]
    for _ in range(limit.ply):
        yield from layer
        following = dict.fromkeys(board.play(cell) for board in layer for cell in board.legal_moves)
        layer = [board for board in following if not board.is_finished]


def _with_fewer_marks(board: Board) -> Iterator[Board]:
    xs, os = ([c for c, mark in enumerate(board) if mark == side] for side in "xo")
    for removed in [*product(xs, os), *zip(xs + os)]:
        cells = "".join(EMPTY if cell in removed else mark for cell, mark in enumerate(board))
        with suppress(InputError):
            yield Board(cells, board.game)
