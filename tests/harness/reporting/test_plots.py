"""Plots, measured as they are drawn."""

import math
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

from harness.analysis.joining import join
from harness.analysis.results import Results
from harness.reporting.plots import figures, figures_across, save_figures
from harness.reporting.report import Report
from harness.storage.decisions import no_decisions
from tests import truth

OPTIONS = "rules=completed,vocabulary=relations,tabling=true"
SWEPT = [f"{name},{OPTIONS},steps={steps}" for name in ("one", "two", "three") for steps in (1, 2)]


def any_move(board, seed):
    return {"candidates": board.legal_moves, "cost_steps": 1}


def to_depth_two(board, seed):
    is_shallow = truth.depth(board) <= 2
    cells = truth.optimal_moves(board) if is_shallow else board.legal_moves
    return {"candidates": cells, "cost_steps": 50}


def plots_of(report):
    return {plot.name: plot for plot in figures(report)}


def small_print(plot):
    return " ".join(plot.figure.get_supxlabel().split())


def heat_map(plot):
    """Each row's texts from left to right, by its name."""
    [axes] = plot.figure.axes
    return {
        label.get_text(): [t.get_text() for t in axes.texts if round(t.get_position()[1]) == y]
        for y, label in enumerate(axes.get_yticklabels())
    }


def curves(plot, panel=0):
    """The points that each curve's line joins, by its name."""
    names = [text.get_text() for text in plot.figure.legends[0].texts]
    lines = [line for line in plot.figure.axes[panel].lines if line.get_marker() == "none"]
    return {name: line.get_xydata().tolist() for name, line in zip(names, lines, strict=True)}


def markers(plot, panel=0):
    lines = [line for line in plot.figure.axes[panel].lines if line.get_linestyle() == "None"]
    return [point for line in lines for point in line.get_xydata().tolist()]


def point_names(plot, panel=0):
    return sorted(text.get_text() for text in plot.figure.axes[panel].texts)


def seeing(plies, **costs):
    def play(board, seed):
        is_seen = truth.depth(board) <= plies
        return {"candidates": truth.optimal_moves(board) if is_seen else board.legal_moves} | costs

    return play


@pytest.fixture(scope="module")
def plots(made_up):
    """Many engines here have the very same figures."""
    players = {label: to_depth_two if label.endswith("2") else any_move for label in SWEPT}
    report = made_up({"$random$": any_move} | players, "graded:50", ms={"$random$": 0.01})
    return plots_of(report)


def test_plots_are_saved_with_depth_first(plots, tmp_path):
    assert " ".join(plots) == (
        "accuracy-by-depth sweep-steps accuracy-latency deep-accuracy-latency reach-cost "
        "accuracy-by-ply latency"
    )
    save_figures([plots["latency"]], tmp_path)
    assert (tmp_path / "latency.pdf").read_bytes().startswith(b"%PDF")
    assert b"<svg" in (tmp_path / "latency.svg").read_bytes()


def test_the_heat_map_has_reach_intervals_and_chance(plots):
    rows = heat_map(plots["accuracy-by-depth"])
    first, _, second, *_, chance, positions = rows
    assert (first, chance, positions) == ("$random$", "chance", "positions")
    reach, _, share, interval, *_ = rows[second]
    assert (reach, share) == ("2.00", "100%")
    assert interval in ("92 to 100", "93 to 100")  # 50 of 50 allows about 92.9%
    assert (rows[chance][-1], rows[positions][-1]) == ("42%", "45")  # all those of depth 6


def test_equal_figures_have_equal_digits(made_up):
    """These are the same share, summed in different orders."""
    for seeds in (1, 3):
        report = made_up({"any": any_move}, "graded:20", "3,4,3", seeds=seeds)
        rows = heat_map(plots_of(report)["accuracy-by-depth"])
        assert [text for text in rows["any"] if "%" in text] == [t for t in rows["chance"] if t]


