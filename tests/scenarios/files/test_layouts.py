"""The ways in which a table can hold boards and their moves, and the flags that name them."""

import json
from pathlib import Path

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game
from tests import truth
from tests.scenarios.files.reading import (
    CASES,
    SEQUENCES,
    TURNS,
    as_csv,
    as_lines,
    coded,
    decisions,
    expected,
    numbered,
    random_games,
    read_moves,
    read_positions,
)


def accuracy(contents):
    right = [set(r.moves) <= set(truth.optimal_moves(r.board)) for r in contents.records]
    return sum(right) / len(right)


class TestCases:
    @pytest.mark.parametrize("name", ["q-table.json", "minus-one-is-empty.csv", "planes.csv"])
    def test_perfect_players_are_found_so(self, name):
        assert accuracy(read_moves(CASES / name, STANDARD)) == 1

    def test_the_side_to_move_is_announced_with_its_flag(self):
        path = CASES / "one-side-always-moves.txt"
        assumed = read_moves(path, STANDARD)
        assert accuracy(assumed) == 5 / 6
        assert "--mover          1 moves where x and o have as many marks" in assumed.notes[0]
        assert accuracy(read_moves(path, STANDARD, mover="-1")) == 1

    def test_games_are_replayed(self):
        records = read_moves(CASES / "move-sequences.csv", STANDARD).records
        assert [record.moves[0] for record in records] == [4, 0, 8, 2, 1, 7, 3, 0, 3, 1, 4, 2]
        assert "".join(record.player for record in records) == "xoxoxox" + "xoxox"
        assert str(records[-1].board) == "xx.oo...."

    @pytest.mark.parametrize(
        ("name", "flags", "note"),
        [
            ("two-players-reply.json", {"move_column": "row,col"}, "give --player-column player"),
            ("q-untrained-rows.csv", {"mover": "1"}, "all ties on 10 boards"),
            ("impossible-rows.csv", {"skip_impossible": True}, "skipped 4 impossible boards"),
        ],
    )
    def test_what_moves_the_score_is_announced(self, name, flags, note):
        assert note in "".join(read_moves(CASES / name, STANDARD, **flags).notes)

    def test_a_few_impossible_boards_are_not_blamed_on_the_marks(self):
        with pytest.raises(InputError, match=r'line 8: "oo..o.x.." .*--skip-impossible.* 4 of 14'):
            read_moves(CASES / "impossible-rows.csv", STANDARD)

    def test_records_may_be_in_a_map_by_name(self):
        records = read_positions(CASES / "keyed-records.json", STANDARD).records
        assert [str(each.board) for each in records] == ["xx.oo....", "x........", "xx..o...."]

    @pytest.mark.parametrize("rows", [2, 3])
    def test_counters_are_no_board(self, rows, save):
        lines = (CASES / "counters.csv").read_text().splitlines()[: rows + 1]
        with pytest.raises(InputError, match=r"no column holds one.*--board-column"):
            read_moves(save("\n".join(lines)), STANDARD)


class TestMarks:
    @pytest.mark.parametrize("signs", [(1, 0, -1), (0, 1, 2), (0, 1, -1), (1, 2, -1), ("X", 0, "")])
    def test_the_one_coding_that_makes_every_board_possible_is_taken(self, signs, save):
        path = save(as_csv([*coded(board, signs), move] for board, move in TURNS))
        flags = {"mover": str(signs[0])} if signs[0] == 0 else {}
        assert decisions(path, **flags) == expected(TURNS)

    @pytest.mark.parametrize("marks", ["-1,1,0", "A,B,~", "red,blue,", "o,x,.", "true,false,null"])
    @pytest.mark.parametrize("header", [None, ["Feld", "Zug"]], ids=str)
    def test_any_signs_can_be_given(self, marks, header, save):
        rows = [[" | ".join(coded(board, marks.split(","))), move] for board, move in TURNS]
        assert decisions(save(as_csv(rows, header, ";")), marks=marks) == expected(TURNS)

    def test_an_impossible_board_is_blamed_on_the_marks(self, save):
        path = save(as_csv([[1, 1, 1, 1, 1, 1, 1, 0, -1, 4]], [*numbered("c"), "move"]))
        coding = 'in columns "c1" to "c9", 1 is x, and -1 is o'
        with pytest.raises(InputError, match=f"line 2: .* may be misread: {coding}.*--marks"):
            decisions(path)

    def test_one_board_is_too_few_to_change_the_coding_on(self, save):
        path = save('board,move\n"1,1,-1,0,0,-1,-1,-1,-1",2\n')
        with pytest.raises(InputError, match=r'column "board", 1 is x, and -1 is o.*give --marks'):
            decisions(path)
        assert decisions(path, marks="1,0,-1", move_base=0) == [(Board("xx.oo...."), (2,))]


