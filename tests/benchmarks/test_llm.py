"""Many requests at once, against a server that takes 200 ms for each."""

import os
import subprocess
from contextlib import suppress
from time import sleep

import psutil
import pytest

from tests.engines.llm.chat_server import ChatServer, first_empty_cell

pytestmark = pytest.mark.benchmark(group="llm")

DELAY = 0.2  # seconds


def slowly(request):
    sleep(DELAY)
    return first_empty_cell(request)


def resident_bytes(process):
    """Of a process and all its descendants."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total


def measure(program, folder, concurrency, boards):
    """Requests a second, from the first one's arrival to the last one's reply, and peak bytes."""
    with ChatServer(slowly) as server:
        spec = f"llm,model=tiny,url={server.url},concurrency={concurrency}"
        run = psutil.Popen(
            [
                program,
                "run",
                "-e",
                spec,
                f"--suite=sample:{boards}",
                f"--out={folder}",
                "--no-html",
            ],
            env=os.environ | {"OPENAI_API_KEY": ""},
            stdout=subprocess.DEVNULL,
        )
        peak = 0
        while run.poll() is None:
            peak = max(peak, resident_bytes(run))
            sleep(0.25)
    assert (run.returncode, len(server.requests)) == (0, boards)
    assert server.most_at_once == concurrency
    return boards / (server.requests[-1].time + DELAY - server.requests[0].time), peak


def test_32_at_once_against_one(benchmark, ratio, program, tmp_path):
    pytest.importorskip("openai", reason="needs the extra .[llm]")
    one, _ = measure(program, tmp_path / "1", concurrency=1, boards=30)
    many, peak = benchmark.pedantic(measure, (program, tmp_path / "32", 32, 32 * 30))
    assert peak < 500e6
    ratio("throughput of 32 requests at once over one", many / one, target="≥ 25")
    ratio("MB in all processes, with 32 at once", peak / 1e6, target="< 500")
