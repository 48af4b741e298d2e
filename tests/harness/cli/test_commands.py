import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest


def test_help_imports_no_heavy_library():
    code = "import sys, harness.cli as c; c.make_parser(c.COMMANDS); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"numpy", "pandas", "scipy", "nengo", "numba", "pyswip", "matplotlib", "hypothesis"}
    assert "harness.cli.storing" in loaded
    assert not heavy.intersection(loaded)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-e nars-2", 'Did you mean "nars-v2"?'),
        ("-e nars-v2,step=5", 'Did you mean "steps"?'),
        ("-e nars-v2,steps=many", 'steps must be a whole number or auto, not "many"'),
        ("-e nars-v2,steps=-1", "steps"),
        ("-e nars-v2,steps", "KEY=VALUE"),
        ("-e nars-v2,steps=1,steps=2", "given twice"),
        ("-e nars-v2,rules=best", "completed or printed"),
        ("-e rules,depth=2", "It has none"),
        ("-e nowhere.py:choose", 'no engine file "nowhere.py"'),
        ("-e cmd:no-such-program", "not a program"),
        ("-e nengo-pe --game 4,4,4 --positions board.txt", "cannot play game 4,4,4"),
        ("--suite most", 'Unknown suite "most"'),
        ("--game 9,9,5", "The limit is 64"),
        ("--game 5,5,4 --suite all", "Use --suite ladder:25"),
        ("--positions impossible.txt", "line 2"),
        ("--positions nowhere.csv", "nowhere.csv"),
        ("--jobs 0", "--jobs"),
        ("--timeout nan", "--timeout"),
        ("--seed -1", "--seed"),
        ("--sweep steps", "KEY=A,B,C"),
        ("--sweep depth=1,2", 'an option "depth"'),
        ("-e nars-v2,steps=9 --sweep steps=1,2", "--sweep sets too"),
        ("-e nars-v2 --sweep steps=1,x", 'not "x"'),
        ("-e board.nal,reasoner=ona", "builtin or opennars"),
        ("--label A --label B", "one after each engine"),
        ("--label A -e rules --label A", 'Two engines would be called "A"'),
        ("--mover o", "needs --positions"),
        ("--out site", "has a report.html but no run"),
        ("--out board.txt", "it is a file"),
        ("--out board.txt/run", "Cannot write to board.txt/run"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, write, words, cause):
    write("impossible.txt", "x........\nxxx.oo.o.\n")
    write("site/report.html", "Not ours to overwrite.")
    write("board.txt", "x...............\n")
    ran = run("-e", "random", *words.split())
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err
    assert not Path("out").exists()


@pytest.mark.slow
def test_decisions_do_not_depend_on_the_number_of_workers(run, exported):
    for jobs, seed in [(1, 3), (3, 3), (3, 4)]:
        run(
            "-e", "random", "-e", "rules", "--jobs", jobs, "--seed", seed, "--out", f"{jobs}-{seed}"
        )
    moves = {folder: [row["move"] for row in exported(folder)] for folder in ("3-3", "3-4")}
    assert exported("1-3") == exported("3-3")
    assert moves["3-3"] != moves["3-4"]


def test_each_run_without_out_gets_a_folder_of_its_own(cli, write):
    for _ in range(2):
        assert cli("run", "-e", "rules", "--suite", "sample:5", "--no-html").status == 0
    assert len(list(Path("results/local").glob("*/run.sqlite"))) == 2


def test_a_sweep_runs_the_engines_that_have_the_option(cli, run, write):
    write("bot.py", "def choose(board, pick=0, spare=''): return board.legal_moves[pick]")
    run(
        "-e", "bot.py:choose,spare=a", "-e", "rules", "--sweep", "pick=0,-1", "--suite", "sample:30"
    )
    rows = cli("report", "out", "--format", "json").by_engine
    assert list(rows) == ["bot.py:choose,spare=a,pick=0", "bot.py:choose,spare=a,pick=-1", "rules"]


