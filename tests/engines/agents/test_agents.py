"""Other libraries' agents. The tests that compare with a real library skip where it is missing."""

import pickle
from pathlib import Path
from random import Random

import pytest

import noughts
from engines.base import UnsupportedGame
from engines.registry import load
from engines.spec import Spec
from harness.execution.verdict import judge
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

pytestmark = pytest.mark.usefixtures("write")

CONNECT4 = Game.parse("connect4")
FIRST_COLUMN_FULL = Board.parse("1111114", CONNECT4)
SUBMISSION = Path(__file__).parents[3] / "examples" / "submission.py"
RECORDER = """
import pickle

def record(*given):
    plain = [dict(each) for each in given]
    with open("given.pickle", "wb") as file:
        pickle.dump(plain, file)

def act(observation):
    record(observation)
    return 0

def agent(observation, configuration):
    record(observation, configuration)
    return 0
"""


def ready(spec, game=CONNECT4, seed=0):
    engine = load(Spec(spec)).engine
    engine.setup(game, seed)
    return engine


def outcome(engine, board):
    return judge(engine.decide(board), board, 0)


def given_to(engine, board):
    engine.decide(board)
    return pickle.loads(Path("given.pickle").read_bytes())


def after(board, action):
    return board.play(board.landing(action) if board.game.gravity else action)


@pytest.mark.slow
def test_the_example_submission_takes_every_win():
    table = noughts.run([f"connectx:{SUBMISSION}"], game="4,4,3,gravity", suite="graded:8", jobs=1)
    [row] = table.to_dict("records")
    assert (row["accuracy_depth_1"], row["illegal"], row["error"]) == (1, 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "def agent(obs, config): return obs.mark + config.inarow",
        "def first(): pass\ndef last(obs): return obs['mark'] + obs.board[38] + 3\nNUMBER = 1",
        "def agent(): return 6\nif __name__ == '__main__':\n    def main(): pass",
        "import numpy\nagent = lambda obs, config: numpy.int64(config['rows'])",
        "class Agent:\n    def __call__(self, obs, config): return 6\nagent = Agent()",
    ],
)
def test_a_submissions_last_callable_plays_with_the_arguments_that_it_takes(write, text):
    write("submission.py", text)
    assert ready("connectx:submission.py").decide(FIRST_COLUMN_FULL) == 41


def test_each_side_has_its_own_copy_of_a_submission(write):
    write(
        "submission.py", "seen = []\ndef agent(obs):\n    seen.append(obs.mark)\n    return seen[0]"
    )
    engine = ready("connectx:submission.py")
    assert [engine.decide(Board.parse(moves, CONNECT4)) for moves in ("77", "7")] == [36, 37]


@pytest.mark.parametrize("spec", ["connectx:bot.py", "pettingzoo:bot.py:act"])
@pytest.mark.parametrize(
    ("action", "status"),
    [
        *((action, "illegal") for action in ("0", "7", "35", "-1", "[1, 2]", "{1: 1}", "'1'")),
        ("None", "no_move"),
    ],
)
def test_a_bad_action_stores_no_move(write, spec, action, status):
    write("bot.py", f"def act(observation): return {action}")
    judged = outcome(ready(spec), FIRST_COLUMN_FULL)
    assert (judged.status, judged.move) == (status, None)


def test_an_exception_costs_one_board(write):
    write("bot.py", "def agent(obs): return 3 // (obs.step - 2)")
    write(
        "boards.txt",
        "\n".join(Board.parse("123"[:n], Game(4, 4, 3, gravity=True)).cells for n in (2, 3)),
    )
    noughts.run(
        ["connectx:bot.py"], game="4,4,3,gravity", positions="boards.txt", out="run", jobs=1
    )
    assert sorted(noughts.export("run")["status"]) == ["error", "ok"]


def test_the_global_generators_follow_the_seed_and_the_board(write):
    write(
        "bot.py",
        """
        import random, numpy
        def agent(obs): return (random.randrange(7) + numpy.random.randint(7)) % 7
        """,
    )
    boards = [Board.parse(f"{a}{b}", CONNECT4) for a in "1234" for b in "567"]
    engine, other = (ready("connectx:bot.py", seed=seed) for seed in (0, 1))
    moves = [engine.decide(board) for board in boards]
    assert [engine.decide(board) for board in boards[::-1]] == moves[::-1]
    assert [other.decide(board) for board in boards] != moves


def test_a_policy_sees_its_own_marks_first_and_the_top_row_first(write):
    write("bot.py", RECORDER)
    [given] = given_to(ready("pettingzoo:bot.py:act"), FIRST_COLUMN_FULL)
    assert given["observation"][:, 0].tolist() == [[1, 0], [0, 1]] * 3
    assert given["action_mask"].tolist() == [0, 1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("spec", "game"),
    [
        ("connectx:bot.py", "3,3,3"),
        ("connectx:bot.py", "4,4,3,gravity,misere"),
        ("pettingzoo:bot.py:act", "3,3,3,misere"),
        ("pettingzoo:bot.py:act", "4,4,3,gravity"),
        ("openspiel:bot.py:act", "cubes"),
    ],
)
def test_a_game_that_the_library_lacks_is_refused(write, spec, game):
    write("bot.py", RECORDER)
    with pytest.raises(UnsupportedGame):
        load(Spec(spec)).engine.check(Game.parse(game))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("connectx:gone.py", 'no engine file "gone.py"'),
        ("connectx:bot.py", "defines no function"),
        ("connectx:bot.py:act", "last function plays. Leave out :act"),
        ("pettingzoo:bot.py", "say which function"),
        ("pettingzoo:bot.py:act", '"act" is not a function'),
        ("openspiel:bot.py:make", 'defines no "make"'),
    ],
)
def test_a_bad_spec_is_refused_with_the_cause(write, spec, message):
    write("bot.py", "act = 1")
    with pytest.raises(InputError, match=message):
        load(Spec(spec))


