"""Boards as text for a terminal."""

from collections.abc import Collection, Mapping
from itertools import zip_longest

from scenarios.board import EMPTY, Board

_WIDTH = 100


def grid(board: Board, labels: Mapping[int, str], line: Collection[int] = ()) -> list[str]:
    """Rows of text, with marks in capitals, labels in empty cells, and `line` in brackets."""
    game = board.game
    texts = [labels.get(cell, "") if m == EMPTY else m.upper() for cell, m in enumerate(board)]
    texts = [f"[{text}]" if cell in line else text for cell, text in enumerate(texts)]
    width = max(map(len, texts)) + (0 if line else 2)
    texts = [(text or "." * game.gravity).center(width) for text in texts]
    rows = ["|".join(texts[at : at + game.columns]) for at in range(0, game.size, game.columns)]
    rule = "+".join(["-" * width] * game.columns)
    if game.gravity:
        numbers = " ".join(game.move_name(cell).center(width) for cell in range(game.columns))
        return [*(f"|{row}|" for row in rows), f"+{rule}+", f" {numbers}".rstrip()]
    height = game.rows // game.layers
    layers = [
        f"\n{rule}\n".join(rows[top : top + height]).split("\n")
        for top in range(0, game.rows, height)
    ]
    if game.layers == 1:
        return layers[0]
    return side_by_side({f"Layer {n}": layer for n, layer in enumerate(layers, 1)}).split("\n")


def numbered(board: Board) -> list[str]:
    """The grid with the name of each move. Under gravity, those stand below the columns."""
    return grid(board, {} if board.game.gravity else {c: str(c) for c in board.legal_moves})


def side_by_side(grids: Mapping[str, list[str]]) -> str:
    """Titled grids in a row, or one under another where a row would be too wide."""
    blocks = [[title, *lines] for title, lines in grids.items()]
    widths = [max(map(len, block)) + 4 for block in blocks]
    if sum(widths) > _WIDTH:
        return "\n\n".join("\n".join(block) for block in blocks)
    rows = zip_longest(*blocks, fillvalue="")
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)
