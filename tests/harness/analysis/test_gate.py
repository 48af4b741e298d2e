import json
from pathlib import Path
from random import Random

import pandas as pd
import pytest

from engines.counters import CostCounter
from engines.lookahead import Lookahead
from harness.model.outcome import Outcome, Status
from scenarios.game import STANDARD
from scenarios.suites import Suite
from tests.harness.stored_runs import MACHINE, alter, answer, any_move, rules, store
from tests.truth import depth, optimal_moves

BOARDS = ["o...x.x..", "xx.oo....", "x...o...x", "........."]  # `rules` errs on the third
FORMATS = ["csv", "csv.gz", "jsonl", "parquet"]

pytestmark = pytest.mark.usefixtures("write")


def changed(outcomes):
    """`rules`, but for the given boards."""
    return lambda board, seed: outcomes.get(board.cells) or rules(board, seed)


def costing(costs):
    return lambda board, seed: rules(board, seed)._replace(costs=costs(board))


@pytest.fixture
def gate(cli):
    """Store one engine as `base` and another as `new`, and give a function that compares them."""

    def make(before, after, suite=BOARDS, **settings):
        store("base", {"bot": before}, suite, **settings)
        store("new", {"bot": after}, suite, **settings)
        return lambda *words: cli("compare", "base", "new", *words)

    return make


def test_worse_and_better_positions_are_listed(cli, gate):
    moves = {"o...x.x..": answer([1]), "xx.oo....": answer([8]), "x...o...x": answer([1])}
    compare = gate(rules, changed(moves))
    ran = compare()
    worse, better = ran.out.split("better on 1:")
    assert ran.status == 1
    assert "accuracy 75.00% → 50.00% (-25.00 points)" in worse
    assert "o...x.x..  2 (100%) → 1 (0%)" in worse
    assert "x...o...x  2 6 (0%) → 1 (100%)" in better
    assert "and 1 more" in compare("--show", 1).out
    assert "accuracy fell" in ran.out
    assert "accuracy fell" not in compare("--max-accuracy-drop", 0.25).out
    assert cli("compare", "new", "base").status == 0


def test_weight_that_moves_off_the_best_cell_is_a_drop(gate):
    def leaning(weight):
        return changed({"o...x.x..": answer([1, 2], weights=(1 - weight, weight))})

    ran = gate(leaning(0.75), leaning(0.25))()
    assert ran.status == 1
    assert "accuracy 68.75% → 56.25%" in ran.out


def test_a_new_failure_fails_even_at_the_same_accuracy(gate):
    compare = gate(rules, changed({"x...o...x": Outcome(Status.NO_MOVE)}))
    assert "newly fails on 1" in compare().out
    assert compare().status == 1
    assert compare("--max-new-failures", 1).status == 0


def test_a_failure_that_spreads_to_another_seed_is_new(gate):
    def failing(seeds):
        def decide(board, seed):
            fails = board.cells == "x...o...x" and seed in seeds
            return Outcome(Status.ERROR) if fails else rules(board, seed)

        return decide

    assert gate(failing([0]), failing([0, 1]), seeds=2)().status == 1


def test_failures_that_the_baseline_has_no_word_on_are_mentioned(cli):
    store("base", {"bot": rules}, BOARDS)
    store("new", {"bot": lambda b, s: Outcome(Status.ERROR) if s else rules(b, s)}, BOARDS, seeds=2)
    ran = cli("compare", "base", "new")
    assert (ran.status, "not gated: 4 failures" in ran.out) == (0, True)


@pytest.mark.slow
def test_a_missing_engine_fails_unless_that_is_allowed(cli):
    store("one", {"bot": rules}, BOARDS)
    store("two", {"bot": rules, "other": any_move}, BOARDS)
    assert cli("compare", "one", "two").status == 0
    ran = cli("compare", "two", "one")
    assert (ran.status, "other: it is missing" in ran.out) == (1, True)
    ran = cli("compare", "two", "one", "--allow-missing")
    assert (ran.status, "50% of the baseline" in ran.out) == (0, True)
    assert cli("compare", "two", "one", "--allow-missing", "--min-coverage", 1).status == 1


