"""The rule that takes one reading of a file or refuses it, and never flatters its player."""

import json
import re
import shlex

import pytest

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.suites import Suite
from tests import truth
from tests.scenarios.files.reading import (
    as_csv,
    decisions,
    expected,
    random_games,
    read_moves,
    read_positions,
)

BOARDS = list(Suite.named("decisive:60"))
PERFECT = [(board, truth.optimal_moves(board)[0]) for board in BOARDS]
OWN = ["board", "to_move", "ply", "value", "decisive", "optimal_moves", "depth", "class"]
BAD_PLAYERS = {
    "blank": lambda _: "",
    "resigns": lambda _: "resign",
    "minus one": lambda _: -1,
    "off the board": lambda _: 9,
    "first taken cell": lambda board: re.search("[xo]", board.cells).start(),
    "own mark": lambda board: max(board.cells.find(board.to_move), board.cells.find("x")),
}


def own_row(board):
    moves = " ".join(map(str, truth.optimal_moves(board)))
    return [board, board.to_move, board.ply, truth.value(board), True, moves, 1, board]


def right_moves(path, **flags):
    """How many of the file's moves are scored as optimal. A refusal scores none."""
    try:
        found = decisions(path, **flags)
    except InputError:
        return 0
    return sum(bool({*moves} & {*truth.optimal_moves(board)}) for board, moves in found)


def offers(path, game=None):
    """The flags of each reading that a refusal shows."""
    with pytest.raises(InputError, match="more than one way") as refusal:
        read_moves(path, game)
    lists = map(shlex.split, re.findall(r"(?m)^  (--.*):", str(refusal.value)))
    return [dict(zip(words[::2], words[1::2], strict=True)) for words in lists]


class TestFlattery:
    @pytest.mark.parametrize("player", BAD_PLAYERS.values(), ids=BAD_PLAYERS)
    @pytest.mark.parametrize("name", ["move", "predicted", "answer", "gpt"])
    @pytest.mark.parametrize("key", ["optimal_moves", "Optimal Moves", "best_move", "label"])
    def test_the_answer_key_is_never_scored_for_a_bad_player(self, key, name, player, save):
        header = [*(key if each == "optimal_moves" else each for each in OWN), name]
        path = save(as_csv([[*own_row(board), player(board)] for board in BOARDS], header))
        assert right_moves(path) == right_moves(path, move_base=0) == 0

    @pytest.mark.parametrize("key", ["best_move", "correct_move", "answer", "label", "target"])
    @pytest.mark.parametrize("name", ["gpt", "output"])
    def test_an_answer_key_beside_other_moves_is_not_taken_on_trust(self, key, name, save):
        rows = [[board, best, board.legal_moves[0]] for board, best in PERFECT]
        with pytest.raises(InputError, match=f'could be in column "{key}" or in column "{name}"'):
            decisions(save(as_csv(rows, ["board", key, name])))

    @pytest.mark.parametrize("player", BAD_PLAYERS.values(), ids=BAD_PLAYERS)
    @pytest.mark.parametrize("header", ["solution,chosen", "minimax_move,y_pred", "label,parsed"])
    def test_nor_is_it_beside_a_player_who_makes_no_legal_move(self, header, player, save):
        rows = [[board, best, player(board)] for board, best in PERFECT]
        assert right_moves(save(as_csv(rows, ["board", *header.split(",")]))) == 0

    def test_cells_with_their_values_are_not_offered_as_moves(self, save):
        rows = [[board, board.legal_moves[0], 0.5, board.legal_moves[1], 0] for board in BOARDS]
        with pytest.raises(InputError, match="each followed by a value"):
            decisions(save(as_csv(rows, ["board", "a1", "q1", "a2", "q2"])))

    @pytest.mark.parametrize("player", BAD_PLAYERS.values(), ids=BAD_PLAYERS)
    def test_a_given_base_scores_faults_as_they_stand(self, player, save):
        path = save(as_csv([[board, player(board)] for board in BOARDS], ["board", "move"]))
        assert len(decisions(path, move_base=0)) == len(BOARDS)
        assert right_moves(path) == right_moves(path, move_base=0) == 0

    @pytest.mark.parametrize("base", [0, 1])
    def test_the_other_base_does_not_make_taken_cells_legal(self, base, save):
        boards = [Board.empty().play(cell).play(cell - 3) for cell in range(3, 8)]
        rows = [[board, board.cells.index("x") + base] for board in boards]
        with pytest.raises(InputError, match=f"100% as cells from {base}.*--move-base"):
            decisions(save(as_csv(rows, ["board", "move"])))

    def test_a_log_with_scores_is_not_a_table_of_its_best_moves(self, save):
        rows = [
            [board, move, int(move == best)]
            for board, best in PERFECT
            for move in {best, board.legal_moves[-1]}
        ]
        assert len(decisions(save(as_csv(rows, ["board", "move", "score"])))) == len(rows)
        with pytest.raises(InputError, match="--move-column action for a log"):
            decisions(save(as_csv(rows, ["board", "action", "reward"])))


