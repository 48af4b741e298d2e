import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.solution import compute

DISGUISE = str(Path(__file__).parents[2] / "examples" / "disguise.toml")


@pytest.mark.parametrize(
    ("name", "value", "by_depth"),
    [  # From an independent solver.
        ("3,3,3,misere", 0, [1851, 456, 448, 712, 548, 272, 188, 36, 8, 1]),
        ("3,4,3,misere", -1, [29133, 11452, 3356, 7538, 10072, 8078, 6398, 2204, 1120, 156, 56]),
        ("cubes", 0, [48839, 32396, 14244, 7824, 4560, 6968, 3428, 1568, 660, 72, 40]),
        ("double", 1, [317122, 1259600, 68946, 28351, 2999, 4166, 1218, 261, 316, 44, 72, 10]),
        pytest.param(DISGUISE, 0, [1329, 1904, 820, 192, 162, 68, 45], id="disguise"),
    ],
)
def test_positions_by_depth(name, value, by_depth):
    solved = compute(Game.parse(name))
    assert (np.sign(solved.scores[0]), solved.counts.sum(axis=0).tolist()) == (value, by_depth)


@pytest.mark.parametrize(
    ("name", "lines", "symmetries"),
    [("double", 15, 4), ("cubes", 23, 4), ("squares", 25, 8), ("qubic", 76, 4)],
)
def test_the_named_games(name, lines, symmetries):
    game = Game.parse(name)
    assert (str(game), len(game.lines), len(game.symmetries)) == (name, lines, symmetries)
    assert Game(**game.definition) == pickle.loads(pickle.dumps(game)) == game


def test_layers_are_kept_but_are_no_part_of_the_rules():
    cubes = Game.parse("cubes,misere")
    assert (Game(**cubes.definition).layers, Game.parse("qubic").layers) == (2, 4)
    assert replace(cubes, layers=1) == cubes


@pytest.mark.parametrize(
    ("name", "rule", "move", "third"),
    [
        ("3,3,3", "The first to get 3 in a row wins.", "8", "a fork"),
        (
            "cubes,misere",
            "The first to hold all 4 cells of one of the game's lines loses.",
            "8",
            "",
        ),
        ("connect4", "column. The first to get 4 in a row wins.", "2", "leaves no safe reply"),
    ],
)
def test_the_words_for_a_game(name, rule, move, third):
    game = Game.parse(name)
    assert game.rule.endswith(rule)
    assert game.move_name(8) == move
    assert game.depth_name(3).split(" that ")[-1] == third


def test_only_symmetries_that_keep_the_lines_count():
    assert Game(2, 2, 2, lines=[(0, 1)]).symmetries == ((0, 1, 2, 3), (1, 0, 3, 2))


def test_in_misere_the_holder_of_a_line_loses():
    game = Game.parse("3,3,3,misere")
    assert Board("xxxoo....", game).winner == "o"
    with pytest.raises(InputError, match="o moved after x had lost"):
        Board("xxxoo.o..", game)


def test_straight_lines_make_the_same_game_however_they_are_given():
    listed = Game(lines=[line[::-1] for line in STANDARD.lines[::-1]], name="mine")
    assert (listed, listed.lines, str(listed)) == (STANDARD, STANDARD.lines, "3,3,3")
    assert replace(STANDARD, columns=4) == Game(3, 4, 3)
    assert repr(STANDARD) == "Game(rows=3, columns=3, k=3)"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_however_it_was_saved(tmp_path, encoding):
    text = "# misère\r\nrows = 1\r\ncolumns = 3\r\nlines = [[0, 2]]\r\nmisere = true\r\n"
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    game = Game.parse(str(tmp_path / "mine.toml"))
    assert (game, str(game)) == (Game(1, 3, 2, lines=[(0, 2)], misere=True), "mine.toml,misere")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("lines = [[0, 1, 9]]", "cell 9, which is off the grid"),
        ("lines = [[0, 1, 2], [3, 4]]", r"\[3, 4\] has 2 cells. Every line needs 3"),
        ("lines = [[0, 1, 1]]", "a cell twice"),
        ("lines = [[0]]", "a line of at least 2"),
        ("lines = []", "no lines"),
        ("", "no lines"),
        ("lines = [0, 1, 2]", "must be a list of cells"),
        ("lines = ['', '']", "must be a list of cells"),
        ("lines = [[0, 1.5]]", "must be a list of cells"),
        pytest.param(f"lines = {[[0, 1]] * 1001}", "from 1 to 1,000 lines", id="many"),
        ("lines = [[0, 1]]\nmisere = 'yes'", "true or false"),
        ("line = [[0, 1]]", 'Did you mean "lines"'),
        ("lines = [[0, 1]", "is not TOML"),
        ("lines = [[0, 1]]\nlayers = 2", "3 rows cannot be split into 2 equal layers"),
        ("lines = [[0, 1]]\nlayers = 0", "cannot be split"),
        ("lines = [[0, 1]]\nlayers = true", "a whole number of layers"),
    ],
)
def test_a_bad_file_gets_its_cause(write, rest, cause):
    write("mine.toml", f"rows = 3\ncolumns = 3\n{rest}\n")
    with pytest.raises(InputError, match=rf"^mine\.toml.*{cause}"):
        Game.parse("mine.toml")


@pytest.mark.parametrize(
    "number", ["9" * 5000, "9" * 4000, "-" + "9" * 4000, "0x" + "f" * 5000], ids=len
)
@pytest.mark.parametrize("key", ["rows", "columns", "layers", "lines"])
def test_a_huge_number_is_refused_in_a_short_message(write, key, number):
    fields = {"rows": 3, "columns": 3, "lines": "[[0, 1]]"}
    fields[key] = f"[[0, {number}]]" if key == "lines" else number
    write("mine.toml", "\n".join(f"{key} = {value}" for key, value in fields.items()))
    for text in ("mine.toml", f"{number},{number},3", f"3,3,{number}"):
        with pytest.raises(InputError, match=r"^.{20,300}$"):
            Game.parse(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("qubic,misere", "at most 16"),
        ("cube", 'Did you mean "cubes"'),
        ("gone.toml", "cannot be read"),
        ("~nobody-at-all/mine.toml", "cannot be read"),
    ],
)
def test_a_bad_name_gets_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Game.parse(text)
