"""`explain`: an engine's move on one board, beside the truth and the engine's own evidence."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from harness.cli.drawing import grid, numbered, side_by_side
from harness.cli.engines import OneEngine
from harness.cli.storing import unused
from harness.execution.workers.messages import Evidence
from harness.flags import Flag
from harness.model.outcome import FAULTS, Outcome, Status
from harness.options import SearchBudget
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.search import BUDGET

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from scenarios.proof import Proof

_VALUES = {1: "win", 0: "draw", -1: "loss"}


@dataclass(kw_only=True)
class Explain(OneEngine):
    """the board"""

    board: Annotated[str, Flag("BOARD", "the cells row by row, or the columns played", names=())]
    search_budget: SearchBudget = BUDGET
    picture: Annotated[
        Path | None,
        Flag("FILE", "for a network: a .png, .pdf or .svg (default: a new .png)", type=Path),
    ] = None
    script: Annotated[
        Path | None,
        Flag("FILE", "write a NARS engine's rules and this board for `noughts nal`", type=Path),
    ] = None


def explain(options: Explain) -> int:
    """Show an engine's move on one board, with its own evidence for it."""
    from harness.execution.session import started
    from harness.storage.saving import save

    launch = options.launch()
    board = Board.parse(options.board, launch.game)
    board.require_playable()
    if options.picture and options.picture.suffix not in (".png", ".pdf", ".svg"):
        raise InputError(f"{options.picture}: a picture's name must end in .png, .pdf or .svg.")
    with started(replace(launch, held_out=board.cells)) as engine:
        evidence = engine.explain(board.cells)
    print(*_paragraphs(board, launch.spec.label, evidence, options.search_budget), sep="\n\n")
    if evidence.figure:
        path = options.picture or unused(Path(f"explain-{board.cells.replace('.', '_')}.png"))
        print(f"\nPicture: {_save(evidence.figure, path)}")
    if options.script:
        if not evidence.script:
            raise InputError(f"{launch.spec.label} has no script to write: only NARS engines do.")
        save(evidence.script.encode(), options.script)
        print(f"\nScript: {options.script}")
    return int(evidence.outcome.status in FAULTS)


def _paragraphs(board: Board, label: str, evidence: Evidence, budget: int) -> Iterator[str]:
    from scenarios import oracle
    from scenarios.proof import prove

    game, outcome = board.game, evidence.outcome
    title, marked = _engines_grid(board, evidence)
    grids = {title: marked} if game.gravity else {"Cells": numbered(board), title: marked}
    try:
        truth = oracle.label(board, budget)
    except oracle.Unsettled as error:
        worth, proof = {}, None
        yield f"{game.rule}\n{board.to_move} to move. The true values are unknown: {error}"
    else:
        worth = truth.move_values(board)
        # With tied candidates, the move that was drawn may be right while another is wrong.
        answers = [outcome.move, *outcome.candidates] if outcome.status == Status.OK else [None]
        proof = next(filter(None, (prove(board, move, truth) for move in answers)), None)
        meaning = game.depth_name(truth.depth)
        yield (
            f"{game.rule}\n{board.to_move} to move; perfect play gives a "
            f"{_VALUES[max(worth.values())]}. The position has depth {truth.depth}"
            + (f": {meaning}." if meaning else ".")
        )
        grids["True values"] = grid(board, {cell: _VALUES[worth[cell]] for cell in worth})
    yield side_by_side(grids)
    verdict = f"{label} {_verdict(board.game, outcome, worth)}"
    if outcome.costs:
        costs = (f"{name} {round(count, 3):,.12g}" for name, count in outcome.costs.items())
        verdict += f"\nCosts: {', '.join(costs)}"
    yield _printable(verdict)
    if proof:
        yield from _proof_paragraphs(board, proof)
    if evidence.text:
        yield _printable(evidence.text)
    if outcome.transcript and outcome.transcript not in evidence.text:
        yield f"Transcript:\n{_printable(outcome.transcript)}"


def _engines_grid(board: Board, evidence: Evidence) -> tuple[str, list[str]]:
    outcome = evidence.outcome
    if outcome.weights and not evidence.scores:
        shares = zip(outcome.candidates, outcome.weights, strict=True)
        return "Engine's weights", grid(board, {cell: f"{share:.0%}" for cell, share in shares})
    labels = {cell: f"{score:.3g}" for cell, score in evidence.scores.items()}
    for cell in outcome.candidates:
        labels[cell] = labels.get(cell, "") + "*"
    return "Engine's scores" if evidence.scores else "Engine's choice", grid(board, labels)


def _verdict(game: Game, outcome: Outcome, worth: Mapping[int, int]) -> str:
    if outcome.status != Status.OK:
        reason = outcome.message or "it has no candidate"
        return f"fails, with status {outcome.status}: {reason.rstrip('.')}."
    if not worth:
        return f"answers {', '.join(_name(game, cell) for cell in outcome.candidates)}."
    best = max(worth.values())
    if outcome.move is None:
        play = "forfeits: the draw from its weights fell on no legal move."
    elif (got := worth[outcome.move]) == best:
        play = f"plays {_name(game, outcome.move)}, which is optimal."
    else:
        change = f"turns a {_VALUES[best]} into a {_VALUES[got]}"
        play = f"plays {_name(game, outcome.move)}, which {change}."
    optimal = [cell for cell in outcome.candidates if worth.get(cell) == best]
    if outcome.weights:
        weights = dict(zip(outcome.candidates, outcome.weights, strict=True))
        kept, legal = (sum(weights.get(cell, 0) for cell in cells) for cells in (optimal, worth))
        return (
            f"{play} Of its weight, {kept:.1%} keeps the value, and {legal:.1%} is on legal moves."
        )
    if (ties := len(outcome.candidates)) > 1:
        return f"{play} Of its {ties} tied candidates (*), {len(optimal)} keep the value."
    return play


def _proof_paragraphs(board: Board, proof: "Proof") -> Iterator[str]:
    """The forced line in words, and on the board with its moves numbered."""
    sides = cycle((board.to_move.upper(), board.opponent.upper()))
    steps = list(zip(count(1), sides, proof.moves, strict=False))
    moves = ", ".join(f"{n}. {side} {_name(board.game, cell)}" for n, side, cell in steps)
    title = (
        "The win that it misses"
        if proof.winner == board.to_move
        else f"How {_name(board.game, proof.moves[0])} loses"
    )
    ending = f"{steps[-1][1]} then holds the line in brackets, and {proof.winner.upper()} wins."
    yield f"{title}, against the longest defence: {moves}.\n{ending}"
    yield "\n".join(grid(board, {cell: f"{side}{n}" for n, side, cell in steps}, proof.line))


def _name(game: Game, cell: int) -> str:
    return "column " * game.gravity + game.move_name(cell)


def _printable(text: str) -> str:
    """A model's reply must not be able to move the cursor, or to command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def _save(figure: "Figure", path: Path) -> Path:
    from harness.storage.saving import save

    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:], dpi=150)
    save(picture.getvalue(), path)
    return path