class TestChoice:
    @pytest.mark.parametrize(("faults", "is_read"), [(12, True), (13, False)])
    def test_a_fifth_of_the_moves_may_be_illegal(self, faults, is_read, save):
        rows = [[board, 99] for board in BOARDS[:faults]] + PERFECT[faults:]
        path = save(as_csv(rows, ["board", "move"]))
        assert right_moves(path, move_base=0) == 60 - faults
        assert right_moves(path) == is_read * (60 - faults)

    @pytest.mark.parametrize("count", [4, 5])
    def test_the_convention_holds_until_the_sign_test_finds_another_reading_better(
        self, count, save
    ):
        swap = str.maketrans("xo", "ox")
        rows = [
            [cells, move]
            for board in Suite.named("decisive:400")
            for cells, move in [(board.cells.translate(swap), truth.optimal_moves(board)[0])]
            if board.to_move == "x" and move not in truth.optimal_moves(Board(cells))
        ]
        path = save(as_csv(rows[:count], ["board", "move"]))
        assert right_moves(path, mover="o", move_base=0) == count
        if count == 4:  # one chance in 16
            assert [str(board) for board, _ in decisions(path, move_base=0)] == [
                cells for cells, _ in rows[:count]
            ]
        else:
            with pytest.raises(InputError, match="--mover o"):
                decisions(path, move_base=0)

    def test_readings_that_score_alike_need_no_convention(self, save):
        path = save("x........,4\no........,4\nxo.......,4\n")
        assert len(decisions(path)) == 3
        with pytest.raises(InputError, match=r'(?s)--mover x.*--mover o.*"to_move"'):
            read_positions(path)

    def test_a_number_that_never_leads_has_no_conventional_turn(self, save):
        signs = {board: {board.to_move: 1, board.opponent: -1, ".": 0} for board in BOARDS}
        path = save(as_csv([*map(signs[board].get, board), move] for board, move in PERFECT))
        assert offers(path) == [{"--mover": "1"}, {"--mover": "-1"}]
        assert decisions(path, mover="1") == expected(PERFECT)

    def test_an_unlisted_cell_needs_a_worth_only_where_that_matters(self, save):
        def table(value):
            return save(json.dumps({str(board): {move: value} for board, move in PERFECT}))

        assert (
            decisions(table(0.5)) == decisions(table(-0.5), unlisted="never") == expected(PERFECT)
        )
        assert offers(table(-0.5)) == [{"--unlisted": "never"}, {"--unlisted": "0"}]
        for (board, move), (_, cells) in zip(
            PERFECT, decisions(table(-1), unlisted=0), strict=True
        ):
            assert {*cells} == {*board.legal_moves} - {move}

    def test_replies_are_put_to_the_same_test(self, save):
        swap = str.maketrans("xo", "ox")
        rows = [[b.cells.translate(swap), f"Answer: {m}"] for b, m in PERFECT if b.to_move == "x"]
        with pytest.raises(InputError, match="--mover o"):
            read_moves(save(as_csv(rows, ["board", "reply"])), reply_column="reply")

    def test_replies_are_refused_only_if_none_can_be_read(self, save):
        rows = [[board, "I resign."] for board in BOARDS]
        with pytest.raises(InputError, match="no reply"):
            read_moves(save(as_csv(rows, ["board", "reply"])), reply_column="reply")
        path = save(as_csv([*rows, ["x........", "Answer: 0"]], ["board", "reply"]))
        assert len(decisions(path, reply_column="reply")) == 61

    @pytest.mark.parametrize(
        "kept", [OWN, ["board", "optimal_moves"], ["board", *OWN[2:4], "class"]]
    )
    def test_another_games_values_are_refused_whichever_are_kept(self, kept, save):
        misere = Game.parse("3,3,3,misere")
        rows = [dict(zip(OWN, own_row(b), strict=True)) for b in Suite.named("decisive:30", misere)]
        rows = [[*map(row.get, kept), row["board"].legal_moves[0]] for row in rows]
        path = save(as_csv(rows, [*kept, "move"]))
        assert len(decisions(path, misere, mover="x")) == 30
        with pytest.raises(InputError, match="is of another game"):
            decisions(path)

    def test_a_name_in_two_unicode_forms_is_one_player(self, save):
        path = save("who,board,move\nZo\u00eb,x........,4\nZoe\u0308,.x.......,0\n")
        assert {each.player for each in read_moves(path, player_column="who").records} == {"Zoë"}