class TestFlags:
    @pytest.mark.parametrize("board", ["c1:c9", "c1-c9", "3:11", "c", ",".join(numbered("C"))])
    def test_columns_are_named_in_several_ways(self, board, save):
        rows = [[b.play(m), 0, *b, m, 0] for b, m in TURNS]
        path = save(as_csv(rows, ["board", "move", *numbered("c"), "Their pick", "action"]))
        assert decisions(path, board_column=board, move_column="their_pick") == expected(TURNS)

    def test_two_move_columns_may_be_a_row_and_a_column(self, save):
        path = save(as_csv([board, *divmod(move, 3)[::-1]] for board, move in TURNS))
        assert decisions(path, move_column="3,2") == expected(TURNS)

    def test_the_mover_overrides_its_column(self, save):
        path = save("board,player,move\nx........,x,4\nxo.......,x,8\n")
        assert decisions(path, mover="O", move_base=0) == [
            (Board("x........"), (4,)),
            (Board("ox......."), (8,)),
        ]

    @pytest.mark.parametrize(
        ("flags", "message"),
        [
            ({"board_column": "grid"}, 'asks for "grid".*header is "board,move"'),
            ({"move_column": "3"}, "a number from 1 to 2"),
            ({"move_column": "board", "board_column": "1"}, "the same column"),
            ({"board_column": "1:2"}, "in 1, 3 or 9 columns"),
            ({"board_column": "move"}, 'line 2: "4" is not a board'),
            ({"marks": "x,o"}, "three different signs"),
            ({"marks": "x,X,."}, "three different signs"),
            ({"marks": "1,0,-1"}, "does not fit --marks"),
            ({"mover": "2"}, "marks are x and o"),
        ],
        ids=str,
    )
    def test_a_flag_that_does_not_fit_is_refused(self, flags, message, save):
        with pytest.raises(InputError, match=message):
            decisions(save("board,move\nx........,4\nxo.......,0\n"), move_base=0, **flags)


def planes(board, order):
    """Planes first. In `order`, m is the mover's marks, t theirs, and ! the turn."""
    cells = np.array(list(board)).reshape(board.game.rows, board.game.columns)
    marks = {"m": board.to_move, "t": board.opponent}
    turn = np.full(cells.shape, board.to_move == "x")
    return np.array([turn if m == "!" else cells == marks.get(m, m) for m in order], int)


PLANE_FORMS = {
    "columns": lambda rows: as_csv([*p.flat, m] for p, m in rows),
    "numbered columns": lambda rows: as_csv(
        [[*p.astype(float).flat, m] for p, m in rows], [*numbered("f", rows[0][0].size), "action"]
    ),
    "flat list": lambda rows: as_csv([p.flatten().tolist(), m] for p, m in rows),
    "printed array": lambda rows: as_csv([[p, m] for p, m in rows], ["obs", "action"]),
    "nested": lambda rows: as_lines({"observation": p.tolist(), "action": m} for p, m in rows),
    "with a mask of moves": lambda rows: as_csv([*p.flat, *np.eye(9)[m]] for p, m in rows),
}


