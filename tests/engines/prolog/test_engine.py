"""The built-in programs, and the counting of inferences."""

import csv
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from random import Random

import pytest

from engines.prolog.engine import HERE, Prolog, PrologFile, PrologSafe
from engines.prolog.runtime import query
from scenarios.board import Board
from scenarios.game import Game
from scenarios.suites import Suite
from tests import truth

MIDGAME = Board("o...x.x..")
DISGUISE = str(Path(__file__).parents[3] / "examples/disguise.toml")

built_in = pytest.mark.parametrize(
    "kind", [Prolog, partial(Prolog, pruning=True), PrologSafe], ids=["plain", "pruning", "safe"]
)


def total_cost(decisions):
    return sum(decision.costs["inferences"] for decision in decisions)


def late_boards(game, count):
    """From random play, with at most seven free cells."""
    random = Random(0)
    for _ in range(count):
        board, free = Board.empty(game), random.randint(4, 7)
        while board.cells.count(".") > free:
            board = board.play(random.choice(board.legal_moves))
            if board.is_finished:
                board = Board.empty(game)
        yield board


@pytest.mark.slow
def test_prolog_takes_the_quickest_win_and_the_slowest_loss(shared, ready):
    ranks = defaultdict(dict)
    with (shared / "reference/move-values.csv").open() as file:
        for row in csv.DictReader(file):
            ranks[row["board"]][int(row["move"])] = int(row["value"]) * (10 - int(row["final_ply"]))
    assert len(ranks) == 4520
    with ready(Prolog()) as engine:
        for cells, rank in ranks.items():
            best = sorted(cell for cell in rank if rank[cell] == max(rank.values()))
            assert list(engine.decide(Board(cells)).candidates) == best, cells


@pytest.mark.slow
def test_the_safe_search_keeps_every_move_that_cannot_lose_and_so_lets_wins_go(ready):
    wins_at_risk = 0
    with ready(PrologSafe()) as engine:
        for board in Suite.named("all"):
            values = truth.move_values(board)
            safe = tuple(cell for cell in values if values[cell] >= 0) or board.legal_moves
            assert engine.decide(board).candidates == safe, board
            wins_at_risk += safe != truth.optimal_moves(board)
    assert wins_at_risk == 804


@pytest.mark.slow
def test_pruning_keeps_the_candidates_of_every_position_and_costs_less(ready):
    boards = list(Suite.named("all"))
    with ready(Prolog(tabling=True)) as exhaustive:
        expected = [exhaustive.decide(board) for board in boards]
    for tabling in (False, True):
        with ready(Prolog(pruning=True, tabling=tabling)) as pruning:
            decisions = [pruning.decide(board) for board in boards]
        assert [d.candidates for d in decisions] == [d.candidates for d in expected]
        assert total_cost(decisions) < 0.8 * total_cost(expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["3,3,3", "3,4,3", "4,4,4", "3,3,3,misere", "4,4,4,gravity"])
def test_pruning_gives_the_exact_score_of_every_move(name, ready):
    game = Game.parse(name)
    with (
        ready(Prolog(tabling=True), game) as exhaustive,
        ready(Prolog(pruning=True), game) as pruning,
    ):
        for board in late_boards(game, 15):
            expected, found = exhaustive.explain(board), pruning.explain(board)
            assert (found.scores, found.evidence) == (expected.scores, expected.evidence)
            assert found.decision.candidates == expected.decision.candidates


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Prolog, PrologSafe])
def test_tabling_changes_the_cost_and_not_the_answer(kind, ready):
    with ready(kind()) as plain, ready(kind(tabling=True)) as tabled:
        for board in Suite.named("sample:40"):
            assert tabled.decide(board).candidates == plain.decide(board).candidates
        slow, quick = (e.decide(Board.empty()).costs["inferences"] for e in (plain, tabled))
    assert quick < slow / 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "3,4,3",
        "2,3,2",
        "1,5,3",
        "cubes",
        "3,3,3,misere",
        "2,3,2,misere",
        "cubes,misere",
        DISGUISE,
        "4,3,3,gravity",
        "3,4,3,gravity,misere",
    ],
    ids=lambda name: Path(name).name,
)
def test_other_games_are_played_by_their_lines_and_rule(name, ready):
    game = Game.parse(name)
    with ready(Prolog(), game) as exact, ready(PrologSafe(tabling=True), game) as safe:
        for board in late_boards(game, 25):
            values = truth.move_values(board)
            scores = exact.explain(board).scores
            assert {cell: (score > 0) - (score < 0) for cell, score in scores.items()} == values
            cannot_lose = tuple(cell for cell in values if values[cell] >= 0)
            assert safe.decide(board).candidates == (cannot_lose or board.legal_moves)


