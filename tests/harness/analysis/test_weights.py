"""Probabilities as answers."""

from functools import cache

import pytest

from engines.baselines import Rules
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.suites import Suite
from tests.truth import optimal_moves

optimal = cache(optimal_moves)


def one_board(report_on, answer):
    """The figures for an answer to a board on which only the centre holds the draw."""
    report = report_on(lambda _: answer, Suite.of("mine", STANDARD, [Board("x........")]))
    return report.records[0]


def test_accuracy_is_the_mass_on_optimal_moves_and_the_rest_is_accounted_for(report_on):
    row = one_board(report_on, {4: 8, 1: 4, 0: 2, 99: 1, None: 1})
    keys = ("accuracy", "draw_to_loss", "illegal_mass", "no_move_mass", "failed")
    assert [row[key] for key in keys] == [8 / 16, 4 / 16, 3 / 16, 1 / 16, 0]


def test_weights_with_no_legal_cell_are_a_failure(report_on):
    row = one_board(report_on, {0: 3, None: 1})
    assert (row["accuracy"], row["illegal"], row["illegal_mass"]) == (0, 1, 0.75)


@pytest.mark.parametrize("stray", [8, 0, 99, None])
def test_any_weight_elsewhere_ends_the_horizon(report_on, stray):
    def horizon(weights):
        boards = [Board("xx.oo....")]
        suite = Suite.of("mine", STANDARD, boards)
        return report_on(lambda _: weights, suite).records[0]["horizon"]

    assert (horizon({2: 1}), horizon({2: 1, stray: 1e-6})) == (1, 0)


@pytest.mark.slow
def test_equal_weights_give_the_figures_of_ties(report_on):
    def weighted(board):
        return dict.fromkeys(Rules().decide(board).candidates, 0.1)

    tied, even = report_on({"tied": Rules().decide, "even": weighted}).records
    figures = [key for key, value in tied.items() if isinstance(value, int | float)]
    assert len(figures) > 40
    assert [even[key] for key in figures] == pytest.approx([tied[key] for key in figures])
    assert (even["defeat_as_x"], even["defeat_as_o"]) == ("never loses", tied["defeat_as_o"])
    assert tied["pairs"][0]["only_engine_right"] == 0


@pytest.mark.slow
class TestWholeGames:
    @staticmethod
    def biased(board):
        """It prefers high cells, and wastes weight on a taken cell once there is one."""
        weights = {cell: 1 + cell for cell in optimal(board)}
        return weights | {board.cells.index("x"): 0.5} if board.ply else weights

    @pytest.fixture(scope="class")
    def report(self, report_on):
        return report_on(self.biased)

    @pytest.mark.parametrize("side", "xo")
    def test_odds_match_a_plain_recursion(self, report, side):
        @cache
        def wins(board):
            if board.is_finished:
                return board.winner == side
            if board.to_move != side:
                return sum(wins(board.play(c)) for c in board.legal_moves) / len(board.legal_moves)
            weights = self.biased(board)
            legal = [cell for cell in weights if cell in board.legal_moves]
            return sum(weights[c] * wins(board.play(c)) for c in legal) / sum(weights.values())

        [row] = report.table("vs_random").records
        ends = [row[f"{end}_as_{side}_vs_random"] for end in ("win", "draw", "loss")]
        assert (ends[0], sum(ends)) == pytest.approx((wins(Board.empty()), 1))

    def test_wasted_weight_can_forfeit_and_is_shown_with_the_headlines(self, report):
        assert report.table("defeats").records[0]["defeat_as_o"] == "8 forfeits"
        assert "failures" in [table.name for table in report.headlines]


@pytest.mark.slow
def test_symmetry_follows_the_weights_and_not_only_the_cells(report_on):
    def by_kind(board):
        return {cell: 1 + cell % 2 for cell in board.legal_moves}

    def by_number(board):
        return {cell: 1 + cell for cell in board.legal_moves}

    players = {"kind": by_kind, "number": by_number, "mute": lambda _: None}
    shares = [row["symmetry"] for row in report_on(players).table("symmetry").records]
    assert shares == [1, 222 / 4520, 0]  # 222 boards have one free cell
