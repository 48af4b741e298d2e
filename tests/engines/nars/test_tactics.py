"""`nars-tactics`, and rules with priorities."""

import random
import re
from itertools import combinations
from pathlib import Path

import pytest

from engines.base import UnsupportedGame
from engines.nars.engine import NarsFile, NarsTactics, NarsV2
from engines.nars.opennars.engine import OpenNarsFile
from engines.nars.reasoner.control import MIN_ROOM
from scenarios.board import Board
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.truth import depth, move_values, optimal_moves

NEVER_LOSES = Path(__file__).parents[3] / "examples" / "never-loses.nal"
DISGUISE = str(NEVER_LOSES.with_name("disguise.toml"))
TANGLE = Game(2, 5, 4, lines=list(combinations(range(10), 4))[::9])  # which share up to three cells


def mistakes(engine, boards):
    assert boards
    return [b for b in boards if not set(engine.decide(b).candidates) <= set(optimal_moves(b))]


def gaps(cells, game, mark):
    """The empty cells that would complete a line for `mark`."""
    return {
        gap
        for line in game.lines
        for gap in line
        if cells[gap] == "." and all(cells[other] == mark for other in line if other != gap)
    }


def forks(board):
    mark = board.to_move
    after = {cell: board[:cell] + mark + board[cell + 1 :] for cell in board.legal_moves}
    return {cell for cell, cells in after.items() if len(gaps(cells, board.game, mark)) > 1}


@pytest.mark.slow
def test_every_candidate_is_optimal_in_every_class_of_position():
    assert mistakes(NarsTactics(), list(Suite.named("canonical"))) == []


@pytest.mark.slow
@pytest.mark.parametrize("game", [*map(Game.parse, ["3,4,3", "cubes", DISGUISE]), TANGLE], ids=str)
def test_the_horizon_is_at_least_three(game):
    boards = [board for board in Suite.named("graded:25", game) if depth(board) <= 3]
    assert {depth(board) for board in boards} == {1, 2, 3}
    assert mistakes(NarsTactics(), boards) == []


# Game, board and optimal moves, at depths 1 to 3, from an exact search.
LARGE_BOARDS = """
5,5,4 x...oo...xo.xo.x.oo.oxxx. 24
5,5,4 x...oo...xo.xo.x..o.oxxx. 24
5,5,4 .x..o.ooxo.oxxx.x..xox.oo 18
7,7,4 ...........o.o.o...xx.o.ox.o..x..o..ooxoxxxx.xo.x 29 44
7,7,4 .....x......o...ooxxxo..xooox..xoxx.x.oox...xox.o 30
7,7,4 x.................x....oxoo....x...o...x.o.x..... 17
7,7,5 ....x.oxox....ox....x.o...oo..o..x..xx..x.....o.. 38
7,7,5 x....x...x.oxo.xxoox...xoxo..oooox..oxxooxxo.x..o 28
7,7,5 x.x....xx.oxxxo..x..xoooxoxox.xoooxo.xo.ooxx.ooox 39
8,8,5 ooxoooxoxxxxo.xx.oooxx.xooxooo.xxxxoxooxoooxxox.xoxxxoooxooxxxo. 47
8,8,5 ...o.....x..o.xoxxo...xxoxx.x.xox..o.ooxooxoo..oooxx..xxoxxx.o.o 34
8,8,5 xx....xxoox..oo.oox.oo..xx...xx.oo.xo....o..xo..x.ooxxoxoxxxo... 27
qubic ....x...o...x..ox.o.....ooxo..xox.....oo.x....oo..x...xx.oox..xx 51
qubic ....x...o...x..ox.o.....oox...xox.....oo.x....oo..x...xx.oox..xx 51
qubic oo.xxxoxoooxox.oxxoo.oxxxoxxoxx.oxo..oxxoox.xooxoo.xx.ooxxxoxxoo 2
"""


@pytest.mark.slow
def test_the_horizon_holds_on_large_boards():
    engine = NarsTactics()
    for row in LARGE_BOARDS.strip().splitlines():
        game, cells, *optimal = row.split()
        decision = engine.decide(Board(cells, Game.parse(game)))
        assert set(decision.candidates) <= set(map(int, optimal)), row
        assert not decision.costs["cut_short"]


@pytest.mark.slow
def test_the_budget_grows_with_the_lines():
    rows = (range(start, start + 8) for start in range(0, 64, 8))
    game = Game(8, 8, 4, lines=[line for row in rows for line in list(combinations(row, 4))[::3]])
    decision = NarsTactics().decide(Board("xx" + "." * 60 + "oo", game))
    assert decision.costs["steps"] > MIN_ROOM
    assert not decision.costs["cut_short"]
    assert set(decision.candidates) <= forks(Board("xx" + "." * 60 + "oo", game))


@pytest.mark.parametrize(
    ("game", "reason"),
    [(Game(1, 64, 20), "too many or too long"), (Game(1, 41, 21), "can read 40")],
    ids=str,
)
def test_lines_past_its_limits_are_refused(game, reason):
    with pytest.raises(UnsupportedGame, match=reason):
        NarsTactics().check(game)


def test_the_fitted_rules_are_for_the_straight_lines_alone():
    game = Game(lines=STANDARD.lines[1:])
    assert NarsTactics().decide(Board.empty(game)).candidates == tuple(range(9))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["3,3,3", "3,4,3"])
