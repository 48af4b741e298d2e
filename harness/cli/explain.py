"""Show an engine's move on one board, with its own evidence for it."""

from __future__ import annotations

import io
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli import arguments
from harness.cli.drawing import grid, numbered, side_by_side
from harness.model.outcome import FAULTS, Outcome, Status
from scenarios.board import Board, InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VALUES = {1: "win", 0: "draw", -1: "loss"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-e", "--engine", required=True, metavar="SPEC", help=arguments.SPEC_HELP)
    parser.add_argument("board", metavar="BOARD", help="the cells row by row, as in o...x.x..")
    parser.add_argument(
        "--picture",
        type=Path,
        metavar="FILE",
        help="where to save a network's picture, as .png, .pdf or .svg (default: a new .png here)",
    )
    arguments.add_one_engine(parser)


def main(args: Namespace) -> int:
    from harness.execution.workers.worker import started
    from scenarios.oracle import move_values, value

    board = Board(args.board.lower().replace("/", ""), args.game)
    board.require_playable()
    if args.picture and args.picture.suffix not in (".png", ".pdf", ".svg"):
        raise InputError(f"{args.picture}: a picture's name must end in .png, .pdf or .svg.")
    with started(arguments.launch(args)) as worker:
        evidence = worker.explain(board.cells)
    outcome, worth = evidence.outcome, move_values(board)
    chosen = list(outcome.candidates)
    scores = {cell: f"{score:.3g}" for cell, score in evidence.scores.items()}
    marked = {cell: scores.get(cell, "") + "*" * (cell in chosen) for cell in board.legal_moves}
    grids = {
        "Cells": numbered(board),
        "Engine's scores" if scores else "Engine's choice": grid(board, marked),
        "True values": grid(board, {cell: _VALUES[worth[cell]] for cell in worth}),
    }
    print(f"{board.to_move} to move; perfect play gives a {_VALUES[value(board)]}.\n")
    print(side_by_side(grids), end="\n\n")
    print(f"{args.engine} {_verdict(outcome, chosen, worth)}")
    if outcome.costs:
        costs = outcome.costs.items()
        print("Costs:", ", ".join(f"{name} {round(count, 3):,.12g}" for name, count in costs))
    if evidence.text:
        print(f"\n{evidence.text}")
    if evidence.figure:
        print(f"\nPicture: {_save(evidence.figure, args.picture or _unused_name(board))}")
    return int(outcome.status in FAULTS)


def _verdict(outcome: Outcome, chosen: list[int], worth: dict[int, int]) -> str:
    if outcome.status != Status.OK:
        return f"fails, with status {outcome.status}: {outcome.message or 'it has no candidate'}."
    assert outcome.move is not None
    best, got = max(worth.values()), worth[outcome.move]
    effect = "is optimal" if got == best else f"turns a {_VALUES[best]} into a {_VALUES[got]}"
    optimal = sum(worth[cell] == best for cell in chosen)
    ties = f" Of its {len(chosen)} tied candidates (*), {optimal} keep the value." * (
        len(chosen) > 1
    )
    return f"plays {outcome.move}, which {effect}.{ties}"


def _unused_name(board: Board) -> Path:
    stem = "explain-" + board.cells.replace(".", "_")
    return arguments.unused(Path(f"{stem}.png"))


def _save(figure: Figure, path: Path) -> Path:
    from harness.reporting.output import save

    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:], dpi=150)
    save(picture.getvalue(), path)
    return path
