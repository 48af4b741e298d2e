"""Collects the ratios that the benchmarks measure, and prints them beside their targets."""

import subprocess
import tarfile
from pathlib import Path

import pytest

RELEASE = "f432377"
RATIOS = pytest.StashKey()


@pytest.fixture
def ratio(request):
    """Report a figure. It is never asserted: a busy machine is no reason to fail a build."""

    def report(what, value, target=""):
        request.config.stash.setdefault(RATIOS, []).append((what, value, target))

    return report


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The release's source, for the PYTHONPATH of a process that is to run it."""
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "archive", "--output", folder / "source.tar", RELEASE]
    if subprocess.run(command, cwd=Path(__file__).parents[2]).returncode:
        pytest.skip(f"needs a clone whose history has {RELEASE}")
    with tarfile.open(folder / "source.tar") as archive:
        archive.extractall(folder, filter="data")
    return folder


def pytest_terminal_summary(terminalreporter, config):
    if ratios := config.stash.get(RATIOS, []):
        terminalreporter.section("measured in this run")
        for what, value, target in ratios:
            goal = f"  (target {target})" if target else ""
            terminalreporter.line(f"{value:10.2f}  {what}{goal}")
