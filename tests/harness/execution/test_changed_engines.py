"""A changed engine never gets, or adds to, its old results. An unchanged one resumes."""

import shlex
import shutil
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from textwrap import indent

import pandas as pd
import pytest

from engines.spec import Spec
from harness.storage.reader import read_run

PYTHON = f"cmd:{shlex.quote(sys.executable)}"
SUITE = ("--suite", "sample:20")
PICKER = """
import sys
for board in sys.stdin:
    print([cell for cell, mark in enumerate(board) if mark == "."][{}], flush=True)
"""
IN_SETUP = """
import glob

class Bot:
    def setup(self, game, seed): {}
    def decide(self, board): return board.legal_moves
"""
LAZY = """
import functools, pathlib
table = functools.cache(pathlib.Path("weights.txt").read_text)
def choose(board): return table() and board.legal_moves
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "spec", "changed"),
    [
        (IN_SETUP.format("open('weights.txt').read()"), "bot.py:Bot", "weights.txt"),
        (IN_SETUP.format("import helper"), "bot.py:Bot", "helper.py"),
        (LAZY, "bot.py:choose", "weights.txt"),
        ("", f"{PYTHON} bot.script", "bot.script"),
        (PICKER.format(0), f"{PYTHON} bot.py --weights=weights.txt", "weights.txt"),
    ],
    ids=["data", "import", "lazy data", "script", "argument"],
)
def test_the_refusal_names_the_changed_file(run, write, source, spec, changed):
    for name in ("weights.txt", "helper.py", "bot.script"):
        write(name, PICKER.format(0) if name == "bot.script" else "1")
    write("bot.py", source)
    assert run("-e", spec, *SUITE).status == run("-e", spec, *SUITE).status == 0
    before = Path("out/run.sqlite").read_bytes()
    write(changed, Path(changed).read_text() + "\n# the answers are as they were")
    ran = run("-e", spec, *SUITE)
    assert ran.status == 2
    assert f"have changed since: {changed}." in ran.err
    assert Path("out/run.sqlite").read_bytes() == before


NEWEST = """
import ctypes, functools, glob, os, pathlib, engines

@functools.cache
def place(): return int({})

class Bot:
    traits = engines.Traits(deterministic=False, costly=True)
    def __init__(self, folder=""): pass
    def setup(self, game, seed): {}
    def decide(self, board):
        print(board, file=open("asked.log", "a"))
        return board.legal_moves[place()]

def natively(name):
    libc = ctypes.CDLL(None)
    with open(libc.open(name.encode(), 0)) as file: return file.read()