def test_an_agents_files_are_part_of_its_hash(write):
    hashes = set()
    for column in (1, 2):
        write("bot.py", f"def agent(): return {column}")
        hashes.add(load(Spec("connectx:bot.py")).fingerprint)
    assert len(hashes) == 2


@pytest.mark.parametrize("game", [CONNECT4, Game(4, 5, 3, gravity=True)], ids=str)
def test_a_submission_is_given_what_kaggle_gives_it(write, game):
    kaggle = pytest.importorskip("kaggle_environments")
    write("bot.py", RECORDER)
    engine, random, seen = ready("connectx:bot.py", game), Random(0), []

    def spy(observation, configuration):
        column = random.choice([c for c in range(game.columns) if not observation.board[c]])
        seen.append((observation, configuration, column))
        return column

    for _ in range(10):
        seen.clear()
        settings = {"rows": game.rows, "columns": game.columns, "inarow": game.k}
        kaggle.make("connectx", settings).run([spy, spy])
        board = Board.empty(game)
        for observation, configuration, column in seen:
            path = {"__raw_path__": str(Path("bot.py").absolute())}  # given to a file alone
            assert given_to(engine, board) == [observation, configuration | path]
            board = after(board, column)
        assert board.is_finished


def test_kaggles_own_search_wins_and_blocks(write):
    pytest.importorskip("kaggle_environments")
    write("bot.py", "from kaggle_environments.envs.connectx.connectx import negamax_agent")
    engine = ready("connectx:bot.py")
    moves = [outcome(engine, Board.parse(each, CONNECT4)).move for each in ("121212", "71727")]
    assert moves == [14, 20]


@pytest.mark.parametrize(
    ("name", "game"), [("tictactoe_v3", STANDARD), ("connect_four_v3", CONNECT4)]
)
def test_a_policy_is_given_what_pettingzoo_gives_it(write, name, game):
    environment = pytest.importorskip(f"pettingzoo.classic.{name}").env()
    write("bot.py", RECORDER)
    engine, random = ready("pettingzoo:bot.py:act", game), Random(0)
    for _ in range(20):
        environment.reset()
        board = Board.empty(game)
        while not any(environment.terminations.values()):
            theirs, [ours] = environment.last()[0], given_to(engine, board)
            assert {key: (array.dtype, array.tolist()) for key, array in ours.items()} == {
                key: (array.dtype, array.tolist()) for key, array in theirs.items()
            }
            action = random.choice(theirs["action_mask"].nonzero()[0].tolist())
            environment.step(action)
            board = after(board, action)
        assert board.is_finished


def test_pettingzoos_own_random_policy_keeps_to_legal_moves(write):
    pytest.importorskip("pettingzoo.classic.connect_four_v3")
    write(
        "bot.py",
        """
        from pettingzoo.classic import connect_four_v3
        space = connect_four_v3.env().action_space("player_0")
        space.seed(0)
        def act(observation): return space.sample(observation["action_mask"])
        """,
    )
    engine = ready("pettingzoo:bot.py:act")
    moves = {outcome(engine, FIRST_COLUMN_FULL).move for _ in range(100)}
    assert moves == set(FIRST_COLUMN_FULL.legal_moves)


@pytest.mark.parametrize("name", ["3,3,3", "3,4,3,misere", "connect4", "3,5,3,gravity,misere"])
def test_a_bot_is_given_the_state_that_openspiel_would_have(write, name):
    pytest.importorskip("pyspiel", reason="needs the extra .[openspiel]")
    write(
        "bot.py",
        """
        class Spy:
            def __init__(self, game, player): self.game, self.player = game, player
            def restart_at(self, state): self.start = str(state)
            def step(self, state): self.state = state
        """,
    )
    game, random = Game.parse(name), Random(0)
    engine = ready("openspiel:bot.py:Spy", game)
    for _ in range(20):
        board, state = Board.empty(game), engine._bots[0].game.new_initial_state()
        while not state.is_terminal():
            engine.decide(board)
            spy = engine._bots[state.current_player()]
            assert (str(spy.state), spy.start) == (str(state), str(state))
            assert "".join(mark for mark in str(state) if mark in "xo.") == board.cells
            assert spy.player == spy.state.current_player()
            action = random.choice(state.legal_actions())
            state.apply_action(action)
            board = after(board, action)
        assert state.returns()[0] == {"x": 1, None: 0, "o": -1}[board.winner]


@pytest.mark.parametrize(
    "bot",
    [
        "mcts.MCTSBot(game, 2, 200, mcts.RandomRolloutEvaluator(1, dice), random_state=dice)",
        "pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 500, 10, True, 0, False)",
        "WithoutRestart()",
    ],
)
def test_openspiels_own_bots_take_a_win(write, bot):
    pytest.importorskip("pyspiel", reason="needs the extra .[openspiel]")
    write(
        "bot.py",
        f"""
        import numpy, pyspiel
        from open_spiel.python.algorithms import mcts
        dice = numpy.random.RandomState(0)

        class WithoutRestart(pyspiel.Bot):
            def step(self, state): return state.current_player()

        def make(game, player): return {bot}
        """,
    )
    engine = ready("openspiel:bot.py:make")
    moves = [outcome(engine, Board.parse(each, CONNECT4)).move for each in ("121212", "7212121")]
    assert moves == [14, 15]
