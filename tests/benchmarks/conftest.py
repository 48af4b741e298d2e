"""Collects the ratios that the benchmarks measure, and prints them beside their targets."""

import pytest

RATIOS = pytest.StashKey()


@pytest.fixture
def ratio(request):
    """Report a figure. It is never asserted: a busy machine is no reason to fail a build."""

    def report(what, value, target=""):
        request.config.stash.setdefault(RATIOS, []).append((what, value, target))

    return report


def pytest_terminal_summary(terminalreporter, config):
    if ratios := config.stash.get(RATIOS, []):
        terminalreporter.section("measured in this run")
        for what, value, target in ratios:
            goal = f"  (target {target})" if target else ""
            terminalreporter.line(f"{value:10.2f}  {what}{goal}")
