from collections import Counter
from functools import cache

import pandas as pd
import pytest
from scipy import stats

from engines.baselines import Rules
from harness.analysis.demands import demands
from harness.analysis.estimates import Estimator
from harness.analysis.pairs import disagreement
from harness.analysis.sampling import Sampling
from scenarios.board import STANDARD, Board
from scenarios.oracle import move_values, value
from scenarios.solution import encode_all
from scenarios.suites import Suite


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
        moves = Rules().decide(board).candidates if board.to_move == "o" else board.legal_moves
        return min(shortest(board.play(cell)) for cell in moves)

    board = Board.empty()
    for cell in map(int, rows["rules"]["defeat_as_o"].split()):
        assert board.to_move == "x" or cell in Rules().decide(board).candidates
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


def test_a_failure_forfeits_and_a_bias_breaks_symmetry(cli, run, write):
    write("bot.py", "def choose(board): return board.legal_moves[0] if board.ply != 1 else None")
    run("-e", "bot.py:choose", "-e", "rules")
    bot, rules = cli("report", "out", "--format", "json").by_engine.values()
    assert bot["loss_as_o_vs_random"] == pytest.approx(1)
    assert bot["defeat_as_o"].endswith("forfeits")
    assert rules["symmetry"] == 1
    assert bot["symmetry"] == pytest.approx(222 / 4520)  # one free cell


def test_a_partial_run_says_what_it_leaves_out(cli, run):
    run("-e", "rules", "--suite", "decisive")
    out = cli("report", "out", "--format", "markdown").out
    assert "Against random play" not in out
    assert "need one answer to each of the game's 4,520 positions" in out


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
    assert list(demands(encode_all([cells]), STANDARD)) == [demand]


def test_an_interval_over_seeds_is_students(cli, run, write, exported):
    write(
        "bot.py", "def choose(board, seed): return board.legal_moves[seed % len(board.legal_moves)]"
    )
    run("-e", "bot.py:choose", "--suite", "canonical", "--seeds", 4)
    means = pd.DataFrame(exported()).astype({"score": float}).groupby("seed")["score"].mean()
    [row] = cli("report", "out", "--format", "json").by_engine.values()
    assert row["accuracy"] == pytest.approx(means.mean())
    assert (row["accuracy_low"], row["accuracy_high"]) == pytest.approx(
        stats.t.interval(0.95, 3, means.mean(), means.sem())
    )


@pytest.mark.parametrize("right", [0, 31, 40])
def test_an_interval_over_a_sample_is_wilsons(right):
    scores = pd.DataFrame({"seed": 0, "code": range(40), "score": [1] * right + [0] * (40 - right)})
    known = stats.binomtest(right, 40).proportion_ci(method="wilson")
    assert Estimator(scores.assign(ply=0, depth=0), Sampling(STANDARD, True)).share(
        scores["score"]
    ) == pytest.approx((right / 40, *known))


def test_the_paired_test_is_the_exact_binomial_one():
    first = pd.Series([True] * 9 + [False] * 2 + [True] * 5)
    second = pd.Series([False] * 9 + [True] * 2 + [True] * 9)
    found = disagreement(first, second)
    assert (found.shared, len(found.only_first), len(found.only_second)) == (16, 9, 2)
    assert found.p_value(Sampling(STANDARD, True)) == pytest.approx(stats.binomtest(9, 11).pvalue)
    assert disagreement(first, first).p_value(Sampling(STANDARD, True)) == 1


def test_versus_lists_the_positions_that_the_table_counts(cli, whole_game, rows):
    lines = cli("report", whole_game, "--versus", "random", "rules", "--format", "csv").out
    [pair] = rows["random"]["pairs"]
    assert lines.count(",rules,") == pair["only_other_right"] > 0
    assert "p_value" not in pair  # the whole game leaves nothing to test


def test_energy_is_operations_times_the_published_figures(cli, run, write):
    write(
        "bot.py",
        """
        from engines import Decision
        def choose(board):
            return Decision(board.legal_moves, {"synaptic_ops": 1e6, "neuron_updates": 2e6})
        """,
    )
    run("-e", "bot.py:choose", "--suite", "sample:5")
    [row] = cli("report", "out", "--format", "json").by_engine.values()
    assert row["estimated_loihi_uj"] == pytest.approx(23.6 + 2 * 81)
    assert row["estimated_spinnaker_uj"] == pytest.approx(13_300 + 2 * 26_000)
    assert row["estimated_spinnaker2_uj"] == pytest.approx(450 + 2 * 2_190)
