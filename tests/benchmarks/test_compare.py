"""The gate and exports on a million decisions, beside the report of the same run."""

import shutil
import subprocess
import sys

import pytest

from scenarios.game import Game
from tests.harness.stored_runs import answer, store

pytestmark = pytest.mark.benchmark(group="compare")

# A fresh Python starts the command, since a child inherits the peak of the process that forks it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def first_cells(board, seed):
    free = [cell for cell, mark in enumerate(board.cells) if mark == "."]
    return answer(free[:2], costs={"steps": len(free)})


@pytest.fixture(scope="module")
def measure(program, tmp_path_factory):
    """A command's output, CPU seconds and peak MB, in a folder with the runs `base` and `new`."""
    folder = tmp_path_factory.mktemp("million")
    store(folder / "base", {"bot": first_cells}, "sample:1000000", game=Game(3, 5, 3), timed=100)
    shutil.copytree(folder / "base", folder / "new")

    def call(*words):
        command = [sys.executable, "-c", MEASURE, program, *words]
        *out, seconds, peak = subprocess.check_output(command, cwd=folder, text=True).split()
        return " ".join(out), float(seconds), int(peak) / 1e6

    return call


@pytest.fixture(scope="module")
def report_seconds(measure):
    return measure("report", "new")[1]


@pytest.mark.parametrize("base", ["base", "base.csv.gz", "base.jsonl", "base.parquet"])
def test_comparing_a_million_decisions(benchmark, ratio, measure, report_seconds, base):
    if base != "base":
        _, _, peak = measure("export", "base", "--output", base)
        ratio(f"MB at the peak, exporting a million decisions to {base}", peak)
        assert peak < 700
    out, seconds, peak = benchmark.pedantic(measure, ("compare", base, "new"))
    assert "(1,000,000 of 1,000,000 decisions)" in out
    ratio(f"MB at the peak, comparing a run with {base}", peak, target="< 700")
    ratio("its CPU time over the report's", seconds / report_seconds, target="≤ 2.5")
    assert peak < 700
