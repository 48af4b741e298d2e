"""Plots, measured as they are drawn."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

from harness.analysis.joining import join
from harness.reporting.plots import figures, figures_across, save_figures
from harness.reporting.report import Report
from scenarios import oracle

OPTIONS = "rules=completed,vocabulary=relations,tabling=true"
SWEPT = [f"{name},{OPTIONS},steps={steps}" for name in ("one", "two", "three") for steps in (1, 2)]


def any_move(board, seed):
    return {"candidates": board.legal_moves, "cost_steps": 1}


def to_depth_two(board, seed):
    is_shallow = oracle.depth(board) <= 2
    cells = oracle.optimal_moves(board) if is_shallow else board.legal_moves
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
    names = [text.get_text() for text in plot.figure.legends[0].texts]
    lines = [line for line in plot.figure.axes[panel].lines if line.get_marker() != "None"]
    return {name: line.get_xydata().tolist() for name, line in zip(names, lines, strict=True)}


@pytest.fixture(scope="module")
def plots(made_up):
    """Many engines here have the very same figures."""
    players = {label: to_depth_two if label.endswith("2") else any_move for label in SWEPT}
    report = made_up({"$random$": any_move} | players, "graded:50", ms={"$random$": 0.01})
    return plots_of(report)


def test_plots_are_saved_with_depth_first(plots, tmp_path):
    assert " ".join(plots) == (
        "accuracy-by-depth sweep-steps accuracy-latency deep-accuracy-latency accuracy-by-ply "
        "latency"
    )
    save_figures([plots["latency"]], tmp_path)
    assert (tmp_path / "latency.pdf").read_bytes().startswith(b"%PDF")
    assert b"<svg" in (tmp_path / "latency.svg").read_bytes()


def test_the_heat_map_has_reach_horizons_intervals_and_chance(plots):
    rows = heat_map(plots["accuracy-by-depth"])
    first, _, second, *_, chance, positions = rows
    assert (first, chance, positions) == ("$random$", "chance", "positions")
    reach, _, horizon, share, interval, *_ = rows[second]
    assert (reach, horizon, share) == ("2.00", "≤ 2", "100%")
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


@pytest.mark.filterwarnings("error")  # such as Matplotlib's, of a missing glyph
def test_a_label_that_the_font_lacks_goes_by_number(made_up, caplog, tmp_path):
    plots = plots_of(made_up({"plain": any_move, "三目並べ": any_move}, "graded:5"))
    save_figures(list(plots.values()), tmp_path)
    assert list(heat_map(plots["accuracy-by-depth"]))[:2] == ["plain", "engine 2"]
    assert 'The plots call "三目並べ" engine 2' in caplog.text


def test_a_sweep_of_numbers_has_a_numeric_axis(made_up):
    report = made_up({f"bot,plies={plies}": any_move for plies in (9, 1, 2)}, "graded:5")
    assert [x for x, _ in curves(plots_of(report)["sweep-plies"])["bot"]] == [1, 2, 9]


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
    assert [x for x, _ in joined("first", "second")["old"]] == [1, 2, 3, 4, 5]
    found = joined("first", "third")
    assert {name: [x for x, _ in points] for name, points in found.items()} == {
        "old": [1, 2, 3],
        "new": [2, 3, 4],
    }
    assert [len({y for _, y in points}) for points in found.values()] == [1, 1]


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
        {game: made_up(players, "ladder:3", game) for game in ("3,3,3", "cubes")}
    )
    assert [axes.get_title() for axes in plot.figure.axes] == ["3,3,3", "cubes"]
    skills = {name: np.round(points, 6).tolist() for name, points in curves(plot).items()}
    assert skills["two"] == [[1, 1], [2, 1], [3, 0], [4, 0], [5, 0]]
    assert skills["any"] == [[depth, 0] for depth in range(1, 6)]


def test_engines_in_one_place_have_markers_and_labels_of_their_own(plots):
    [axes] = plots["accuracy-latency"].figure.axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 7
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    markers = [line for line in axes.lines if line.get_marker() != "None"]
    assert len({(*line.get_xydata()[0], line.get_markersize()) for line in markers}) == 7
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
