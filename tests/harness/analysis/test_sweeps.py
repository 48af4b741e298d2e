"""Finding sweeps, in a run and in joins, and the plies that a tenfold cost buys."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness.analysis.estimates import Estimate
from harness.analysis.joining import join
from harness.analysis.results import Results
from harness.analysis.sweeps import plies_per_tenfold
from harness.reporting.report import Report
from scenarios.game import Game
from tests.harness.stored_runs import alter, answer, store
from tests.truth import depth, optimal_moves

pytestmark = pytest.mark.usefixtures("write")


def seeing(plies, counter="nodes"):
    """Each further ply takes ten times the count, and a hundred times the time."""

    def decide(board, seed):
        cells = optimal_moves(board) if depth(board) <= plies else board.legal_moves
        return answer(cells, costs={counter: 10**plies}, seconds=100**plies * 1e-9)

    return decide


def swept(folder, players, code="c0ffee", suite="graded:6", **settings):
    """The sweep `bot,n=VALUE`, from the player for each value."""
    store(folder, {f"bot,n={n}": player for n, player in players.items()}, suite, **settings)
    alter(folder, "UPDATE engines SET spec = label")
    alter(folder, f"UPDATE engines SET fingerprint = '{code}' WHERE fingerprint > ''")


def report_of(*folders):
    [results] = join(list(map(Path, folders)))
    return Report(results)


def values_by_curve(report):
    [sweep] = report.sweeps
    return {name: list(points) for name, points in sweep.series.items()}


def test_numbers_come_in_order_and_then_words_and_a_failed_point_keeps_its_place():
    swept("run", dict.fromkeys([10, 400, "auto", 50], seeing(1)) | {150: None})
    [sweep] = report_of("run").sweeps
    assert sweep.values == list(sweep.series["bot"]) == ["10", "50", "150", "400", "auto"]
    assert sweep.numbers == {"10": 10, "50": 50, "150": 150, "400": 400}


def test_sweeps_are_found_from_specs_whatever_the_labels():
    store("run", dict.fromkeys(["big", "small", "a,b=1", "a,b=2"], seeing(1)), "graded:1")
    run, specs = Results.load(Path("run")).run, ["net,size=10,k=1", "net,size=9,k=1", "x", "y"]
    engines = [replace(each, spec=spec) for each, spec in zip(run.engines, specs, strict=True)]
    [sweep] = Report(Results(replace(run, engines=engines))).sweeps
    assert (sweep.option, sweep.series) == ("size", {"big; small": {"9": "small", "10": "big"}})


def test_runs_of_one_code_make_one_curve_and_a_sweep_joined_twice_makes_two():
    for folder, values in {"a": (1, 2), "b": (3,), "c": (1, 2)}.items():
        swept(folder, {n: seeing(n) for n in values})
    assert values_by_curve(report_of("a", "b")) == {"bot": ["1", "2", "3"]}
    assert report_of("a", "b").shortfalls == []
    assert values_by_curve(report_of("a", "c")) == {"bot (a)": ["1", "2"], "bot (c)": ["1", "2"]}


def test_edited_code_is_named_by_its_run_even_with_one_value():
    swept("old", {1: seeing(1), 2: seeing(2)})
    swept("new", {3: seeing(1), 4: None}, code="decade")
    report = report_of("old", "new")
    assert report.results.labels[1:3] == ["bot,n=2 (old)", "bot,n=3 (new)"]
    assert values_by_curve(report) == {"bot (old)": ["1", "2"], "bot (new)": ["3", "4"]}
    assert "The code or settings of bot differ" in " ".join(report.notes)


def test_an_edit_within_one_run_makes_two_curves_and_a_note():
    swept("run", {n: seeing(n) for n in (1, 2, 3)})
    alter("run", "UPDATE engines SET fingerprint = 'decade' WHERE label = 'bot,n=3'")
    report = report_of("run")
    assert list(values_by_curve(report).values()) == [["1", "2"], ["3"]]
    assert "The code differs within a sweep" in report.shortfalls[-1]


def test_scaling_is_by_time_and_by_the_counter_and_leaves_out_the_top(cli):
    swept("run", {n: seeing(n) for n in (1, 2, 3, 6)} | {4: None}, timed=3)
    row = cli("report", "run", "--table=scaling", "--format=json").by_engine["bot"]
    assert (row["option"], row["points"], row["cost"], row["counter"]) == ("n", 3, "time", "nodes")
    assert (row["plies_per_tenfold"], row["plies_per_tenfold_counter"]) == pytest.approx((0.5, 1))
    assert row["plies_per_tenfold_low"] < 0.5 < row["plies_per_tenfold_high"]
    assert "Plies per tenfold" in cli("report", "run").out
    whole = cli("report", "run", "--format=json").by_engine
    assert whole["bot,n=2"]["scaling"]["n"]["plies_per_tenfold"] == row["plies_per_tenfold"]


@pytest.mark.parametrize(("counter", "timed"), [("output_tokens", 3), ("nodes", 0)])
def test_a_language_model_or_an_untimed_sweep_is_measured_by_its_counter(counter, timed):
    swept("run", {n: seeing(n, counter) for n in (1, 2, 3)}, timed=timed)
    [row] = report_of("run").table("scaling").records
    assert (row["cost"], row["plies_per_tenfold"]) == (counter.replace("_", " "), pytest.approx(1))


@pytest.mark.parametrize(
    ("plies", "why"), [((1, 2, 6), "needs three"), ((2, 2, 2), "at least doubles")]
)
def test_a_sweep_that_gives_no_slope_says_why(plies, why):
    swept("run", dict(enumerate(map(seeing, plies))), timed=3)
    [row] = report_of("run").table("scaling").records
    assert (row["plies_per_tenfold"], why in row["note"]) == (None, True)


def test_the_slope_and_its_interval_are_those_of_least_squares():
    costs, reaches = [1, 30, 100, 5000], np.array([1.0, 2.5, 2.9, 5])
    found = plies_per_tenfold(costs, [Estimate(each, each - 1, each + 1) for each in reaches])
    (slope, _), covariance = np.polyfit(np.log10(costs), reaches, 1, cov="unscaled")
    margin = covariance[0, 0] ** 0.5
    assert found == pytest.approx((slope, slope - margin, slope + margin))


@pytest.mark.slow
def test_across_games_an_edited_engine_has_a_row_for_each_version(cli):
    for folder, game, code in (("a", "3,3,3", "01"), ("b", "3,3,2", "01"), ("c", "2,3,3", "02")):
        swept(folder, {1: seeing(1)}, code, "graded:2", game=Game.parse(game))
    rows = cli("report", "a", "b", "c", "--table=games", "--format=csv").out.splitlines()[1:]
    assert [row.split('"')[1] for row in rows] == ["bot,n=1 (a + b)"] * 2 + ["bot,n=1 (c)"]
    assert cli("report", "a", "b", "c").out.count("The code or settings") == 1
    assert "(a" not in cli("report", "a", "b").out
