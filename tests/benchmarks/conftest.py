"""Collects the ratios that the benchmarks measure, and prints them beside their targets."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

import pytest

RELEASE = "12bd71e"
RATIOS = pytest.StashKey()

NOUGHTS = [sys.executable, "-c", "import sys; from harness.cli import main; sys.exit(main())"]
# A fresh Python starts the command, since a child inherits the peak of the process that forks it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Used(NamedTuple):
    out: str
    seconds: float  # of CPU time
    megabytes: float  # at the peak of the largest process


@pytest.fixture(scope="session")
def measure(tmp_path_factory):
    """Run `noughts` in the folder, or in an empty one. Other keywords set its environment."""

    def call(*words, folder=None, **environment):
        command = [sys.executable, "-c", MEASURE, *NOUGHTS, *map(str, words)]
        folder, environment = folder or tmp_path_factory.mktemp("empty"), os.environ | environment
        text = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        out, _, last_line = text.rstrip().rpartition("\n")
        seconds, peak = last_line.split()
        return Used(out, float(seconds), int(peak) / 1e6)

    return call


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