class TestPlanes:
    @pytest.mark.parametrize("form", PLANE_FORMS.values(), ids=PLANE_FORMS)
    @pytest.mark.parametrize("interleaved", [False, True], ids=["by plane", "by cell"])
    @pytest.mark.parametrize("order", ["xo", "mt", "xo.", ".xo", "mt.", "mt!"])
    def test_two_or_three_planes_read_in_either_order(self, order, interleaved, form, save):
        axes = (1, 2, 0) if interleaved else (0, 1, 2)
        path = save(form([(planes(b, order).transpose(axes), m) for b, m in TURNS]))
        assert decisions(path) == expected(TURNS)

    @pytest.mark.parametrize("sides", ["x", "o", "xo"])
    def test_openspiels_own_tensors(self, sides, save):
        game = pytest.importorskip("pyspiel").load_game("tic_tac_toe")
        records = []
        for moves in SEQUENCES:
            state = game.new_initial_state()
            for move in moves:
                player = state.current_player()
                if "xo"[player] in sides:
                    tensor = state.observation_tensor()
                    records.append({"tensor": tensor, "player": player, "action": move})
                state.apply_action(move)
        turns = [(board, move) for board, move in TURNS if board.to_move in sides]
        assert decisions(save(as_lines(records))) == expected(turns)

    def test_pettingzoo_puts_the_mover_first_whatever_its_agent_is_called(self, save):
        records = [
            {
                "player": 1 + board.ply % 2,
                "obs": {
                    "observation": planes(board, "mt").transpose(1, 2, 0).tolist(),
                    "action_mask": planes(board, ".").flatten().tolist(),
                },
                "chosen": move,
            }
            for board, move in TURNS
        ]
        assert decisions(save(as_lines(records))) == expected(TURNS)

    def test_names_say_which_plane_is_x(self, save):
        header = [f"{cell}_{mark}" for cell in "abcdefghi" for mark in "eox"]
        rows = [[*planes(b, ".ox").transpose(1, 2, 0).flat, m] for b, m in TURNS]
        assert decisions(save(as_csv(rows, [*header, "move"]))) == expected(TURNS)

    def test_they_need_no_moves(self, save):
        path = save(as_csv([planes(b, "xo").flat for b, _ in TURNS], numbered("x") + numbered("o")))
        assert [each.board for each in read_positions(path, STANDARD).records] == [
            b for b, _ in TURNS
        ]

    def test_marks_number_the_planes(self, save):
        path = save(as_csv([*planes(board, "ox").flat, move] for board, move in TURNS))
        assert decisions(path, marks="2,1,0") == expected(TURNS)

    def test_a_cell_in_two_planes_is_refused(self, save):
        rows = [[*planes(board, "xo").flat, move] for board, move in TURNS]
        with pytest.raises(InputError, match=f"line {len(rows) + 1}: .* marked in two"):
            decisions(save(as_csv([*rows, [1] * 19])))

    def test_other_games_read_alike(self, save):
        game = Game(3, 4, 3)
        turns = [turn for turns in random_games(3, game) for turn in turns]
        records = ({"state": planes(b, ".ox").tolist(), "move": m} for b, m in turns)
        assert decisions(save(as_lines(records)), game) == expected(turns)


STEPS = [(board, board.play(move)) for board, move in TURNS]
NEXT_BOARDS = {
    "no header": as_csv(STEPS),
    "the later first": as_csv([pair[::-1] for pair in STEPS], ["b", "a"]),
    "named as a state": as_csv([[*pair, 0] for pair in STEPS], ["state", "next_state", "reward"]),
    "named as a move": as_lines(
        {"input": coded(a, (1, -1, 0)), "target": coded(b, (1, -1, 0))} for a, b in STEPS
    ),
    "digits": as_csv([["".join(coded(b, "120")) for b in pair] for pair in STEPS], ["state", "to"]),
    "columns": as_csv([[*a, *b] for a, b in STEPS], numbered("cell") + numbered("next")),
}


class TestNextBoards:
    @pytest.mark.parametrize("text", NEXT_BOARDS.values(), ids=NEXT_BOARDS)
    def test_the_move_is_the_cell_that_changed(self, text, save):
        assert decisions(save(text)) == expected(TURNS)

    def test_any_other_change_is_a_fault(self, save):
        faults = [("x........", after) for after in ("", "xoo......", "xx.......")]
        records = read_moves(save(as_csv(STEPS + faults)), STANDARD).records[-3:]
        assert [(each.moves, each.unreadable) for each in records] == [
            ((), None),
            ((), "xoo......"),
            ((), "xx......."),
        ]

    def test_they_show_whose_turn_it_was(self, save):
        steps = [
            [str(each).translate(str.maketrans("xo", "ox")) for each in pair] for pair in STEPS
        ]
        level = [
            pair for pair, (board, _) in zip(steps, TURNS, strict=True) if board.to_move == "x"
        ]
        assert decisions(save(as_csv(level))) == expected(t for t in TURNS if t[0].to_move == "x")