def test_a_label_names_the_engine_before_it(cli, run):
    engines = (
        "-e",
        "random",
        "-e",
        "lookahead",
        "--label",
        "Search",
        "-e",
        "rules",
        "--label",
        "R",
    )
    run(*engines, "--sweep", "plies=1,2", "--suite", "sample:5")
    rows = cli("report", "out", "--format", "json").by_engine
    assert list(rows) == ["random", "Search,plies=1", "Search,plies=2", "R"]
    assert rows["Search,plies=2"]["spec"] == "lookahead,plies=2"
    ran = run("-e", "random", "--label", "R", "--suite", "sample:5")
    assert (ran.status, "R was rules, not random" in ran.err) == (2, True)


def test_an_engine_that_cannot_play_is_left_out_of_a_default_run(cli, run, monkeypatch):
    monkeypatch.setattr(
        "harness.execution.loading.default_engines", lambda _: ["rules", "nengo-pe"]
    )
    ran = run("--game", "3,4,4", "--suite", "sample:5")
    assert ran.status == 0
    assert "Left out: nengo-pe cannot play game 3,4,4" in ran.err
    assert list(cli("report", "out", "--format", "json").by_engine) == ["rules"]


@pytest.mark.slow
def test_a_large_run_first_says_how_large(program, spawn, write):
    process = spawn(program, "run", "-e", "random", "--game", "3,4,3", "--seeds", 20)
    assert "1,591,260 decisions" in process.stderr.readline()


def test_positions_in_both_formats(cli):
    rows = list(csv.DictReader(io.StringIO(cli("positions").out)))
    lines = [json.loads(line) for line in cli("positions", "--format", "jsonl").out.splitlines()]
    at = [row["board"] for row in rows].index("....x....")
    assert len(rows) == len(lines) == 4520
    assert [rows[at][key] for key in ("to_move", "value", "optimal_moves")] == ["o", "0", "0 2 6 8"]
    assert lines[at]["optimal_moves"] == [0, 2, 6, 8]


def test_a_closed_pipe_is_no_error(program, spawn):
    process = spawn(program, "positions", "--game", "3,4,3")
    process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == ""


@pytest.mark.slow
def test_exports_agree_in_every_format(cli, whole_game, write):
    for name in ("all.csv.gz", "all.jsonl", "all.parquet"):
        assert cli("export", whole_game, "-o", name).status == 0
    text, lines = pd.read_csv("all.csv.gz"), pd.read_json("all.jsonl", lines=True)
    table = pd.read_parquet("all.parquet")
    for column in ("engine", "seed", "board", "status", "move"):
        assert list(text[column]) == list(lines[column]) == list(table[column])
    assert len(text) == 9040
    assert list(table["candidates"][0]) == lines["candidates"][0] == list(range(9))
    assert text["candidates"][0] == "0 1 2 3 4 5 6 7 8"


def test_mistakes_are_exported_with_their_proofs(cli, run, write):
    write("boards.txt", "xx.oo....\no...x.x..\nx...o...x\n")
    write("bot.py", "def choose(board): return 0 if board.ply == 4 else board.legal_moves[-2]")
    run("-e", "bot.py:choose", "--positions", "boards.txt")
    lines = cli("export", "out", "--mistakes", "--format", "jsonl").out.splitlines()
    proofs = {row["board"]: row["proof"] for row in map(json.loads, lines)}
    assert proofs.pop("x...o...x")[:2] == [6, 2]  # the corner loses to a fork
    assert proofs == {"xx.oo....": [2], "o...x.x..": [7, 2]}


@pytest.mark.slow
def test_engines_lists_options_and_what_cannot_run(cli):
    out = cli("engines", "--game", "4,4,4").out
    assert "rules=completed|printed" in out
    assert "cannot run" in out.partition("\nnengo-pe\n")[2].partition("\nopennars-v1\n")[0]


