"""Samples estimate the whole, and their intervals cover it."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engines import Decision
from engines.baselines import Random, Rules
from harness.analysis.estimates import Estimator
from harness.analysis.results import Results
from harness.analysis.sampling import Sampling
from harness.model.run import Header
from harness.reporting.report import Report
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.oracle import TableOracle
from scenarios.suites import Suite
from tests.truth import optimal_moves

DRAWS = 200
BASELINES = {"rules": Rules().decide, "random": Random().decide}
UNSTRATIFIED = Sampling(TableOracle(STANDARD), is_estimate=True)


@cache
def tree_size(board):
    """A cost as skewed as a search's: the empty board's is 1,200 times the mean."""
    return 1 + sum(tree_size(board.play(cell)) for cell in board.legal_moves)


def costly_rules(board):
    return Decision(Rules().decide(board).candidates, {"nodes": tree_size(board)})


@pytest.fixture(scope="module")
def game(report_on):
    return report_on(costly_rules).results.positions_of("bot").set_index("id", drop=False)


def simulated(game, name, figure):
    """The mean, low and high of a figure on each of many samples."""
    found = []
    for seed in range(DRAWS):
        suite = Suite.named(name, seed=seed)
        sampling = Sampling.of(Header.of(suite, seed), suite.oracle)
        rows = game.loc[suite.ids]
        found.append(figure(Estimator(rows, sampling), rows))
    return np.array([estimate for estimate in found if not np.isnan(estimate.mean)]).T


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least_depth"),
    [("sample:20", 0), ("sample:200", 0), ("decisive:100", 1), ("deep:40", 3)],
)
@pytest.mark.parametrize(("kind", "column"), [("share", "score"), ("amount", "cost_nodes")])
def test_a_sample_is_unbiased_and_its_interval_covers(game, name, least_depth, kind, column):
    truth = game[column][game["depth"] >= least_depth].mean()
    mean, low, high = simulated(game, name, lambda e, rows: getattr(e, kind)(rows[column]))
    assert abs(mean.mean() - truth) < 3 * stats.sem(mean)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.92  # 95%, less twice its error
    # A ply with one position makes the interval on such a cost very wide, but never useless.
    assert np.mean(high - low) / 2 < (4 * mean.std() if kind == "share" else truth)


@pytest.mark.slow
def test_a_breakdown_of_a_sample_is_covered(game):
    truth = game["score"][game["depth"] >= 3].mean()
    _, low, high = simulated(
        game, "sample:100", lambda e, rows: e.share(rows["score"], depths=slice(3, None))
    )
    assert np.mean((low <= truth) & (truth <= high)) >= 0.92


@pytest.mark.slow
def test_a_graded_suite_estimates_the_mean_over_depths(game):
    truth = game[game["depth"] > 0].groupby("depth")["score"].mean().mean()
    mean, low, high = simulated(game, "graded:10", lambda e, rows: e.share(rows["score"]))
    assert abs(mean.mean() - truth) < 3 * stats.sem(mean)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.92


def test_a_graded_suite_says_so_and_is_exact_where_it_has_every_position(report_on):
    report = report_on(costly_rules, "graded:200")
    [row] = report.records
    assert "even over depths" in report.scope
    assert round(100 * row["deep_accuracy"], 2) == 54.18
    assert "deep_accuracy_low" not in row
    assert "accuracy_depth_2_low" in row


@pytest.mark.parametrize("left_out", [0, 30])
def test_a_cost_that_depends_on_the_ply_alone_is_found_exactly(report_on, game, left_out):
    boards = list(Suite.named("sample:200"))
    del boards[60 : 60 + left_out]  # as if the run had stopped
    report = report_on(lambda b: Decision([], {"marks": b.ply}), "sample:200", boards)
    assert report.records[0]["cost_marks"] == pytest.approx(game["ply"].mean())


def test_a_sample_that_lacks_a_ply_says_so_and_bounds_no_cost(report_on):
    report = report_on(lambda board: Decision(optimal_moves(board), {"nodes": 1}), "sample:3")
    [row] = report.records
    assert "The sample has no position of ply 0, 1, 2, 3, 7, 8." in report.shortfalls[0]
    plain = stats.binomtest(3, 3).proportion_ci(method="wilson")
    assert row["accuracy_low"] == pytest.approx(plain.low * (756 + 1140 + 1372) / 4520, rel=0.1)
    assert "cost_nodes_low" not in row


def test_a_sample_stored_by_the_first_release_is_weighted_and_has_depths(game):
    report = Report(Results.load(Path(__file__).parents[1] / "stores" / "version-1"))
    label = report.results.labels[0]
    rows = report.results.positions_of(label)
    by_ply = rows.groupby("ply")["score"].mean()
    weighted = np.average(by_ply, weights=game["ply"].value_counts()[by_ply.index])
    record = report.records[0]
    assert record["accuracy"] == pytest.approx(weighted)
    assert weighted != pytest.approx(rows["score"].mean())
    assert record["accuracy_depth_0"] == 1


@pytest.mark.parametrize("right", [0, 31, 40])
def test_an_interval_over_a_simple_sample_is_wilsons_for_a_share(right):
    rows = pd.DataFrame({"seed": 0, "id": range(40), "ply": 0, "depth": 0})
    found = Estimator(rows, UNSTRATIFIED).share([1] * right + [0] * (40 - right))
    known = stats.binomtest(right, 40).proportion_ci(method="wilson")
    assert found == pytest.approx((right / 40, *known))


def test_an_interval_over_a_simple_sample_is_students_for_a_cost():
    rows = pd.DataFrame({"seed": 0, "id": range(9), "ply": 0, "depth": 0})
    costs = pd.Series(range(20, 29))
    known = stats.t.interval(0.95, 8, costs.mean(), costs.sem())
    assert Estimator(rows, UNSTRATIFIED).amount(costs) == pytest.approx((24, *known))


class TestWiderSets:
    @pytest.mark.parametrize(("suite", "is_estimate"), [("test", True), ("deep", False)])
    def test_held_out_positions_have_intervals_and_a_paired_test(
        self, report_on, suite, is_estimate
    ):
        row = report_on(BASELINES, suite).records[0]
        assert ("accuracy_low" in row) == ("p_value" in row["pairs"][0]) == is_estimate

    def test_turning_the_boards_of_a_file_adds_no_evidence(self, report_on):
        boards = [board for board in Suite.named("canonical") if board.ply == 3]
        boards = [b for b in boards if len({b.transformed(s) for s in STANDARD.symmetries}) == 8]
        turned = [board.transformed(s) for board in boards for s in STANDARD.symmetries]
        few, many = (
            report_on(BASELINES, Suite.of("mine", STANDARD, chosen)).records[0]
            for chosen in (boards, turned)
        )
        assert many["positions"] == 8 * few["positions"]
        assert many["accuracy_low"] == pytest.approx(few["accuracy_low"])
        assert many["pairs"][0]["p_value"] == pytest.approx(few["pairs"][0]["p_value"])
        assert few["pairs"][0]["p_value"] < 0.05

    def test_a_file_of_the_whole_game_is_exact(self):
        assert not Sampling.of(
            Header("3,3,3", "mine", 4520, "", False, 0, 0), TableOracle(STANDARD)
        ).is_estimate

    def test_a_repeated_board_counts_once_with_its_mean(self, report_on):
        boards, answers = [Board("x........")] * 3 + [Board.empty()], iter([4, 1, 2, 0])
        report = report_on(lambda _: next(answers), Suite.of("mine", STANDARD, boards), boards)
        [row] = report.records
        assert (row["accuracy"], row["draw_to_loss"]) == pytest.approx((2 / 3, 1 / 3))
        assert (row["positions"], row["decisions"], row["complete"]) == (2, 4, True)