def test_runs_that_share_no_engine_never_pass(cli):
    store("base", {"bot": rules}, BOARDS)
    store("new", {"other": rules}, BOARDS)
    assert cli("compare", "base", "new", "--allow-missing").status == 1


@pytest.mark.slow
@pytest.mark.parametrize("new", ["new", *(f"new.{form}" for form in FORMATS)])
@pytest.mark.parametrize("label", ["other", "added"])
def test_an_engine_that_could_not_start_is_not_merely_missing(cli, new, label):
    store("base", {"bot": rules, "other": rules}, BOARDS)
    store("new", {label: None, "bot": rules}, BOARDS)
    if new != "new":
        cli("export", "new", "-o", new)
    ran = cli("compare", "base", new, "--allow-missing")
    assert (ran.status, "could not start: no weights" in ran.out) == (1, True)


def test_old_decisions_do_not_pass_an_engine_that_no_longer_starts(gate):
    compare = gate(rules, rules)
    store("new", {"bot": None}, BOARDS)
    assert compare().status == 1


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("lost", ["turn > 1", "seed = 1"])
def test_an_unfinished_run_fails_even_once_exported(cli, gate, lost, form):
    compare = gate(rules, rules, seeds=2)
    alter("new", f"DELETE FROM decisions WHERE {lost}")
    assert "incomplete" in cli("export", "new", "-o", f"new.{form}").err
    ran = cli("compare", "base", f"new.{form}")
    assert ran == compare()
    assert (ran.status, "incomplete, with 4 of 8 decisions" in ran.out) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_that_has_lost_rows_fails_as_new_but_serves_as_base(cli, form):
    store("run", {"bot": rules, "other": any_move}, BOARDS)
    lines = cli("export", "run", "--format", form).out.splitlines(keepends=True)
    header, rows = lines[:-8], lines[-8:]
    for kept in (rows[:7], rows[:4], rows[4:], rows[1:], rows[1:4], [*rows[:7], rows[6]]):
        Path("part").write_text("".join(header + kept))
        assert cli("compare", "run", "part", "--allow-missing").status == 1
        assert cli("compare", "part", "run", "--min-coverage", 1).status == 0


@pytest.mark.slow
def test_a_lost_repeat_of_a_board_is_noticed(cli, write):
    write("moves.csv", "board,move\nx........,4\nx........,1\n")
    cli("score", "moves.csv", "--move-base", 0, "--no-html", "--out", "run")
    *kept, _ = cli("export", "run").out.splitlines(keepends=True)
    Path("part.csv").write_text("".join(kept))
    assert cli("compare", "run", "part.csv").status == 1


@pytest.mark.slow
def test_the_verdict_says_how_much_was_compared(cli):
    store("base", {"bot": rules}, BOARDS)
    store("new", {"bot": rules}, ["o...x.x..", "x........"])
    ran = cli("compare", "base", "new")
    assert ran.status == 0
    assert "compared on the 1 position that the runs share" in ran.out
    assert ran.out.splitlines()[-1] == (
        "The gate passes. It compared 25% of the baseline (1 of 4 decisions)."
    )
    assert cli("compare", "base", "new", "--min-coverage", 0.25).status == 0
    assert cli("compare", "base", "new", "--min-coverage", 0.26).status == 1


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", [0, 9])
def test_fewer_seeds_cover_less(cli, first_seed):
    store("base", {"bot": rules}, BOARDS, seeds=4)
    store("new", {"bot": rules}, BOARDS, seed=first_seed)
    ran = cli("compare", "base", "new", "--min-coverage", 0.5)
    assert (ran.status, "25% of the baseline" in ran.out) == (1, True)
    assert ("share no seed" in ran.out) == (first_seed == 9)
    assert cli("compare", "new", "base", "--min-coverage", 1).status == 0


def test_a_well_covered_engine_does_not_hide_another(cli):
    store("base", {"bot": rules, "other": rules}, BOARDS, seeds=4)
    store("new", {"bot": rules}, BOARDS, seeds=4)
    store("new", {"other": rules}, BOARDS)
    ran = cli("compare", "base", "new", "--min-coverage", 0.5)
    assert (ran.status, "other: only 25%" in ran.out) == (1, True)


