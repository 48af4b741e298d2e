import os
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from engines.prolog import install
from engines.prolog.engine import PrologFile
from scenarios.game import STANDARD


@pytest.fixture(scope="session", autouse=True)
def swipl():
    """Installed first, if need be, so that no test finds the installer's notice in its output."""
    return install.obtain()


@pytest.fixture
def ready():
    """A context in which an engine is set up."""

    @contextmanager
    def set_up(engine, game=STANDARD, seed=0):
        with closing(engine):
            engine.check(game)
            engine.setup(game, seed)
            yield engine

    return set_up


@pytest.fixture
def prolog_file(tmp_path):
    def write(text, name="bot.pl", encoding="utf-8", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding)
        return PrologFile(tmp_path / name, **options)

    return write


@pytest.fixture
def run_python():
    """Run code in a new process, and so in a Prolog that has just started."""

    def run(code, **environment):
        done = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return (done.stdout + done.stderr).decode()

    return run
