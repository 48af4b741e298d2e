import csv
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenarios.board import Board
from scenarios.game import Game
from scenarios.oracle import label
from scenarios.proof import Proof, prove
from scenarios.search import Label
from tests.truth import optimal_moves


@cache
def wins_within(board, side, plies):
    """Whether a side can force a win, by a plain search that knows only the rules."""
    if board.is_finished or plies <= 0:
        return board.winner == side
    outcomes = (wins_within(board.play(cell), side, plies - 1) for cell in board.legal_moves)
    return any(outcomes) if board.to_move == side else all(outcomes)


def replay(board, move):
    """The proof is legal and ends in its line, and neither side could have done better."""
    truth = label(board, 10**7)
    proof = prove(board, move, truth)
    misses_win = truth.depth and wins_within(board, board.to_move, truth.depth)
    if move in optimal_moves(board) or not (misses_win or (truth.depth and move is not None)):
        assert proof is None
        return
    assert len(proof.moves) <= truth.depth
    assert proof.winner == (board.to_move if misses_win else board.opponent)
    assert misses_win or proof.moves[0] == move
    for played, cell in enumerate(proof.moves):
        if played or misses_win:
            assert wins_within(board, proof.winner, len(proof.moves) - played)
            assert not wins_within(board, proof.winner, len(proof.moves) - played - 1)
        board = board.play(cell)
    assert board.winner == proof.winner
    assert proof.line in board.game.lines
    assert {board[cell] for cell in proof.line} == {board.opponent}


def late_board(game, free, draw):
    """A board of a random game in which no side took a line while it had another choice."""
    board = Board.empty(game)
    while game.size - board.ply > free:
        quiet = [after for after in map(board.play, board.legal_moves) if not after.is_finished]
        board = draw.choice(quiet) if quiet else Board.empty(game)
    return board


@pytest.mark.parametrize(
    ("name", "free"),
    [
        ("3,3,3", 8),
        ("3,3,3,misere", 8),
        ("cubes", 8),
        ("3,4,3,gravity", 11),
        ("3,4,3,gravity,misere", 11),
        ("3,6,4", 8),
        ("4,5,4,gravity", 12),
    ],
)
@settings(max_examples=30, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_every_proof_replays_against_a_plain_search(name, free, seed):
    draw = Random(seed)
    board = late_board(Game.parse(name), draw.randint(free - 3, free), draw)
    for move in (*board.legal_moves, None):
        replay(board, move)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "deepest"), [("connect4.csv", 8), ("large-boards.csv", 4)])
def test_proofs_of_large_games_replay_against_a_plain_search(name, deepest):
    with Path(__file__).with_name(name).open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["depth"]) <= deepest]
    boards = [Board(row["board"], Game.parse(row.get("game", "connect4"))) for row in rows]
    boards = [board for board in boards if len(board.legal_moves) <= 20]
    assert len(boards) >= 5
    for board in boards:
        for move in board.legal_moves:
            replay(board, move)


def test_the_loser_of_a_fork_blocks_one_of_its_threats():
    board = Board("x...o...x")
    assert prove(board, 2, label(board)) == Proof((2, 6, 3, 7), (6, 7, 8), "x")


def test_an_illegal_move_counts_as_none():
    fork, block = Board("xo.x..o.."), Board("xx..o....")
    assert prove(fork, 0, label(fork)) == prove(fork, None, label(fork)) is not None
    assert prove(block, 0, label(block)) is prove(block, -1, label(block)) is None


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_false_label_gets_no_proof(depth):
    board = Board.empty(Game(5, 5, 4))
    assert prove(board, 0, Label(depth, 1 << 12, 0)) is None
