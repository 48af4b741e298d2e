"""Boards as text for a terminal."""

from collections.abc import Mapping

from scenarios.board import EMPTY, Board

_WIDTH = 100


def grid(board: Board, labels: Mapping[int, str]) -> list[str]:
    """The board's lines, with marks in capitals and a label in any empty cell."""
    texts = [labels.get(cell, "") if m == EMPTY else m.upper() for cell, m in enumerate(board)]
    width, columns = max(map(len, texts)) + 2, board.game.columns
    rows = [
        "|".join(text.center(width) for text in texts[start : start + columns])
        for start in range(0, len(texts), columns)
    ]
    rule = "+".join(["-" * width] * columns)
    return f"\n{rule}\n".join(rows).split("\n")


def numbered(board: Board) -> list[str]:
    """The grid with each empty cell's number."""
    return grid(board, {cell: str(cell) for cell in board.legal_moves})


def side_by_side(grids: Mapping[str, list[str]]) -> str:
    """Titled grids in a row, or one under another where a row would be too wide."""
    blocks = [[title, *lines] for title, lines in grids.items()]
    widths = [max(map(len, block)) + 4 for block in blocks]
    if sum(widths) > _WIDTH:
        return "\n\n".join("\n".join(block) for block in blocks)
    rows = zip(*blocks, strict=True)
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)