"""
LATEST = "max(pathlib.Path('saved').iterdir()).read_text()"
slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("reading", "setup", "name"),
    [
        (LATEST, "place()", "saved/{}"),
        (LATEST, "pass", "saved/{}"),
        slow("open(max(glob.glob('*.ckpt'))).read()", "pass", "{}.ckpt"),
        slow("open(f'saved/{max(os.listdir(\"saved\"))}/w.pt').read()", "pass", "saved/{}/w.pt"),
        slow("open('2' if os.path.exists('2') else '1').read()", "place()", "{}"),
        slow("natively(max(glob.glob('saved/*')))", "pass", "saved/{}.bin"),
        slow("natively(max(glob.glob('*.onnx')))", "pass", "{}.onnx"),
    ],
    ids=["set-up", "lazily", "beside it", "subfolder", "no listing", "native", "native beside it"],
)
def test_a_later_checkpoint_is_named_and_no_board_is_asked(run, write, reading, setup, name):
    write("bot.py", NEWEST.format(reading, setup))
    write(name.format(1), "0")
    words = ("-e", "bot.py:Bot", "--suite", "sample:2", "--jobs", 1)
    assert run(*words).status == 0
    write("notes.txt", "This has no bearing on it.")
    assert run(*words).status == 0
    write(name.format(2), "-1")
    ran = run(*words, "--seeds", 2)
    assert (ran.status, f"--ignore-change {name.format(2)}" in ran.err) == (2, True)
    assert len(Path("asked.log").read_text().split()) == 2


@pytest.mark.slow
@pytest.mark.parametrize("change", ["edit", "add", "remove"])
def test_every_file_counts_in_a_folder_that_an_option_names(run, write, change):
    write("bot.py", NEWEST.format("natively('saved/a/1')", "pass"))
    write("saved/a/1", "0")
    write("saved/a/2", "0")
    words = ("-e", "bot.py:Bot,folder=saved", "--suite", "sample:2", "--out", "saved/run")
    assert run(*words).status == run(*words).status == 0
    changed = write("saved/3" if change == "add" else "saved/a/2", "-1")
    if change == "remove":
        changed.unlink()
    ran = run(*words)
    assert (ran.status, str(changed.relative_to(Path.cwd())) in ran.err) == (2, True)
    assert run(*words, "--ignore-change", "saved").status == run(*words).status == 0


@pytest.mark.slow
def test_a_new_file_that_is_opened_lazily_is_not_mixed_in(run, write, exported):
    reading = "open('new' if os.path.exists('new') else f'{os.environ[\"TABLE\"]}').read()"
    write("bot.py", NEWEST.format(reading, "os.environ['TABLE'] = str(seed)"))
    write("0", "0")
    write("1", "0")
    words = ("-e", "bot.py:Bot", "--suite", "sample:2", "--seeds")
    assert run(*words, 1).status == run(*words, 2).status == 0
    write("new", "-1")
    ran = run(*words, 3)
    assert (ran.status, "began with (new)" in ran.err, len(exported())) == (1, True, 4)


@pytest.mark.slow
def test_a_checkpoint_that_arrives_during_the_run_is_not_mixed_in(run, write, exported):
    write("bot.py", NEWEST.format(LATEST, "place(); os.system('cp -pn later saved/$((1+1))')"))
    write("saved/1", "0")
    write("later", "-1")
    words = ("-e", "bot.py:Bot", "--suite", "sample:2", "--seeds", 2, "--jobs", 1)
    assert "not those that the run began with (saved/2)" in run(*words).err
    assert (run(*words).status, len(exported())) == (2, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "changed"),
    [("import hidden", "hidden.py"), ("import hidden", "table.txt"), ("'saved'", "saved/2")],
)
def test_a_file_that_a_programs_script_names_counts(run, write, source, changed):
    write("bot.py", source + PICKER.format(0))
    write("hidden.py", "open('table.txt').read()")
    for name in ("table.txt", "saved/1"):
        write(name, "0")
    words = ("-e", f"{PYTHON} bot.py", "--suite", "sample:2")
    assert run(*words).status == run(*words).status == 0
    write(changed, "1")
    ran = run(*words)
    assert (ran.status, f"--ignore-change {changed}" in ran.err) == (2, True)


@pytest.mark.slow
def test_the_logs_of_another_run_do_not_count(run, write):
    write("logs/earlier.txt", "")
    write("bot.py", NEWEST.format("0", "open(f'logs/{os.getpid()}.txt', 'w')"))
    words = ("-e", "bot.py:Bot,folder=logs", "--suite", "sample:2", "--out")
    assert [run(*words, out).status for out in ("one", "two", "one")] == [0, 0, 0]


@pytest.mark.slow
def test_a_program_may_fill_a_folder_with_its_logs(run, write):
    write("bot.py", "import os, sys\nopen(f'{sys.argv[1]}/{os.getpid()}', 'w')" + PICKER.format(0))
    write("logs/earlier", "")
    words = ("-e", f"{PYTHON} bot.py logs", "--suite", "sample:2", "--latency-sample", 2)
    assert [run(*words, "--seeds", seeds).status for seeds in (1, 2)] == [0, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "spec"),
    [
        (IN_SETUP.format("open('log').read(); print(seed, file=open('log', 'a'))"), "bot.py:Bot"),
        (
            PICKER.format(0) + "    print(board, file=open(sys.argv[1], 'a'))",
            f"{PYTHON} bot.py log",
        ),
        (PICKER.format(0) + "print('bye', file=open(sys.argv[1], 'a'))", f"{PYTHON} bot.py log"),
    ],
    ids=["in Python", "in a program", "as the program ends"],
)
def test_an_engines_own_log_does_not_count(run, write, source, spec):
    write("log", "An earlier line.\n")
    write("bot.py", source)
    assert [run("-e", spec, *SUITE, "--seeds", seeds).status for seeds in (1, 2)] == [0, 0]
    assert Path("log").read_text() != "An earlier line.\n"


@pytest.mark.slow
@pytest.mark.parametrize("traits", ["", "concurrency=2"])
def test_a_file_that_an_engine_writes_as_it_closes_does_not_count(run, write, traits):
    write("tally", "")
    write(
        "bot.py",
        f"""
        import engines

        class Bot:
            traits = engines.Traits({traits})
            def setup(self, game, seed): self.tally = open("tally").read()
            def decide(self, board): return board.legal_moves
            def close(self): open("tally", "w").write(self.tally + "|")
        """,
    )
    for out, seeds in [("once", 1), ("once", 1), ("twice", 2), ("twice", 3)]:
        ran = run("-e", "bot.py:Bot", *SUITE, "--seeds", seeds, "--jobs", 1, "--out", out)
        assert ran.status == 0, ran.err
    assert Path("tally").read_text().startswith("||||")


def test_a_project_can_move_with_its_run(run, write, monkeypatch):
    write("here/bot.py", IN_SETUP.format("open('weights.txt').read()"))
    write("here/weights.txt", "1")
    monkeypatch.chdir("here")
    run("-e", "bot.py:Bot", *SUITE)
    monkeypatch.chdir(shutil.copytree(".", "../there"))
    write("here/weights.txt", "2")
    assert run("-e", "bot.py:Bot", *SUITE, "--seeds", 2).status == 0


def test_weights_that_change_during_the_run_are_not_mixed_in(run, write, exported):
    write("weights.txt", "1")
    write("retrained.txt", "2")
    write(
        "bot.py",
        """
        import os
        open("weights.txt").read()

        def choose(board):
            os.system("cp -p retrained.txt weights.txt")
            os._exit(1)
        """,
    )
    ran = run("-e", "bot.py:choose", "--jobs", 1)
    assert "not those that the run began with (weights.txt)" in ran.err
    assert len(exported()) == 1


@pytest.mark.slow
def test_the_shells_hash_seed_changes_no_move(run, write, exported, monkeypatch):
    write("bot.py", "def choose(board): return int(next(iter(set(map(str, board.legal_moves)))))")
    for seed in ("1", "2"):
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        run("-e", "bot.py:choose", *SUITE, "--out", seed)
    assert exported("1") == exported("2")


TABLES = """
import functools, os, sqlite3, subprocess, engines

