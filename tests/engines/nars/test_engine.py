"""The NARS engines on the built-in reasoner."""

import random
import re
from collections import defaultdict
from pathlib import Path

import pytest

from engines.base import UnsupportedGame
from engines.nars.engine import (
    OPEN_ENDED_STEPS,
    NarsFile,
    NarsTactics,
    NarsV1,
    NarsV2,
)
from engines.nars.names import template_names
from engines.nars.opennars.engine import OpenNarsV1, OpenNarsV2
from engines.nars.reasoner import control
from engines.nars.reasoner.backward import compiled
from engines.nars.rulefile import RULES
from engines.nars.ruleset import RuleSet
from engines.registry import load, sources_of
from engines.spec import Spec
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite

EXAMPLE = Path(__file__).parents[3] / "examples" / "rules.nal"
CENTRE = "<<{x1y1} --> [black]> ==> <{player1} --> win>>.\n"
GOOD = "<(&&,<{$c} --> [good]>,<{$c} --> [black]>) ==> <{player1} --> win>>.\n"
every_engine = pytest.mark.parametrize("kind", [NarsV1, NarsV2, NarsTactics])
both = pytest.mark.parametrize("kind", [NarsV1, NarsV2])


def completing(board, mark):
    return {
        cell
        for cell in board.legal_moves
        for line in board.game.lines
        if cell in line and all(board[other] == mark for other in line if other != cell)
    }


def forced(board):
    """The wins, else the block of a single threat, else nothing."""
    threats = completing(board, board.opponent)
    return completing(board, board.to_move) or (threats if len(threats) == 1 else set())


def misses(engine, boards):
    tactical = [board for board in boards if forced(board)]
    assert tactical
    return [b for b in tactical if not set(engine.decide(b).candidates) <= forced(b)]


def preferred(board):
    """The cells that make two in a row, and among those or else, that start an empty line."""

    def merits(cell):
        lines = [[board[c] for c in line if c != cell] for line in board.game.lines if cell in line]
        return [".", board.to_move] in map(sorted, lines), [".", "."] in lines

    best = max(map(merits, board.legal_moves))
    return {cell for cell in board.legal_moves if merits(cell) == best}


@pytest.mark.slow
@both
def test_once_settled_they_play_as_their_rules_describe(kind):
    engine = kind()
    for board in [*Suite.named("canonical"), *(b for b in Suite.named("all") if b.ply <= 3)]:
        decision = engine.decide(board)
        candidates = set(decision.candidates)
        assert not decision.costs["cut_short"]
        if urgent := completing(board, board.to_move) or completing(board, board.opponent):
            assert candidates <= urgent, board
        else:
            assert candidates == preferred(board), board


@both
def test_the_forced_moves_of_the_papers_game(kind):
    for cells, move in (("o...x.x..", 2), ("oxo.x.x..", 7), ("oxo.xxxo.", 3)):
        assert kind().decide(Board(cells)).candidates == (move,)


@pytest.mark.slow
@both
@pytest.mark.parametrize(
    "game", ["3,4,3", "4,4,3", "4,4,4", "2,3,2", "1,12,5", "cubes", "squares", "6,6,5"]
)
def test_other_games(kind, game):
    game, generator, boards = Game.parse(game), random.Random(0), []
    while len(boards) < 6:
        board = Board.empty(game)
        while not board.is_finished and not forced(board):
            board = board.play(generator.choice(board.legal_moves))
        boards += [] if board.is_finished else [board]
    assert misses(kind(), boards) == []


@both
def test_the_printed_rules_win_but_cannot_block(kind):
    engine = kind(rules="printed")
    assert engine.decide(Board("xx.oo....")).candidates == (2,)
    assert engine.decide(Board("xx..o....")).candidates != (2,)
    assert kind().decide(Board("xx..o....")).candidates == (2,)


@both
def test_with_no_steps_nothing_is_answered_and_every_cell_ties(kind):
    decision = kind(steps=0).decide(Board("xx.oo...."))
    assert decision.candidates == (2, 5, 6, 7, 8)
    assert decision.costs == {
        "steps": 0,
        "derivations": 0,
        "answered": 0,
        "no_answer": 1,
        "cut_short": 1,
    }
    assert "ran out with work left" in decision.message
    assert kind().traits.counters[0].name == "steps"
    assert {counter.name for counter in kind().traits.counters} == set(decision.costs)


@every_engine
def test_steps_are_a_cost_by_default_and_a_budget_when_given(kind):
    board = Board("x...o....")
    settled = kind().decide(board)
    needed = settled.costs["steps"]
    assert 0 < kind().decide(Board("xoxxoo.x.")).costs["steps"] < needed
    assert kind(steps=needed).decide(board) == settled
    assert kind(steps=needed - 1).decide(board).costs["cut_short"] == 1
    longer = kind(steps=needed + 50).decide(board)
    assert (longer.costs["steps"], longer.costs["cut_short"]) == (needed + 50, 0)


