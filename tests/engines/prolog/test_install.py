"""The installer's logic, with the download replaced. The last test uses the real one."""

import errno
import fcntl
import os
import platform
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engines.base import Unavailable
from engines.prolog import install
from engines.prolog.engine import Prolog
from scenarios.game import STANDARD


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """A Linux x86-64 machine with no swipl. The list grows by one with each download."""
    calls = []

    async def create(prefix, cache):
        calls.append(prefix)
        cache.mkdir(parents=True)
        (prefix / "bin").mkdir(parents=True)
        time.sleep(0.1)
        (prefix / "bin/swipl").touch()

    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("NOUGHTS_NO_INSTALL", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(install, "MACOS_APP", tmp_path / "SWI-Prolog.app")
    monkeypatch.setattr(install, "_create_environment", create)
    return calls


def test_the_swipl_on_path_is_preferred(downloads, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/swipl").touch(0o755)
    assert install.obtain() == tmp_path / "bin/swipl"
    assert not downloads


def test_the_macos_app_is_found_though_it_is_not_on_path(downloads, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    swipl = install.MACOS_APP / "Contents/MacOS/swipl"
    swipl.parent.mkdir(parents=True)
    swipl.touch(0o755)
    assert install.obtain() == swipl


def test_check_installs_nothing(downloads):
    Prolog().check(STANDARD)
    assert not downloads


def test_two_at_once_install_once_and_say_so(downloads, caplog):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: install.obtain(), range(2))
    assert first == second == install.find()
    assert len(downloads) == 1
    assert caplog.text.count("Installing SWI-Prolog") == 1


def test_a_file_system_without_locks_is_no_obstacle(downloads, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    assert install.obtain().exists()


def test_a_failed_install_is_reported_and_then_started_afresh(downloads, monkeypatch):
    create = install._create_environment

    async def fail_late(prefix, cache):
        await create(prefix, cache)
        raise OSError("disk full")

    monkeypatch.setattr(install, "_create_environment", fail_late)
    with pytest.raises(Unavailable, match=r"disk full\n.*apt-get install swi-prolog"):
        install.obtain()
    assert install.find() is None
    monkeypatch.setattr(install, "_create_environment", create)
    assert install.obtain().exists()


def test_a_setting_turns_installing_off(downloads, monkeypatch):
    monkeypatch.setenv("NOUGHTS_NO_INSTALL", "1")
    with pytest.raises(Unavailable, match=r"NOUGHTS_NO_INSTALL.*apt-get install swi-prolog"):
        install.obtain()
    assert not downloads


def test_other_systems_get_the_command_to_run(downloads, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    with pytest.raises(Unavailable, match="brew install swi-prolog"):
        Prolog().check(STANDARD)


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64")
    or os.environ.get("NOUGHTS_NO_INSTALL") == "1",
    reason="installs SWI-Prolog, which needs Linux x86-64 and NOUGHTS_NO_INSTALL unset",
)
def test_with_no_swipl_on_path_the_engine_plays_on_the_one_that_it_installs(run_python, tmp_path):
    """In the user's own cache, so that it is downloaded once on each machine."""
    code = """
from engines.prolog.engine import Prolog
from scenarios.board import Board
from scenarios.game import STANDARD
engine = Prolog()
engine.setup(STANDARD, 0)
print(engine.decide(Board("o...x.x..")).candidates, engine.versions()["SWI-Prolog"])
"""
    assert run_python(code, PATH=str(tmp_path)).startswith("(2,) 9.2.")