class TestExplain:
    @pytest.mark.parametrize("engine", ["rules", "prolog", "nars-v1", "nars-v2"])
    def test_the_forced_block(self, cli, engine):
        ran = cli("explain", "-e", engine, "o...x.x..")
        assert f"{engine} plays 2, which is optimal." in ran.out
        assert ran.out.count("loss") >= 5

    def test_a_mistake_is_named(self, cli, write):
        write("bot.py", "def choose(board): return 8")
        assert "turns a draw into a loss" in cli("explain", "-e", "bot.py:choose", "o...x.x..").out

    def test_a_missed_win_is_drawn_with_its_line(self, cli, write):
        write("bot.py", "def choose(board): return 8")
        out = cli("explain", "-e", "bot.py:choose", "xx.oo....").out
        assert "The win that it misses, against the longest defence: 1. X 2." in out
        assert "[X] |[X] |[X1]" in out

    def test_a_losing_move_is_refuted_even_if_a_right_one_was_drawn(self, cli, write):
        write("bot.py", "def choose(board): return [2, 8]")
        for seed in range(3):
            out = cli("explain", "-e", "bot.py:choose", "o...x.x..", "--seed", seed).out
            assert "How 8 loses, against the longest defence: 1. O 8, 2. X 2." in out

    def test_an_illegal_move_has_no_proof_where_there_is_no_win(self, cli, write):
        write("bot.py", "def choose(board): return 0")
        assert "defence" not in cli("explain", "-e", "bot.py:choose", "o...x.x..").out

    def test_gravity_speaks_in_columns(self, cli, write):
        write("bot.py", "def choose(board): return board.landing(3)")
        out = cli("explain", "-e", "bot.py:choose", "--game", "4,4,3,gravity", "1122").out
        assert "plays column 4, which turns a win into a loss" in out
        assert "1. X column 3." in out
        assert "|[X] |[X] |[X1]| .  |\n+----+----+----+----+\n  1    2    3    4" in out

    def test_layers_are_drawn_apart(self, cli):
        out = cli("explain", "-e", "random", "--game", "cubes", "x...........").out
        assert re.search(r"Layer 1 +Layer 2", out)

    def test_depth_weights_and_transcript(self, cli, write):
        decision = "Decision([], weights={2: 3, 4: 1}, transcript='I say \\x1b[2J2')"
        write("bot.py", f"from engines import Decision\ndef choose(board): return {decision}")
        out = cli("explain", "-e", "bot.py:choose", "o...x.x..").out
        assert "The position has depth 2" in out
        assert "75.0% keeps the value, and 75.0% is on legal moves" in out
        assert "Transcript:\nI say \ufffd[2J2" in out

    def test_a_board_is_written_out_as_a_script(self, cli, write):
        assert cli("explain", "-e", "nars-v2", "o...x.x..", "--script", "board.nal").status == 0
        assert "Answer: " in cli("nal", "--answers", "board.nal").out
        assert cli("explain", "-e", "rules", "o...x.x..", "--script", "board.nal").status == 2

    @pytest.mark.slow
    def test_a_network_draws_a_picture(self, cli, write):
        assert cli("explain", "-e", "nengo-pe", "xx.oo....").status == 0
        assert Path("explain-xx_oo____.png").read_bytes().startswith(b"\x89PNG")

    def test_an_impossible_board_is_refused_before_any_engine_is_loaded(self, cli):
        ran = cli("explain", "-e", "nowhere.py:choose", "xxx.oo.o.")
        assert ran.status == 2
        assert "o moved after x had won" in ran.err

    def test_a_finished_board_is_refused(self, cli):
        assert cli("explain", "-e", "rules", "xxxoo....") == (
            2,
            "",
            '"xxxoo...." is finished: x has won.\n',
        )


class TestPlay:
    @pytest.fixture
    def play(self, cli, write, monkeypatch):
        write("bot.py", "def first(board): return board.legal_moves[0]\ndef stuck(board): return 0")

        def game(typed, *words):
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
            return cli("play", *words).out

        return game

    def test_a_mistyped_move_asks_again(self, play):
        out = play("6\nseven\n6\n\n7\n8\n", "-e", "bot.py:first")
        assert out.count("is not a free cell") == 3
        assert out.endswith("You win.\n")

    def test_the_engine_can_move_first(self, play):
        assert play("8\n7\n", "-e", "bot.py:first", "--as", "o").endswith("bot.py:first wins.\n")

    def test_under_gravity_moves_are_columns(self, play):
        out = play("1\n1\n1\n2\n3\nq\n", "-e", "bot.py:first", "--game", "4,4,4,gravity")
        assert "bot.py:first plays 1." in out
        assert '"1" is not a free column. Choose from 2, 3, 4.' in out

    def test_an_illegal_move_forfeits(self, play):
        assert "forfeits: cell 0 is taken" in play("0\n", "-e", "bot.py:stuck")

    def test_the_end_of_input_ends_the_game(self, play):
        assert play("", "-e", "rules").endswith("Game abandoned.\n")
