import csv
import json
import os
import subprocess
import sys
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from engines.base import EngineError
from engines.prolog.engine import Prolog, PrologFile, PrologSafe
from scenarios import oracle
from scenarios.board import STANDARD, Board, Game, InputError
from scenarios.suites import Suite

EXAMPLE = Path(__file__).parents[3] / "examples/bot.pl"
FIRST_EMPTY = "best_move(Board, _, Cell) :- once(nth0(Cell, Board, empty)).\n"
MIDGAME = Board("o...x.x..")

built_in = pytest.mark.parametrize("kind", [Prolog, PrologSafe])


@contextmanager
def ready(engine, game=STANDARD, seed=0):
    with closing(engine):
        engine.check(game)
        engine.setup(game, seed)
        yield engine


@pytest.fixture
def program(tmp_path):
    def write(text, name="bot.pl", encoding="utf-8", **options):
        (tmp_path / name).write_text(text, encoding)
        return PrologFile(tmp_path / name, **options)

    return write


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stdout


def test_prolog_takes_the_quickest_win_and_the_slowest_loss(shared):
    ranks = defaultdict(dict)
    with (shared / "reference/move-values.csv").open() as file:
        for row in csv.DictReader(file):
            ranks[row["board"]][int(row["move"])] = int(row["value"]) * (10 - int(row["final_ply"]))
    assert len(ranks) == 4520
    with ready(Prolog()) as engine:
        for cells, rank in ranks.items():
            best = sorted(cell for cell in rank if rank[cell] == max(rank.values()))
            assert list(engine.decide(Board(cells)).candidates) == best, cells


def test_the_safe_search_keeps_every_move_that_cannot_lose_and_so_lets_wins_go():
    wins_at_risk = 0
    with ready(PrologSafe()) as engine:
        for board in Suite.named("all"):
            values = oracle.move_values(board)
            safe = tuple(cell for cell in values if values[cell] >= 0) or board.legal_moves
            assert engine.decide(board).candidates == safe, board
            wins_at_risk += safe != oracle.optimal_moves(board)
    assert wins_at_risk == 804


@built_in
def test_tabling_changes_the_cost_and_not_the_answer(kind):
    with ready(kind()) as plain, ready(kind(tabling=True)) as tabled:
        for board in Suite.named("sample:40"):
            assert tabled.decide(board).candidates == plain.decide(board).candidates
        slow, quick = (e.decide(Board.empty()).costs["inferences"] for e in (plain, tabled))
    assert quick < slow / 3


@pytest.mark.parametrize("game", [Game(3, 4, 3), Game(2, 3, 2), Game(1, 5, 3)], ids=str)
def test_other_games_are_played_from_their_lines(game):
    boards = [board for board in Suite.named("sample:25", game) if len(board.legal_moves) <= 8]
    with ready(Prolog(), game) as exact, ready(PrologSafe(tabling=True), game) as safe:
        for board in boards:
            values = oracle.move_values(board)
            assert {values[c] for c in exact.decide(board).candidates} == {oracle.value(board)}
            assert min(values[c] for c in safe.decide(board).candidates) >= min(
                oracle.value(board), 0
            )


@built_in
@pytest.mark.parametrize("tabling", [False, True])
def test_a_budget_equal_to_the_cost_is_enough_and_one_less_is_not(kind, tabling):
    with ready(kind(tabling=tabling)) as engine:
        full = engine.decide(MIDGAME)
    cost = full.costs["inferences"]
    with ready(kind(tabling=tabling, inferences=cost)) as engine:
        assert engine.decide(Board.empty()).candidates == ()
        assert engine.decide(MIDGAME) == full
    with ready(kind(tabling=tabling, inferences=cost - 1)) as engine:
        decision = engine.decide(MIDGAME)
        assert (decision.candidates, decision.costs) == ((), {"inferences": cost - 1})
        assert "ran out" in engine.explain(MIDGAME).evidence


def test_a_budget_must_be_positive():
    with pytest.raises(ValueError, match="inferences must be"):
        Prolog(inferences=0)


LAZY_LOADER = """
best_move(Board, Player, Cell) :-
    nth0(Cell, Board, empty),
    (   Player == o
    ->  sumlist([1], _), forall((line(L), nb_setarg(1, f(_), L)), true), list_to_assoc([], _)
    ;   aggregate_all(count, member(x, Board), _), foldl([X, Y, Z]>>(Z is X + Y), [1], 0, _)
    ).
"""


@pytest.mark.parametrize(
    "engine",
    ["Prolog()", "PrologSafe()", "Prolog(tabling=True)", "PrologSafe(tabling=True)", "Own"],
)
def test_costs_repeat_exactly_from_the_first_call_of_a_fresh_process(engine, program):
    own = f"PrologFile({str(program(LAZY_LOADER).path)!r}, inferences=5000)"
    code = f"""
from engines.prolog.engine import Prolog, PrologFile, PrologSafe
from scenarios.board import STANDARD, Board
engine = {own if engine == "Own" else engine}
engine.setup(STANDARD, 0)
boards = [Board(cells) for cells in ("oxoxxoxo.", "xo.xo....", "o...x.x..", "x...o....")]
print([engine.decide(board).costs["inferences"] for board in boards + boards[::-1]])
"""
    costs = json.loads(run_python(code))
    assert costs == costs[::-1]
    assert len(set(costs)) > 1


def test_a_stale_home_setting_is_ignored():
    code = "from engines.prolog.program import version; print(version())"
    assert run_python(code, SWI_HOME_DIR="/nowhere") == run_python(code)


