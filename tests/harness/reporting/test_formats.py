import csv
import io
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from engines import Decision
from harness.reporting import escaping
from harness.reporting.table import number

LABEL = r"=[a]|<b>_&_%$#{}~^\input{x}--é中"


@pytest.fixture
def awkward(cli, write):
    """A sampled run with a label that means something in every format."""

    def bot(board):
        return Decision(board.legal_moves, {"50% & <more>": 1})

    harness.run(
        {LABEL: bot, "*" + "long " * 30: bot, "rules": "rules"}, suite="sample:40", out="out"
    )


def test_the_terminal_gets_only_headlines_within_100_columns(cli, awkward):
    out = cli("report", "out").out
    assert [word for word in ("ACCURACY", "LATENCY", "COSTS", "MISTAKES") if word in out] == [
        "ACCURACY",
        "LATENCY",
        "COSTS",
    ]
    assert max(map(len, out.splitlines())) <= 100


def test_latex_compiles_and_shows_the_label(cli, awkward, whole_game, write):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex with booktabs, and pdftotext")
    write("awkward.tex", cli("report", "out", "--format", "latex").out)
    write("whole.tex", cli("report", whole_game, "--format", "latex").out)
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{awkward}\input{whole}\end{document}",
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, stdin=subprocess.DEVNULL)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
    assert r"\toprule" in Path("whole.tex").read_text()
    assert r"\input{x}--" in text
    assert "95.27%" in text


def test_a_label_does_not_break_a_markdown_table(cli, awkward):
    out = cli("report", "out", "--format", "markdown", "--table", "accuracy").out
    rows = [
        line.replace("\\\\", "").replace("\\|", "") for line in out.splitlines() if line[:1] == "|"
    ]
    assert [row.count("|") for row in rows] == [9] * 5
    assert "<b>" not in out


def test_csv_has_a_row_for_each_engine_and_no_formula(cli, awkward, exported):
    rows = list(csv.DictReader(io.StringIO(cli("report", "out", "--format", "csv").out)))
    assert len(rows) == 3
    assert rows[0]["engine"] == exported()[0]["engine"] == "'" + LABEL
    assert float(rows[2]["accuracy_low"]) < float(rows[2]["accuracy"])
    assert LABEL in cli("report", "out", "--format", "json").by_engine


def test_an_unknown_table_is_refused(cli, whole_game):
    assert 'Did you mean "latency"?' in cli("report", whole_game, "--table", "latencies").err


@given(st.text("'=+-@ a1"))
def test_the_guard_on_a_csv_field_can_be_taken_off(text):
    assert escaping.from_csv_field(escaping.csv_field(text)) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.012345, "0.0123"), (12.34, "12.3"), (8960, "8,960"), (1234.5678, "1,235")],
)
def test_numbers_keep_three_digits(value, text):
    assert number(value) == text


def test_several_tables_can_be_chosen_where_the_format_has_room(cli, whole_game):
    words = ("report", whole_game, "--table", "mistakes", "--table", "accuracy", "--format")
    headings = [line for line in cli(*words, "markdown").out.splitlines() if line.startswith("#")]
    assert headings == ["## Mistakes by kind", "## Accuracy"]
    assert "CSV holds one table" in cli(*words, "csv").err