def test_a_ragged_baseline_is_matched_decision_by_decision(cli):
    def by_seed(board, seed):
        return any_move(board, seed) if seed else rules(board, seed)

    store("base", {"bot": by_seed}, BOARDS, seeds=2)
    store("new", {"bot": by_seed}, BOARDS, seeds=2)
    alter("base", "DELETE FROM decisions WHERE seed = 1 AND turn < 2")
    ran = cli("compare", "base", "new")
    assert (ran.status, "+0.00 points" in ran.out) == (0, True)


def test_runs_with_nothing_in_common_are_refused(cli):
    store("base", {"bot": rules}, BOARDS)
    store("new", {"bot": rules}, ["x........"])
    assert cli("compare", "base", "new") == (2, "", "The runs have no position in common.\n")


def test_costs_gate_only_on_request(gate):
    compare = gate(costing(lambda _: {"steps": 100}), costing(lambda _: {"steps": 150}))
    assert "steps 100 → 150 (+50.0%)" in compare().out
    flags = ([], ["--max-cost-increase", 0.4], ["--max-cost-increase", 0.5])
    assert [compare(*words).status for words in flags] == [0, 1, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (-5, -5, 0),
        (-100, -91, 0),
        (-100, -89, 1),
        (0, 1, 1),
        (1.7e308, 1.7e308, 0),
        (1e308, 1.7e308, 1),
        (-1.7e308, 1.7e308, 1),
        (1e-12, 2e-12, 1),
    ],
)
def test_a_cost_of_any_sign_and_size_may_rise_by_the_given_share(gate, before, after, status):
    compare = gate(costing(lambda _: {"c": before}), costing(lambda _: {"c": after}), seeds=2)
    assert compare("--max-cost-increase", 0.1).status == status
    assert json.loads(compare("--format", "json").out)["engines"][0]["costs"][0]["after"] == after


@pytest.mark.slow
@pytest.mark.parametrize(
    "costs",
    [
        lambda board: None,
        lambda board: {"renamed": 1},
        lambda board: {"steps": 1} if board.ply else None,
    ],
    ids=["gone", "renamed", "partly gone"],
)
def test_a_counter_that_has_gone_fails_a_cost_gate(gate, costs):
    compare = gate(rules, costing(costs))
    ran = compare("--max-cost-increase", 1)
    assert (ran.status, "steps is no longer counted" in ran.out) == (1, True)
    assert compare().status == 0


def test_a_cost_is_compared_where_both_runs_counted_it(gate):
    before = costing(lambda board: {"steps": 100} if board.ply == 0 else None)
    after = costing(lambda board: {"steps": 200 if board.ply == 0 else 0})
    assert gate(before, after)("--max-cost-increase", 0.5).status == 1


@pytest.mark.slow
def test_a_cost_that_is_not_a_number_does_not_pass(cli):
    store("run", {"bot": rules}, BOARDS)
    cli("export", "run", "-o", "run.csv")
    for cost, status in (("nan", 1), ("inf", 2)):
        pd.read_csv("run.csv").assign(cost_steps=cost).to_csv("new.csv", index=False)
        assert cli("compare", "run", "new.csv", "--max-cost-increase", 1).status == status


def test_a_counter_of_which_more_is_better_never_gates(cli):
    hits = [CostCounter("hits", "Hits", higher_is_better=True)]
    store("base", {"bot": costing(lambda _: {"hits": 1})}, BOARDS, counters=hits)
    store("new", {"bot": costing(lambda _: {"hits": 9})}, BOARDS, counters=hits)
    for side in ("base", "new"):
        cli("export", side, "-o", f"{side}.csv")
    ran = cli("compare", "base.csv", "new.csv", "--max-cost-increase", 0)
    assert (ran.status, "No cost was gated" in ran.out) == (0, True)


