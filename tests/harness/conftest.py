import csv
import io
import signal
import subprocess
import time

import psutil
import pytest


@pytest.fixture(scope="session")
def whole_game(cli, tmp_path_factory):
    """A stored run of both baselines on every position. Do not change it."""
    folder = tmp_path_factory.mktemp("whole") / "run"
    assert cli("run", "-e", "random", "-e", "rules", "--no-html", "--out", folder).status == 0
    return folder


@pytest.fixture
def run(cli, write):
    """`noughts run` in an empty folder: by default into `out`, with nothing timed or drawn."""

    def call(*words):
        return cli("run", "--no-html", "--latency-sample", 0, "--out", "out", *words)

    return call


@pytest.fixture(scope="session")
def exported(cli):
    def rows(folder="out"):
        ran = cli("export", folder)
        assert ran.status == 0, ran.err
        return list(csv.DictReader(io.StringIO(ran.out)))

    return rows


@pytest.fixture(scope="session")
def until():
    """Wait for something that another process brings about."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture(scope="session")
def is_gone():
    def check(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return check


def hear_interrupts():
    """A shell starts a background job, such as `make test &`, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def spawn():
    """Start a real process, which is ended with the test."""
    processes = []

    def start(*words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        options = pipes | {"preexec_fn": hear_interrupts} | options
        processes.append(subprocess.Popen(list(map(str, words)), **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()