def test_a_program_is_told_of_gravity(ready):
    example = PrologFile(Path(DISGUISE).with_name("bot.pl"))
    for game, candidates in ((Game(), tuple(range(9))), (Game(gravity=True), (6, 7, 8))):
        with ready(example, game):
            assert example.decide(Board.empty(game)).candidates == candidates


def test_in_misere_a_loss_is_put_off(ready):
    with ready(Prolog(), Game(misere=True)) as engine:
        explanation = engine.explain(Board("xx.oo.x.o", Game(misere=True)))
    # Cell 2 completes x's row. After 5, o takes 2 or 7, and x must complete a line with the other.
    assert explanation.scores == {2: -3, 5: -1, 7: 0}


@built_in
def test_a_late_board_of_64_cells_is_solved(kind, ready):
    # Two columns of x and two of o, shifted in each row, hold no five in a line.
    rows = ["xxooxxoo", "ooxxooxx"] * 3 + ["o.oxoox.", "xxxx.oo."]
    board = Board("".join(rows), Game(8, 8, 5))
    with ready(kind(), board.game) as engine:
        assert engine.explain(board).scores[60] == (0 if kind is PrologSafe else 4)


@pytest.mark.slow
def test_tables_are_emptied_as_they_fill_on_a_large_board(ready, tmp_path):
    for name in ("minimax.pl", "board.pl", "gravity.pl", "tables.pl"):
        (tmp_path / name).write_text((HERE / name).read_text().replace("100000", "50"))
    board = Board("xxooxooxxoxxooxo" + "." * 9, Game(5, 5, 5))
    results = []
    for engine in (Prolog(tabling=True), PrologFile(tmp_path / "minimax.pl", tabling=True)):
        with ready(engine, board.game):
            cells = engine.decide(board.play(16).play(17)).candidates
            results.append((cells, query("flag(positions_tabled, Held, Held)")["Held"]))
    [(cells, all_held), (bounded_cells, held)] = results
    assert bounded_cells == cells
    assert held <= 51 < all_held


@pytest.mark.slow
@built_in
@pytest.mark.parametrize("tabling", [False, True])
def test_a_budget_equal_to_the_cost_is_enough_and_one_less_is_not(kind, tabling, ready):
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


@pytest.mark.slow
@pytest.mark.parametrize(
    "engine",
    [
        "Prolog()",
        "PrologSafe()",
        "Prolog(tabling=True)",
        "Prolog(tabling=True, pruning=True)",
        "PrologSafe(tabling=True)",
        "PrologDeepening(inferences=3000)",
        "Own",
    ],
)
def test_costs_repeat_exactly_from_the_first_call_of_a_fresh_process(
    engine, prolog_file, run_python
):
    own = f"PrologFile({str(prolog_file(LAZY_LOADER).path)!r}, inferences=5000)"
    code = f"""
from engines.prolog.engine import Prolog, PrologDeepening, PrologFile, PrologSafe
from scenarios.board import Board
from scenarios.game import STANDARD
engine = {own if engine == "Own" else engine}
engine.setup(STANDARD, 0)
boards = [Board(cells) for cells in ("oxoxxoxo.", "xo.xo....", "o...x.x..", "x...o....")]
print([engine.decide(board).costs["inferences"] for board in boards + boards[::-1]])
"""
    costs = json.loads(run_python(code))
    assert costs == costs[::-1]
    assert len(set(costs)) > 1


def test_explain_gives_scores_and_the_principal_line(ready):
    with ready(Prolog()) as engine:
        explanation = engine.explain(Board("xo..x...o"))
    assert explanation.decision.candidates == (3, 6)
    assert explanation.scores == {2: 0, 3: 3, 5: 0, 6: 3, 7: 0}
    assert explanation.evidence.count("takes") == 3
    assert explanation.evidence.endswith("x wins.")


def test_the_safe_search_scores_only_whether_a_move_can_lose(ready):
    with ready(PrologSafe()) as engine:
        assert engine.explain(MIDGAME).scores == {1: -1, 2: 0, 3: -1, 5: -1, 7: -1, 8: -1}


@built_in
def test_the_built_in_programs_load_quietly_and_name_all_their_files_beforehand(
    kind, ready, caplog
):
    engine = kind()
    named = set(engine.sources())
    with ready(engine):
        assert set(engine.sources()) == named
    assert not caplog.records
