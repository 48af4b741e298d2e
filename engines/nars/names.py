"""A game's cells and lines, under the names that rule templates use."""

from __future__ import annotations

from dataclasses import dataclass

from scenarios.game import Game, Line


@dataclass(frozen=True)
class NamedLine:
    """A winning line, as the templates see it."""

    axis: str  # the coordinate that its cells share: x, y, or d for a diagonal
    name: str  # the value of that coordinate, which no other line has
    cells: list[str]

    @property
    def rotations(self) -> list[list[str]]:
        """The other cyclic orders of its cells."""
        return [self.cells[n:] + self.cells[:n] for n in range(1, len(self.cells))]


def template_names(game: Game) -> dict[str, object]:
    """All that a rule template is told of the game."""
    places = [f"${n}" for n in range(1, game.k + 1)]
    return {
        "rows": game.rows,
        "columns": game.columns,
        "k": game.k,
        "cells": [cell_name(cell, game) for cell in range(game.size)],
        "lines": [_named_line(line, game) for line in game.lines],
        "places": places,
        "last": places[-1],
    }


def cell_name(cell: int, game: Game) -> str:
    """The paper's name for a cell: x counts columns from the left, y rows from the bottom."""
    x, y = _coordinates(cell, game)
    return f"x{x}y{y}"


def _coordinates(cell: int, game: Game) -> tuple[int, int]:
    row, column = divmod(cell, game.columns)
    return column, game.rows - 1 - row


def _named_line(line: Line, game: Game) -> NamedLine:
    cells = sorted(cell_name(cell, game) for cell in line)
    xs, ys = zip(*(_coordinates(cell, game) for cell in line), strict=True)
    if min(xs) == max(xs):
        start = "" if game.k == game.rows else f"from{min(ys)}"
        return NamedLine("x", f"x{xs[0]}{start}", cells)
    if min(ys) == max(ys):
        start = "" if game.k == game.columns else f"from{min(xs)}"
        return NamedLine("y", f"y{ys[0]}{start}", cells)
    return NamedLine("d", f"{cells[0]}to{cells[-1]}", cells)
