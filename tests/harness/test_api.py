"""The Python API, `noughts check`, and the pytest plugin."""

import subprocess
import sys
import threading

import pytest

import harness
from engines import Engine


def lowest(board):
    return board.legal_moves[0]


def test_specs_functions_classes_and_instances_run_together():
    class Picker(Engine):
        def __init__(self, index=-1):
            self.index = index

        def decide(self, board):
            return board.legal_moves[self.index]

    engines = {"rules": "rules", "lowest": lowest, "class": Picker, "instance": Picker(0)}
    accuracy = harness.run(engines, latency_sample=0)["accuracy"]
    assert list(accuracy.index) == list(engines)
    assert round(accuracy["rules"], 4) == 0.9527
    assert accuracy["lowest"] == accuracy["instance"]


def test_a_kept_run_can_be_read_again(tmp_path):
    table = harness.run(lowest, suite="sample:10", out=tmp_path)
    assert harness.report(tmp_path).equals(table)
    assert list(harness.report(tmp_path, "failures")["decisions"]) == [10]
    decisions = harness.export(tmp_path)
    assert list(decisions["candidates"]) == [[board.index(".")] for board in decisions["board"]]


def test_a_script_needs_no_main_guard_and_resumes(write):
    write("pick.py", "INDEX = 0")
    write(
        "study.py",
        """
        import engines, harness, pick

        class Bot(engines.Engine):
            def decide(self, board):
                return board.legal_moves[pick.INDEX]

        print(harness.run(Bot, suite="sample:10", out="out").loc["Bot", "positions"])
        """,
    )
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "study.py"], text=True) == "10\n"


def test_a_function_defined_in_a_notebook(write):
    cell = (
        "import harness\n"
        "def choose(board): return board.legal_moves\n"
        "print('accuracy', harness.run(choose, latency_sample=0).loc['choose', 'accuracy'])"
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
        with pytest.raises(harness.InputError, match=cause):
            harness.run(engines)


class TestCheck:
    def test_a_sound_engine_passes(self, cli):
        ran = cli("check", "rules")
        assert (ran.status, ran.out.count("passed")) == (0, 2)

    def test_the_smallest_failing_board_is_printed(self, cli, write):
        write("bot.py", "def choose(board): return 4")
        ran = cli("check", "bot.py:choose")
        assert ran.status == 1
        assert "....x...." in ran.out
        assert "cell 4 is taken" in ran.out

    @pytest.mark.parametrize(
        "body",
        [
            "return random.choice(board.legal_moves)",
            "return seen.setdefault(board, random.choice(board.legal_moves))",
        ],
    )
    def test_an_answer_that_varies_fails(self, cli, write, body):
        write("bot.py", f"import random\nseen = {{}}\ndef choose(board): {body}")
        ran = cli("check", "bot.py:choose")
        assert ran.status == 1
        assert "repeatable: FAILED" in ran.out


class TestPlugin:
    def pytest(self):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        return subprocess.run(command, capture_output=True, text=True).stdout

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
        out = self.pytest()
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
        assert "1 passed" in self.pytest()
