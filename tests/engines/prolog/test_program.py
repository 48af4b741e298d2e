"""Users' own programs, as people really write and save them."""

from pathlib import Path

import pytest

from engines.base import EngineError
from engines.prolog.engine import PrologFile
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

EXAMPLES = Path(__file__).parents[3] / "examples"
FIRST_EMPTY = "best_move(Board, _, Cell) :- once(nth0(Cell, Board, empty)).\n"
MIDGAME = Board("o...x.x..")

# A search whose helper happens to be called best_move/3.
SEARCH = """
pick(Board, Cell) :- findall(C, nth0(C, Board, empty), Cs), best_move(lowest, Cs, Cell).
best_move(lowest, [C|_], C).
"""


def own_sources(engine, folder):
    return sorted(path.name for path in engine.sources() if path.is_relative_to(folder))


def test_the_example_wins_else_blocks_else_plays_anywhere(ready):
    with ready(PrologFile(EXAMPLES / "bot.pl")) as engine:
        assert engine.decide(Board("xx.oo....")).candidates == (2,)
        assert engine.decide(MIDGAME).candidates == (2,)
        assert engine.decide(Board("x........")).candidates == tuple(range(1, 9))
        assert "o takes 2" in engine.explain(MIDGAME).evidence


def test_a_program_is_told_the_game(prolog_file, ready):
    engine = prolog_file("""
        best_move(_, _, Told) :-
            game(Rows, Columns, K), line_value(Value), aggregate_all(count, line(_), Lines),
            member(Told, [Rows, Columns, K, Value, Lines]).
    """)
    game = Game(2, 5, 3, lines=[[0, 1, 9]], misere=True)
    with ready(engine, game):
        assert engine.decide(Board.empty(game)).candidates == (-1, 1, 2, 3, 5)


@pytest.mark.parametrize("name", ["it's a bot.pl", "Übung \\ %p ~ $HOME.pl", "a'), halt('.pl"])
def test_any_file_name_loads(prolog_file, name, ready):
    with ready(prolog_file(FIRST_EMPTY, name)) as engine:
        assert engine.decide(MIDGAME).candidates == (1,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_program_saved_on_windows_loads(prolog_file, encoding, ready):
    text = f"% Übung\n{FIRST_EMPTY}".replace("\n", "\r\n")
    with ready(prolog_file(text, encoding=encoding)) as engine:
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
def test_a_program_that_cannot_load_says_where_and_why(prolog_file, text, message):
    with pytest.raises(InputError, match=message):
        prolog_file(text).setup(STANDARD, 0)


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
        ("read(Cell)", "reads input"),
        ("Cell = centre", "gave centre .* not a cell number"),
        ("Cell = Cell", "not a cell number"),
    ],
)
def test_a_program_that_goes_wrong_is_an_error_and_not_a_crash(prolog_file, body, message, ready):
    with ready(prolog_file(f"best_move(_, _, Cell) :- {body}.")) as engine:
        for _ in range(2):
            with pytest.raises(EngineError, match=message):
                engine.decide(MIDGAME)


@pytest.mark.parametrize(("body", "cells"), [("fail", ()), ("member(C, [99, 0, 0])", (0, 99))])
def test_missing_and_illegal_moves_are_passed_on(prolog_file, body, cells, ready):
    with ready(prolog_file(f"best_move(_, _, C) :- {body}.")) as engine:
        assert engine.decide(MIDGAME).candidates == cells


def test_catching_the_end_of_the_budget_earns_no_move(prolog_file, ready):
    text = "loop :- loop.\nbest_move(_, _, 1) :- catch(loop, _, true)."
    with ready(prolog_file(text, inferences=1000)) as engine:
        assert engine.decide(MIDGAME).candidates == ()


def test_what_a_program_asserts_does_not_reach_the_next_board(prolog_file, ready):
    text = ":- dynamic seen/0.\nbest_move(_, _, C) :- ( seen -> C = 2 ; assertz(seen), C = 1 )."
    with ready(prolog_file(text)) as engine:
        assert [engine.decide(MIDGAME).candidates for _ in range(2)] == [(1,), (1,)]


def test_random_numbers_follow_the_seed_and_the_board(prolog_file, ready):
    engine = prolog_file("best_move(_, _, Cell) :- random_between(0, 1000000, Cell).")
    draws = []
    for seed in (1, 1, 2):
        with ready(engine, seed=seed):
            draws += [engine.decide(MIDGAME).candidates, engine.decide(MIDGAME).candidates]
    assert len(set(draws[:4])) == 1
    assert draws[4] != draws[0]


