"""Reach, intervals and the paired test, for engines that slip, checked by simulation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engines import CostCounter, Decision
from engines.baselines import Random, Rules
from engines.greedy import Greedy
from engines.lookahead import Lookahead
from harness.analysis.depths import reach
from harness.analysis.estimates import Estimator
from harness.analysis.pairs import Scores, difference
from harness.analysis.sampling import Sampling
from harness.model.run import Header
from scenarios.game import STANDARD
from scenarios.suites import Suite
from tests.truth import depth, optimal_moves

pytestmark = pytest.mark.slow

DRAWS = 200
LEAST_COVERAGE = 0.92  # 95%, less twice its error


def lookahead(plies):
    engine = Lookahead(plies)
    engine.setup(STANDARD, 0)
    return engine.decide


@pytest.fixture(scope="module")
def whole(report_on):
    players = {"random": Random().decide, "rules": Rules().decide, "greedy": Greedy().decide}
    return report_on(players | {"three": lookahead(3), "four": lookahead(4)})


@pytest.fixture(scope="module")
def slipping(whole):
    """On every position, the chance of an optimal move for a 4-ply search that slips 1 in 20."""
    four, random = (whole.results.positions_of(label) for label in ("four", "random"))
    return four.assign(score=0.95 * four["score"] + 0.05 * random["score"]).set_index(
        "id", drop=False
    )


def design(name, seed, is_noisy):
    suite = Suite.named(name, seed=seed)
    return suite.ids, replace(Sampling.of(Header.of(suite, seed), suite.oracle), is_noisy=is_noisy)


def asked_once(rows, generator):
    is_right = generator.random(len(rows)) < rows["score"]
    return rows.assign(score=is_right.astype(float), is_right=is_right)


def test_reach_is_about_the_plies_that_an_engine_sees(whole):
    found = {row["engine"]: round(row["reach"], 2) for row in whole.records}
    assert found == {"random": 0, "rules": 2, "greedy": 3.61, "three": 3, "four": 4.03}
    assert not any("reach_low" in row or row["reach_qualifier"] for row in whole.records)


def test_a_slip_that_ends_the_horizon_leaves_the_reach(slipping):
    assert round(reach(slipping, design("all", 0, False)[1]).estimate.mean, 2) == 4.00


def test_skill_that_never_falls_gives_a_lower_bound(report_on):
    table = report_on(optimal_moves, "graded:20").table("accuracy")
    assert (table.records[0]["reach"], table.records[0]["reach_qualifier"]) == (6, "at_least")
    assert table.rows[0]["reach"].text == "≥ 6"


def test_a_lacking_depth_earns_nothing_but_widens_the_interval(report_on):
    def shallow(board):
        return optimal_moves(board) if depth(board) < 6 else board.legal_moves

    boards = [board for board in Suite.named("graded:25") if depth(board) in (1, 2, 6)]
    [row] = report_on(shallow, Suite.of("mine", STANDARD, boards)).records
    assert (row["reach"], row["reach_high"]) == pytest.approx((2, 5), abs=0.3)


def test_seeds_that_differ_give_reach_an_interval(report_on):
    [row] = report_on([lookahead(1), Rules().decide, Rules().decide], "decisive").records
    assert row["reach_low"] < 1 < row["reach"] < 2 < row["reach_high"]


@pytest.mark.parametrize(
    ("name", "is_noisy", "widest"),
    [("graded:10", True, 3), ("graded:45", True, 0.5), ("graded:25", False, 0.75)],
)
def test_the_interval_of_reach_covers(slipping, name, is_noisy, widest):
    truth, generator = (
        reach(slipping, design("all", 0, False)[1]).estimate.mean,
        np.random.default_rng(0),
    )
    found = []
    for seed in range(DRAWS):
        ids, sampling = design(name, seed, is_noisy)
        rows = asked_once(slipping.loc[ids], generator) if is_noisy else slipping.loc[ids]
        found.append(reach(rows, sampling).estimate)
    _, low, high = np.array(found).T
    assert np.mean((low <= truth) & (truth <= high)) >= LEAST_COVERAGE
    assert np.median(high - low) < widest  # plies


@pytest.mark.parametrize("name", ["graded:45", "deep"])
def test_a_depth_that_is_held_whole_is_still_in_doubt_for_a_noisy_engine(slipping, name):
    truth, generator = slipping["score"][slipping["depth"] == 6].mean(), np.random.default_rng(0)
    ids, sampling = design(name, 0, is_noisy=True)
    covered = 0
    for _ in range(DRAWS):
        rows = asked_once(slipping.loc[ids], generator)
        _, low, high = Estimator(rows, sampling).share(rows["score"], depths=slice(6, 7))
        covered += low <= truth <= high
    assert covered / DRAWS >= LEAST_COVERAGE


def test_a_noisy_engine_has_intervals_on_the_whole_game(report_on):
    def player(board):
        return Decision(optimal_moves(board), {"tokens": board.ply, "empty": 0.2})

    counters = (CostCounter("empty", "Empty", is_share=True),)
    report = report_on(player, is_deterministic=False, counters=counters)
    [row] = report.records
    for key in ("accuracy", "accuracy_depth_6", "cost_tokens", "cost_empty"):
        assert row[f"{key}_low"] < row[key] - 1e-4
    assert (row["defeat_as_x"], "reach_low" in row) == ("no loss seen", True)
    assert "answers that may not repeat" in report.scope


@pytest.mark.parametrize("name", ["graded:20", "sample:200", "test"])
def test_ties_and_draws_from_them_are_called_different_at_the_stated_rate(whole, name):
    ties = whole.results.positions_of("random").set_index("id", drop=False)
    generator, (ids, sampling) = np.random.default_rng(0), design(name, 0, is_noisy=False)
    first, found = Scores(ties.loc[ids], sampling), []
    for _ in range(5 * DRAWS):
        gain, p_value = difference(first, Scores(asked_once(ties.loc[ids], generator), sampling))
        found.append((p_value < 0.05, gain.low <= 0 <= gain.high))
    rejected, covered = np.mean(found, axis=0)
    assert 0.03 <= rejected <= 0.07  # 5%, within three times its error
    assert covered == pytest.approx(1 - rejected)


def test_the_paired_test_is_students():
    scores = np.random.default_rng(0).random((2, 30))
    sampling = design("ladder:1", 0, is_noisy=False)[1]
    frames = (pd.DataFrame({"id": range(30), "seed": 0, "score": each}) for each in scores)
    gain, p_value = difference(*(Scores(frame, sampling) for frame in frames))
    known = stats.ttest_rel(*scores)
    assert (p_value, gain.low, gain.high) == pytest.approx(
        (known.pvalue, *known.confidence_interval())
    )


@pytest.mark.parametrize(
    ("gains", "p_value"), [([1] * 3, 0.25), ([1] * 5 + [0] * 95, 0.0625), ([0] * 20, 1)]
)
def test_a_few_differences_prove_little_and_their_interval_holds_0(gains, p_value):
    sampling = design("ladder:1", 0, is_noisy=False)[1]
    frames = (pd.DataFrame({"id": range(len(gains)), "seed": 0, "score": s}) for s in (gains, 0))
    gain, found = difference(*(Scores(frame, sampling) for frame in frames))
    assert found == p_value
    assert gain.low <= 0 < gain.high


def test_seeds_that_agree_on_a_whole_suite_leave_a_difference_exact(report_on):
    report = report_on({"a": [Rules().decide] * 2, "b": [Random().decide] * 2}, "deep")
    [row] = report.table("pairs").records
    assert (row["difference"] > 0, "difference_low" in row) == (True, False)
