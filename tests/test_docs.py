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
    plain = re.sub(r"`| \([^)]*\)", "", text)
    rows = [re.split(r" *\| *", row)[1:-1] for row in re.findall(r"^\| .*", plain, re.M)]
    return {first: rest for first, *rest in rows}


@pytest.mark.parametrize("page", ["README.md", "docs/findings.md"])
def test_the_table_of_reach_is_that_of_the_study(page):
    study = rows_of((ROOT / "results/study/games.md").read_text().split("\n## ")[1])
    table = re.search(r"^\| Reach of.*?\n\n", (ROOT / page).read_text(), re.M | re.S)[0]
    shown = rows_of(table)
    games = [title.removeprefix("in ") for title in shown.pop("Reach of") if title != "What it is"]
    places = [study["Engine"].index(f"Reach in {game}") for game in games]
    assert len(shown) > 5
    for engine, cells in shown.items():
        assert cells[: len(games)] == [study[engine][place] for place in places], engine