def test_programs_do_not_see_each_other_and_may_define_their_own_lines(prolog_file, ready):
    own = prolog_file("line(7).\nbest_move(_, _, Cell) :- line(Cell).", "own.pl")
    module = prolog_file(":- module(bot, []).\nbest_move(_, _, Cell) :- line([Cell, 7, 8]).")
    with ready(own), ready(module), ready(PrologFile(module.path)) as twin:
        answers = [engine.decide(MIDGAME).candidates for engine in (own, module, twin)]
    assert answers == [(7,), (6,), (6,)]


@pytest.mark.parametrize("directive", ["consult", "ensure_loaded", "include"])
def test_a_program_loads_its_sibling_files_each_time_it_is_set_up(prolog_file, directive, ready):
    prolog_file("favourite(8).\n", "helpers.pl")
    engine = prolog_file(f":- {directive}(helpers).\nbest_move(_, _, Cell) :- favourite(Cell).")
    for _ in range(2):
        with ready(engine):
            assert engine.decide(MIDGAME).candidates == (8,)


def test_a_module_is_loaded_afresh_each_time_it_is_set_up(prolog_file, ready, tmp_path):
    engine = prolog_file(":- use_module(taste).\nbest_move(_, _, Cell) :- favourite(Cell).")
    for cell in (7, 8):
        prolog_file(f":- module(taste, [favourite/1]).\nfavourite({cell}).\n", "taste.pl")
        with ready(engine):
            assert engine.decide(MIDGAME).candidates == (cell,)
            assert own_sources(engine, tmp_path) == ["bot.pl", "taste.pl"]


def test_sources_are_the_files_that_were_really_read(prolog_file, ready, tmp_path):
    prolog_file(":- include(deep/included).\n", "consulted.pl")
    prolog_file(":- ensure_loaded(innermost).\n", "deep/included.pl")
    for name in ("deep/innermost.pl", "late.pl", "unused.pl", "book.txt", "seen.txt", "lazy.txt"):
        prolog_file("", name)
    engine = prolog_file(f"""
        :- use_module(library(assoc)), consult(consulted).
        :- initialization(consult('{tmp_path}/late.pl')).
        :- read_file_to_terms('{tmp_path}/book.txt', _, []).
        :- see('{tmp_path}/seen.txt'), seen.
        :- open('{tmp_path}/log', append, Out), close(Out).
        :- open('{tmp_path}/log', read, In), close(In).
        best_move(_, _, 1) :- open('{tmp_path}/lazy.txt', read, In), close(In).
    """)
    assert own_sources(engine, tmp_path) == ["bot.pl"]
    with ready(engine):
        names = "book.txt bot.pl consulted.pl included.pl innermost.pl late.pl lazy.txt seen.txt"
        assert own_sources(engine, tmp_path) == names.split()
        others = [path for path in engine.sources() if not path.is_relative_to(tmp_path)]
    assert [path.parts[-2:] for path in others] == [("engines", "prolog")]


@pytest.mark.parametrize("order", [1, -1], ids=["consulted first", "consulted last"])
def test_a_second_best_move_is_refused_with_the_remedy(prolog_file, order):
    prolog_file(SEARCH, "search.pl")
    lines = [":- consult(search).\n", "best_move(Board, _, Cell) :- pick(Board, Cell).\n"]
    with pytest.raises(InputError, match=r"line \d: best_move/3 is also defined.*entry=choose"):
        prolog_file("".join(lines[::order])).setup(STANDARD, 0)


@pytest.mark.parametrize("entry", ["choose", "choose/3"])
def test_an_option_names_the_entry_point(prolog_file, ready, entry):
    prolog_file(SEARCH, "search.pl")
    text = ":- consult(search).\nchoose(Board, _, Cell) :- pick(Board, Cell).\n"
    with ready(prolog_file(text, entry=entry)) as engine:
        assert engine.decide(MIDGAME).candidates == (1,)


@pytest.mark.parametrize("entry", ["", "Choose", "choose/2", "a, halt"])
def test_an_entry_point_must_be_a_name(prolog_file, entry):
    with pytest.raises(ValueError, match="entry must be"):
        prolog_file(FIRST_EMPTY, entry=entry)


