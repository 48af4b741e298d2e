"""Engines that users bring."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness.storage.reader import read_run

EXAMPLES = Path(__file__).parents[3] / "examples"
PYTHON = f"cmd:{shlex.quote(sys.executable)}"
SUITE = ("--suite", "sample:30")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "cost"),
    [
        ("bot.py:choose", None),
        ("engine.py:Rollouts,games=20", "cost_playouts"),
        ("bot.pl", "cost_inferences"),
        ("rules.nal", "cost_steps"),
        ("network.py:Network", "cost_spikes"),
        (f"{PYTHON} program.py", None),
    ],
)
def test_each_example_plays_better_than_chance(cli, run, spec, cost, tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    ran = run("-e", spec, "-e", "random", "--suite", "decisive:150", "--out", tmp_path / "out")
    assert ran.status == 0, ran.err
    rows = cli("report", tmp_path / "out", "--format", "json").by_engine
    assert rows[spec]["failed"] == 0
    assert rows[spec]["accuracy"] > rows["random"]["accuracy"]
    assert cost is None or rows[spec][cost] > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "spec"),
    [
        (
            {"my bots, v2/bot.py": "from pick import choose", "my bots, v2/pick.py": ...},
            "my bots, v2/bot.py",
        ),
        ({"bots/bot.py": "from .pick import choose", "bots/pick.py": ...}, "bots/bot.py"),
        (
            {
                "bots/bot.py": "from pick import choose",
                "bots/pick.py": ...,
                "bots/__init__.py": "1/0",
            },
            "bots/bot.py",
        ),
        ({"engines.py": ...}, "engines.py"),
        ({"bot.py": "from engines import choose", "engines.py": ...}, "bot.py"),
        ({"bot.py": "from harness import choose", "harness/__init__.py": ...}, "bot.py"),
        (
            {"engines.py": "from engines import Board\nchoose = Board.legal_moves.fget"},
            "engines.py",
        ),
    ],
)
def test_a_file_imports_its_siblings_whatever_their_names(run, write, exported, files, spec):
    for name, text in files.items():
        write(name, "def choose(board): return board.legal_moves" if text is ... else text)
    assert run("-e", f"{spec}:choose", *SUITE).status == 0
    assert [row["status"] for row in exported()] == ["ok"] * 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "spec", "cause"),
    [
        ("def choose(board): pass", "bot.py", "as in bot.py:choose"),
        ("def choose(board): pass", "bot.py:chose", 'Did you mean "choose"?'),
        ("choose = 4", "bot.py:choose", "neither a function nor an engine class"),
        ("\n\ndef choose(board) pass", "bot.py:choose", "line 1"),
        ("import engines\nclass Bot(engines.Engine): pass", "bot.py:Bot", "must define decide"),
        ("def f(board): pass\nf.traits = ['bold']", "bot.py:f", "traits must be"),
        ("class Bot: pass", "bot.py:Bot", "decide"),
        ("def choose(board, depth): pass", "bot.py:choose", '"depth" has no default'),
    ],
)
def test_a_mistake_in_a_file_is_named(run, write, source, spec, cause):
    write("bot.py", source)
    ran = run("-e", spec)
    assert ran.status == 2
    assert cause in ran.err


def test_an_engines_summary_is_stored_and_its_undeclared_counters_mean_nothing(cli, run, write):
    write(
        "bot.py",
        '''
        from engines import Decision

        def choose(board):
            """Take any cell.

            More.
            """
            return Decision(board.legal_moves, {"synaptic_ops": 9})
        ''',
    )
    run("-e", "bot.py:choose", *SUITE)
    [engine] = read_run(Path("out")).engines
    assert (engine.summary, engine.counters) == ("Take any cell.", ())
    row = cli("report", "out", "--format", "json").by_engine["bot.py:choose"]
    assert [key for key in row if "joule" in key and row[key] is not None] == []


def test_a_class_needs_only_decide(run, write, exported):
    write("bot.py", "class Bot:\n    def decide(self, board): return board.legal_moves")
    assert run("-e", "bot.py:Bot", *SUITE).status == 0
    assert [row["status"] for row in exported()] == ["ok"] * 30


def test_options_are_typed_by_annotation_or_default(cli, run, write):
    write(
        "bot.py",
        """
        from __future__ import annotations

        def choose(board, depth: int | None = 1, rate=0.5, fast=False, name="", seed=None):
            assert (depth, rate, fast, name, seed) == (None, 2.0, True, "7", 3)
            return board.legal_moves
        """,
    )
    assert (
        run("-e", "bot.py:choose,depth=none,rate=2,fast=true,name=7", "--seed", 3, *SUITE).status
        == 0
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "parameter", ["layers=(8, 8)", "layers: list[int] | None = None", "layers: dict = None"]
)
def test_an_option_of_an_unsupported_type_is_refused(run, write, parameter):
    write("bot.py", f"def choose(board, {parameter}): return board.legal_moves")
    ran = run("-e", "bot.py:choose,layers=16", *SUITE)
    assert ran.status == 2
    assert "layers has the type" in ran.err


@pytest.mark.slow
def test_an_annotation_for_type_checkers_leaves_the_others_in_force(run, write):
    write(
        "bot.py",
        """
        from __future__ import annotations
        from pathlib import Path

        def choose(board: Unknown, rate: float = 1, book=Path("a")):
            assert (rate, book) == (0.5, Path("b"))
            return board.legal_moves
        """,
    )
    assert run("-e", "bot.py:choose,rate=0.5,book=b", *SUITE).status == 0


@pytest.mark.slow
def test_the_learned_policy_improves_on_boards_that_it_has_not_seen(run, cli):
    spec, sweep = f"{EXAMPLES / 'policy.py'}:Policy", "examples=0,100,2000"
    assert run("-e", spec, "--sweep", sweep, "--suite", "test").status == 0
    on_test = [row["accuracy"] for row in json.loads(cli("report", "out", "--format", "json").out)]
    assert on_test == sorted(on_test)
    assert on_test[0] < 0.6 < 0.9 < on_test[-1]


@pytest.mark.slow
def test_a_file_may_change_folder_as_it_loads(run, write):
    source = "import os\nos.chdir(os.path.dirname(__file__))\ndef choose(board): return 0"
    write("bots/bot.py", source)
    assert run("-e", "bots/bot.py:choose", *SUITE).status == 0


@pytest.mark.slow
def test_an_installed_package_adds_an_engine(cli, run, monkeypatch, tmp_path):
    install = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index"]
    subprocess.run([*install, "--target", "site", EXAMPLES / "package"], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    assert "lowest\n    Take the lowest free cell." in cli("engines").out
    assert run("-e", "lowest", *SUITE).status == 0


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["pack.bots.pack:choose", "pack/bots/pack.py:choose"])
def test_an_engine_in_a_package_imports_from_it_and_changes_with_it(run, write, spec):
    write("pack/__init__.py", "from .bots.pack import choose")
    write("pack/shared.py", "INDEX = 0")
    write("pack/bots/__init__.py", "")
    write("pack/bots/near.py", "STEP = 0")
    write(
        "pack/bots/pack.py",
        """
        from pack.shared import INDEX
        from . import near

        def choose(board, depth=1): return board.legal_moves[INDEX + near.STEP]
        """,
    )
    assert run("-e", f"{spec},depth=2", *SUITE).status == 0
    write("pack/shared.py", "INDEX = 0  # edited")
    assert "have changed since: pack/shared.py" in run("-e", f"{spec},depth=2", *SUITE).err
    run("-e", f"{spec},depth=2", *SUITE, "--out", "edited")
    before, after = (read_run(Path(out)).engines[0].fingerprint for out in ("out", "edited"))
    assert before != after
    assert not list(Path().rglob("__pycache__"))


@pytest.mark.parametrize(
    ("spec", "cause"), [("json.nothing:f", 'no module "json.nothing"'), ("json:lods", '"loads"?')]
)
def test_a_mistake_in_a_dotted_name_is_named(run, spec, cause):
    ran = run("-e", spec)
    assert (ran.status, cause in ran.err) == (2, True)
