"""The user's settings must not reach the Prolog that is embedded."""

import os

import pytest

PLAY = """
import os
from engines.prolog.engine import Prolog, PrologFile
from scenarios.board import Board
from scenarios.game import STANDARD
before = dict(os.environ)
engine = {engine}
engine.setup(STANDARD, 0)
assert os.environ == before
print(engine.decide(Board("o...x.x..")))
"""


@pytest.mark.slow
def test_no_init_file_pack_personal_library_or_stale_home_leaks_in(
    prolog_file, run_python, swipl, tmp_path
):
    loud = ":- format(user_error, 'leaked~n', []).\n"
    prolog_file(loud + ":- set_prolog_flag(optimise, true).\n", ".config/swi-prolog/init.pl")
    prolog_file(":- module(aggregate, []).\n" + loud, ".config/swi-prolog/lib/aggregate.pl")
    prolog_file("name(extra).\n", ".local/share/swi-prolog/pack/extra/pack.pl")
    prolog_file(":- module(extra, []).\n", ".local/share/swi-prolog/pack/extra/prolog/extra.pl")
    code = PLAY.format(engine="Prolog()") + (
        "from engines.prolog.runtime import query\n"
        "print(query('findall(1, exists_source(library(extra)), Packs)'))"
    )
    settings = {
        "HOME": str(tmp_path),
        "PATH": f"{swipl.parent}{os.pathsep}{os.environ['PATH']}",  # the cache moves with HOME
        "XDG_CONFIG_HOME": str(tmp_path / ".config"),
        "XDG_DATA_HOME": str(tmp_path / ".local/share"),
        "SWI_HOME_DIR": "/nowhere",
    }
    assert run_python(code, **settings) == run_python(code)


@pytest.mark.slow
def test_a_path_that_is_not_ascii_loads_in_the_c_locale(prolog_file, run_python):
    prolog_file("zug(grün, 8).\n", "Übung/三目.pl")
    text = ":- consult('三目.pl').\nbest_move(_, _, Cell) :- zug(grün, Cell).\n"
    path = str(prolog_file(text, "Übung/bøt.pl").path)
    printed = run_python(PLAY.format(engine=f"PrologFile({path!a})"), LC_ALL="C")
    assert printed.startswith("Decision(candidates=(8,)")
    assert printed.count("\n") == 1
