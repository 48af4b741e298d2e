"""A reasoner's answers about one board, and how `noughts explain` shows them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent

from engines.base import Decision
from engines.nars.names import cell_name
from engines.nars.reasoner.truth import Truth
from engines.nars.ruleset import PlacedRule
from scenarios.board import Board


@dataclass(frozen=True, slots=True)
class Answers:
    """What a reasoner made of the questions about one board, one for each free cell."""

    truths: Sequence[Truth | None]  # for each question; None if it was not answered
    costs: Mapping[str, float]  # the reasoner's own counters
    derivations: Sequence[str] = ()  # on request, for each question: how its answer was reached
    accounts: Sequence[str] = ()  # on request, for each question: which rules fired, and why not
    unfired: str = ""  # on request: the rules that fired for no question
    learned: str = ""  # on request: what the engine has come to believe
    ending: str = ""  # a sentence on why the reasoning stopped


def evidence(board: Board, answers: Answers, decision: Decision, claim: str) -> str:
    """The grid of truth values, the candidates' derivations, and what became of each rule."""
    cells = board.legal_moves
    parts = [
        f"Truth (frequency;confidence) of “{claim}”:",
        _grid(board, dict(zip(cells, answers.truths, strict=True))),
        decision.message or answers.ending,
        answers.learned,
    ]
    for cell, derivation in zip(cells, answers.derivations, strict=False):
        if derivation and cell in decision.candidates:
            parts += [f"Derivation for cell {cell}:", derivation]
    for cell, account in zip(cells, answers.accounts, strict=False):
        parts.append(f"Cell {cell} ({cell_name(cell, board.game)}):\n{indent(account, '  ')}")
    if answers.unfired:
        parts.append(f"Rules that fired for no cell:\n{indent(answers.unfired, '  ')}")
    return "\n\n".join(part for part in parts if part)


def script(
    board: Board, rules: Sequence[PlacedRule], sentences: Sequence[str], steps: float | None
) -> str:
    """The rules and a board's sentences, for `noughts nal`. `steps` is how many the engine took."""
    lines = [f"// The board {board} of game {board.game}, with {board.to_move} to move."]
    if steps is not None:
        lines.append("// To repeat the engine's run: noughts nal --answers --extra-steps 0 FILE")
    heading = None
    for rule in rules:
        place = f"// {rule.title} ({rule.path.name}, line {rule.line})"
        if place != heading:
            heading = place
            lines += ["", " ".join(heading.split())]
        lines.append(rule.text)
    lines += ["", "// The cells, and a question for each free one", *sentences]
    if steps is not None:
        lines.append(f"{steps:.0f}")
    return "\n".join(lines) + "\n"


def _grid(board: Board, truths: Mapping[int, Truth | None]) -> str:
    def entry(cell: int) -> str:
        if cell not in truths:
            return board[cell]
        truth = truths[cell]
        return f"{truth.frequency:.2f};{truth.confidence:.2f}" if truth else "no answer"

    columns = board.game.columns
    rows = (range(start, start + columns) for start in range(0, len(board), columns))
    return "\n".join("  ".join(f"{entry(cell):^9}" for cell in row).rstrip() for row in rows)
