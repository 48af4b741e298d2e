"""Reach pools neighbouring depths. Its interval covers, and its caveats are always said."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression

from engines.baselines import Rules
from harness.analysis.depths import pooled, reach
from harness.analysis.results import Results
from harness.analysis.sampling import Sampling
from scenarios.game import STANDARD
from scenarios.oracle import TableOracle
from scenarios.suites import Suite
from tests.harness.stored_runs import rules, store

ORACLE = TableOracle(STANDARD)
FIVE_MOVES = ORACLE.whole.positions[ORACLE.plies(ORACLE.whole.positions) == 4]
EXACT, NOISY = Sampling(ORACLE, False), Sampling(ORACLE, True, is_noisy=True)
DEPTHS = np.arange(1, 10)
OLD_CUBES = Path(__file__).parents[1] / "stores" / "version-3-12bd71e-cubes"


def rows_of(skills, counts):
    """Made-up positions on which chance is 0.2, from the skill and their number at each depth."""
    depths = np.repeat(list(skills), counts)
    scores = 0.2 + 0.8 * np.repeat(list(skills.values()), counts)
    facts = {"seed": 0, "id": FIVE_MOVES[: len(depths)], "optimal_count": 1}
    return pd.DataFrame(facts | {"depth": depths, "score": scores})


def reach_of(skills, counts=25):
    skills = skills if isinstance(skills, dict) else dict(enumerate(skills, 1))
    return reach(rows_of(skills, counts), EXACT).estimate


@pytest.mark.parametrize(
    ("skills", "counts", "known"),
    [
        ([1, 1, 0], 25, 2),
        ([1, 0.4, 1, 1, 0], 25, 3.5 + 0.3 / 0.8),  # one unlucky depth is pooled with the next two
        ([1, 0, 1, 1, 1], 25, 1),  # it finds long wins and never blocks
        ([1, 0.3, 0.9, 0], [25, 25, 5, 25], 0.5 + 0.5 / 0.6),  # five boards cannot lift 25
        ([1, 0.3, 0.9, 0], [25, 400, 25, 25], 2.5 + 0.1 / 0.6),  # 400 weigh no more than 25
        ([0.4] * 5, 25, 0.5 / 0.6 - 0.5),
        ([1, 0.4, 1], 25, 3),
    ],
)
def test_known_reaches(skills, counts, known):
    assert reach_of(skills, counts).mean == pytest.approx(known)


def test_a_lacking_depth_earns_nothing_and_the_interval_allows_for_it():
    assert reach_of({1: 1, 2: 1, 7: 0}) == pytest.approx((2, 2, 6))
    assert reach_of({1: 1, 4: 1, 5: 0}).mean == pytest.approx(4)


@given(st.lists(st.tuples(st.floats(0.25, 1), st.integers(1, 40)), min_size=1, max_size=13))
def test_pooling_is_isotonic_regression(levels):
    skills, counts = map(np.array, zip(*levels, strict=True))
    known = isotonic_regression(skills, weights=counts.clip(max=25), increasing=False).x
    assert pooled(skills, counts) == pytest.approx(known)


SKILLS = st.floats(0, 1) | st.sampled_from([0, 0.25, 0.5, 1])
LEVEL = st.tuples(SKILLS, SKILLS, st.integers(1, 40))


@given(LEVEL, st.dictionaries(st.integers(2, 13), LEVEL))
def test_doing_better_at_any_depth_never_lowers_reach(first, deeper):
    levels = dict(sorted(({1: first} | deeper).items()))
    counts = [count for *_, count in levels.values()]
    worse = reach_of({depth: own for depth, (own, _, _) in levels.items()}, counts)
    better = reach_of({depth: max(level[:2]) for depth, level in levels.items()}, counts)
    assert better.mean >= worse.mean - 1e-6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("skills", "boards", "typical"),
    [
        (np.where(DEPTHS <= 4, 0.9, 0), 5, 4),
        (np.where(DEPTHS <= 4, 0.7, 0), 25, 3.8),
        (np.where(DEPTHS <= 7, 0.7, 0), 10, 6.7),
        (np.interp(DEPTHS, [2.5, 8.5], [1, 0]), 25, 5),
        (np.where(DEPTHS <= 3, 1, 0.35), 25, 3.3),
    ],
    ids=["4 plies, 10% slips", "4 plies, 30% slips", "7 plies, 30% slips", "fades", "3 plies"],
)
def test_slips_hardly_move_reach_and_its_interval_covers(skills, boards, typical):
    rows = rows_of(dict(zip(DEPTHS, skills, strict=True)), boards)
    truth, generator = reach(rows, EXACT).estimate.mean, np.random.default_rng(0)
    draws = (1.0 * (generator.random(len(rows)) < rows["score"]) for _ in range(200))
    mean, low, high = np.array([reach(rows.assign(score=s), NOISY).estimate for s in draws]).T
    assert np.median(mean) == pytest.approx(typical, abs=0.2)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.92  # 95%, less twice its error


def test_a_report_says_why_it_has_no_reach(report_on):
    assert "no position of depth 1" in report_on(Rules().decide, "deep:9").shortfalls[0]
    assert report_on(Rules().decide, "graded:2").shortfalls == []


@pytest.mark.slow
def test_horizon_keeps_its_keys_and_leaves_the_headlines(cli, whole_game):
    for words in ([], ["--table=summary"], ["--format=markdown"]):
        assert "Horizon" not in cli("report", whole_game, *words).out
    for words in ([], ["--table=summary"], ["--table=accuracy"], ["--columns=horizon"]):
        assert cli("report", whole_game, "--format=json", *words).by_engine["rules"]["horizon"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("form", [None, "markdown", "latex", "csv", "json"])
def test_every_format_says_that_a_game_is_too_small_or_a_ladder_old(cli, write, form):
    def said(*runs):
        ran = cli("report", *runs, *["--format", form] * bool(form))
        return " ".join((ran.out + ran.err).split())

    store("small", {"bot": rules}, "ladder:5")
    new, old, both = said("small"), said(OLD_CUBES), said("small", OLD_CUBES)
    small, guessing = "too small to tell deeper search from guessing", "Guessing can pass for depth"
    assert [text.count(small) for text in (new, old, both)] == [1, 0, 1]
    assert [text.count(guessing) for text in (new, old, both)] == [0, 1, 1]
    assert "5,5,4 or connect4" in new


@pytest.mark.slow
def test_an_old_ladder_is_named_by_the_gate_and_after_a_cut(cli, write):
    old = Results.load(OLD_CUBES)
    boards = old.oracle.boards(old.ids[:9])
    store("mine", {"bot": rules}, [*boards, "x" + "." * 11], game=old.game)
    assert "Guessing can pass" in " ".join(cli("report", OLD_CUBES, "mine").out.split())
    ran = cli("compare", OLD_CUBES, OLD_CUBES)
    assert (ran.status, "Guessing can pass" in ran.out) == (0, True)


def test_the_twins_on_an_old_ladder_are_one_observation():
    old = Results.load(OLD_CUBES)
    deep = old.ids[old.oracle.depths(old.ids) >= 3]
    units = old.sampling_of(old.labels[0]).units(deep)
    assert len(set(units)) == len(set(old.oracle.canonical_boards(deep))) < len(deep)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "has_twins"), [("cubes", True), ("3,3,3", False)])
def test_an_old_test_suite_is_not_said_to_be_held_apart(report_on, game, has_twins):
    suite = Suite.named("test", STANDARD.parse(game))
    old = Suite("test", suite.oracle, suite.ids[:40], drawing=suite.drawing._replace(method=1))
    notes = " ".join(report_on(Rules().decide, old).shortfalls)
    assert ("Test boards have twins in train" in notes) == has_twins