def test_an_engine_with_no_latency_is_named_where_it_is_missing(made_up):
    plots = plots_of(
        made_up({"timed": any_move, "untimed": any_move}, "graded:5", ms={"untimed": 0})
    )
    for name in ("accuracy-latency", "deep-accuracy-latency", "latency"):
        assert "Left out, with no latency: untimed." in small_print(plots[name])


@pytest.mark.slow
@pytest.mark.filterwarnings("error")  # such as Matplotlib's, of a missing glyph
def test_a_label_that_the_font_lacks_goes_by_number(made_up, caplog, tmp_path):
    plots = plots_of(made_up({"plain": any_move, "三目並べ": any_move}, "graded:5"))
    save_figures(list(plots.values()), tmp_path)
    assert list(heat_map(plots["accuracy-by-depth"]))[:2] == ["plain", "engine 2"]
    assert 'The plots call "三目並べ" engine 2' in caplog.text


def test_a_sweep_of_numbers_has_a_numeric_axis(made_up):
    report = made_up({f"bot,plies={plies}": any_move for plies in (9, 1, 2)}, "graded:5")
    assert [x for x, _ in curves(plots_of(report)["sweep-plies"])["bot"]] == [1, 2, 9]


def test_a_word_stands_apart_from_the_numbers_of_a_sweep(made_up):
    players = {f"bot,steps={steps}": any_move for steps in (10, 400, "auto", 50, 150)}
    plot = plots_of(made_up(players, "graded:2"))["sweep-steps"]
    assert [x for x, _ in curves(plot)["bot"]] == [10, 50, 150, 400]
    axes = plot.figure.axes[0]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == [
        "10",
        "50",
        "150",
        "400",
        "auto",
    ]
    assert 400 < markers(plot)[-1][0] == axes.get_xticks()[-1] < axes.get_xlim()[1]


def test_a_value_that_fails_to_start_leaves_a_gap(made_up):
    players = {f"bot,depth={n}": seeing(n, cost_steps=n) for n in (1, 2, 3, 4)}
    run = made_up(players, "graded:2").results.run
    engines = list(run.engines)
    engines[2] = replace(engines[2], decisions=no_decisions(), latencies=())
    plots = plots_of(Report(Results(replace(run, engines=tuple(engines)))))
    for name, panel in [("sweep-depth", 0), ("sweep-depth", 1), ("reach-cost", 0)]:
        [points] = curves(plots[name], panel).values()
        assert [math.isnan(y) for _, y in points] == [False, False, True, False]


def test_reach_against_cost_leads_on_a_ladder(made_up):
    players = {f"bot,budget={10**n}": seeing(n, cost_nodes=2 * 10**n) for n in (1, 2, 3)}
    ms = dict(zip(players, (0.1, 5, 300), strict=True))
    players |= {"plain": any_move, "model": seeing(2, cost_output_tokens=700)}
    plots = plots_of(made_up(players, "ladder:3", ms=ms))
    assert list(plots)[:3] == ["reach-cost", "accuracy-by-depth", "sweep-budget"]
    plot, sweep = plots["reach-cost"], plots["sweep-budget"]
    line = next(line for line in plot.figure.axes[0].lines if line.get_marker() == "none")
    assert line.get_xydata() == pytest.approx(np.array([[0.1, 1], [5, 2], [300, 3]]))
    assert [axes.get_xscale() for axes in plot.figure.axes] == ["log", "log"]
    assert point_names(plot) == ["10", "100", "1000", "plain"]
    assert (point_names(plot, 1), markers(plot, 1)) == (["model"], [[700, pytest.approx(2)]])
    assert plot.figure.axes[0].get_yticklabels()[-1].get_text() == "≥ 3"
    assert np.round(curves(sweep)["bot"], 6).tolist() == [[10, 1], [100, 2], [1000, 3]]
    assert np.round(curves(sweep, 1)["bot"], 6).tolist() == [[20, 1], [200, 2], [2000, 3]]
    assert point_names(sweep, 1) == ["10", "100", "1000"]


