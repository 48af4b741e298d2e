"""Choosing tables, columns, engines and formats."""

import csv
import io
import json
import re
from importlib.metadata import version
from pathlib import Path

import pytest

from engines.counters import CostCounter
from harness.model.run import revision
from harness.options import ReportOptions
from harness.reporting.document import Document


def any_move(board, seed):
    return {"candidates": board.legal_moves, "cost_spikes": 3, "cost_coins": 1.7e308}


def test_the_terminal_gets_only_the_headlines(cli, whole_game):
    assert re.findall(r"^[A-Z ]+(?=  \w)", cli("report", whole_game).out, re.M) == [
        "ACCURACY",
        "LATENCY",
    ]


def test_several_tables_come_in_the_order_given(cli, whole_game):
    out = cli("report", whole_game, "--table=mistakes", "--table=accuracy", "--format=markdown").out
    assert re.findall(r"^#.*", out, re.M) == ["## Mistakes by kind", "## Accuracy"]


def test_the_summary_gives_the_known_figures(cli, whole_game):
    out = cli("report", whole_game, "--table", "summary").out
    assert re.search(r"^random +57.97% +41.47% +0.00 +as x or as o ", out, re.M)
    assert re.search(r"^rules +95.27% +54.18% +2.00 +as o ", out, re.M)


def test_the_headline_cost_is_the_first_declared_counter(made_up):
    report = made_up({"bot": any_move}, "sample:20", counters=(CostCounter("coins", "Coins", "c"),))
    assert " 1.70e+308 c " in Document([report], ReportOptions([], table=["summary"])).text


@pytest.mark.slow
def test_columns_come_from_any_table(cli, whole_game):
    keys = "win_as_x_vs_perfect,accuracy_depth_2,win_as_x_vs_random"
    rows = cli("report", whole_game, "--columns", keys, "--format", "json").by_engine
    assert list(rows["rules"]) == ["engine", *keys.split(",")]
    assert list(rows["rules"].values())[:3] == ["rules", 0, 1]
    assert "Win as x against perfect play" in cli("report", whole_game, "--columns", keys).out


def test_csv_has_whole_labels_intervals_and_no_formula(made_up):
    label = "=SUM(A1),\r" + "long " * 30
    text = Document([made_up({label: any_move}, "sample:40")], ReportOptions([], format="csv")).text
    [row] = csv.DictReader(io.StringIO(text, newline=""))
    assert row["engine"] == "'" + label
    assert float(row["accuracy_low"]) < float(row["accuracy"]) < float(row["accuracy_high"])


@pytest.mark.slow
def test_provenance_is_a_table_and_a_part_of_each_record(cli, whole_game):
    row = cli("report", whole_game, "--table=provenance", "--format=json").by_engine["rules"]
    assert row["command"].startswith("noughts run -e random -e rules")
    assert (row["noughts_version"], row["noughts_commit"]) == (version("noughts"), revision())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\S+", row["date"])
    assert len(row["source_hash"]) == len(row["positions_hash"]) == 64
    record = cli("report", whole_game, "--format=json").by_engine["rules"]
    assert {"engine": "rules", **record["provenance"]} == row
    text = cli("report", whole_game, "--format=markdown").out.partition("## Provenance")[2]
    assert text.count(row["date"]) == text.count(row["hardware"]) == 1


@pytest.mark.slow
def test_a_run_and_an_export_are_joined_chosen_from_and_renamed(cli, whole_game, write):
    assert cli("export", whole_game, "-o", "old.csv").status == 0
    choice = ("--engine", "rules (old.csv)", "--engine", "random (run)")
    words = ("report", whole_game, "old.csv", *choice, "--rename", "random (run)", "Chance")
    rows = json.loads(cli(*words, "--format", "json").out)
    found = [(row["engine"], round(row["accuracy"], 4)) for row in rows]
    assert found == [("rules (old.csv)", 0.9527), ("Chance", 0.5797)]
    assert cli(*words, "--format", "html", "-o", "both.html").status == 0
    assert "rules (old.csv)" in Path("both.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--table latencies", 'Did you mean "latency"?'),
        ("--table sumary", 'Did you mean "summary"?'),
        ("--columns acuracy", 'Did you mean "accuracy"?'),
        ("--columns engine", "at least one column"),
        ("--table pairs --table latency --columns shared", "the same kind of row"),
        ("--table mistakes --table accuracy --format csv", "CSV holds one table"),
        ("--columns accuracy --format html", "made whole"),
        ("--versus random rules --columns accuracy", "a table of its own"),
        ("--bare", "goes with --format latex"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(cli, whole_game, flags, message):
    ran = cli("report", whole_game, *flags.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_the_citation_is_of_this_version():
    citation = (Path(__file__).parents[3] / "CITATION.cff").read_text()
    assert f"\nversion: {version('noughts')}\n" in citation
