from functools import cache

import pytest

from engines.baselines import Random, Rules
from engines.lookahead import Lookahead
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import depth, optimal_moves

perfect, rules, chance = cache(optimal_moves), Rules().decide, Random().decide


def lookahead(plies):
    engine = Lookahead(plies)
    engine.setup(STANDARD, 0)
    return engine.decide


def horizon_of(report):
    """As it is in records, and as a table shows it."""
    table = report.table("accuracy")
    [record], [row] = table.records, table.rows
    return record["horizon"], record["horizon_qualifier"], row["horizon"].text


@pytest.fixture(scope="module")
def whole(report_on):
    return report_on({"random": chance, "rules": rules, "three": lookahead(3)})


def test_known_deep_accuracies_and_horizons(whole):
    found = [
        (round(100 * row["accuracy"], 2), round(100 * row["deep_accuracy"], 2), row["horizon"])
        for row in whole.table("accuracy").records
    ]
    assert found == [(57.97, 41.47, 0), (95.27, 54.18, 2), (96.79, 68.90, 3)]
    assert {row["horizon"].text for row in whole.table("accuracy").rows} == {"0", "2", "3"}


def test_accuracy_by_depth_has_chance_beside_it(whole):
    random, _, three = whole.table("depths").records
    assert [three[f"accuracy_depth_{d}"] == 1 for d in range(7)] == [True] * 4 + [False] * 3
    chances = [three[f"chance_depth_{d}"] for d in range(7)]
    assert chances == pytest.approx([random[f"accuracy_depth_{d}"] for d in range(7)])
    *_, chance_row, positions_row = (
        list(map(str, row)) for row in whole.table("depths").blocks()[0].rows
    )
    assert chance_row == ["chance", *(f"{share:.2%}" for share in chances)]
    assert positions_row == ["positions", "1,329", "1,904", "820", "192", "162", "68", "45"]


def test_a_perfect_engine_reaches_the_greatest_depth(report_on):
    assert horizon_of(report_on(perfect)) == (6, "exact", "6")


def test_a_failure_at_depth_0_leaves_no_horizon(report_on):
    report = report_on(lambda board: perfect(board) if board.ply else None, "sample:20")
    assert horizon_of(report) == (None, "exact", "none")


def test_one_bad_seed_sets_the_horizon(report_on):
    assert horizon_of(report_on([perfect, rules], "graded:20"))[0] == 2


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["graded:20", "decisive", "canonical", "test"])
def test_on_part_of_the_game_a_horizon_is_only_a_bound(report_on, suite):
    assert horizon_of(report_on(rules, suite)) == (2, "at_most", "≤ 2")


def test_a_run_without_depth_1_has_no_horizon_and_no_reach(report_on):
    [row] = report_on(chance, "deep").records
    assert [row[key] for key in ("horizon", "horizon_qualifier", "reach")] == [None] * 3


def test_a_horizon_stops_at_a_depth_that_the_run_lacks(report_on):
    boards = [board for board in Suite.named("graded:20") if depth(board) not in (3, 4)]
    for player in (perfect, rules):
        assert horizon_of(report_on(player, boards=boards)) == (2, "unrefuted", "no miss to 2")


def test_a_horizon_is_not_exact_if_the_answers_do_not_repeat(report_on):
    assert horizon_of(report_on(rules, is_deterministic=False)) == (2, "at_most", "≤ 2")


def test_a_run_without_a_miss_claims_no_more(report_on):
    shallow = [board for board in Suite.named("sample:50") if depth(board) <= 2]
    assert horizon_of(report_on(rules, boards=shallow)) == (2, "unrefuted", "no miss to 2")


def test_a_depth_that_the_game_lacks_is_no_column(report_on):
    game = Game(1, 3, 2)
    report = report_on(chance, Suite.of("mine", game, [Board.empty(game)]))
    [record] = report.records
    assert [key for key in record if key.startswith("accuracy_depth_") and key[-1].isdigit()] == [
        "accuracy_depth_3"
    ]


@pytest.mark.slow
def test_several_seeds_give_the_worst_and_those_that_never_lose(report_on):
    report = report_on([perfect, rules, perfect])
    [row] = report.table("seeds").records
    assert (row["worst_seed"], round(100 * row["worst_seed_accuracy"], 2)) == (1, 95.27)
    assert (row["seeds"], row["seeds_never_losing"]) == (3, 2)
    assert "seeds" in [table.name for table in report.headlines]


def test_one_seed_or_an_unfinished_run_has_no_worst_seed(report_on, whole):
    assert whole.find("seeds") is None
    report = report_on([rules, rules], "deep", boards=list(Suite.named("deep:9")))
    assert report.table("seeds").records[0]["worst_seed"] is None
