"""What the harness itself costs, and how it scales."""

import resource
import subprocess
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import pytest

from engines.spec import Spec
from harness.analysis.results import Results
from harness.execution.plan import Plan
from harness.execution.runner import execute
from scenarios.game import Game
from scenarios.suites import Suite

pytestmark = pytest.mark.benchmark(group="harness")


@pytest.fixture
def trivial(write):
    write("bot.py", "def choose(board): return board.cells.index('.')")
    return Spec("bot.py:choose")


def seconds(plan, folder, jobs):
    """From an empty folder to a full store, with the start of every process."""
    began = perf_counter()
    execute(plan, folder, "benchmark", jobs)
    return perf_counter() - began


def test_overhead_around_a_trivial_engine(benchmark, ratio, trivial, tmp_path):
    plan = Plan([trivial], Suite.named("all", Game(3, 4, 3)), latency_sample=0)
    taken = benchmark.pedantic(seconds, (plan, tmp_path / "run", 1))
    assert len(Results.load(tmp_path / "run").run.engines[0].decisions) == 79_563
    ratio("µs for a decision of a trivial engine, stored", 1e6 * taken / 79_563, target="< 100")


def test_two_workers_against_one(benchmark, ratio, tmp_path):
    plan = Plan([Spec("nars-v2")], Suite.named("all"), latency_sample=0)
    one = seconds(plan, tmp_path / "1", jobs=1)
    two = benchmark.pedantic(seconds, (plan, tmp_path / "2", 2))
    assert (
        Results.load(tmp_path / "1")
        .run.engines[0]
        .decisions["move"]
        .equals(Results.load(tmp_path / "2").run.engines[0].decisions["move"])
    )
    ratio("throughput of two workers over one, on nars-v2", one / two, target="≥ 1.7")


def test_ten_times_the_decisions(benchmark, ratio, trivial, tmp_path):
    def in_a_fresh_runner(count):
        plan = Plan([trivial], Suite.named(f"sample:{count}", Game(3, 5, 3)), latency_sample=0)
        with ProcessPoolExecutor(1, get_context("forkserver")) as runner:
            runner.submit(len, plan.suite).result()  # so that starting Python is not timed
            began = perf_counter()
            runner.submit(execute, plan, tmp_path / str(count), "benchmark", 1).result()
            taken = perf_counter() - began
            peak = runner.submit(resource.getrusage, resource.RUSAGE_SELF).result().ru_maxrss
        return taken, peak

    small = in_a_fresh_runner(50_000)
    large = benchmark.pedantic(in_a_fresh_runner, (500_000,))
    assert len(Results.load(tmp_path / "500000").run.engines[0].decisions) == 500_000
    ratio("time for ten times the decisions", large[0] / small[0], target="about 10")
    ratio("runner's peak memory for ten times the decisions", large[1] / small[1], target="about 1")


def test_fifty_exceptions(benchmark, ratio, program, write, tmp_path):
    """The whole command, as a new user meets it."""
    suite = Suite.named("sample:500")
    failing = {board.cells for board in list(suite)[5::10]}
    write(
        "bot.py",
        f"def choose(board, fail=False): return 1 // (not fail or board.cells not in {failing})",
    )

    def command(fail):
        words = [program, "run", "--suite", suite.name, "--no-html", "--out", f"out-{fail}"]
        began = perf_counter()
        subprocess.run([*words, "-e", f"bot.py:choose,fail={fail}"], check=False)
        return perf_counter() - began

    clean = command(False)
    failed = benchmark.pedantic(command, (True,))
    statuses = Results.load(tmp_path / "out-True").run.engines[0].decisions["status"]
    assert (len(statuses), (statuses == "error").sum()) == (500, 50)
    ratio("time of a run with 50 exceptions, over a clean one", failed / clean, target="< 2")