def test_explain_gives_scores_and_the_principal_line():
    with ready(Prolog()) as engine:
        explanation = engine.explain(Board("xo..x...o"))
    assert explanation.decision.candidates == (3, 6)
    assert explanation.scores == {2: 0, 3: 3, 5: 0, 6: 3, 7: 0}
    assert explanation.evidence.count("takes") == 3
    assert explanation.evidence.endswith("x wins.")


def test_the_safe_search_scores_only_whether_a_move_can_lose():
    with ready(PrologSafe()) as engine:
        assert engine.explain(MIDGAME).scores == {1: -1, 2: 0, 3: -1, 5: -1, 7: -1, 8: -1}


def test_the_example_wins_else_blocks_else_plays_anywhere():
    with ready(PrologFile(EXAMPLE)) as engine:
        assert engine.decide(Board("xx.oo....")).candidates == (2,)
        assert engine.decide(MIDGAME).candidates == (2,)
        assert engine.decide(Board("x........")).candidates == tuple(range(1, 9))
        assert "o takes 2" in engine.explain(MIDGAME).evidence


@pytest.mark.parametrize("name", ["it's a bot.pl", "Übung \\ %p ~ $HOME.pl", "a'), halt('.pl"])
def test_any_file_name_loads(program, name):
    with ready(program(FIRST_EMPTY, name)) as engine:
        assert engine.decide(MIDGAME).candidates == (1,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_program_saved_on_windows_loads(program, encoding):
    text = f"% Übung\n{FIRST_EMPTY}".replace("\n", "\r\n")
    with ready(program(text, encoding=encoding)) as engine:
        assert engine.decide(MIDGAME).candidates == (1,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FIRST_EMPTY + "\noops(a b).\n", r"bot\.pl, line 3: Syntax error"),
        (FIRST_EMPTY + ":- use_module(library(nonesuch)).\n", r"bot\.pl, line 2: .*nonesuch"),
        (FIRST_EMPTY + ":- halt.\n", r"bot\.pl, line 2: .*calls halt"),
        (FIRST_EMPTY + ":- initialization(halt(0)).\n", r"bot\.pl, line 2: .*calls halt"),
        ("best_move(_, 4).\n", "does not define best_move/3"),
        ("", "does not define best_move/3"),
    ],
)
def test_a_program_that_cannot_load_says_where_and_why(program, text, message):
    with pytest.raises(InputError, match=message):
        program(text).setup(STANDARD, 0)


def test_a_missing_file_is_refused_before_setup(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.pl"):
        PrologFile(tmp_path / "gone.pl").check(STANDARD)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("nonesuch(Cell)", "Unknown procedure: nonesuch/1"),
        ("Cell is 1 / 0", "zero_divisor"),
        ("Cell = 1, halt", "calls halt"),
        ("Cell = 1, throw(oops)", "oops"),
        ("Cell = centre", "gave centre .* not a cell number"),
        ("Cell = Cell", "not a cell number"),
    ],
)
def test_a_program_that_goes_wrong_is_an_error_and_not_a_crash(program, body, message):
    with ready(program(f"best_move(_, _, Cell) :- {body}.")) as engine:
        for _ in range(2):
            with pytest.raises(EngineError, match=message):
                engine.decide(MIDGAME)


@pytest.mark.parametrize(("body", "cells"), [("fail", ()), ("member(C, [99, 0, 0])", (0, 99))])
def test_missing_and_illegal_moves_are_passed_on(program, body, cells):
    with ready(program(f"best_move(_, _, C) :- {body}.")) as engine:
        assert engine.decide(MIDGAME).candidates == cells


def test_catching_the_end_of_the_budget_earns_no_move(program):
    text = "loop :- loop.\nbest_move(_, _, 1) :- catch(loop, _, true)."
    with ready(program(text, inferences=1000)) as engine:
        assert engine.decide(MIDGAME).candidates == ()


def test_what_a_program_asserts_does_not_reach_the_next_board(program):
    text = ":- dynamic seen/0.\nbest_move(_, _, C) :- ( seen -> C = 2 ; assertz(seen), C = 1 )."
    with ready(program(text)) as engine:
        assert [engine.decide(MIDGAME).candidates for _ in range(2)] == [(1,), (1,)]


def test_random_numbers_follow_the_seed_and_the_board(program):
    engine = program("best_move(_, _, Cell) :- random_between(0, 1000000, Cell).")
    draws = []
    for seed in (1, 1, 2):
        with ready(engine, seed=seed):
            draws += [engine.decide(MIDGAME).candidates, engine.decide(MIDGAME).candidates]
    assert len(set(draws[:4])) == 1
    assert draws[4] != draws[0]


def test_programs_do_not_see_each_other_and_may_define_their_own_lines(program):
    own = program("line(7).\nbest_move(_, _, Cell) :- line(Cell).", "own.pl")
    module = program(":- module(bot, []).\nbest_move(_, _, Cell) :- line([Cell, 7, 8]).")
    with ready(own), ready(module), ready(PrologFile(module.path)) as twin:
        answers = [engine.decide(MIDGAME).candidates for engine in (own, module, twin)]
    assert answers == [(7,), (6,), (6,)]


@pytest.mark.parametrize("directive", ["consult", "ensure_loaded", "include"])
def test_a_program_loads_its_sibling_files_each_time_it_is_set_up(program, directive):
    program("favourite(8).\n", "helpers.pl")
    engine = program(f":- {directive}(helpers).\nbest_move(_, _, Cell) :- favourite(Cell).")
    for _ in range(2):
        with ready(engine):
            assert engine.decide(MIDGAME).candidates == (8,)