@pytest.mark.slow
def test_sweeps_join_only_if_their_code_is_the_same(run, write):
    def swept(out, efforts, *words):
        words = ("--sweep", f"effort={efforts}", "--suite", "graded:5", "--out", out, *words)
        assert run("-e", "bot.py:choose", *words).status == 0

    def joined(*names):
        [results] = join(list(map(Path, names)), [], [])
        return curves(plots_of(Report(results))["sweep-effort"])

    write("bot.py", "def choose(board, effort=1): return board.legal_moves[0]")
    swept("first", "1,2,3", "--label", "old")
    swept("second", "4,5", "--label", "old")
    write("bot.py", "def choose(board, effort=1): return board.legal_moves[-2:]")
    swept("third", "2,3,4", "--label", "new")
    assert run("-e", "bot.py:choose,effort=9", "--suite", "graded:5", "--out", "last").status == 0
    assert [[x for x, _ in own] for own in joined("first", "last").values()] == [[1, 2, 3], [9]]
    assert [x for x, _ in joined("first", "second")["old"]] == [1, 2, 3, 4, 5]
    found = joined("first", "third")
    assert {name: [x for x, _ in points] for name, points in found.items()} == {
        "old": [1, 2, 3],
        "new": [2, 3, 4],
    }
    assert [len({y for _, y in points}) for points in found.values()] == [1, 1]


@pytest.mark.slow
def test_a_learning_curve_has_the_tables_reach_and_deep_accuracy(run):
    words = ("--sweep", "examples=0,10,100", "--suite", "ladder:5", "--seeds", 2)
    assert run("-e", "nengo-learner", *words).status == 0
    report = Report(*join([Path("out")], [], []))
    plot, table = plots_of(report)["sweep-examples"], report.table("learning").frame
    for panel, key in enumerate(("reach", "deep_accuracy")):
        assert curves(plot, panel) == {
            "nengo-learner": table[["examples", key]].to_numpy().tolist()
        }
    assert "95% intervals" in small_print(plot)


def test_skill_has_a_panel_for_each_game(made_up):
    players = {"two": to_depth_two, "any": any_move}
    [plot] = figures_across(
        {game: made_up(players, "graded:3", game) for game in ("3,3,3", "cubes")}
    )
    assert [axes.get_title() for axes in plot.figure.axes] == ["3,3,3", "cubes"]
    skills = {name: np.round(points, 6).tolist() for name, points in curves(plot).items()}
    assert skills["two"] == [[depth, depth <= 2] for depth in range(1, 7)]
    assert skills["any"] == [[depth, 0] for depth in range(1, 7)]


def test_the_line_of_skill_is_pooled_and_its_points_are_not(made_up):
    def slipping(board, seed):
        is_slip = truth.depth(board) == 2 and seed == 0
        return board.legal_moves if is_slip else truth.optimal_moves(board)

    [plot] = figures_across({"3,3,3": made_up({"bot": slipping}, "graded:4", seeds=2)})
    assert [y for _, y in markers(plot)] == pytest.approx([1, 0.5, 1, 1, 1, 1])
    assert [y for _, y in curves(plot)["bot"]] == pytest.approx([1] + [0.9] * 5)


def test_engines_in_one_place_have_markers_and_labels_of_their_own(plots):
    [axes] = plots["accuracy-latency"].figure.axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 7
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    points = [line for line in axes.lines if line.get_linestyle() == "None"]
    assert len({(*line.get_xydata()[0], line.get_markersize()) for line in points}) == 7
    assert len(axes.collections) == 7  # their intervals


def test_no_label_legend_or_key_is_clipped(plots):
    for plot in plots.values():
        figure = plot.figure
        figure.draw_without_rendering()
        texts = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
        texts += [text for legend in figure.legends for text in legend.findobj(Text)]
        for text in texts:
            corners = text.get_window_extent().get_points()
            assert all(figure.bbox.contains(*corner) for corner in corners), (plot.name, text)
    assert len(plots["sweep-steps"].figure.legends[0].texts) == 3
