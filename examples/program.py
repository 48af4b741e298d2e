"""An engine as a program, in any language: noughts run -e "cmd:python examples/program.py" """

import os
import sys

ROWS, COLUMNS = int(os.environ["NOUGHTS_ROWS"]), int(os.environ["NOUGHTS_COLUMNS"])
HAS_GRAVITY = os.environ["NOUGHTS_GRAVITY"] == "1"


def is_legal(board: str, cell: int) -> bool:
    would_fall = HAS_GRAVITY and cell + COLUMNS < len(board) and board[cell + COLUMNS] == "."
    return board[cell] == "." and not would_fall


def distance_from_centre(cell: int) -> float:
    row, column = divmod(cell, COLUMNS)
    return max(abs(row - (ROWS - 1) / 2), abs(column - (COLUMNS - 1) / 2))


for line in sys.stdin:
    board = line.strip()
    legal = [cell for cell in range(len(board)) if is_legal(board, cell)]
    print(min(legal, key=distance_from_centre), flush=True)
