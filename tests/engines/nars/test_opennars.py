"""The engines on OpenNARS. Those that need a build run when the environment names one."""

import os
import subprocess
import sys

import pytest

from engines.base import Unavailable
from engines.nars.opennars.engine import OpenNarsFile, OpenNarsV1, OpenNarsV2
from engines.nars.opennars.installation import SETTING, find_jars, find_java
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

WIN_AT_2 = Board("xx.oo....")


@pytest.fixture(scope="module")
def ready():
    """Sets an engine up. A build that is named must work, and is never skipped."""
    if not os.environ.get(SETTING):
        pytest.skip(f"needs a build of OpenNARS in {SETTING}")
    pytest.importorskip("jpype", reason="needs the extra .[opennars]")

    def set_up(engine, game=STANDARD, seed=0):
        engine.setup(game, seed)
        return engine

    return set_up


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with no Java and no OpenNARS. What is written to the folder is on PATH."""
    monkeypatch.delenv(SETTING, raising=False)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def mock_java(folder, home, version):
    """A `java` in the folder that reports this home, as a version manager's script would."""
    (home / "lib/server").mkdir(parents=True)
    (home / "lib/server/libjvm.so").touch()
    folder.mkdir(exist_ok=True)
    report = f"    java.home = {home}\n    java.specification.version = {version}"
    (folder / "java").write_text(f"#!/bin/sh\necho '{report}' >&2\n")
    (folder / "java").chmod(0o755)


def check_set_up(**settings):
    command = [sys.executable, "-m", "engines.nars.opennars"]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)


def test_v2_finds_a_win_and_shows_what_it_rests_on(ready):
    engine = ready(OpenNarsV2(rules="printed"))
    explanation = engine.explain(WIN_AT_2)
    assert explanation.decision.candidates == (2,)
    assert explanation.decision.costs["cycles"] == 2000
    # Deduction from three beliefs of confidence 0.9, which weak side evidence may add to.
    assert explanation.scores[2] == pytest.approx(0.5 + 0.9**3 / 2, abs=0.005)
    assert "<{x1y2} --> [black]>." in explanation.evidence
    assert engine.versions()["OpenNARS"].startswith("3.0.")


@pytest.mark.parametrize("kind", [OpenNarsV1, OpenNarsV2])
def test_with_no_cycles_nothing_is_answered_and_every_move_ties(ready, kind):
    decision = ready(kind(steps=0)).decide(WIN_AT_2)
    assert decision.candidates == WIN_AT_2.legal_moves
    assert decision.costs == {"cycles": 0, "answered": 0, "no_answer": 1}
    assert [counter.name for counter in kind().traits.counters] == list(decision.costs)


def test_another_game_is_played_from_its_lines(ready):
    game = Game(1, 5, 3)
    assert ready(OpenNarsV2(), game).decide(Board("xx.oo", game)).costs["answered"] == 1


def test_answers_repeat_in_another_order_and_another_process(ready):
    boards = ["xx.oo....", "o...x.x..", "x.o.x.o..", "oxo.x.x..", ".x.ox.o.."]
    engine = ready(OpenNarsV2(steps=1000))
    here = [engine.explain(Board(cells)).evidence for cells in boards]
    code = f"""
from engines.nars.opennars.engine import OpenNarsV2
from scenarios.board import Board
from scenarios.game import STANDARD
engine = OpenNarsV2(steps=1000)
engine.setup(STANDARD, 0)
print([engine.explain(Board(cells)).evidence for cells in {boards[::-1]}][::-1])
"""
    there = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert there.stdout == f"{here}\n"
    assert any("rests on" in evidence for evidence in here)


def test_the_users_rules_are_played_and_nothing_is_remembered(ready, tmp_path):
    path = tmp_path / "rules.nal"
    path.write_text("<(&&,<{x0y2} --> [black]>,<{x2y0} --> [black]>) ==> <{player1} --> win>>.\n")
    engine = ready(OpenNarsFile(path, steps=500))
    assert engine.decide(Board("xo.......")).candidates == (8,)
    assert 8 in engine.decide(Board("ox.......")).candidates
    assert (
        engine.explain(Board("ox.......")).scores[8] < engine.explain(Board("xo.......")).scores[8]
    )


