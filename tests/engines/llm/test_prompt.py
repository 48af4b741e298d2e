from pathlib import Path

import pytest

from engines.llm.prompt import Prompt, draw, standard_prompt
from engines.registry import load, sources_of
from engines.spec import Spec
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game

MIDGAME = Board("o...x.x..")
RELEASED_PROMPT = Path(__file__).with_name("released-prompt.txt")  # of 5e67b68; never remade


@pytest.mark.parametrize(
    ("drawing", "text"),
    [
        ("grid", "o | . | .\n. | x | .\nx | . | ."),
        ("numbered", "o | 1 | 2\n3 | x | 5\nx | 7 | 8"),
        ("list", "x: 4, 6\no: 0\nempty: 1, 2, 3, 5, 7, 8"),
    ],
)
def test_drawings(drawing, text):
    assert draw(MIDGAME, drawing) == text


@pytest.mark.parametrize("game", ["3,3,3", "3,4,3", "4,4,4", "1,9,3", "2,2,2"])
def test_the_standard_prompt_of_a_straight_game_is_the_released_one(game):
    board = Board.empty(Game.parse(game)).play(1)
    assert standard_prompt(board) == Prompt(RELEASED_PROMPT, "grid").render(board)


def test_the_standard_prompt_states_the_game_that_is_played():
    text = standard_prompt(Board("...x........", Game(3, 4, 3)))
    assert "3 rows and 4 columns" in text
    assert "have 3 marks" in text
    assert " 0 |  1 |  2 |  3\n 4 |  5 |  6 |  7\n 8 |  9 | 10 | 11" in text
    assert ". | . | . | x\n. | . | . | .\n" in text
    assert "You are o," in text


@pytest.mark.parametrize("name", ["double", "cubes,misere", "squares", "qubic"])
def test_lines_that_are_not_straight_are_listed(name):
    game = Game.parse(name)
    text = standard_prompt(Board.empty(game))
    listed = text.split("no others count:\n\n")[1].split("\n\nThe position is:\n\n")[0]
    assert tuple(tuple(map(int, line.split(", "))) for line in listed.split("\n")) == game.lines
    assert "diagonal" not in text
    assert "tic-tac-toe" not in text  # which would give a disguise away


@pytest.mark.parametrize("name", ["3,3,3", "3,3,3,misere", "cubes", "cubes,misere"])
def test_the_rule_is_stated(name):
    text = standard_prompt(Board.empty(Game.parse(name)))
    assert (" loses." in text, " wins." in text) == ("misere" in name, "misere" not in name)


def test_under_gravity_the_prompt_speaks_in_columns(write):
    board = Board.parse("33324", Game(3, 4, 3, gravity=True))
    text = standard_prompt(board)
    assert "\n\n1 | 2 | 3 | 4\n. | . | x | .\n. | . | o | .\n. | o | x | x\n\n" in text
    assert text.endswith("the number of the column that you choose.")
    assert draw(board, "numbered").endswith(". | 2 | o | 4\n1 | o | x | x")
    assert draw(board, "list").splitlines()[0] == "column 1, from the bottom: none"
    assert "column 1, from the bottom: x, o\n" in draw(Board.parse("11", board.game), "list")
    template = write("prompt.txt", "{{ legal_moves }} {{ numbering }} {{ gravity }}")
    assert Prompt(template, "grid").render(board) == "[1, 2, 4] 1 | 2 | 3 | 4 True"


def test_a_template_is_told_the_lines_and_the_rule(write):
    write("prompt.txt", "{{ cells }} {{ lines }} {{ has_straight_lines }} {{ misere }}")
    board = Board.empty(Game(1, 4, 2, lines=[[0, 3], [1, 2]], misere=True))
    assert Prompt(Path("prompt.txt"), "grid").render(board) == ".... [[0, 3], [1, 2]] False True"


def test_the_whole_folder_is_hashed_whatever_the_template(write):
    write("mine.txt", "{{ board }}")
    engine = load(Spec("llm,model=tiny,prompt=mine.txt")).engine
    assert {"mine.txt", "prompt.txt", "replies.py"} <= {file.name for file in sources_of(engine)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_template_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "prompt.txt"
    path.write_bytes("Zug für {{ player }}\r\n<{{ cells }}> {{ legal_moves }}\r\n".encode(encoding))
    assert Prompt(path, "grid").render(MIDGAME) == "Zug für o\n<o...x.x..> [1, 2, 3, 5, 7, 8]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Play on {board}.", r"never shows the position. Put \{\{ board \}\}"),
        ("{{ board }}\n{% if %}", "prompt.txt, line 2"),
        ("{{ board }} {{ side }}", "'side' is undefined. A prompt may use board, cells,"),
        ("{% for _ in range(99999) %}{{ board }}{% endfor %}", "limit of 50,000 characters"),
    ],
)
def test_a_bad_template_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "prompt.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        Prompt(tmp_path / "prompt.txt", "grid").render(MIDGAME)


def test_the_template_is_part_of_the_engines_hash(write):
    hashes = set()
    for text in ("{{ board }}", "{{ board }} Think first."):
        write("prompt.txt", text)
        hashes.add(load(Spec("llm,model=tiny,prompt=prompt.txt")).fingerprint)
    assert len(hashes) == 2
    with pytest.raises(InputError, match=r"gone\.txt cannot be read: No such file"):
        load(Spec("llm,model=tiny,prompt=gone.txt"))
