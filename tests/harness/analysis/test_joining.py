from pathlib import Path

import pytest

from harness.analysis.joining import join
from harness.reporting.report import Report
from scenarios.errors import InputError
from tests.harness.stored_runs import MACHINE, alter, any_move, rules, store

pytestmark = pytest.mark.usefixtures("write")


def joined(*paths, **choices):
    [results] = join([Path(path) for path in paths], **choices)
    return Report(results)


def figures(report, label):
    """An engine's accuracies and costs, with their intervals."""
    found = {}
    for name in ("accuracy", "costs"):
        for row in report.table(name).records:
            if row.pop("engine") == label:
                found |= {key: value for key, value in row.items() if value is not None}
    assert found
    return found


def notes(report):
    return " ".join(report.notes)


def test_a_run_and_an_export_join_as_if_they_had_run_together(cli):
    settings = {"suite": "sample:40", "seeds": 2, "timed": 3}
    store("both", {"a": rules, "b": any_move}, **settings)
    store("monday", {"a": rules}, **settings)
    store("tuesday", {"b": any_move}, **settings)
    cli("export", "tuesday", "-o", "tuesday.csv")
    together, apart = joined("both"), joined("monday", "tuesday.csv")
    assert (apart.scope, apart.notes) == (together.scope, together.notes)
    for name in ("accuracy", "costs", "latency", "pairs"):
        assert apart.table(name).records == [
            pytest.approx(row) for row in together.table(name).records
        ]


@pytest.mark.slow
def test_a_whole_suite_is_cut_down_to_a_sample_with_its_weights_and_intervals():
    store("whole", {"a": rules}, "all")
    store("sample", {"b": rules}, "sample:40", seed=3)
    report = joined("whole", "sample")
    assert figures(report, "a") == figures(report, "b") == figures(joined("sample"), "b")
    assert "accuracy_low" in figures(report, "a")
    assert not report.results.incomplete
    assert "4,480 of the 4,520 positions of whole" in notes(report)


def test_overlapping_suites_are_compared_on_what_they_share():
    store("one", {"a": rules}, "canonical")
    store("two", {"b": rules}, "decisive")
    report = joined("one", "two")
    assert figures(report, "a") == figures(report, "b")
    assert figures(report, "a")["positions"] == 431  # the symmetry classes that are decisive
    assert "accuracy_low" not in figures(report, "a")
    assert not report.results.incomplete


def test_an_unfinished_run_is_incomplete_and_does_not_shrink_the_others():
    store("whole", {"a": rules}, "all")
    store("stopped", {"b": rules}, "canonical")
    alter("stopped", "DELETE FROM decisions WHERE turn >= 9")
    report = joined("whole", "stopped")
    assert figures(report, "a")["positions"] == 627
    assert report.results.incomplete == {"b"}


def test_an_unfinished_run_of_a_file_is_said_to_be_so():
    store("whole", {"a": rules}, "canonical")
    store("stopped", {"b": rules}, ["........x", ".......x."])
    alter("stopped", "DELETE FROM decisions WHERE turn = 1")
    assert "stopped is unfinished" in notes(joined("whole", "stopped"))


def test_runs_with_other_seeds_are_each_complete():
    store("one", {"a": rules}, seeds=2)
    store("two", {"b": rules}, seed=7)
    report = joined("one", "two")
    assert [(r["seed"], r["seeds"], r["complete"]) for r in report.records] == [
        (0, 2, True),
        (7, 1, True),
    ]


@pytest.mark.slow
def test_train_and_test_stand_side_by_side():
    for suite in ("train", "test"):
        store(suite, {"bot": rules}, suite)
    store("whole", {"yardstick": rules}, "all")
    report = joined("train", "test", "whole", renames=[("bot", "net")])
    assert report.results.labels == [
        *("net (train)", "net (test)"),
        *("yardstick (train)", "yardstick (test)"),
    ]
    for suite in ("train", "test"):
        alone = figures(joined(suite), "bot")
        assert figures(report, f"net ({suite})") == alone
        assert figures(report, f"yardstick ({suite})") == alone
    assert not report.results.incomplete


def test_clashing_labels_are_kept_apart():
    store("monday/run", {"bot": rules}, "deep")
    store("tuesday/run", {"bot": any_move, "other": rules}, "deep")
    paths = ("monday/run", "tuesday/run")
    report = joined(*paths)
    assert report.results.labels == ["bot (monday/run)", "bot (tuesday/run)", "other"]
    assert figures(report, "bot (monday/run)")["accuracy"] == pytest.approx(0.5418, abs=1e-4)
    assert figures(report, "bot (tuesday/run)")["accuracy"] == pytest.approx(0.4147, abs=1e-4)
    assert "More than one run has bot" in notes(report)
    assert joined(*paths, engines=["bot"]).results.labels == report.results.labels[:2]
    chosen = joined(*paths, engines=["other", "old"], renames=[("bot (monday/run)", "old")])
    assert chosen.results.labels == ["other", "old"]
    assert figures(chosen, "old") == figures(report, "bot (monday/run)")


def test_a_run_whose_engines_are_all_left_out_has_no_say_in_the_positions():
    store("whole", {"a": rules}, "canonical")
    store("few", {"b": rules}, "sample:5")
    report = joined("whole", "few", engines=["a"])
    assert figures(report, "a")["positions"] == 627
    assert "few is left out" in notes(report)


def test_labels_can_be_swapped():
    store("run", {"a": rules, "b": any_move}, "deep")
    swapped = joined("run", "run", renames=[("a", "b"), ("b", "a")])
    assert figures(swapped, "b") == figures(joined("run"), "a")


def test_latencies_from_unlike_machines_or_positions_are_marked():
    store("one", {"a": rules}, "deep", timed=3)
    store("two", {"b": rules}, "deep", timed=2, machine=MACHINE._replace(cpu="6502"))
    report = joined("one", "two")
    machines = [row["latency_machine"] for row in report.table("latency").records]
    assert machines == ["desk (Z80)", "desk (6502)"]
    assert "different machines" in notes(report)
    assert "different positions" in notes(report)


@pytest.mark.parametrize(
    ("paths", "choices", "cause"),
    [
        ("one apart", {}, "share no position"),
        ("one nowhere", {}, "nowhere holds no run or export"),
        ("one", {"engines": ["bott"]}, 'Did you mean "bot"'),
        ("one", {"renames": [("gone", "x")]}, '"gone"'),
        ("one", {"renames": [("bot", "other")]}, 'both be called "other"'),
        ("one", {"renames": [("bot", "x"), ("bot", "y")]}, "two new names"),
        ("one", {"renames": [("bot", " ")]}, "cannot be blank"),
    ],
)
def test_what_cannot_be_joined_is_refused(paths, choices, cause):
    store("one", {"bot": rules, "other": rules}, ["x........"])
    store("apart", {"b": rules}, [".x......."])
    with pytest.raises(InputError, match=cause):
        joined(*paths.split(), **choices)