def test_a_rule_file_cannot_give_opennars_commands(ready, tmp_path):
    path = tmp_path / "rules.nal"
    path.write_text(f"<{{x0y0}} --> [black]>.\n*save={tmp_path / 'saved'}\n")
    with pytest.raises(InputError):
        ready(OpenNarsFile(path))
    assert not (tmp_path / "saved").exists()


def test_a_classpath_is_refused_for_what_it_lacks(ready, tmp_path):
    with pytest.raises(
        Unavailable, match=r"does not hold OpenNARS, .*Guava, Commons Lang 3\. Build"
    ):
        ready(OpenNarsV2(classpath=str(tmp_path)))


def test_the_set_up_check_passes_on_a_build_and_runs_the_java_on_path(ready, tmp_path):
    java = find_java()
    (tmp_path / "java").write_text(f'#!/bin/sh\n: > "$0.ran"\nexec "{java.home}/bin/java" "$@"\n')
    (tmp_path / "java").chmod(0o755)
    done = check_set_up(PATH=str(tmp_path), JAVA_HOME="")
    assert done.returncode == 0
    assert "OpenNARS: 3.0." in done.stdout
    assert (tmp_path / "java.ran").exists()


def test_the_set_up_check_says_what_is_missing(bare):
    done = check_set_up()
    assert done.returncode == 1
    assert done.stderr.startswith("OpenNARS is missing. Build it from source")


def test_check_says_what_is_missing(bare, monkeypatch):
    for classpath, fault in [
        (None, "OpenNARS is missing"),
        ("gone.jar", r"gone\.jar, which does not exist"),
        (str(bare / "*"), "no jar there"),
    ]:
        with pytest.raises(Unavailable, match=f"{fault}. Build it from source"):
            OpenNarsV1(classpath=classpath).check(STANDARD)
    engine = OpenNarsV1(classpath=str(bare))
    with pytest.raises(Unavailable, match="Java is missing"):
        engine.check(STANDARD)
    mock_java(bare, bare / "jdk", "21")
    monkeypatch.setattr("engines.nars.opennars.installation.find_spec", lambda name: None)
    with pytest.raises(Unavailable, match=r"\.\[opennars\]"):
        engine.check(STANDARD)


def test_java_comes_from_java_home_and_else_from_path(bare, monkeypatch, caplog):
    mock_java(bare, bare / "on-path", "25")
    mock_java(bare / "named/bin", bare / "named", "17")
    assert find_java().library == bare / "on-path/lib/server/libjvm.so"
    monkeypatch.setenv("JAVA_HOME", str(bare / "named"))
    assert find_java().version == 17
    monkeypatch.setenv("JAVA_HOME", str(bare / "removed"))
    assert find_java().version == 25
    assert "removed, which has no bin/java" in caplog.text


@pytest.mark.parametrize(
    ("version", "fault"), [("1.8", "Java 8, which is too old"), ("", "not a working")]
)
def test_an_unusable_java_is_named(bare, version, fault):
    mock_java(bare, bare / "jdk", version)
    with pytest.raises(Unavailable, match=fault):
        find_java()


def test_the_option_outranks_the_setting_and_the_jars_are_sources(bare, monkeypatch):
    for name in ("a.jar", "b.jar"):
        (bare / name).touch()
    monkeypatch.setenv(SETTING, str(bare / "*"))
    assert find_jars(None) == (bare / "a.jar", bare / "b.jar")
    sources = set(OpenNarsV2(classpath=str(bare / "b.jar")).sources())
    assert sources & set(find_jars(None)) == {bare / "b.jar"}


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="steps must be"):
        OpenNarsV2(steps=-1)