@pytest.mark.slow
@every_engine
@pytest.mark.parametrize("steps", ["auto", 500])
def test_no_board_leaves_a_trace_on_the_next(kind, steps):
    boards, engine = list(Suite.named("sample:4")), kind(steps=steps)
    in_turn = [engine.explain(board) for board in boards]
    assert in_turn == [kind(steps=steps).explain(board) for board in boards]


@every_engine
def test_all_compiling_is_done_at_set_up(kind, monkeypatch):
    engine = kind()
    engine.setup(STANDARD, 0)
    monkeypatch.setattr(compiled, "compile_chain", lambda *_: pytest.fail("compiled for a board"))
    for board in Suite.named("sample:30"):
        engine.decide(board)


@pytest.mark.slow
@every_engine
@pytest.mark.parametrize("steps", ["auto", 60, 450])
def test_compiled_laws_take_the_steps_that_plain_chains_do(kind, steps, monkeypatch):
    boards = list(Suite.named("decisive:5"))
    engine = kind(steps=steps)
    expected = [engine.explain(board) for board in boards]
    monkeypatch.setattr(compiled, "compile_chain", lambda *_: None)
    engine = kind(steps=steps)
    assert [engine.explain(board) for board in boards] == expected


@pytest.mark.parametrize(
    "link",
    [
        "<{x0y0} --> corner>.\n<corner --> [good]>.",
        "<{x0y0,x9y9} --> [good]>.",
        "<{x0y0} --> corner>.\n<(||,<{$c} --> corner>,<{$c} --> hub>) ==> <{$c} --> [good]>>.",
        "<{x0y0} --> [good,far]>.",
        "<<{x0y0} --> [empty]> ==> (&&,<{x0y0} --> [good]>,<{x0y0} --> [far]>)>.",
        "<<{x0y0} --> [black]> ==> <{me} --> safe>>.\n<<{me} --> safe> ==> <{player1} --> win>>.",
    ],
)
def test_a_rule_set_that_needs_more_than_chains_is_not_taken_to_have_settled(link, tmp_path):
    path = tmp_path / "mine.nal"
    path.write_text(f"{GOOD}{link}\n")
    explanation = NarsFile(path).explain(Board("xoxoxo..."))
    assert explanation.decision.candidates == (6,)
    assert explanation.decision.costs["steps"] == OPEN_ENDED_STEPS
    assert explanation.decision.costs["cut_short"] == 1
    assert "is neither a plain fact nor a plain rule" in explanation.evidence


@pytest.mark.parametrize(
    ("condition", "is_plain"),
    [("<{x1y1} --> [empty]>", True), ("<{player2} --> ready-to-win>", False)],
    ids=["a fact", "half of a conjunction"],
)
def test_an_included_rule_set_settles_unless_an_added_rule_needs_more(
    condition, is_plain, tmp_path
):
    path = tmp_path / "mine.nal"
    rule = f"<(&&,{condition},<{{x1y1}} --> [black]>) ==> <{{player1}} --> win>>."
    path.write_text(f'@ include "nars-v2"\n{rule}\n')
    steps = NarsFile(path).decide(Board("xx.o.....")).costs["steps"]
    assert (steps < OPEN_ENDED_STEPS) == is_plain


@pytest.mark.parametrize(
    ("room", "steps", "words"),
    [(300, "auto", "The budget of 300 steps ran out"), (30, 1000, "more work arose than it can")],
)
def test_reasoning_that_meets_a_limit_is_cut_short(room, steps, words, monkeypatch):
    monkeypatch.setattr(control, "MIN_ROOM", room)
    monkeypatch.setattr(control, "ROOM_PER_INPUT", 0)
    explanation = NarsTactics(steps=steps).explain(Board("x...o...."))
    assert explanation.decision.costs["cut_short"] == 1
    assert words in explanation.evidence


@pytest.mark.parametrize(
    "spec",
    ["nars-v1,rules=all", "nars-v2,steps=-1", "nars-tactics,plies=4", f"{EXAMPLE},vocabulary=v3"],
    ids=lambda spec: spec.rpartition(",")[2],
)
def test_bad_options_are_named(spec):
    option = spec.rpartition(",")[2].partition("=")[0]
    with pytest.raises(InputError, match=f"{option} must be"):
        load(Spec(spec))


def test_a_board_is_one_fact_a_cell_with_the_mover_as_player_1():
    facts, questions = RuleSet.of_paper("v2", "printed").describe(Board("x..", Game(1, 3, 2)))
    assert sorted(facts) == [
        f"<{{x{n}y0}} --> [{c}]>." for n, c in enumerate(["white", *["empty"] * 2])
    ]
    assert questions == [f"<<{{x{n}y0}} --> [black]> ==> <{{player1}} --> win>>?" for n in (1, 2)]


