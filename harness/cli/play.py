"""`play`: a game against an engine, in the terminal."""

import textwrap
from dataclasses import dataclass
from typing import Annotated

from harness.cli.drawing import numbered
from harness.cli.engines import OneEngine
from harness.flags import Flag
from harness.model.outcome import FAULTS, Status
from scenarios.board import Board
from scenarios.game import Game


@dataclass(kw_only=True)
class Play(OneEngine):
    """you"""

    side: Annotated[
        str,
        Flag(None, "your side; x moves first", names=("--as",), type=str.lower, choices=("x", "o")),
    ] = "x"


def play(options: Play) -> int:
    """Play a game against an engine in the terminal."""
    from harness.execution.session import started

    launch = options.launch()
    board, name = Board.empty(launch.game), launch.spec.label
    with started(launch) as engine:
        print(_rules(launch.game))
        print(f"You are {options.side.upper()}. Type a {_noun(board)}'s number, or q to stop.")
        while not board.is_finished:
            if board.to_move == options.side:
                move = _ask(board)
                if move is None:
                    print("Game abandoned.")
                    return 0
            else:
                outcome = engine.ask(board.cells)
                if outcome.status != Status.OK or (move := outcome.move) is None:
                    print(f"{name} forfeits: {outcome.message or 'it has no move'}. You win.")
                    return int(outcome.status in FAULTS)
                print(f"{name} plays {launch.game.move_name(move)}.")
            board = board.play(move)
    _show(board)
    print({None: "A draw.", options.side: "You win."}.get(board.winner, f"{name} wins."))
    return 0


def _rules(game: Game) -> str:
    if game.has_straight_lines:
        return game.rule
    lines = "; ".join("-".join(map(str, line)) for line in game.lines)
    return textwrap.fill(f"{game.rule} They are {lines}.", 100)


def _noun(board: Board) -> str:
    return "column" if board.game.gravity else "cell"


def _ask(board: Board) -> int | None:
    _show(board)
    moves = {board.game.move_name(cell): cell for cell in board.legal_moves}
    while True:
        try:
            text = input("Your move: ").strip().lower()
        except EOFError:
            return None
        except UnicodeDecodeError:
            text = "that"
        if text in ("q", "quit"):
            return None
        if text in moves:
            return moves[text]
        choices = ", ".join(sorted(moves, key=int))
        print(f'"{text}" is not a free {_noun(board)}. Choose from {choices}.')


def _show(board: Board) -> None:
    print("", *numbered(board), "", sep="\n")
