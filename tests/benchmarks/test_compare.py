"""The gate and exports on a million decisions, beside the report of the same run."""

import shutil
from functools import partial
from random import Random

import pytest

from scenarios.game import Game
from tests.harness.stored_runs import answer, store

pytestmark = pytest.mark.benchmark(group="compare")


def first_cells(board, seed):
    free = [cell for cell, mark in enumerate(board.cells) if mark == "."]
    return answer(free[:2], costs={"steps": len(free)})


@pytest.fixture(scope="module")
def on_a_million(measure, tmp_path_factory):
    """Measures a command in a folder with the runs `base` and `new`."""
    folder = tmp_path_factory.mktemp("million")
    store(folder / "base", {"bot": first_cells}, "sample:1000000", game=Game(3, 5, 3), timed=100)
    shutil.copytree(folder / "base", folder / "new")
    return partial(measure, folder=folder)


@pytest.fixture(scope="module")
def report_seconds(on_a_million):
    return on_a_million("report", "new").seconds


@pytest.mark.parametrize("base", ["base", "base.csv.gz", "base.jsonl", "base.parquet"])
def test_comparing_a_million_decisions(benchmark, ratio, on_a_million, report_seconds, base):
    if base != "base":
        _, _, peak = on_a_million("export", "base", "--output", base)
        ratio(f"MB at the peak, exporting a million decisions to {base}", peak)
        assert peak < 700
    out, seconds, peak = benchmark.pedantic(on_a_million, ("compare", base, "new"))
    assert "(1,000,000 of 1,000,000 decisions)" in out
    ratio(f"MB at the peak, comparing a run with {base}", peak, target="< 700")
    ratio("its CPU time over the report's", seconds / report_seconds, target="≤ 2.5")
    assert peak < 700


@pytest.fixture(scope="module")
def talkative(tmp_path_factory):
    """A folder with the run `out`, which has 226 MB of transcripts that do not compress well."""

    def player(board, seed):
        return answer(board.legal_moves, transcript=Random(board.cells).randbytes(25_000).hex())

    folder = tmp_path_factory.mktemp("talkative")
    store(folder / "out", {"model": player}, "all")
    return folder


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_streaming_transcripts(ratio, measure, talkative, name):
    writing = measure("export", "out", "--output", name, folder=talkative)
    reading = measure("compare", name, "out", folder=talkative)
    assert "(4,520 of 4,520 decisions)" in reading.out
    ratio(f"MB at the peak, writing 226 MB of transcripts to {name}", writing.megabytes, "< 500")
    ratio("and reading them", reading.megabytes, "< 500")