def test_the_example_wins_blocks_and_opens_in_the_centre():
    engine = NarsFile(EXAMPLE)
    assert misses(engine, Suite.named("sample:60")) == []
    opening = engine.decide(Board.empty())
    assert (opening.candidates, opening.costs["cut_short"]) == ((4,), 0)
    assert EXAMPLE in engine.sources()


@pytest.mark.parametrize(("kind", "version"), [(NarsV1, "v1"), (NarsV2, "v2")])
def test_a_copy_of_a_built_in_file_plays_as_the_original(kind, version, tmp_path):
    path = tmp_path / "mine.nal"
    path.write_bytes((RULES / f"{version}.nal").read_text().replace("\n", "\r\n").encode("utf-16"))
    board = Board("x...o....")
    copy, original = NarsFile(path), kind("printed")
    assert copy.explain(board).scores == original.explain(board).scores
    assert copy.decide(board) == original.decide(board)


@pytest.mark.parametrize("kind", [NarsV1, NarsTactics, OpenNarsV2, lambda: NarsFile(EXAMPLE)])
def test_every_file_of_ours_that_can_decide_a_move_is_hashed(kind):
    ours = {path for path in RULES.parent.rglob("*") if path.suffix in (".py", ".nal", ".txt")}
    assert RULES.parent / "reasoner" / "backward" / "chains.py" in ours
    assert ours <= set(sources_of(kind()))


@pytest.mark.parametrize("kind", [NarsV1, NarsV2, NarsTactics, OpenNarsV1, OpenNarsV2])
def test_fixed_tactics_refuse_misere(kind):
    with pytest.raises(UnsupportedGame, match="loses in misère"):
        kind().check(Game(misere=True))


def test_a_template_is_told_the_rule_and_may_refuse_it(tmp_path):
    path = tmp_path / "mine.nal"
    path.write_text(f"@ set f = 0.1 if misere else 0.9\n{CENTRE.strip()} %`f`%")
    assert NarsFile(path).decide(Board.empty()).candidates == (4,)
    assert 4 not in NarsFile(path).decide(Board.empty(Game(misere=True))).candidates
    path.write_text(f'@ include "nars-v2"\n{CENTRE}')
    with pytest.raises(UnsupportedGame, match="loses in misère"):
        NarsFile(path).check(Game(misere=True))


def test_lines_with_the_same_ends_or_in_one_row_keep_apart():
    game = Game(2, 5, 3, lines=[(0, 1, 4), (0, 2, 4), (0, 3, 4), (0, 1, 2), (0, 6, 9), (0, 7, 9)])
    assert len({line.name for line in template_names(game)["lines"]}) == 6
    assert NarsV2().decide(Board("x..x.o..o.", game)).candidates == (4,)


@pytest.mark.slow
@every_engine
@pytest.mark.parametrize("seed", range(3))
def test_equal_rules_cost_the_same_however_their_variables_are_named(kind, seed, tmp_path):
    generator = random.Random(seed)

    def renamed(text):
        names = defaultdict(lambda: f"$v{generator.getrandbits(30)}")
        return re.sub(r"\$\w+", lambda found: names[found[0]], text)

    original, path = kind(), tmp_path / "mine.nal"
    path.write_text("\n".join(renamed(rule.text) for rule in original.rule_set().rules(STANDARD)))
    copy = NarsFile(path)
    for board in [Board("o...x.x.."), *Suite.named("sample:5")]:
        assert copy.decide(board) == original.decide(board)


def test_an_unclear_vocabulary_is_asked_for(tmp_path):
    path = tmp_path / "mine.nal"
    path.write_text(f"{CENTRE}<chess --> board>. // `quoted`\n")
    with pytest.raises(InputError, match=r"both vocabularies.*vocabulary=v1"):
        NarsFile(path).check(STANDARD)
    assert NarsFile(path, vocabulary="v2").decide(Board.empty()).candidates == (4,)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{CENTRE}<a -> b>.", "line 2, column 4: expected a copula"),
        (f"{CENTRE}<a --> b>?", "line 2: a rule file holds only judgments"),
        (f"{CENTRE}@ for c in cells\n\n<`c` --> a>.\n@ endfor\n<a>.", "line 6, column 3"),
        (f"{CENTRE}@ for c in cells\n<`cell` --> a>.\n@ endfor", "line 3: bad template: 'cell'"),
        (f"{CENTRE}@ four c in cells", "line 2: bad template"),
        (f"{CENTRE}@ for n in range(30000)\nt`n`.\n@ endfor", "line 3: the limit is 20,000"),
        ("// nothing\n", "no rules"),
    ],
)
def test_a_bad_rule_file_is_refused_with_its_line(tmp_path, text, message):
    path = tmp_path / "mine.nal"
    path.write_text(text)
    with pytest.raises(InputError, match=f"mine.nal.*{message}"):
        NarsFile(path).check(STANDARD)