def test_latency_gates_only_on_request_and_warns_of_another_machine(cli):
    def slow(board, seed):
        return rules(board, seed)._replace(seconds=100)

    store("base", {"bot": rules}, BOARDS, timed=4)
    store("new", {"bot": slow}, BOARDS, timed=4, machine=MACHINE._replace(cpu="6502"))
    assert cli("compare", "base", "base").err == ""
    assert cli("compare", "base", "new").status == 0
    ran = cli("compare", "base", "new", "--max-latency-increase", 1)
    assert "(4 timed in both)" in ran.out
    assert ran.status == 1
    assert "different machines" in ran.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "loss",
    [
        "DELETE FROM latencies",
        "DELETE FROM latencies WHERE board != '.........'",
        "UPDATE latencies SET status = 'error', seconds = NULL WHERE board = '.........'",
        "UPDATE latencies SET status = 'timeout', seconds = 1e-6",
    ],
)
def test_a_latency_that_has_gone_fails_a_latency_gate(cli, gate, loss):
    compare = gate(rules, rules, timed=4)
    assert compare("--max-latency-increase", 0).status == 0
    alter("new", loss)
    cli("export", "new", "-o", "new.csv")
    assert compare("--max-latency-increase", 1).status == 1
    assert cli("compare", "base", "new.csv", "--max-latency-increase", 1).status == 1


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["all", "sample:40", "decisive:40", "graded:5", "test"])
def test_its_figures_are_those_of_the_report(cli, suite):
    store("whole", {"bot": rules}, "all")
    store("run", {"bot": rules}, suite, seeds=2)
    reported = cli("report", "run", "--format", "json").by_engine["bot"]
    for sides in (("run", "run"), ("whole", "run"), ("run", "whole")):
        [found] = json.loads(cli("compare", *sides, "--format", "json").out)["engines"]
        assert found["accuracy"]["after"] == pytest.approx(reported["accuracy"])
        assert found["costs"][0]["before"] == pytest.approx(reported["cost_steps"])


@pytest.mark.slow
def test_a_pair_compares_engines_of_different_names(cli):
    store("base", {"v1": rules, "other": rules}, BOARDS)
    store("new", {"v2": any_move, "v3": rules, "other": rules}, BOARDS)
    ran = cli("compare", "base", "new", "--pair", "v1", "v2")
    assert (ran.status, "v1 → v2: accuracy fell" in ran.out) == (1, True)
    ran = cli("compare", "base", "new", "--pair", "v1", "v3", "--min-coverage", 1)
    assert (ran.status, "8 of 8 decisions" in ran.out) == (0, True)
    ran = cli("compare", "base", "new", "--pair", "v1", "v4")
    assert (ran.status, '"v4"' in ran.err, "v2; v3; other" in ran.err) == (2, True, True)


def test_a_pair_within_one_run_is_all_that_is_compared(cli):
    store("run", {"v1": any_move, "v2": rules, "other": rules}, BOARDS)
    ran = cli("compare", "run", "run", "--pair", "v1", "v2", "--min-coverage", 1)
    assert (ran.status, "other" in ran.out) == (0, False)


def test_every_format_gives_the_verdict_and_keeps_a_label_as_text(cli):
    label = "<b>a|b</b>"
    store("base", {label: rules}, BOARDS)
    store("new", {label: changed({"o...x.x..": Outcome(Status.TIMEOUT)})}, BOARDS)
    markdown = cli("compare", "base", "new", "--format", "markdown")
    assert markdown.status == 1
    assert markdown.out.startswith("**The gate fails.** It compared 100% of the baseline")
    assert r"\<b\>a\|b\</b\>" in markdown.out
    assert label not in markdown.out
    ran = cli("compare", "base", "new", "--format", "json")
    found = json.loads(ran.out)
    [engine] = found["engines"]
    assert (ran.status, found["passed"], found["coverage"]) == (1, False, 1)
    assert (engine["engine"], engine["accuracy"]) == (label, {"before": 0.75, "after": 0.5})
    assert engine["newly_failed"] == {
        "count": 1,
        "positions": [
            {
                "board": "o...x.x..",
                "answer_before": "2",
                "score_before": 1,
                "answer_after": "timeout",
                "score_after": 0,
            }
        ],
    }


@pytest.mark.slow
def test_a_changed_bot_fails_against_its_committed_export(cli, run, write):
    write("bot.py", "def choose(board): return board.legal_moves")
    run("-e", "bot.py:choose", "--suite", "sample:30", "--out", "base")
    cli("export", "base", "-o", "reference.csv.gz")
    write("bot.py", "def choose(board): return []")
    run("-e", "bot.py:choose", "--suite", "sample:30", "--out", "new")
    assert cli("compare", "reference.csv.gz", "base", "--min-coverage", 1).status == 0
    assert cli("compare", "reference.csv.gz", "new").status == 1


