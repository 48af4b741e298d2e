"""The HTML report, in real headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = "</script><b>$x_{1$</b>"


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    bot = folder / "bot.py"
    bot.write_text(
        "def choose(board, name=''): return None if board.ply == 3 else board.legal_moves[0]"
    )
    sweep = f"name={MARKUP},plain"
    ran = cli(
        "run", "-e", "rules", "-e", f"{bot}:choose", "--sweep", sweep, "--out", folder / "run"
    )
    assert ran.status == 0
    return folder / "run"


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, folder):
    page = browser.new_page(offline=True)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    address = (folder / "report.html").as_uri()
    page.goto(address)
    yield page
    page.close()
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [address]


def cell(page, number):
    return page.locator("#board button").nth(number)


def marks(page):
    texts = page.locator("#board button").all_text_contents()
    return "".join(text.lower() if text in ("X", "O") else "." for text in texts)


def test_plots_are_shown_and_saved(page, folder):
    widths = page.locator("figure img").evaluate_all("images => images.map(i => i.naturalWidth)")
    assert len(widths) == 4
    assert all(widths)
    for form in ("pdf", "svg"):
        names = {path.stem for path in (folder / "plots").glob(f"*.{form}")}
        assert names == {"accuracy-by-ply", "accuracy-latency", "latency", "sweep-name"}


def test_a_label_stays_text(page):
    for place in ("#results", "#answers", "#mistakes", "#method"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("b")).to_have_count(0)


def test_the_explorer_shows_choices_beside_optimal_moves(page):
    for number in (0, 4, 8):
        cell(page, number).click()
    expect(page.locator("#status")).to_contain_text("Optimal: 1, 3, 5, 7")
    expect(cell(page, 2)).to_have_accessible_name("Cell 2: empty, loss, engine's candidate")
    expect(page.locator("#answers tbody tr").nth(0)).to_contain_text("2 6✗ draw to loss")
    expect(page.locator("#answers tbody tr").nth(1)).to_contain_text("no move")


def test_a_game_against_a_recorded_policy(page):
    page.select_option("#engine", "1")
    page.select_option("#mode", "o")
    for number in (8, 7):
        cell(page, number).click()
    assert marks(page) == "xxx....oo"
    expect(page.locator("#status")).to_contain_text("X wins")
    page.click("#undo")
    assert marks(page) == "xx......o"


def test_a_failed_decision_forfeits(page):
    page.select_option("#engine", "1")
    page.select_option("#mode", "x")
    for number in (8, 7):
        cell(page, number).click()
    expect(page.locator("#status")).to_contain_text("forfeits (no move)")


def test_a_mistake_opens_in_the_explorer_by_keyboard(page):
    link = page.locator(".mistakes a").first
    board = link.get_attribute("href")[1:10]
    link.press("Enter")
    expect(page.locator("#answers tbody tr").first).to_contain_text("✗")
    assert marks(page) == board


def test_the_board_is_played_by_keyboard(page):
    cell(page, 0).focus()
    for key in ("ArrowDown", "ArrowRight", "Enter", "Tab", "Space"):
        page.keyboard.press(key)
    assert marks(page) == "....xo..."


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
