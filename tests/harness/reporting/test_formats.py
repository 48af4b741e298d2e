"""Figures and labels in a terminal and in Markdown."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.estimates import Estimate
from harness.reporting.formats import escaping
from harness.reporting.formats import text as formats
from harness.reporting.formats.labels import ShortLabels, line_pieces
from harness.reporting.table import ENGINE, Column, Table, write_figure

SPEC = "llm.py:choose,url=http://localhost:8080/v1/chat/completions,model=big,temperature={}"


def table_of(labels, columns):
    figures = [Column(f"c{n}", f"C{n}", "share") for n in range(columns)]
    rows = [{"engine": label} | {column.key: 0.5 for column in figures} for label in labels]
    return Table("table", "Table", "A caption.", [ENGINE, *figures], rows)


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (0, "number", "0"),
        (0.012345, "number", "0.0123"),
        (12.34, "number", "12.3"),
        (1234.5678, "number", "1,235"),
        (1.7e308, "number", "1.70e+308"),
        (Estimate(23180, 0, 62222), "number", "23,180 (0 to 62,222)"),
        (Estimate(-2, -3, -1), "number", "-2 (-3 to -1)"),
        (Estimate(592, 592, 592), "number", "592"),
        (Estimate(1e308, 0, math.inf), "number", "1.00e+308"),
        (Estimate(0.9527, 0.931, 0.968), "share", "95.27% (93.10 to 96.80)"),
        (0.99999, "share", ">99.99%"),
        (0.00001, "share", "<0.01%"),
        (sum([0.1] * 10), "share", "100.00%"),
    ],
)
def test_how_a_figure_is_written(value, kind, text):
    assert str(write_figure(value, kind)) == text


@pytest.mark.parametrize("columns", range(1, 25))
def test_a_long_label_never_splits_a_table(columns):
    labels = [SPEC.format(0), SPEC.format(1), "x" * 300]
    long = formats.terminal("", [table_of(labels, columns)], [])
    short = formats.terminal("", [table_of(["a-label-of-20-chars."], columns)], [])
    assert long.count("Engine") == short.count("Engine")
    assert max(map(len, long.splitlines())) <= 100
    assert f"(2) {labels[1]}" in long


def test_an_ordinary_label_stays_whole_however_full_the_table():
    assert "…" not in formats.terminal("", [table_of(["prolog,inferences=10000000"], 10)], [])


def test_wide_characters_count_twice_in_a_terminal():
    head = formats.terminal("", [table_of(["中文" * 40], 7)], []).splitlines()[4]
    assert head.startswith("Engine")
    assert len(head) <= 100


def test_a_shortened_label_keeps_what_tells_it_from_its_like():
    labels = [
        "rules",
        SPEC.format(0),
        SPEC.format(1),
        "/home/me/tic-tac-toe/engines/old/bot.py:choose",
    ]
    assert list(map(ShortLabels(labels, 36), labels)) == [
        "rules",
        "llm.py:choose,…,temperature=0 (2)",
        "llm.py:choose,…,temperature=1 (3)",
        "bot.py:choose (4)",
    ]


@given(st.lists(st.text("ab,=/: ", min_size=29), unique=True), st.integers(20, 40))
def test_short_labels_are_short_and_distinct(labels, longest):
    short = list(map(ShortLabels(labels, longest), labels))
    assert len(set(short)) == len(labels)
    assert all(len(label) <= longest for label in short)


def test_a_line_never_breaks_inside_a_number():
    pieces = line_pieces("nars-v2,noise=1e-05,game=3,3,3,a_rather_long_name1200.5")
    assert " ".join(pieces) == "nars-v2, noise= 1e-05, game= 3,3,3, a_rather_long_na me1200.5"


def test_a_label_does_not_break_a_markdown_table():
    text = formats.markdown("", [table_of(["a|b<b>\n_c_", SPEC.format(0)], 2)], [])
    rows = [line.replace("\\|", "") for line in text.splitlines() if line.startswith("|")]
    assert [row.count("|") for row in rows] == [4] * 4
    assert r"a\|b\<b\> \_c\_" in text
    assert f"- (2) {SPEC.format(0)}" in text


def test_a_short_label_keeps_the_first_option_longest():
    label = "llm,model=SmolLM2-135M-Instruct,temperature=0,max_tokens=200"
    assert ShortLabels([label], 45)(label) == "llm,model=SmolLM2-135M-Instruct,… (1)"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [("# a #", r"\# a \#"), ("- a", r"\- a"), ("12. a", r"12\. a"), ("-1.5 c#", "-1.5 c#")],
)
def test_text_starts_no_heading_or_list_in_markdown(text, escaped):
    assert escaping.markdown(text) == escaped