def test_any_other_clash_is_a_warning(prolog_file, ready, caplog):
    prolog_file("show(_).\n", "search.pl")
    with ready(prolog_file(f":- consult(search).\nshow(nothing).\n{FIRST_EMPTY}")):
        assert "bot.pl, line 2: show/1 replaces the show/1 of another file" in caplog.text


def test_the_example_adapter_plays_through_a_program_with_its_own_best_move(ready):
    with ready(PrologFile(EXAMPLES / "adapter.pl", entry="choose")) as engine:
        assert engine.decide(Board("xx.oo....")).candidates == (2,)
        assert engine.decide(Board("xx.oo...x")).candidates == (5,)


@pytest.mark.parametrize(
    "asking",
    [
        "read(X), ( integer(X) -> true ; ask )",
        "repeat, get_char(y)",
        "repeat, get_single_char(0'y)",
        'repeat, read_line_to_string(user_input, "y")',
        "repeat, catch(read(X), _, fail), integer(X)",
    ],
)
def test_a_program_that_starts_a_game_as_it_loads_is_refused(prolog_file, ready, capfd, asking):
    text = f":- initialization(ask).\nask :- writeln('Which square?'), {asking}.\n{FIRST_EMPTY}"
    with pytest.raises(InputError, match=r"bot\.pl(, line 1)?: the program reads input"):
        prolog_file(text).setup(STANDARD, 0)
    assert capfd.readouterr() == ("", "")
    with ready(prolog_file(FIRST_EMPTY)) as engine:
        assert engine.decide(MIDGAME).candidates == (1,)


def test_a_module_cannot_halt_prolog_either(prolog_file):
    prolog_file(":- module(quitter, []).\n:- halt.\n", "quitter.pl")
    with pytest.raises(InputError, match=r"quitter\.pl, line 2: .*calls halt"):
        prolog_file(f":- use_module(quitter).\n{FIRST_EMPTY}").setup(STANDARD, 0)


def test_only_what_is_printed_while_loading_is_dropped(prolog_file, ready, capfd):
    text = ":- writeln(banner).\nbest_move(_, _, 1) :- writeln(thinking), flush_output."
    with ready(prolog_file(text)):
        assert capfd.readouterr() == ("thinking\n", "")


def test_only_the_first_few_warnings_are_logged(prolog_file, ready, caplog, capfd):
    with ready(prolog_file("careless(Singleton).\n" * 40 + FIRST_EMPTY)):
        [warning] = caplog.messages
    assert warning.count("Singleton variables") == 5
    assert warning.endswith("and 35 more.")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("directive", ["consult", "include"])
@pytest.mark.parametrize(
    ("outer", "inner"), [("utf-8", "utf-16"), ("utf-16", "utf-8"), ("utf-8-sig", "utf-8-sig")]
)
def test_each_file_is_utf8_or_as_its_mark_says(prolog_file, ready, caplog, directive, outer, inner):
    prolog_file("zug(grün, 8).\n", "words.pl", inner)
    text = f":- {directive}(words).\nbest_move(_, _, Cell) :- zug(grün, Cell).\n"
    with ready(prolog_file(text, encoding=outer)) as engine:
        assert engine.decide(MIDGAME).candidates == (8,)
    assert not caplog.records


@pytest.mark.parametrize("comment", ["% café\n", "% Größe: 3 × 3 °\n", "/* ÿ à*/", "% é\n" * 9])
def test_a_comment_in_latin_1_hides_no_code(prolog_file, ready, comment, caplog):
    with ready(prolog_file(comment + FIRST_EMPTY + comment, encoding="latin-1")) as engine:
        assert engine.decide(MIDGAME).candidates == (1,)
    assert caplog.text.count("bot.pl is not UTF-8") == 1


def test_latin_1_in_code_is_refused_with_a_remedy_that_works(prolog_file, ready):
    text = "best_move(_, _, Cell) :- atom_codes(grün, [_, _, Cell, _]).\n"
    with pytest.raises(InputError, match=r"bot\.pl is not UTF-8.*:- encoding\(iso_latin_1\)\."):
        prolog_file(text, encoding="latin-1").setup(STANDARD, 0)
    with ready(prolog_file(f":- encoding(iso_latin_1).\n{text}", encoding="latin-1")) as engine:
        assert engine.decide(MIDGAME).candidates == (ord("ü"),)
