"""Plots, measured as they are drawn."""

from itertools import combinations

import pytest
from matplotlib.text import Text

from harness.reporting.plots import figures, save_figures
from scenarios import oracle

OPTIONS = "rules=completed,vocabulary=relations,tabling=true"
SWEPT = [f"{name},{OPTIONS},steps={steps}" for name in ("one", "two", "three") for steps in (1, 2)]


def any_move(board, seed):
    return {"candidates": board.legal_moves, "cost_steps": 1}


def to_depth_two(board, seed):
    is_shallow = oracle.depth(board) <= 2
    cells = oracle.optimal_moves(board) if is_shallow else board.legal_moves
    return {"candidates": cells, "cost_steps": 50}


@pytest.fixture(scope="module")
def plots(made_up):
    """Many engines here have the very same figures."""
    players = {label: to_depth_two if label.endswith("2") else any_move for label in SWEPT}
    report = made_up({"$random$": any_move} | players, "graded:50", ms={"$random$": 0.01})
    return {plot.name: plot for plot in figures(report)}


def test_plots_are_saved_with_depth_first(plots, tmp_path):
    assert " ".join(plots) == (
        "accuracy-by-depth accuracy-latency deep-accuracy-latency accuracy-by-ply latency "
        "sweep-steps"
    )
    save_figures([plots["latency"]], tmp_path)
    assert (tmp_path / "latency.pdf").read_bytes().startswith(b"%PDF")
    assert b"<svg" in (tmp_path / "latency.svg").read_bytes()


def test_the_heat_map_has_intervals_horizons_and_chance(plots):
    [axes] = plots["accuracy-by-depth"].figure.axes
    texts = {text.get_position(): text.get_text() for text in axes.texts}
    rows = [label.get_text() for label in axes.get_yticklabels()]
    assert (rows[0], rows[-1]) == ("$random$", "chance")
    assert [texts[x, 2 - 0.16] for x in (0, 1)] == ["100%", "100%"]
    assert texts[0, 2 + 0.24] in ("92 to 100", "93 to 100")  # 50 of 50 allows about 92.9%
    assert texts[5, 7] == "42%"  # chance on all 45 positions of depth 6
    assert [text.get_text() for text in axes.texts[-7:]] == ["≤ 0", *["≤ 0", "≤ 2"] * 3]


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
