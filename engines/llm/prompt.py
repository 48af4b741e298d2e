"""From a board to the text that a model is given."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from jinja2 import StrictUndefined, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.text import read_text

STANDARD_PROMPT = Path(__file__).with_name("prompt.txt")
LONGEST_PROMPT = 50_000  # characters, so that a stored transcript has room for the reply

Drawing = Literal["grid", "numbered", "list"]

_SHOW_THE_POSITION = {"board", "cells", "legal_moves"}  # a template needs one of these names


class Prompt:
    """A Jinja template, and a way to draw the board in it."""

    def __init__(self, path: Path, drawing: Drawing) -> None:
        self._path = path
        self._drawing = drawing
        environment = SandboxedEnvironment(undefined=StrictUndefined)
        try:
            syntax = environment.parse(read_text(path))
            names = meta.find_undeclared_variables(syntax)
            self._template = environment.from_string(syntax)
        except TemplateSyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.message}") from None
        if not names & _SHOW_THE_POSITION:
            raise InputError(f"{path} never shows the position. Put {{{{ board }}}} in it.")

    def render(self, board: Board) -> str:
        game = board.game
        names = {
            "board": draw(board, self._drawing),
            "cells": board.cells,
            "numbering": _grid([str(cell) for cell in range(game.size)], game.columns),
            "legal_moves": list(board.legal_moves),
            "player": board.to_move,
            "opponent": board.opponent,
            "rows": game.rows,
            "columns": game.columns,
            "k": game.k,
            "lines": [list(line) for line in game.lines],
            "has_straight_lines": game.has_straight_lines,
            "misere": game.misere,
        }
        text = ""
        try:
            for piece in self._template.generate(names):
                text += piece
                if len(text) > LONGEST_PROMPT:
                    raise ValueError(f"it expands past the limit of {LONGEST_PROMPT:,} characters")
        except Exception as error:  # an expression in a template can raise anything
            raise InputError(
                f"{self._path}: {str(error).rstrip('.')}. A prompt may use {', '.join(names)}."
            ) from None
        return text


def standard_prompt(board: Board) -> str:
    """What `llm` asks about a board, unless its options say otherwise."""
    return _standard_template().render(board)


@cache
def _standard_template() -> Prompt:
    return Prompt(STANDARD_PROMPT, "grid")


def draw(board: Board, drawing: Drawing) -> str:
    """The position as text."""
    if drawing == "list":
        lines = []
        for mark, name in (("x", "x"), ("o", "o"), (EMPTY, "empty")):
            cells = [str(cell) for cell, held in enumerate(board) if held == mark]
            lines.append(f"{name}: {', '.join(cells) or 'none'}")
        return "\n".join(lines)
    if drawing == "numbered":
        labels = [str(cell) if mark == EMPTY else mark for cell, mark in enumerate(board)]
        return _grid(labels, board.game.columns)
    return _grid(list(board), board.game.columns)


def _grid(labels: Sequence[str], columns: int) -> str:
    width = max(map(len, labels))
    rows = [labels[start : start + columns] for start in range(0, len(labels), columns)]
    return "\n".join(" | ".join(label.rjust(width) for label in row) for row in rows)
