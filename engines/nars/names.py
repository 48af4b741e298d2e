"""A game's cells and lines, under the names that rule templates use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NoReturn

from engines.base import UnsupportedGame
from scenarios.game import Game, Line


@dataclass(frozen=True)
class NamedLine:
    """A line, as the templates see it."""

    axis: str  # the coordinate that its cells share: x, y, or d for any other line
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
        "misere": game.misere,
        "gravity": game.gravity,
        "straight": game.has_straight_lines,
        "cells": [cell_name(cell, game) for cell in range(game.size)],
        "lines": [_named_line(line, game) for line in game.lines],
        "places": places,
        "last": places[-1],
        "overlapping": _overlapping,
        "refuse": _refuse,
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
    width, height = max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
    if (width, height) == (1, game.k):
        start = "" if game.k == game.rows else f"from{min(ys)}"
        return NamedLine("x", f"x{xs[0]}{start}", cells)
    if (width, height) == (game.k, 1):
        start = "" if game.k == game.columns else f"from{min(xs)}"
        return NamedLine("y", f"y{ys[0]}{start}", cells)
    telling = [cells[0], cells[-1]] if game.has_straight_lines else cells
    return NamedLine("d", "to".join(telling), cells)


def _overlapping(lines: Sequence[NamedLine]) -> Iterator[tuple[NamedLine, NamedLine]]:
    """Each pair of lines that share two cells or more. A template would be slow to find them."""
    with_cells = [(line, set(line.cells)) for line in lines]
    for (first, cells), (second, others) in combinations(with_cells, 2):
        if len(cells & others) > 1:
            yield first, second


def _refuse(reason: str) -> NoReturn:
    raise UnsupportedGame(reason)
