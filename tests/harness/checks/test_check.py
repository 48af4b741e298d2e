"""`noughts check`."""

import re
from pathlib import Path

import pytest


def test_a_sound_engine_passes(cli):
    ran = cli("check", "rules")
    assert (ran.status, ran.out.count("passed")) == (0, 2)


def test_the_smallest_failing_board_is_printed(cli, write):
    write("bot.py", "def choose(board): return 4")
    ran = cli("check", "bot.py:choose")
    assert ran.status == 1
    assert "....x...." in ran.out
    assert "cell 4 is taken" in ran.out


@pytest.mark.parametrize(
    "body",
    [
        "return random.choice(board.legal_moves)",
        "return seen.setdefault(board, random.choice(board.legal_moves))",
    ],
)
def test_an_answer_that_varies_fails(cli, write, body):
    write("bot.py", f"import random\nseen = {{}}\ndef choose(board): {body}")
    ran = cli("check", "bot.py:choose")
    assert ran.status == 1
    assert "repeatable: FAILED" in ran.out


@pytest.mark.parametrize(
    ("body", "status", "finding"),
    [
        ("[board.legal_moves for board in boards]", 0, "batches: passed"),
        ("[board.legal_moves for board in reversed(boards)]", 1, "but decide answers"),
        ("[board.legal_moves for board in boards[1:]]", 1, "3 answers for 4 boards"),
        ("1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_batches_must_agree_with_decide(cli, write, body, status, finding):
    write(
        "bot.py",
        f"""
        class Bot:
            batch_size = 4
            def decide(self, board): return board.legal_moves
            def decide_many(self, boards): return {body}
        """,
    )
    ran = cli("check", "bot.py:Bot", "--examples", 10)
    assert ran.status == status
    assert finding in ran.out


def test_weight_on_a_taken_cell_is_not_legal(cli, write):
    write("bot.py", "def choose(board): return dict.fromkeys(range(9), 1 / 9)")
    assert "legal: FAILED" in cli("check", "bot.py:choose").out


@pytest.mark.parametrize(
    ("traits", "reason", "most"),
    [("deterministic=False", "not deterministic", 300), ("costly=True", "costly to ask", 10)],
)
def test_declared_traits_are_respected(cli, write, traits, reason, most):
    write(
        "bot.py",
        f"""
        import random, engines

        def choose(board):
            print(board, file=open("asked", "a"))
            return random.choice(board.legal_moves)

        choose.traits = engines.Traits({traits})
        """,
    )
    ran = cli("check", "bot.py:choose")
    asked = Path("asked").read_text().split()
    assert ran.status == 0
    assert f"repeatable: not tested, since the engine declares that it is {reason}" in ran.out
    assert len(asked) == len(set(asked)) <= most


@pytest.mark.parametrize("game", ["qubic", "cubes,misere"])
def test_any_game_can_be_checked(cli, write, game):
    write("bot.py", "def choose(board): return board.legal_moves if board.ply < 2 else None")
    assert cli("check", "random", "--game", game, "--examples", 10).status == 0
    ran = cli("check", "bot.py:choose", "--game", game)
    assert ran.status == 1
    assert re.search(r"found is (\S+):", ran.out)[1].replace(".", "") in ("xo", "ox")
