"""The Python API, and the pytest plugin."""

import inspect
import json
import re
import shutil
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path

import pytest

import noughts
from harness.storage.reader import read_run
from noughts import Decision, Engine


def lowest(board):
    return board.legal_moves[0]


def test_specs_functions_classes_and_instances_run_together():
    class Picker(Engine):
        def __init__(self, index=-1):
            self.index = index

        def decide(self, board):
            return board.legal_moves[self.index]

    engines = {"rules": "rules", "lowest": lowest, "class": Picker, "instance": Picker(0)}
    accuracy = noughts.run(engines, latency_sample=0)["accuracy"]
    assert list(accuracy.index) == list(engines)
    assert round(accuracy["rules"], 4) == 0.9527
    assert accuracy["lowest"] == accuracy["instance"]


def test_a_kept_run_can_be_read_again(tmp_path):
    table = noughts.run(lowest, suite="sample:10", out=tmp_path)
    assert noughts.report(tmp_path).equals(table)
    assert list(noughts.report(tmp_path, "failures")["decisions"]) == [10]
    decisions = noughts.export(tmp_path)
    assert list(decisions["candidates"]) == [[board.index(".")] for board in decisions["board"]]


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_resumes(write):
    write("pick.py", "INDEX = 0")
    write(
        "study.py",
        """
        import noughts, pick

        class Bot(noughts.Engine):
            def decide(self, board):
                return board.legal_moves[pick.INDEX]

        print(noughts.run(Bot, suite="sample:10", out="out").loc["Bot", "positions"])
        """,
    )
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "study.py"], text=True) == "10\n"


@pytest.mark.slow
def test_a_function_defined_in_a_notebook(write):
    cell = (
        "import noughts\n"
        "def choose(board): return board.legal_moves\n"
        "print('accuracy', noughts.run(choose, latency_sample=0).loc['choose', 'accuracy'])"
    )
    code = f"import IPython; IPython.InteractiveShell().run_cell({cell!r}).raise_error()"
    assert "accuracy 0.579" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_mistakes_raise_input_errors():
    lock = threading.Lock()
    for engines, cause in [
        ("rulez", "Unknown engine"),
        ([lambda _: 0, lambda _: 1], "same name"),
        (lambda _: lock.locked(), "cannot be sent"),
        ([], "no engine"),
    ]:
        with pytest.raises(noughts.InputError, match=cause):
            noughts.run(engines)


@pytest.mark.parametrize(
    "keywords",
    [
        {"latency_sample": -1},
        {"seeds": 1.5},
        {"seed": -1},
        {"jobs": 0},
        {"memory": 0},
        {"max_failures": -1},
        {"timeout": float("nan")},
        {"setup_timeout": "5"},
        {"sweep": {"steps": []}},
        {"marks": "1,0,-1"},
        {"label": " "},
    ],
    ids=str,
)
def test_a_bad_keyword_is_refused_before_any_work(tmp_path, keywords):
    with pytest.raises(noughts.InputError):
        noughts.run("rules", out=tmp_path / "out", **keywords)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["run", "report", "score", "positions"])
def test_every_flag_is_a_keyword(cli, command):
    flags = set(re.findall(r"^  (?:-\w.*?, )?--([\w-]+)", cli(command, "--help").out, re.M))
    flags -= {"help", "engine", "format"}  # a function takes engines first, and returns a frame
    keywords = set(inspect.signature(getattr(noughts, command)).parameters)
    assert len(flags) > 5
    assert {flag.replace("-", "_") for flag in flags} <= keywords


def test_the_package_loads_nothing_slow_until_it_is_used():
    code = "import sys, noughts; noughts.Board; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "nengo", "hypothesis"}.intersection(loaded)


def test_the_package_has_every_public_name_of_the_modules_behind_it():
    for name, package in [
        ("engines", noughts),
        ("harness", noughts),
        ("harness.testing", noughts.testing),
        ("engines.spiking", noughts.spiking),
    ]:
        module = import_module(name)
        for public in module.__all__:
            assert getattr(package, public) is getattr(module, public)
    assert all(hasattr(noughts, name) for name in dir(noughts))


