"""Every table under gravity, against plain play on boards."""

from functools import cache

import pytest

from engines.baselines import Random
from harness.analysis.scoring import demands
from scenarios.board import Board
from scenarios.game import Game
from scenarios.suites import Suite

GAME = Game(3, 4, 3, gravity=True)


def leftmost(board):
    return min(board.legal_moves, key=lambda cell: cell % GAME.columns)


@pytest.fixture(scope="module")
def report(report_on):
    return report_on({"random": Random().decide, "left": leftmost}, Suite.named("all", GAME))


def test_chance_counts_legal_moves_so_random_play_has_no_reach(report):
    row, _ = report.records
    depths = report.results.levels_of("random")
    chances = [row[f"chance_depth_{depth}"] for depth in depths]
    assert chances == pytest.approx([row[f"accuracy_depth_{depth}"] for depth in depths])
    assert row["reach"] == pytest.approx(0)


def test_whole_games_match_a_plain_recursion(report):
    @cache
    def wins(board):
        if board.is_finished:
            return board.winner == "x"
        moves = [leftmost(board)] if board.to_move == "x" else board.legal_moves
        return sum(wins(board.play(cell)) for cell in moves) / len(moves)

    assert report.records[1]["win_as_x_vs_random"] == pytest.approx(wins(Board.empty(GAME)))


def test_a_defeat_is_shown_in_columns_and_kept_in_cells(report):
    board, cells = Board.empty(GAME), report.matches.losing_games["left"]["o"]
    for cell in cells:
        board = board.play(cell)
    shown = report.records[1]["defeat_as_o"]
    assert (board.winner, Board.parse(shown.replace(" ", ""), GAME)) == ("x", board)


def test_symmetry_is_the_mirror(report):
    forced = sum(len(board.legal_moves) == 1 for board in Suite.named("all", GAME))
    shares = [row["symmetry"] for row in report.records]
    assert shares == pytest.approx([1, forced / report.results.oracle.count])


def winning_moves(board):
    return [cell for cell in board.legal_moves if board.play(cell).winner]


def test_demands_count_only_the_cells_that_can_be_played():
    suite = Suite.named("sample:1500", Game(4, 4, 3, gravity=True))
    found = demands(suite.ids, suite.oracle)
    assert {"take_win", "block", "make_fork", "keep_out", "stop_fork"} <= set(found)
    for board, demand in zip(suite, found, strict=True):
        after = [board.play(cell) for cell in board.legal_moves]
        assert (demand == "take_win") == bool(winning_moves(board))
        if demand == "make_fork":  # after some move, every reply leaves a win
            assert any(
                all(winning_moves(each.play(reply)) for reply in each.legal_moves)
                for each in after
                if each.legal_moves
            )
        elif demand != "take_win":
            assert any(map(winning_moves, after)) == (demand in ("block", "keep_out")) or (
                demand == "block" and len(after) == 1
            )
