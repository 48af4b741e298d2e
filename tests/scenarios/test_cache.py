"""No state of our cache, or of numba's, may change a result or raise an error."""

import importlib.util
import sys
from dataclasses import replace

import numba
import numpy as np
import pytest

from scenarios import solution
from scenarios.game import Game
from scenarios.solution import compute, solve

GAME = Game(1, 13, 2)


def flip(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "garbage": lambda data: bytes(range(256)) * 10,
    "flipped": lambda data: flip(data, len(data) // 2),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("scenarios.cache.user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def entry(cache):
    solve.__wrapped__(GAME)
    [path] = cache.iterdir()
    return path


def require_rebuilding(monkeypatch):
    """The solution is right, and afterwards it is cached again."""
    truth = compute(GAME)
    for _ in range(2):
        found = solve.__wrapped__(GAME)
        assert np.array_equal(found.scores, truth.scores)
        assert np.array_equal(found.positions, truth.positions)
        monkeypatch.delattr(solution, "compute", raising=False)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_rebuilt(entry, monkeypatch, damage):
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    require_rebuilding(monkeypatch)


def test_an_entry_with_a_damaged_shape_is_rebuilt(entry, monkeypatch):
    entry.write_bytes(entry.read_bytes().replace(b"(1594323,)", b"(1094323,)"))
    require_rebuilding(monkeypatch)


@pytest.mark.parametrize(
    "change", [{"allow_pickle_": False}, {"scores": np.zeros(3**13, np.int8)}, {"positions": [0]}]
)
def test_an_entry_with_wrong_arrays_is_rebuilt(entry, monkeypatch, change):
    with np.load(entry) as archive:
        arrays = dict(archive) | change
    np.savez(entry, **arrays)
    require_rebuilding(monkeypatch)


def test_another_games_entry_is_not_taken_for_this_ones(cache, entry, monkeypatch):
    solve.__wrapped__(replace(GAME, misere=True))
    [other] = set(cache.iterdir()) - {entry}
    other.replace(entry)
    require_rebuilding(monkeypatch)


def test_gravity_has_an_entry_of_its_own(cache):
    free, falling = (solve.__wrapped__(Game(13, 1, 2, gravity=rule)) for rule in (False, True))
    assert len(free.positions) > len(falling.positions) == 13


def test_an_interrupted_write_leaves_nothing(cache, monkeypatch):
    def interrupted(file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        solve.__wrapped__(GAME)
    assert list(cache.iterdir()) == []


def test_an_unwritable_cache_does_no_harm(cache):
    cache.write_text("a file where the folder should be")
    assert solve.__wrapped__(GAME).scores[0] > 0


@pytest.fixture
def define(tmp_path, monkeypatch):
    """Defines a compiled function anew at each call, as a new process would."""
    path = tmp_path / "kernel.py"
    path.write_text(
        "from scenarios.compiling import compiled\n@compiled\ndef twice(n): return 2 * n\n"
    )
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "numba"))

    def call():
        spec = importlib.util.spec_from_file_location("kernel", path)
        monkeypatch.setitem(sys.modules, "kernel", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.twice

    return call


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_compiled_code_is_compiled_and_cached_again(define, tmp_path, suffix, damage):
    define()(1)
    [path] = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    for hits in (0, 1):
        twice = define()
        assert (twice(21), twice.stats.cache_hits.total()) == (42, hits)


def test_code_is_compiled_where_no_folder_can_be_written(define, tmp_path, monkeypatch):
    for name in ("numba", "__pycache__", "home"):
        (tmp_path / name).write_text("a file where the folder should be")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    twice = define()
    assert (twice(21), twice.stats.cache_path) == (42, None)


def test_code_is_compiled_where_its_entry_cannot_be_replaced(define, tmp_path):
    define()(1)
    [index] = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert define()(21) == 42