def test_problems_are_the_same_from_python_and_from_the_command(cli):
    rows = noughts.problems("3,4,3", 9, depths=range(2, 5), seed=3, chat=True)
    words = "--game 3,4,3 --suite problems:9 --depths 2 3 4 --seed 3 --chat --format jsonl"
    lines = [json.loads(line) for line in cli("positions", *words.split()).out.splitlines()]
    assert list(rows.columns) == ["prompt", "board", "game", "depth", "optimal_moves"]
    assert rows.to_dict("records") == [{key: line[key] for key in rows} for line in lines]
    assert list(rows["depth"]) == [2, 3, 4] * 3
    text = noughts.problems("3,4,3", 1, depths=[2, 3, 4], seed=3)["prompt"][0]
    assert rows["prompt"][0] == [{"role": "user", "content": text}]


@pytest.mark.parametrize("keywords", [{"count": 0}, {"count": 10**9}, {"count": 5, "depths": [0]}])
def test_impossible_problems_are_refused(keywords):
    with pytest.raises(noughts.InputError):
        noughts.problems("5,5,4", **keywords)


def test_a_spec_can_be_labelled():
    quick = {"suite": "sample:5", "latency_sample": 0}
    assert list(noughts.run("rules", label="Mine", **quick).index) == ["Mine"]
    assert list(noughts.run({"A": "rules", "B": "rules"}, **quick)["spec"]) == ["rules", "rules"]


def test_a_label_is_never_read_as_a_spec():
    labels = ["net,epoch=10", "net,epoch=20", "cmd:net.nal"]
    table = noughts.run(dict.fromkeys(labels, lowest), suite="sample:5", latency_sample=0)
    assert (list(table.index), list(table["positions"])) == (labels, [5, 5, 5])


def test_counters_that_differ_by_a_space_both_survive(tmp_path):
    def counting(board):
        return Decision(board.legal_moves, {"nodes": 1, "nodes ": 2})

    noughts.run(counting, suite="sample:1", latency_sample=0, out=tmp_path)
    [row] = noughts.export(tmp_path).to_dict("records")
    assert (row["cost_nodes"], row["cost_nodes "]) == (1, 2)


def test_a_dry_run_does_not_migrate_an_older_store(tmp_path):
    old = Path(shutil.copy(Path(__file__).parent / "stores/version-2/run.sqlite", tmp_path))
    header, before = read_run(tmp_path).header, old.read_bytes()
    same = {"suite": header.suite, "seed": header.seed, "latency_sample": header.latency_sample}
    table = noughts.run(lowest, seeds=2, out=tmp_path, dry_run=True, **same)
    assert table.loc["lowest", "decisions"] == 2 * header.positions
    assert (list(tmp_path.iterdir()), old.read_bytes()) == ([old], before)


class TestPlugin:
    def output(self):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        return subprocess.run(command, capture_output=True, text=True).stdout

    @pytest.mark.slow
    def test_three_lines_test_an_engine(self, write):
        write(
            "test_bot.py",
            """
            def centre(board): return 4
            def test_legal(noughts): noughts.assert_legal("rules")
            def test_accurate(noughts): noughts.assert_accuracy("rules", 0.95)
            def test_illegal(noughts): noughts.assert_legal(centre)
            def test_inaccurate(noughts): noughts.assert_accuracy("rules", 0.96)
            """,
        )
        out = self.output()
        assert "2 failed, 2 passed" in out
        assert 'centre fails on "....x...."' in out
        assert "accuracy 95.2" in out

    def test_an_unrelated_project_is_left_alone(self, write):
        write("harness.py", "OURS = True")
        write(
            "test_other.py",
            """
            import sys, harness, pytest
            @pytest.mark.slow
            def test_it():
                assert harness.OURS and "pytest_noughts" in sys.modules
                assert not {"engines", "scenarios", "numpy", "nengo"} & sys.modules.keys()
            """,
        )
        assert "1 passed" in self.output()