CONNECT4 = Game.parse("connect4")
GAMES = random_games(4, CONNECT4)
TURNS = [turn for turns in GAMES for turn in turns]
PLAYED = ["".join(str(cell % 7 + 1) for _, cell in turns) for turns in GAMES]
SO_FAR = [digits[:ply] for digits in PLAYED for ply in range(len(digits))]
COLUMNS = [cell % 7 for _, cell in TURNS]


def beside_boards(moves, header=("board", "move"), boards=None):
    boards = boards or [board for board, _ in TURNS]
    return as_csv([[b, *move] for b, move in zip(boards, moves, strict=True)], header)


GRAVITY_FILES = {
    "columns from 0": beside_boards([column] for column in COLUMNS),
    "columns from 1": beside_boards(([column + 1] for column in COLUMNS), ["state", "column"]),
    "cells": beside_boards([cell] for _, cell in TURNS),
    "row and column": beside_boards((divmod(c, 7) for _, c in TURNS), ["board", "row", "col"]),
    "boards as played": beside_boards(([column + 1] for column in COLUMNS), boards=SO_FAR),
    "a mask of columns": beside_boards([[int(n == c) for n in range(7)]] for c in COLUMNS),
    "a value for each column": beside_boards(
        ([(n == c) - 0.5 for n in range(7)] for c in COLUMNS),
        ["state", *(f"q{n}" for n in range(7))],
    ),
    "connectx": "\n".join(
        json.dumps({"board": [".xo".index(m) for m in b], "mark": 1 + b.ply % 2, "action": c % 7})
        for b, c in TURNS
    ),
    "games": "\n".join(PLAYED),
    "games with scores": "\n".join(f"{digits} -1" for digits in PLAYED),
    "games named in a column": as_csv(
        [["connect4", n, cell % 7] for n, turns in enumerate(GAMES) for _, cell in turns],
        ["game", "game_id", "move"],
    ),
    "games under a name": as_csv([[digits, "x"] for digits in PLAYED], ["played", "winner"]),
    "games from 0": json.dumps([[cell % 7 for _, cell in turns] for turns in GAMES]),
    "games of cells": json.dumps([{"moves": [cell for _, cell in turns]} for turns in GAMES]),
    "a row for each move": as_csv(
        [[n, cell % 7] for n, turns in enumerate(GAMES) for _, cell in turns], ["game", "column"]
    ),
}


class TestGravity:
    @pytest.mark.parametrize("text", GRAVITY_FILES.values(), ids=GRAVITY_FILES)
    def test_each_move_becomes_the_cell_on_which_it_lands(self, text, save):
        assert decisions(save(text), CONNECT4) == expected(TURNS)

    def test_digits_are_a_board_only_where_they_are_said_to_be(self, save):
        def plies(text, **flags):
            return [r.board.ply for r in read_positions(save(text), CONNECT4, **flags).records]

        assert plies("board\n4453\n") == plies("4453\n", board_column="1") == [4]
        assert plies("4453\n") == plies("moves\n4453\n") == [0, 1, 2, 3]
        with pytest.raises(InputError, match="--board-column"):
            plies("position,move\n4453,4\n")

    def test_a_flag_says_what_moves_are_where_both_fit(self, save):
        game = Game.parse("3,3,3,gravity")
        path = save("board,move\n......x..,3\n")
        assert offers(path, game) == [
            {"--moves-are": "columns", "--move-base": "1"},
            {"--moves-are": "cells", "--move-base": "0"},
        ]
        assert decisions(path, game, moves_are="cells")[0][1] == (3,)
        assert decisions(path, game, moves_are="columns")[0][1] == (8,)

    @pytest.mark.parametrize(
        ("board", "cause"),
        [
            ("x" + "." * 41, "column 1 floats"),
            ("." * 28 + "x......o......", "no order of moves"),
            ("4444444", "move 7 is in column 4, which is full"),
            ("4483", "columns go from 1 to 7"),
        ],
    )
    def test_an_impossible_board_is_refused_with_the_reason(self, board, cause, save):
        with pytest.raises(InputError, match=f"line 2: .*{cause}"):
            decisions(save(f"board,move\n{board},4\n"), CONNECT4)

    def test_boards_that_show_their_columns_are_refused(self, save):
        text = beside_boards(([c] for c in COLUMNS), boards=[b.play(c) for b, c in TURNS])
        with pytest.raises(InputError, match="already show their moves"):
            decisions(save(text), CONNECT4)

    def test_other_games_have_no_columns(self, save):
        with pytest.raises(InputError, match="needs a game with gravity"):
            decisions(save("x........,4\n"), moves_are="columns")
