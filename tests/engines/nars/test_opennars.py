import os
import subprocess
import sys

import pytest

from engines.base import Unavailable
from engines.nars.opennars import OpenNarsFile, OpenNarsV1, OpenNarsV2, jars
from scenarios.board import STANDARD, Board, Game, InputError

WIN_AT_2 = Board("xx.oo....")


@pytest.fixture(scope="module")
def ready():
    """Sets an engine up on the user's build of OpenNARS, or else on Maven Central's."""
    pytest.importorskip("jpype", reason="needs the extra .[opennars]")
    if not os.environ.get(jars.SETTING):  # a build that is named must work, and is never skipped
        try:
            jars.fetch()
            OpenNarsV2().check(STANDARD)
        except Unavailable as error:
            pytest.skip(str(error).splitlines()[0])

    def set_up(engine, game=STANDARD, seed=0):
        engine.setup(game, seed)
        return engine

    return set_up


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with JPype and Java but no jar. What is written to the folder is on PATH."""
    monkeypatch.delenv(jars.SETTING, raising=False)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr("engines.nars.opennars.engine.find_spec", lambda name: True)
    return tmp_path


def fake_maven(folder, script):
    (folder / "mvn").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
    (folder / "mvn").chmod(0o755)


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


def test_another_game_is_played_from_its_lines(ready):
    game = Game(1, 5, 3)
    assert ready(OpenNarsV2(), game).decide(Board("xx.oo", game)).costs["answered"] == 1


def test_answers_repeat_in_another_order_and_another_process(ready):
    boards = ["xx.oo....", "o...x.x..", "x.o.x.o..", "oxo.x.x..", ".x.ox.o.."]
    engine = ready(OpenNarsV2(steps=1000))
    here = [engine.explain(Board(cells)).evidence for cells in boards]
    code = f"""
from engines.nars.opennars import OpenNarsV2
from scenarios.board import STANDARD, Board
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


def test_a_classpath_without_opennars_is_refused(ready, tmp_path):
    with pytest.raises(Unavailable, match="does not hold OpenNARS"):
        ready(OpenNarsV2(classpath=str(tmp_path)))


def test_check_says_what_is_missing(bare, monkeypatch):
    with pytest.raises(Unavailable, match=r"python -m engines\.nars\.opennars.*classpath"):
        OpenNarsV1().check(STANDARD)
    with pytest.raises(Unavailable, match=r"gone\.jar, which does not exist"):
        OpenNarsV1(classpath="gone.jar").check(STANDARD)
    monkeypatch.delenv("JAVA_HOME")
    with pytest.raises(Unavailable, match="Java is missing"):
        OpenNarsV1().check(STANDARD)
    monkeypatch.setattr("engines.nars.opennars.engine.find_spec", lambda name: None)
    with pytest.raises(Unavailable, match=r"\.\[opennars\]"):
        OpenNarsV1().check(STANDARD)


def test_the_option_outranks_the_setting_and_the_jars_are_sources(bare, monkeypatch):
    for name in ("a.jar", "b.jar"):
        (bare / name).touch()
    monkeypatch.setenv(jars.SETTING, str(bare / "*"))
    assert jars.locate(None) == (bare / "a.jar", bare / "b.jar")
    sources = set(OpenNarsV2(classpath=str(bare / "b.jar")).sources())
    assert sources & set(jars.locate(None)) == {bare / "b.jar"}


def test_fetched_jars_are_found_and_a_failed_fetch_leaves_none(bare):
    with pytest.raises(Unavailable, match="needs Maven"):
        jars.fetch()
    fake_maven(bare, "mkdir jars; touch jars/guava.jar; echo '[ERROR] no such artifact'; exit 1")
    with pytest.raises(Unavailable, match=r"(?s)classpath.*no such artifact"):
        jars.fetch()
    with pytest.raises(Unavailable, match="jar is missing"):
        jars.locate(None)
    fake_maven(bare, "mkdir jars; touch jars/opennars.jar")
    assert (jars.fetch() / "opennars.jar",) == jars.locate(None)


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="steps must be"):
        OpenNarsV2(steps=-1)
    with pytest.raises(ValueError, match="rules must be"):
        OpenNarsV2(rules="best")
