from collections import Counter
from functools import cache

import pandas as pd
import pytest
from scipy import stats

from engines.baselines import Rules
from harness.analysis import games
from harness.analysis.scoring import demands
from harness.reporting.tables import matches, measures
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.oracle import TableOracle
from scenarios.suites import Suite
from tests.truth import move_values, value

rules = Rules().decide


@pytest.fixture(scope="module")
def rows(cli, whole_game):
    return cli("report", whole_game, "--format", "json").by_engine


def percents(row, *keys):
    return [round(100 * row[key], 2) for key in keys]


def test_known_accuracies_are_exact(rows):
    assert percents(rows["random"], "accuracy", "decisive_accuracy") == [57.97, 40.46]
    assert percents(rows["rules"], "accuracy") == [95.27]
    assert not [key for key in rows["rules"] if key.endswith("_low")]


@pytest.mark.parametrize(
    ("engine", "side", "known"),
    [
        ("random", "x", [58.49, 12.70, 28.81]),
        ("rules", "x", [96.01, 3.99, 0]),
        ("rules", "o", [84.80, 14.00, 1.20]),
    ],
)
def test_known_chances_against_random_play(rows, engine, side, known):
    keys = [f"{end}_as_{side}_vs_random" for end in ("win", "draw", "loss")]
    assert percents(rows[engine], *keys) == known


def test_head_to_head_agrees_with_the_games_against_random_play(rows):
    [game] = rows["random"]["head_to_head"]
    assert (game["other"], percents(game, "win", "draw", "loss")) == ("rules", [1.20, 14.00, 84.80])


def test_nothing_beats_perfect_play(rows):
    assert {row[f"win_as_{s}_vs_perfect"] for row in rows.values() for s in "xo"} == {0}


def test_the_defeat_of_rules_is_real_and_shortest(rows):
    @cache
    def shortest(board):
        if board.is_finished:
            return board.ply if board.winner == "x" else 99
        moves = rules(board).candidates if board.to_move == "o" else board.legal_moves
        return min(shortest(board.play(cell)) for cell in moves)

    board = Board.empty()
    for cell in map(int, rows["rules"]["defeat_as_o"].split()):
        assert board.to_move == "x" or cell in rules(board).candidates
        board = board.play(cell)
    assert (board.winner, board.ply) == ("x", shortest(Board.empty()))
    assert rows["rules"]["defeat_as_x"] == "never loses"


def test_mistakes_match_a_direct_count(rows):
    shares = Counter()
    for board in Suite.named("all"):
        for worth in move_values(board).values():
            shares[value(board), worth] += 1 / len(board.legal_moves) / 4520
    found = [rows["random"][kind] for kind in ("win_to_draw", "win_to_loss", "draw_to_loss")]
    assert found == pytest.approx([shares[1, 0], shares[1, -1], shares[0, -1]])


def test_a_failure_forfeits_and_a_bias_breaks_symmetry(report_on, rows):
    [bot] = report_on(lambda board: board.legal_moves[0] if board.ply != 1 else None).records
    assert bot["loss_as_o_vs_random"] == pytest.approx(1)
    assert bot["defeat_as_o"].endswith("forfeits")
    assert rows["rules"]["symmetry"] == 1
    assert bot["symmetry"] == pytest.approx(222 / 4520)  # the boards with one free cell


def test_a_game_too_large_to_hold_gives_the_same_figures(report_on, rows, monkeypatch):
    monkeypatch.setattr(games, "CHUNK", 300)
    [row] = report_on(rules).records
    keys = ["win_as_x_vs_random", "loss_as_o_vs_perfect", "defeat_as_o", "symmetry"]
    assert [row[key] for key in keys] == pytest.approx([rows["rules"][key] for key in keys])


def test_a_partial_run_says_what_it_leaves_out(report_on):
    report = report_on(rules, "deep")
    assert report.find("vs_random") is None
    assert "need one answer to each of the game's 4,520 positions" in report.notes[-1]


@pytest.mark.parametrize(
    ("cells", "demand"),
    [
        ("xx.oo....", "take_win"),
        ("o...x.x..", "block"),
        ("xo..x...o", "make_fork"),
        ("x...o...x", "stop_fork"),
        ("x........", "deeper"),
    ],
)
def test_what_a_position_demands(cells, demand):
    oracle = TableOracle(STANDARD)
    assert list(demands(oracle.ids([cells]), oracle)) == [demand]


def test_an_interval_over_seeds_is_students(report_on):
    players = [lambda board: board.legal_moves[0], lambda board: board.legal_moves[-1], rules]
    means = pd.Series([report_on(player, "deep").records[0]["accuracy"] for player in players])
    [row] = report_on(players, "deep").records
    assert row["accuracy"] == pytest.approx(means.mean())
    low, high = stats.t.interval(0.95, 2, means.mean(), means.sem())
    assert (row["accuracy_low"], row["accuracy_high"]) == pytest.approx((max(0, low), min(1, high)))


def test_versus_lists_the_positions_that_the_table_counts(cli, whole_game, rows):
    lines = cli("report", whole_game, "--versus", "random", "rules", "--format", "csv").out
    [pair] = rows["random"]["pairs"]
    assert lines.count(",rules,") == pair["only_other_right"] > 0
    assert "p_value" not in pair  # the whole game leaves nothing to test


def test_only_the_table_that_is_asked_for_is_built(report_on, monkeypatch):
    monkeypatch.delattr(matches, "recorded_policies")
    monkeypatch.delattr(measures, "mistakes")
    report = report_on(rules)
    assert report.table("plies").records[0]["accuracy_ply_8"] == 1
    assert report.headlines
