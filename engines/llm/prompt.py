"""From a board to the text that a model is given."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from jinja2 import StrictUndefined, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from scenarios.board import EMPTY, Board
from scenarios.errors import InputError
from scenarios.game import Game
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
            "numbering": _grid(_move_names(game), game.columns),
            "legal_moves": sorted(int(game.move_name(cell)) for cell in board.legal_moves),
            "player": board.to_move,
            "opponent": board.opponent,
            "rows": game.rows,
            "columns": game.columns,
            "k": game.k,
            "lines": [list(line) for line in game.lines],
            "has_straight_lines": game.has_straight_lines,
            "misere": game.misere,
            "gravity": game.gravity,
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
    """The position as text. Under gravity, a grid stands below the numbers of its columns."""
    game, labels = board.game, list(board)
    if drawing == "list":
        return "\n".join(f"{name}: {', '.join(items) or 'none'}" for name, items in _lists(board))
    if drawing == "numbered":
        for cell in board.legal_moves:
            labels[cell] = game.move_name(cell)
    return _grid(_move_names(game) + labels if game.gravity else labels, game.columns)


def _lists(board: Board) -> Iterator[tuple[str, Iterable[str]]]:
    """The cells that hold each mark or, under gravity, the marks in each column."""
    if board.game.gravity:
        for column, name in enumerate(_move_names(board.game)):
            marks = board[column :: board.game.columns].lstrip(EMPTY)
            yield f"column {name}, from the bottom", reversed(marks)
    else:
        for mark, name in (("x", "x"), ("o", "o"), (EMPTY, "empty")):
            yield name, [str(cell) for cell, held in enumerate(board) if held == mark]


def _move_names(game: Game) -> list[str]:
    return list(dict.fromkeys(map(game.move_name, range(game.size))))


def _grid(labels: Sequence[str], columns: int) -> str:
    width = max(map(len, labels))
    rows = [labels[start : start + columns] for start in range(0, len(labels), columns)]
    return "\n".join(" | ".join(label.rjust(width) for label in row) for row in rows)
