"""The harness's side of `fit(examples)`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import harness
from scenarios.board import Board
from scenarios.classes import canonical_board
from scenarios.game import STANDARD
from tests.truth import depth, optimal_moves, value

LEARNER = """
import json, sys, time
from engines import UnsupportedGame

class Bot:
    def __init__(self, pause=0.0): self.pause = pause
    def setup(self, game, seed): self.game, self.seed = game, seed
    def decide(self, board): return board.legal_moves

    def fit(self, examples):
        assert not {"scenarios.oracle", "numpy"} & sys.modules.keys()
        if any(example.board.game.misere for example in examples):
            raise UnsupportedGame("it knows no misère.")
        time.sleep(self.pause)
        solved = [(e.board.cells, e.optimal_moves, e.value) for e in examples]
        print(json.dumps([self.seed, solved]), file=open("fits", "a"))

def plain(board, examples=1): return board.legal_moves
plain.fit = lambda examples: 1 / 0

def function(board): return board.legal_moves[-len(seen)]
seen = []
function.fit = seen.extend
"""
SUITE = ("--suite", "graded:2", "--jobs", 1)


@pytest.fixture(autouse=True)
def learner(write):
    write("bot.py", LEARNER)


def fits():
    return [json.loads(line) for line in Path("fits").read_text().splitlines()]


def stored(query):
    with closing(sqlite3.connect("out/run.sqlite")) as store:
        return store.execute(query).fetchall()


def classes(boards):
    return {canonical_board(board, STANDARD) for board in boards}


def test_examples_are_true_nested_held_out_and_drawn_for_each_seed(run, exported):
    ran = run(
        "-e", "bot.py:Bot", "-e", "rules", *SUITE, "--sweep", "examples=0,5,300", "--seeds", 2
    )
    assert ran.status == 0, ran.err
    labels = [f"bot.py:Bot,examples={count}" for count in (0, 5, 300)]
    assert list(dict.fromkeys(row["engine"] for row in exported())) == [*labels, "rules"]
    given = {(seed, len(examples)): examples for seed, examples in fits()}
    assert set(given) == {(seed, count) for seed in (0, 1) for count in (0, 5, 300)}
    assert given[0, 5] == given[0, 300][:5] != given[1, 5]
    examples = given[0, 300] + given[1, 300]
    assert not classes(e[0] for e in examples) & classes(row["board"] for row in exported())
    for cells, moves, worth in examples:
        board = Board(cells)
        assert (set(moves), worth) == (set(optimal_moves(board)), value(board))
        assert depth(board) > 0


def test_fit_is_called_only_where_the_examples_are_the_harnesss(run, exported):
    engines = ("bot.py:Bot", "bot.py:plain,examples=3", "bot.py:function,examples=1")
    assert run(*(word for spec in engines for word in ("-e", spec)), *SUITE).status == 0
    assert not Path("fits").exists()
    learned = [row for row in exported() if row["engine"] == engines[2]]
    assert all(int(row["move"]) == row["board"].rindex(".") for row in learned)
    options = [json.loads(text) for (text,) in stored("SELECT options FROM engines")]
    assert [list(each) for each in options] == [
        ["pause"],
        ["examples"],
        ["examples", "examples_digest"],
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("rules,examples=5",), "no method fit"),
        (("bot.py:Bot,examples=-1",), "at least 0"),
        (("bot.py:Bot,examples=5", "--suite", "all"), "--suite test"),
        (("bot.py:Bot", "--train-game", "3,4,3"), "needs examples=N"),
        (
            ("bot.py:Bot,examples=5", "--train-game", "3,3,3,misere"),
            "cannot learn from examples of game 3,3,3,misere: it knows no misère.",
        ),
    ],
)
def test_what_cannot_be_learned_is_refused_before_anything_is_stored(run, words, cause):
    ran = run("-e", *words)
    assert (ran.status, Path("out").exists()) == (2, False)
    assert cause in ran.err


@pytest.mark.slow
def test_an_engine_that_was_trained_on_another_game_says_so(run):
    keywords = {"sweep": {"examples": [4]}, "suite": "graded:1", "latency_sample": 0, "out": "out"}
    table = harness.run(["bot.py:Bot"], train_game="3,4,3", **keywords)
    assert list(table.index) == ["bot.py:Bot,examples=4,train_game=3,4,3"]
    assert {len(example[0]) for _, examples in fits() for example in examples} == {12}
    harness.run({"Mine": "bot.py:Bot"}, train_game="3,4,3", **keywords)
    assert stored("SELECT footnote FROM engines") == [("Trained on game 3,4,3.",)] * 2
    with pytest.raises(harness.InputError, match=r"was bot\.py:Bot,examples=4,train_game=3,4,3,"):
        harness.run({"Mine": "bot.py:Bot"}, **keywords)


@pytest.mark.parametrize("game", ["3,3,3", pytest.param("5,5,4", marks=pytest.mark.slow)])
def test_a_learners_run_can_gain_seeds_and_its_ladder_can_grow(run, exported, game):
    words = ("-e", "bot.py:Bot,examples=300", "--game", game, "--jobs", 1, "--suite")
    assert [run(*words, "ladder:1", "--seeds", seeds).status for seeds in (1, 2)] == [0, 0]
    before = len(exported())
    assert run(*words, "ladder:2", "--seeds", 2).status == 0
    assert len(exported()) == 2 * before
    assert len({json.dumps(fit) for fit in fits()}) == 2  # one set of examples for each seed


@pytest.mark.slow
def test_fit_has_a_time_and_a_limit_of_its_own(run):
    assert run("-e", "bot.py:Bot,examples=1,pause=1", *SUITE, "--latency-sample", 1).status == 0
    [(setup, fit)] = stored("SELECT seconds, fit_seconds FROM setups")
    assert setup < 1 <= fit
    ran = run("-e", "bot.py:Bot,examples=1,pause=600", *SUITE, "--setup-timeout", 2, "--out", "two")
    assert (ran.status, "fit took more than 2 s" in ran.err) == (1, True)


def test_one_board_is_held_out_from_its_own_examples(cli):
    assert cli("check", "bot.py:Bot,examples=400", "--examples", 2).status == 0
    board = fits()[0][1][0][0]
    assert cli("explain", "-e", "bot.py:Bot,examples=400", board.upper()).status == 0
    *_, (_, examples) = fits()
    assert len(examples) == 400
    assert not classes([board]) & classes(example[0] for example in examples)
    assert "examples=none" in cli("engines", "bot.py:Bot").out