def test_each_ply_adds_one_to_the_horizon_and_costs_more(game):
    boards = [board for board in Suite.named("graded:20", Game.parse(game)) if depth(board) <= 4]
    horizons, steps = [], []
    for plies in (1, 2, 3):
        engine = NarsTactics(plies=plies)
        horizons.append(min(map(depth, mistakes(engine, boards))) - 1)
        steps.append(engine.decide(boards[0]).costs["steps"])
    assert horizons == [1, 2, 3]
    assert steps[0] < steps[1] < steps[2]


@pytest.mark.parametrize(
    ("plies", "absent"), [(1, "white|threat|corner"), (2, "threat|corner"), (3, "their|corner")]
)
def test_a_level_is_told_nothing_that_it_does_not_need(plies, absent):
    rules = NarsTactics(plies=plies).rule_set().rules(STANDARD)
    assert rules
    assert not re.search(absent, " ".join(rule.text for rule in rules))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["2,3,2", "1,5,3", "2,6,3", "2,7,4", "1,9,4", "double", "cubes"])
def test_in_any_game_it_wins_or_else_blocks_or_else_forks(game):
    game, generator, engine = Game.parse(game), random.Random(0), NarsTactics()
    forks_seen = 0
    for _ in range(12):
        board = Board.empty(game)
        while not board.is_finished:
            urgent = gaps(board, game, board.to_move) or gaps(board, game, board.opponent)
            candidates = set(engine.decide(board).candidates)
            assert candidates <= (urgent or forks(board) or set(board.legal_moves)), board
            if not urgent and not forks(board):
                assert candidates == set(board.legal_moves), board
            forks_seen += not urgent and bool(forks(board))
            board = board.play(generator.choice(board.legal_moves))
    assert forks_seen


@pytest.mark.parametrize(
    ("cells", "game", "candidates"),
    [
        ("o..x...", "1,7,3", (2, 4)),  # both threats use the one mark
        ("x.x..x.o.o..o", "1,13,4", (3,)),  # x.xx.x
    ],
)
def test_two_threats_along_one_row_are_a_fork(cells, game, candidates):
    board = Board(cells, Game.parse(game))
    assert NarsTactics().decide(board).candidates == candidates == tuple(sorted(forks(board)))


def test_two_threats_with_one_gap_are_no_fork():
    board = Board("x..x" + "...." + "o..o", Game(3, 4, 3))  # after 1, both lines of the row need 2
    assert 1 not in forks(board)
    assert NarsTactics().explain(board).scores[1] == 0.5


@pytest.mark.parametrize("game", ["3,3,3", "3,4,3", "4,4,4", "1,2,2", "1,16,16"])
def test_every_condition_can_be_supplied(game):
    assert NarsTactics().rule_set().faults(Game.parse(game)) == []


def test_fitted_rules_carry_their_note_wherever_they_play(tmp_path):
    path = tmp_path / "mine.nal"
    path.write_text('@ include "nars-tactics"\n')
    note = "Its rules for 3,3,3 were fitted with the oracle's help."
    assert NarsTactics().traits.note == note
    assert NarsFile(path).traits.note == OpenNarsFile(path).traits.note == note
    assert "oracle" in NarsFile(NEVER_LOSES).traits.note
    assert NarsTactics(plies=3).traits.note == NarsV2().traits.note == ""


def test_a_derivation_reads_threat_threat_fork():
    evidence = NarsTactics().explain(Board("xo..x...o")).evidence
    derivation = evidence.partition("Derivation for cell 3:\n\n")[2].partition("\n\n")[0]
    concluded = [line for line in derivation.splitlines() if "[input]" not in line]
    words = [line.rpartition("--> ")[2].partition(">")[0] for line in reversed(concluded)]
    assert words == ["threat", "threat", "[fork]", "[good]", "win"]


@pytest.mark.slow
def test_the_five_rules_of_the_example_cannot_be_beaten():
    engine, seen = NarsFile(NEVER_LOSES), set()
    empty = Board.empty()
    waiting = [empty, *(empty.play(cell) for cell in empty.legal_moves)]
    while waiting:
        board = waiting.pop()
        if board.is_finished or board in seen:
            continue
        seen.add(board)
        for cell in engine.decide(board).candidates:
            assert move_values(board)[cell] >= 0, board
            after = board.play(cell)
            waiting += [after.play(reply) for reply in after.legal_moves]
    assert len(seen) > 300


@pytest.mark.parametrize(("rank", "candidates"), [(2.5, (7,)), (3.5, (3, 6))])
@pytest.mark.parametrize(
    ("conditions", "reads"),
    [
        ("<{x1y0} --> [empty]>", 1),
        ("<{x1y0} --> [empty]>,<{x1y1} --> [black]>,<{x2y0} --> [white]>", 3),
    ],
)
def test_rank_alone_decides_between_rules(tmp_path, conditions, reads, rank, candidates):
    path = tmp_path / "mine.nal"
    rule = f"<(&&,{conditions}) ==> <{{x1y0}} --> [good]>>. `priority({rank}, reads={reads})`"
    path.write_text(f'@ include "tactics"\n{rule}\n')
    assert NarsFile(path).decide(Board("xo..x...o")).candidates == candidates
