"""The manual's examples run, its links lead somewhere, and the README agrees with the results."""

import re
from pathlib import Path

import pytest

from tests.manual import BLOCK, run_examples

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "results/README.md"]


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=name)
def test_examples_run(page, cli, write):
    Path("examples").symlink_to(ROOT / "examples")
    run_examples(page.read_text(), cli, write)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def rows_of(text):
    """The cells of each row of its tables, without intervals, by the first cell."""
    plain = re.sub(r"`| †| \([^)]*\)", "", text)
    rows = [re.split(r" *\| *", row)[1:-1] for row in re.findall(r"^\| .*", plain, re.M)]
    return {first: rest for first, *rest in rows}


def column_of(text, table, title):
    rows = rows_of(re.search(rf"^#+ {table}\n.*?(?=^#|\Z)", text, re.M | re.S)[0])
    return {engine: cells[rows["Engine"].index(title)] for engine, cells in rows.items()}


def quoted_table(page, corner):
    text = (ROOT / page).read_text()
    _, *rows = rows_of(re.search(rf"^\| {corner}.*?\n\n", text, re.M | re.S)[0]).items()
    assert len(rows) > 5
    return rows


def test_the_readme_quotes_the_main_job():
    tables = (ROOT / "results/tables.md").read_text()
    accuracy = column_of(tables, "Accuracy", "Accuracy")
    latency = column_of(tables, "Latency", "Median ms")
    for engine, (right, ms, cost, _) in quoted_table("README.md", "Engine"):
        assert (right, ms) == (accuracy[engine], latency[engine])
        assert cost == "–" or re.search(rf"\| {engine}[ †]*\| +{cost.split()[0]} ", tables)


def test_the_findings_quote_the_study_of_cost():
    games = (ROOT / "results/study/cost.md").read_text().split("\n## ")[1:4]
    for engine, cells in quoted_table("docs/findings.md", "Reach, and"):
        for game, cell in zip(games, cells, strict=True):
            reach, ms = column_of(game, "Summary", "Reach"), column_of(game, "Latency", "Mean ms")
            assert cell == (f"{reach[engine]} in {ms[engine]}" if engine in reach else "–")
