from pathlib import Path

import pytest

from engines.llm.prompt import STANDARD_PROMPT, Prompt, draw
from engines.registry import load
from engines.spec import Spec
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game

MIDGAME = Board("o...x.x..")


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


def test_the_standard_prompt_states_the_game_that_is_played():
    text = Prompt(STANDARD_PROMPT, "grid").render(Board("...x........", Game(3, 4, 3)))
    assert "3 rows and 4 columns" in text
    assert "have 3 marks" in text
    assert " 0 |  1 |  2 |  3\n 4 |  5 |  6 |  7\n 8 |  9 | 10 | 11" in text
    assert ". | . | . | x\n. | . | . | .\n" in text
    assert "You are o," in text


def test_the_manual_shows_the_prompt_that_is_sent():
    manual = (Path(__file__).parents[3] / "docs/language-models.md").read_text()
    sent = Prompt(STANDARD_PROMPT, "grid").render(MIDGAME)
    assert " ".join(sent.split()) in " ".join(manual.split())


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
    with pytest.raises(InputError, match=r"gone\.txt: No such file"):
        load(Spec("llm,model=tiny,prompt=gone.txt"))
