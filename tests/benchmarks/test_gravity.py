"""The search for games with gravity, against BitBully, a solver of Connect Four in C++."""

from time import process_time

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.game import Game
from scenarios.oracle import label


def test_every_moves_value_against_bitbully(ratio, shared):
    """Ours finds the depth too, and BitBully each move's distance. Neither has an opening book."""
    bitbully = pytest.importorskip("bitbully")
    games = (shared / "reference" / "pons" / "middle-easy.txt").read_text().split()[::2]
    boards = [Board.parse(played, Game.parse("connect4")) for played in games]
    their_boards = [bitbully.Board([int(column) - 1 for column in played]) for played in games]
    peer = bitbully.BitBully(opening_book=None)
    label(boards[0])  # so that the search is compiled
    began = process_time()
    ours = [label(board, 10**9).move_values(board) for board in boards]
    middle = process_time()
    theirs = [peer.score_all_moves(board) for board in their_boards]
    ended = process_time()
    for values, scores in zip(ours, theirs, strict=True):
        by_column = {cell % 7: value for cell, value in values.items()}
        assert by_column == {column: np.sign(score) for column, score in scores.items()}
    ratio("CPU ms for a position of Pons's middle-easy set", 1e3 * (middle - began) / len(games))
    ratio("our time over BitBully's, on that set", (middle - began) / (ended - middle), "≤ 1")
