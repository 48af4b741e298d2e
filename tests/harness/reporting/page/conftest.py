"""A tab of a real headless browser: Chromium through Playwright, or Firefox through Marionette."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from harness.reporting.page import render

IS_ON_TOP = """{
    const box = node.getBoundingClientRect();
    const middle = [box.x + box.width / 2, box.y + box.height / 2];
    return node.contains(document.elementFromPoint(...middle));
}"""


class ChromiumTab:
    def __init__(self, page):
        self.page = page
        self.errors, self.requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("request", lambda request: self.requests.append(request.url))
        self.visit, self.back, self.forward = page.goto, page.go_back, page.go_forward
        self.reload, self.evaluate = page.reload, page.evaluate

    def click(self, selector):
        self.page.locator(selector).first.click()

    def tap(self, selector):
        self.page.locator(selector).first.tap()

    def press(self, selector, key):
        self.page.locator(selector).first.press(key)

    def choose(self, selector, value):
        self.page.select_option(selector, value)

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": 800})


class FirefoxTab:
    errors = requests = ()  # Marionette does not report them

    def __init__(self, session):
        self.session = session
        self.visit, self.back, self.forward = session.navigate, session.go_back, session.go_forward
        self.reload = session.refresh

    def evaluate(self, expression):
        return self.session.execute_script(
            "return window.eval(arguments[0])", [expression], sandbox=None
        )

    def click(self, selector):
        self.session.find_element("css selector", selector).click()

    def tap(self, selector):
        node = self.session.find_element("css selector", selector)
        self.session.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", [node])
        finger = self.session.actions.sequence("pointer", "finger", {"pointerType": "touch"})
        finger.click(element=node).perform()

    def press(self, selector, key):
        from marionette_driver.keys import Keys

        names = key.replace("Arrow", "arrow_").upper().split("+")
        keys = [getattr(Keys, name) for name in names]
        self.session.find_element("css selector", selector).send_keys(*keys)

    def choose(self, selector, value):
        self.click(f'{selector} option[value="{value}"]')

    def resize(self, width):
        self.session.set_window_rect(width=width, height=900)  # no narrower than 500


def installed(*names):
    program = next(filter(None, map(shutil.which, names)), None)
    return program or pytest.skip(f"needs {names[0]} on PATH")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = installed("chromium", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield ChromiumTab(browser.new_page(offline=True, has_touch=True))


@contextmanager
def firefox(profile, until):
    marionette = pytest.importorskip("marionette_driver.marionette")
    program = installed("firefox-esr", "firefox")
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')  # any free port
    words = [program, "--headless", "--marionette", "--offline", "--profile", profile]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(until(lambda: announced.exists() and announced.read_text()))
            session = marionette.Marionette("127.0.0.1", port)
            session.start_session()
            yield FirefoxTab(session)
            session.delete_session()
        finally:
            process.terminate()


class Reader:
    """What a reader does and sees on the page, in either browser."""

    def __init__(self, tab, until):
        self.tab, self.until = tab, until

    def open(self, page, fragment=""):
        self.tab.visit("about:blank")
        self.tab.visit(page.as_uri() + fragment)

    def play(self, *cells):
        for cell in cells:
            self.tab.click(f'#board [data-cell="{cell}"]')

    def each(self, selector, expression):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.tab.evaluate(f"{nodes}.map((node) => {expression})")

    def texts(self, selector):
        """Of the elements that are in sight, with white space evened out."""
        shown = self.each(selector, "node.checkVisibility() ? node.innerText : null")
        return [" ".join(text.split()) for text in shown if text is not None]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def is_on_top(self, selector):
        """For each element, whether its middle is in the window with nothing over it."""
        return self.each(selector, IS_ON_TOP)

    @property
    def board(self):
        marks = self.each("#board button", "node.textContent")
        return "".join(mark.lower() if mark in ("X", "O") else "." for mark in marks)

    @property
    def menus(self):
        return self.each("#engine, #mode", "node.selectedOptions[0].text")

    def comes_to(self, board):
        """A step in the history reaches the page a moment later."""
        self.until(lambda: self.board == board)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    def save(report, plots=()):
        page = tmp_path_factory.mktemp("page") / "report.html"
        page.write_text(render(report, plots), "utf-8")
        return page

    return save


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory, until):
    if request.param == "chromium":
        browser = chromium()
    else:
        browser = firefox(tmp_path_factory.mktemp("firefox"), until)
    with browser as tab:
        yield tab


@pytest.fixture
def reader(tab, until):
    tab.resize(1200)
    yield Reader(tab, until)
    assert list(tab.errors) == []
    assert [url for url in tab.requests if not url.startswith(("file:", "data:"))] == []
