"""Programs written against releases f432377 and 5e67b68 still run, and their results still open.

`released-surface.json` was read off those releases, and holds what either had. Nothing is ever
taken out of it.
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name

import pytest

from engines.registry import load
from engines.spec import Spec
from scenarios.game import Game
from scenarios.suites import Suite

RELEASED = json.loads(Path(__file__).with_name("released-surface.json").read_text())
# A run that 5e67b68 stored, exported and reported.
RELEASED_RUN = Path(__file__).parent / "harness/stores/version-2-5e67b68"
SAVED_FORMS = ["run.sqlite", "export.csv", "export.jsonl", "export.parquet"]


def leaves(value, path=""):
    """The values in some JSON, each under a path such as `engines.0.accuracy.before`."""
    if not isinstance(value, dict | list):
        return {path.removeprefix("."): value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, f"{path}.{key}").items()}


@pytest.fixture(params=SAVED_FORMS)
def released_run(request, write):
    """The store or one of its exports, as a command takes it."""
    Path("old").mkdir()
    saved = Path(shutil.copy(RELEASED_RUN / request.param, "old"))
    return saved.parent if saved.suffix == ".sqlite" else saved


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_stable_name_keeps_its_members_and_can_be_called_as_before(name):
    released, current = RELEASED["names"][name], resolve_name(name)
    members = {*dir(current), *getattr(current, "__dataclass_fields__", ())}
    assert set(released.get("members", "").split()) <= members
    if "base" in released:
        assert issubclass(current, resolve_name(released["base"]))
    if isinstance(current, type) and issubclass(current, Exception) and not released["parameters"]:
        return  # it has no signature of its own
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
    options = ("--latency-sample", 3, "--jobs", 1)
    cli("run", "-e", "random", "-e", "rules", "--seeds", 2, *options, "--no-html", "--out", "out")
    record = cli("report", "out", "--format", "json").by_engine["rules"]
    assert [key for key in RELEASED["report_keys"].split() if record.get(key) is None] == []
    for command, key in [
        (("export", "out"), "export_columns"),
        (("export", "out", "--mistakes"), "mistakes_columns"),
        (["positions"], "positions_columns"),
    ]:
        released = RELEASED[key].split()
        columns = cli(*command).out.splitlines()[0].split(",")
        assert columns[: len(released)] == released


def test_reports_keep_the_costs_of_each_kind_of_engine(cli, write):
    engines = [word for name in RELEASED["cost_keys"] for word in ("-e", name)]
    quick = ("--suite", "sample:4", "--latency-sample", 0, "--no-html", "--jobs", 1)
    cli("run", *engines, *quick, "--out", "out")
    records = cli("report", "out", "--format", "json").by_engine
    for name, keys in RELEASED["cost_keys"].items():
        assert [key for key in keys.split() if records[name].get(key) is None] == []


def test_the_gate_keeps_its_keys(cli, write):
    old = shutil.copytree(RELEASED_RUN, "old")
    ran = cli("compare", old, old, "--pair", "Weighted", "bot.py:faulty", "--format", "json")
    for key in RELEASED["gate_keys"].split():
        value = json.loads(ran.out)
        for step in key.split("."):
            value = value[0] if isinstance(value, list) else value
            assert step in value, key
            value = value[step]


@pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game, names in RELEASED["suites"].items() for name in names]
)
def test_a_suite_keeps_its_positions_and_their_order(game, name):
    """Under seeds 0 and 1. A suite that no seed changes has one digest."""
    suites = [Suite.named(name, Game.parse(game), seed) for seed in (0, 1)]
    digests = [sha256(" ".join(map(str, suite)).encode()).hexdigest()[:16] for suite in suites]
    assert list(dict.fromkeys(digests)) == RELEASED["suites"][game][name].split()


def test_a_released_run_opens_whole(cli, released_run):
    expected = (RELEASED_RUN / "export.jsonl").read_text("utf-8").splitlines()
    found = cli("export", released_run, "--format", "jsonl").out.splitlines()
    for old, new in zip(map(json.loads, expected), map(json.loads, found), strict=True):
        del old["run"]  # its format may grow, and the next test reads what it holds
        assert {column: new[column] for column in old} == old


def test_a_released_run_reports_the_releases_figures(cli, released_run):
    found = cli("report", released_run, "--format", "json").by_engine
    for record in json.loads((RELEASED_RUN / "report.json").read_text("utf-8")):
        # 5e67b68 tested pairs on drawn moves, and left a varying engine's own doubt out.
        wrong = r"p_value|(_low|_high)$" if record["engine"] == "bot.py:model" else "p_value"
        expected = {
            key: value
            for key, value in leaves(record).items()
            if value is not None and not re.search(wrong, key)
        }
        now = leaves(found[record["engine"]])
        assert {key: now.get(key) for key in expected} == pytest.approx(expected)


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
