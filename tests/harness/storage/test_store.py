import csv
import io
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from harness.storage.database import FORMAT_VERSION
from harness.storage.exports.record import decode_record
from scenarios.text import read_bytes

# A store of each format version, with its export as made at the time. Never remake one.
STORES = sorted((Path(__file__).parents[1] / "stores").iterdir())


@pytest.fixture
def store(whole_game, write):
    return Path(shutil.copytree(whole_game, "out")) / "run.sqlite"


def understood(row, keys):
    """The cell that describes the run has a format of its own, so its meaning is compared.

    A board's class and the game's definition follow from the game, and are worked out afresh.
    """
    row = {key: row[key] for key in keys if key not in ("class", "game_definition")}
    if row.get("run"):
        record = decode_record(row["run"])
        engines = [vars(each.stored()) | {"decisions": 0} for each in (record.engine, *record.idle)]
        row["run"] = (record.run_header, record.invocations, record.rows, record.complete, engines)
    return row


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
def test_a_store_of_every_version_opens_whole(folder, cli, exported, write):
    shutil.copytree(folder, "out")
    text = read_bytes(next(folder.glob("export.csv*")), limit=10**6).decode()
    expected = list(csv.DictReader(io.StringIO(text, newline="")))
    assert [understood(row, expected[0]) for row in exported()] == [
        understood(row, row) for row in expected
    ]
    assert cli("report", "out", "--format", "html").status == 0


@pytest.fixture
def old_store(write):
    return Path(shutil.copytree(STORES[0], "out")) / "run.sqlite"


def columns(path):
    query = "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY t.name"
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall(), db.execute("PRAGMA user_version").fetchone()


def test_reading_an_old_store_opens_it_read_only_and_leaves_it_as_it_is(
    old_store, cli, monkeypatch
):
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: opened.append(a[0]) or connect(*a, **k))
    before = old_store.read_bytes(), sorted(Path("out").iterdir())
    assert cli("report", "out").status == cli("export", "out").status == 0
    assert (old_store.read_bytes(), sorted(Path("out").iterdir())) == before
    ours = {address for address in opened if address.startswith(old_store.absolute().as_uri())}
    assert [address.rpartition("?")[2] for address in ours] == ["mode=ro"]


def test_adding_to_an_old_store_migrates_it_and_keeps_its_rows(
    old_store, whole_game, run, exported
):
    before, rows = old_store.read_bytes(), exported()
    words = ("-e", "random", "--suite", "sample:12", "--latency-sample", 9)
    assert run(*words, "--seed", 1).status == 2
    assert old_store.read_bytes() == before
    run(*words)
    assert columns(old_store) == columns(whole_game / "run.sqlite")
    after = exported()
    assert [row["engine"] for row in after].count("random") == 12
    kept = [row | {"run": ""} for row in after if row["engine"] != "random"]
    assert kept == [row | {"run": ""} for row in rows]


def test_a_store_that_was_killed_in_mid_write_reads_as_last_committed(store, exported):
    rows = exported()
    killed = (
        "import os, sqlite3; db = sqlite3.connect('out/run.sqlite');"
        "db.execute('PRAGMA cache_size = 1'); db.execute('DELETE FROM decisions'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed], check=True)
    half_written = store.read_bytes()
    assert exported() == rows
    assert store.read_bytes() == half_written
    assert Path("out/run.sqlite-journal").exists()


def test_the_current_version_has_a_store_among_those():
    assert f"version-{FORMAT_VERSION}" in [folder.name for folder in STORES]


@pytest.mark.parametrize("command", [("report", "out"), ("run", "-e", "rules", "--out", "out")])
class TestRefusals:
    def refusal(self, cli, command, store):
        before = store.read_bytes()
        ran = cli(*command)
        assert ran.status == 2
        assert store.read_bytes() == before
        return ran.err

    def test_a_newer_version(self, cli, command, store):
        with closing(sqlite3.connect(store)) as db:
            db.execute("PRAGMA user_version = 99")
        assert "format version 99, from a newer noughts" in self.refusal(cli, command, store)

    def test_half_a_file(self, cli, command, store):
        store.write_bytes(store.read_bytes()[:100_000])
        assert "is damaged" in self.refusal(cli, command, store)

    def test_overwritten_pages(self, cli, command, store):
        data = store.read_bytes()
        store.write_bytes(data[:200_000] + b"\xff" * 20_000 + data[220_000:])
        assert "is damaged" in self.refusal(cli, command, store)

    def test_some_other_file(self, cli, command, store):
        store.write_text("These are my notes. " * 100)
        assert "is damaged" in self.refusal(cli, command, store)

    def test_some_other_database(self, cli, command, store):
        store.unlink()
        with closing(sqlite3.connect(store)) as db:
            db.execute("CREATE TABLE addresses (name)")
        assert "not a store of noughts" in self.refusal(cli, command, store)


def test_a_run_records_what_is_needed_to_repeat_it(cli, run):
    run("-e", "prolog,tabling=true", "--suite", "sample:3", "--seed", 7)
    row = cli("report", "out", "--format", "json").by_engine["prolog,tabling=true"]
    assert (row["seed"], row["options"]["tabling"], len(row["source_hash"])) == (7, "true", 64)
    assert {"SWI-Prolog", "pyswip", "Python"} <= row["versions"].keys()
    assert row["cpu"]