def reading(read):
    read = functools.cache(read)
    def choose(board): return board.legal_moves[int(read())]
    choose.traits = engines.Traits(costly=True, concurrency=CONCURRENCY)
    return choose

def mapped(): import numpy; return numpy.memmap("moves.dat", dtype="S1")[0]
def database(): return sqlite3.connect("moves.db").execute("PRAGMA user_version").fetchone()[0]
def arrow(): import pyarrow.parquet as pq; return pq.ParquetFile("moves.parquet").metadata.num_rows
def held(): import ctypes; return os.read(ctypes.CDLL(None).open(b"moves.dat", 0), 1)
def shell(): return subprocess.check_output("cat <moves.dat", shell=True)
def cached(): return open(os.path.expanduser("~/.cache/toy/moves.dat")).read()
"""


def write_tables(write, index):
    write("moves.dat", str(index))
    write("home/.cache/toy/moves.dat", str(index))
    with closing(sqlite3.connect("moves.db")) as database:
        database.execute(f"PRAGMA user_version = {index}")
    pd.DataFrame({"move": range(index)}).to_parquet("moves.parquet")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reader", "changed"),
    [
        ("mapped", "moves.dat"),
        ("database", "moves.db"),
        ("arrow", "moves.parquet"),
        pytest.param(
            "held", "moves.dat", marks=pytest.mark.skipif(sys.platform != "linux", reason="/proc")
        ),
        ("shell", "moves.dat"),
        ("cached", "home/.cache/toy/moves.dat"),
    ],
)
def test_a_changed_table_is_noticed_however_it_is_read(run, write, monkeypatch, reader, changed):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    source = TABLES if reader == "arrow" else TABLES.replace(".parquet", "")
    source = source.replace("CONCURRENCY", "2" if reader == "database" else "None")
    write("bot.py", f"{source}choose = reading({reader})")
    words = ("-e", "bot.py:choose", "--suite", "sample:1")
    write_tables(write, 0)
    assert run(*words).status == run(*words).status == 0
    write_tables(write, 1)
    ran = run(*words)
    assert (ran.status, f"have changed since: {changed}." in ran.err) == (2, True)


def test_a_change_that_no_file_shows_is_found_before_decisions_are_added(run, write, monkeypatch):
    write(
        "bot.py",
        """
        import os
        def choose(board): return board.legal_moves[-(board.ply == 1 and "LATER" in os.environ)]
        """,
    )
    words = ("-e", "bot.py:choose", "--suite", "canonical", "--jobs", 1)
    run(*words)
    before = Path("out/run.sqlite").read_bytes()
    monkeypatch.setenv("LATER", "")
    ran = run(*words, "--seeds", 2)
    assert (ran.status, "It now answers" in ran.err) == (2, True)
    assert Path("out/run.sqlite").read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("seed", ["None", "1"], ids=["chance", "its past"])
def test_an_engine_whose_answers_vary_resumes(run, write, exported, seed):
    source = f"import random\nrandom.seed({seed})\nchoose = lambda b: random.choice(b.legal_moves)"
    write("bot.py", source)
    words = ("-e", "bot.py:choose", "--suite", "sample:60", "--jobs", 1)
    run(*words)
    with closing(sqlite3.connect("out/run.sqlite")) as store, store:
        store.execute("DELETE FROM decisions WHERE turn < 5")
    ran = run(*words)
    assert (ran.status, "its answers vary" in ran.err, len(exported())) == (0, True, 60)


@pytest.mark.slow
@pytest.mark.parametrize("changed", [".env", "bot.py"])
def test_a_change_can_be_let_pass_and_is_recorded(cli, run, write, changed):
    write(".env", "API_KEY=expired")
    write("bot.py", IN_SETUP.format("open('.env').read()"))
    words = ("-e", "bot.py:Bot", *SUITE)
    run(*words)
    write(changed, Path(changed).read_text() + "\n# renewed")
    ran = run(*words, "--ignore-change", "another")
    assert (ran.status, ran.err.endswith(f"add --ignore-change {changed}\n")) == (2, True)
    assert run(*words, "--ignore-change", f"./{changed}").status == run(*words).status == 0
    assert read_run(Path("out")).engines[0].ignored_changes == (changed,)


@pytest.mark.slow
def test_values_that_are_masked_alike_never_share_results(run, write):
    write("bot.py", "def choose(board, api_key=''): return board.legal_moves")
    first, second = (("-e", f"bot.py:choose,api_key=hunter{n}hunter{n}") for n in (1, 2))
    assert "Two engines would be called" in run(*first, *second, *SUITE).err
    assert run(*first, *SUITE).status == run(*first, *SUITE).status == 0
    ran = run(*second, *SUITE)
    assert (ran.status, "--ignore-change secrets" in ran.err) == (2, True)
    assert run(*second, *SUITE, "--ignore-change", "secrets").status == 0
    assert read_run(Path("out")).engines[0].ignored_changes == ("secrets",)
    with closing(sqlite3.connect("out/run.sqlite")) as store, store:
        store.execute("UPDATE engines SET secrets = NULL")  # as in a store of format 2
    assert "this older store" in run(*second, *SUITE).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "old"),
    [
        ("bot.py:choose,key=distance", "bot.py:choose,key=***"),
        (f"{PYTHON} bot.py --mode alphabeta", f"{PYTHON} bot.py --mode alphabeta"),
    ],
)
def test_an_engine_that_an_older_release_masked_otherwise_resumes(run, write, exported, spec, old):
    program = indent(PICKER.format(0), "    ")
    write("bot.py", f"choose = lambda board, key='': 0\nif __name__ == '__main__':{program}")
    run("-e", spec, "--suite", "sample:2")
    with closing(sqlite3.connect("out/run.sqlite")) as store, store:
        secrets = Spec(spec).secrets_digest(old, shown=old)
        store.execute("UPDATE engines SET (label, spec, secrets) = (?, ?, ?)", (old, old, secrets))
        store.execute("UPDATE engines SET options = replace(options, 'distance', '***')")
    assert run("-e", spec, "--suite", "sample:2", "--seeds", 2).status == 0
    assert [row["engine"] for row in exported()] == [Spec(spec).label] * 4


def test_a_rule_file_that_changes_while_its_process_waits_is_not_mixed_in(run, write):
    write("rules.txt", "1")
    write("first.py", "def choose(board): open('rules.txt', 'w').write('2'); return 0")
    write("bot.py", IN_SETUP.format("pass") + "    def sources(self): return ['rules.txt']")
    ran = run("-e", "first.py:choose", "-e", "bot.py:Bot", *SUITE, "--jobs", 1)
    assert "could not start: its source or rule files are not" in ran.err