class TestPlayers:
    def sides(self, path, column):
        return [r.player for r in read_moves(path, STANDARD, 0, player_column=column).records]

    def test_a_game_on_each_row_has_two(self, save):
        path = save("white,black,moves\nann,bo,4 0 8\nbo,cy,8 4\n")
        assert self.sides(path, "white,black") == ["ann", "bo", "ann", "bo", "cy"]
        with pytest.raises(InputError, match="takes two"):
            self.sides(path, "white")

    def test_a_move_on_each_row_has_one(self, save):
        path = save("game,model,move\n1,a,4\n1,b,0\n2,b,8\n2,a,4\n")
        assert self.sides(path, "model") == ["a", "b", "b", "a"]

    def test_each_needs_a_name(self, save):
        with pytest.raises(InputError, match="line 3: the player has no name"):
            self.sides(save("who,board,move\na,x........,4\n,x........,4\n"), "who")


def rows_of(board):
    return np.reshape(list(board), (board.game.rows, board.game.columns)).tolist()


def q_values(board, move):
    return {cell: 0.5 if cell == move else -0.25 for cell in board.legal_moves}


ANY_GAME_FORMS = {
    "text": lambda turns, _: as_csv(turns),
    "rows": lambda turns, _: as_csv(["/".join(map("".join, rows_of(b))), m] for b, m in turns),
    "cells": lambda turns, _: as_csv([*coded(b, (1, -1, 0)), m] for b, m in turns),
    "digits": lambda turns, _: as_csv(["".join(coded(b, "120")), m] for b, m in turns),
    "row and column": lambda turns, game: as_lines(
        {"board": rows_of(b), "row": m // game.columns, "col": m % game.columns} for b, m in turns
    ),
    "planes": lambda turns, _: as_lines(
        {"obs": planes(b, "mt").transpose(1, 2, 0).tolist(), "action": m} for b, m in turns
    ),
    "planes in columns": lambda turns, game: as_csv(
        [[*planes(b, "xo.").flat, m] for b, m in turns], [*numbered("f", 3 * game.size), "move"]
    ),
    "next board": lambda turns, _: as_csv((b, b.play(m)) for b, m in turns),
    "q-table": lambda turns, game: json.dumps(
        {
            str((str(b), divmod(cell, game.columns))): value
            for b, m in turns
            for cell, value in q_values(b, m).items()
        }
    ),
    "game": lambda turns, _: as_csv([[m for _, m in turns]]),
}
DISGUISE = Path(__file__).parents[3] / "examples" / "disguise.toml"
LARGE = [pytest.param(name, marks=pytest.mark.slow) for name in ("8,8,5", "qubic")]


class TestAnyGame:
    @pytest.mark.parametrize("form", ANY_GAME_FORMS.values(), ids=ANY_GAME_FORMS)
    @pytest.mark.parametrize("name", [*LARGE, "cubes,misere", DISGUISE], ids=str)
    def test_it_reads_in_each_form(self, name, form, save):
        game = Game.parse(str(name))
        [turns] = random_games(1, game)
        assert decisions(save(form(turns, game)), game, move_base=0) == expected(turns)

    def test_layers_may_be_set_apart_in_a_board_but_not_in_a_move(self, save):
        cubes = Game.parse("cubes")
        path = save("board,move\nx../... | .../.o.,1\n")
        assert decisions(path, cubes, move_base=0) == [(Board("x.........o.", cubes), (1,))]
        for move in ("layer,row,col\n{},1,0,2", 'move\n{},"(1, 0, 2)"'):
            with pytest.raises(InputError, match=r"layer|tied cells or a row"):
                decisions(save("board," + move.format("x.........o.")), cubes, move_base=0)

    def test_two_tied_cells_of_one_row_are_no_row_and_column(self, save):
        game = Game.parse(str(DISGUISE))
        assert decisions(save("x........,2 6\n"), game, move_base=0)[0][1] == (2, 6)

    @pytest.mark.parametrize("name", ["cubes", "3,3,3,misere", "mine.toml"])
    def test_a_file_that_names_another_game_is_refused(self, name, save):
        with pytest.raises(InputError, match=f"{name}.*--game"):
            decisions(save(as_csv([[name, "x........", 4]], ["game", "board", "move"])), STANDARD)
