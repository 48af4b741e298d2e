"""Settings and fixtures that the whole test suite shares."""

import io
import json
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from harness.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

ROOT = Path(__file__).parent


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def by_engine(self):
        return {row["engine"]: row for row in json.loads(self.out)}


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which lies beside the checkout or nowhere."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party data in ../shared")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Call the command line in this process. Engines still get processes of their own."""

    def call(*words):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            try:
                status = main([str(word) for word in words])
            except SystemExit as ending:
                status = ending.code
        return Ran(status, out.buffer.getvalue().decode(), err.getvalue())

    return call


@pytest.fixture(scope="session")
def program():
    """The installed `noughts`, for tests that need a real process."""
    return str(Path(sys.executable).with_name("noughts"))


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and write files there."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    return write_file
