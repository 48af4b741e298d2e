"""The main job, against that of the last release."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path
from time import perf_counter

CHECKOUT = Path(__file__).parents[2]
NOUGHTS = [sys.executable, "-c", "import sys; from harness.cli import main; sys.exit(main())"]


def seconds(tree, *words):
    began = perf_counter()
    environment = os.environ | {"PYTHONPATH": str(tree)}
    subprocess.run([*NOUGHTS, "run", *words], cwd=tree, env=environment, check=True)
    return perf_counter() - began


def test_the_main_job_against_the_release(benchmark, ratio, released, tmp_path):
    for package in ("engines", "harness", "scenarios"):
        shutil.copytree(CHECKOUT / package, tmp_path / package)
    for tree in (released, tmp_path):  # as after a first run, with Python's and Numba's caches full
        compileall.compile_dir(tree, quiet=1)
        seconds(tree, "-e", "nengo-pe", "--suite", "sample:2", "--no-html", "--jobs", "1")
    rounds = []  # the two take turns, so that a change in the machine's load meets both
    benchmark.pedantic(lambda: rounds.append((seconds(released), seconds(tmp_path))), rounds=3)
    before, after = map(min, zip(*rounds, strict=True))
    ratio("seconds for the main job", after)
    ratio("time for the main job over the release's", after / before, target="≤ 1")
