"""A program written against release f432377 still runs.

`released-surface.json` was read off that release. Nothing is ever taken out of it.
"""

import inspect
import json
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

from engines.registry import load
from engines.spec import Spec

RELEASED = json.loads(Path(__file__).with_name("released-surface.json").read_text())


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_stable_name_keeps_its_members_and_can_be_called_as_before(name):
    released, current = RELEASED["names"][name], resolve_name(name)
    assert set(released.get("members", "").split()) <= set(dir(current))
    if isinstance(current, type) and issubclass(current, Exception):
        return
    parameters = released["parameters"].split()  # a * marks one that is given only by keyword
    positional = [parameter for parameter in parameters if not parameter.startswith("*")]
    signature = inspect.signature(current)
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(**{parameter.lstrip("*"): None for parameter in parameters})


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_keeps_its_flags(cli, command):
    offered = re.findall(r"(?<![\w-])--?[a-z][\w-]*", cli(command, "--help").out)
    assert set(RELEASED["flags"][command].split()) <= set(offered)


@pytest.mark.parametrize("name", RELEASED["options"])
def test_an_engine_keeps_its_options(name):
    assert set(RELEASED["options"][name].split()) <= set(load(Spec(name)).options)


def test_reports_keep_their_keys_and_exports_their_columns(cli, write):
    timing = ("--latency-sample", 3)
    cli("run", "-e", "random", "-e", "rules", "--seeds", 2, *timing, "--no-html", "--out", "out")
    record = cli("report", "out", "--format", "json").by_engine["rules"]
    assert [key for key in RELEASED["report_keys"].split() if record.get(key) is None] == []
    for command, key in [
        (("export", "out"), "export_columns"),
        (["positions"], "positions_columns"),
    ]:
        released = RELEASED[key].split()
        columns = cli(*command).out.splitlines()[0].split(",")
        assert columns[: len(released)] == released


def test_reports_keep_the_costs_of_each_kind_of_engine(cli, write):
    engines = [word for name in RELEASED["cost_keys"] for word in ("-e", name)]
    cli("run", *engines, "--suite", "sample:4", "--latency-sample", 0, "--no-html", "--out", "out")
    for name, record in cli("report", "out", "--format", "json").by_engine.items():
        assert [key for key in RELEASED["cost_keys"][name].split() if record.get(key) is None] == []


def test_a_users_program(write):
    write(
        "program.py",
        """
        import harness
        from engines import Board, Decision, Engine, Explanation, Game
        from harness import testing

        class Bot(Engine):
            def __init__(self, concurrency=2):
                self.concurrency, self.traits, self.counters = concurrency, "bold", {}

            def decide(self, board):
                return Decision(board.legal_moves, {"synaptic_ops": 1e6, "neuron_updates": 0})

            def explain(self, board):
                return Explanation(self.decide(board), {}, "any move", None)

        table = harness.run(
            {"mine": Bot, "rules": "rules"}, suite="canonical", game=Game(3, 3, 3), seed=1, seeds=1,
            sweep={"concurrency": [4]}, jobs=1, timeout=20, latency_sample=0, out="out",
        )
        assert list(table.index) == ["mine,concurrency=4", "rules"]
        assert round(table.iloc[0]["estimated_loihi_uj"], 6) == 23.6
        assert list(harness.report(folder="out", table="failures")["decisions"]) == [627, 627]
        first = harness.export(folder="out").iloc[0]
        assert first["candidates"] == list(Board(first["board"]).legal_moves)
        assert type(first["status"]) is str
        testing.assert_legal(Bot, game="3,3,3", seed=0, examples=5)
        """,
    )
    subprocess.run([sys.executable, "program.py"], check=True)
