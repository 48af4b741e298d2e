"""Programs that follow a release's manual still run, and what a release stored still opens.

`released-surface.json` lists the names, flags, options and keys that the releases documented.
"""

import io
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from pkgutil import resolve_name

import pytest

from engines.registry import load
from engines.spec import Spec
from scenarios.text import read_bytes
from tests.manual import BLOCK, run_examples

TESTS = Path(__file__).parent
RELEASES = ["f432377", "5e67b68", "12bd71e"]
RELEASED = json.loads((TESTS / "released-surface.json").read_text())
# Runs that a release stored, exported in each format, and reported.
RUNS = sorted(report.parent for report in TESTS.glob("harness/stores/*/report.json"))
SAVED = [path for run in RUNS for path in (run / "run.sqlite", *sorted(run.glob("export.*")))]
# Figures that a release got wrong, by the pattern of their keys.
CORRECTED = r"p_value|reach|^pairs\..*_(low|high)$"
# An untimed run leaves these out of its export, which is then the same every time.
OF_TIMED_EXPORTS = r"boards_per_second|provenance\.(date|command)"


def git(*words):
    return subprocess.run(["git", "-C", TESTS.parent, *words], capture_output=True).stdout


def released_pages():
    """Each page with examples, in the latest release that has just those."""
    pages = {}
    for release in RELEASES:
        for path in git("ls-tree", "-r", "--name-only", release, "README.md", "docs").split():
            text = git("show", f"{release}:{path.decode()}").decode()
            if blocks := tuple(BLOCK.findall(text)):
                pages[blocks] = pytest.param(release, text, id=f"{release}:{path.decode()}")
    return list(pages.values())  # none, and so a skip, in a checkout without its history


def leaves(value, path=""):
    """The values in some JSON, each under a path such as `engines.0.accuracy.before`."""
    if not isinstance(value, dict | list):
        return {path.removeprefix("."): value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, f"{path}.{key}").items()}


@pytest.fixture(params=SAVED, ids=lambda path: f"{path.parent.name}/{path.name}")
def saved(request, write):
    """A copy of a store or of one of its exports, and the folder that it came from."""
    return shutil.copy(request.param, "."), request.param.parent


@pytest.mark.slow
@pytest.mark.parametrize(("release", "page"), released_pages())
def test_the_examples_of_a_released_manual_run(release, page, cli, write):
    with tarfile.open(fileobj=io.BytesIO(git("archive", release, "examples"))) as examples:
        examples.extractall(filter="data")
    run_examples(page, cli, write)


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_documented_name_is_still_there(name):
    assert callable(resolve_name(name))


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_keeps_its_flags(cli, command):
    offered = re.findall(r"(?<![\w-])--?[a-z][\w-]*", cli(command, "--help").out)
    assert set(RELEASED["flags"][command].split()) <= set(offered)


@pytest.mark.parametrize("name", RELEASED["options"])
def test_an_engine_keeps_its_options(name):
    assert set(RELEASED["options"][name].split()) <= set(load(Spec(name)).options)


@pytest.mark.slow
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
        columns = cli(*command).out.splitlines()[0].split(",")
        assert set(RELEASED[key].split()) <= set(columns)


@pytest.mark.slow
def test_reports_keep_the_costs_of_each_kind_of_engine(cli, write):
    engines = [word for name in RELEASED["cost_keys"] for word in ("-e", name)]
    quick = ("--suite", "sample:4", "--latency-sample", 0, "--no-html", "--jobs", 1)
    cli("run", *engines, *quick, "--out", "out")
    records = cli("report", "out", "--format", "json").by_engine
    for name, keys in RELEASED["cost_keys"].items():
        assert [key for key in keys.split() if records[name].get(key) is None] == []


def test_the_gate_keeps_its_keys(cli, write):
    old = shutil.copytree(RUNS[0], "old")
    ran = cli("compare", old, old, "--pair", "Weighted", "bot.py:faulty", "--format", "json")
    for key in RELEASED["gate_keys"].split():
        value = json.loads(ran.out)
        for step in key.split("."):
            value = value[0] if isinstance(value, list) else value
            assert step in value, key
            value = value[step]


def test_a_released_run_opens_whole(cli, saved):
    path, folder = saved
    expected = read_bytes(next(folder.glob("export.jsonl*")), limit=10**6).splitlines()
    found = cli("export", path, "--format", "jsonl").out.splitlines()
    for old, new in zip(map(json.loads, expected), map(json.loads, found), strict=True):
        del old["run"]  # its format may grow, and the next test reads what it holds
        if old["game"] == "cubes":
            del old["class"]  # the release knew 4 of its 64 symmetries
        assert {column: new[column] for column in old} == old


def test_a_released_run_reports_the_releases_figures(cli, saved):
    path, folder = saved
    found = cli("report", path, "--format", "json").by_engine
    for record in json.loads((folder / "report.json").read_text("utf-8")):
        expected, now = leaves(record), leaves(found[record["engine"]])
        wrong = CORRECTED
        if record["engine"] == "bot.py:model" or record["game"] == "cubes":
            # The release left out a varying engine's own doubt, or counted twins as distinct.
            wrong += "|_(low|high)$"
        if "export" in path and not record.get("latency_median_ms"):
            wrong += f"|{OF_TIMED_EXPORTS}"
        kept = {k: v for k, v in expected.items() if v is not None and not re.search(wrong, k)}
        assert {key: now.get(key) for key in kept} == pytest.approx(kept)