def searching(plies):
    engine = Lookahead(plies)
    engine.setup(STANDARD, 0)
    return lambda board, seed: answer(engine.decide(board).candidates)


@pytest.mark.slow
def test_a_lost_horizon_fails_though_accuracy_rose(gate):
    def careless(board, seed):
        return answer([8]) if board.cells == "xx.oo...." else searching(4)(board, seed)

    compare = gate(searching(3), careless, "all")
    ran = compare()
    assert (ran.status, "its horizon fell from 3 to 0" in ran.out) == (1, True)
    for line in ("deep accuracy 68.90% → 86.78%", "horizon 3 → 0", "reach 3.00 → 4.03"):
        assert line in ran.out
    assert "3 → 0" in compare("--format", "markdown").out
    [record] = json.loads(compare("--format", "json").out)["engines"]
    assert record["horizon"] == {"before": 3, "after": 0}
    worse = record["worse"]["count"]
    found = [compare("--allow-lower-horizon", "--max-worse", n) for n in (0, worse - 1, worse)]
    assert [ran.status for ran in found] == [1, 1, 0]


def slipping(rate, salt):
    def decide(board, seed):
        draw = Random(f"{salt} {board}")
        if draw.random() < rate:
            return draw.choice([Outcome(Status.NO_MOVE), answer([draw.choice(board.legal_moves)])])
        return rules(board, seed)

    return decide


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "status"), [(0.1, 0), (0.4, 1)])
def test_with_a_significance_only_a_real_drop_fails(gate, rate, status):
    compare = gate(slipping(0.1, "a"), slipping(rate, "b"), "graded:40", deterministic=False)
    assert compare().status == 1
    assert "--significance" in compare().out
    assert compare("--significance", 0.05).status == status
    assert "paired test" in compare("--significance", 0.05).out


def blind_at(depths):
    """Perfect, but for a wrong move at these depths."""

    def decide(board, seed):
        right = optimal_moves(board)
        wrong = [cell for cell in board.legal_moves if cell not in right]
        return answer(wrong if depth(board) in depths else right)

    return decide


def test_a_fall_in_reach_fails_though_accuracy_holds(gate):
    compare = gate(blind_at([5, 6]), blind_at([2, 3]), "graded:25", deterministic=False)
    for words in ([], ["--significance", 0.05]):
        ran = compare(*words)
        assert (ran.status, "bot: reach fell from 4.00 to 1.00" in ran.out) == (1, True)
    assert [compare("--max-reach-drop", plies).status for plies in (2.9, 3)] == [1, 0]


def test_a_horizon_gates_only_an_engine_that_repeats(gate):
    def careless(board, seed):
        return blind_at([1] if board.cells == slip else [])(board, seed)

    slip = next(iter(Suite.named("graded:25"))).cells
    compare = gate(blind_at([6]), careless, "graded:25")
    assert [compare(*words).status for words in ([], ["--significance", 0.05])] == [1, 1]
    alter("new", "UPDATE engines SET is_deterministic = 0")
    assert compare().status == 0


def test_an_engine_that_never_moves_under_its_second_seed_fails(gate):
    def mute(board, seed):
        return Outcome(Status.NO_MOVE) if seed else rules(board, seed)

    ran = gate(rules, mute, "graded:10", seeds=2, deterministic=False)("--significance", 0.05)
    assert (ran.status, "accuracy fell" in ran.out, "newly fails" in ran.out) == (1, True, True)


def test_a_name_in_two_unicode_forms_is_one_engine(cli):
    composed, decomposed = "Zo\u00eb", "Zoe\u0308"
    store("base", {composed: rules}, BOARDS)
    store("new", {decomposed: rules, "other": rules}, BOARDS)
    assert cli("compare", "base", "new", "--min-coverage", 1).status == 0
    assert cli("compare", "base", "new", "--pair", decomposed, "other").status == 0
    assert cli("report", "new", "--versus", decomposed, "other").status == 0
    rows = cli("report", "base", "new", "--engine", decomposed, "--format=json").by_engine
    assert list(rows) == [f"{composed} (base)", f"{composed} (new)"]
