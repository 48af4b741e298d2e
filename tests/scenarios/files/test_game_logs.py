"""Logs of whole games, which are replayed to find the board of each move."""

import json

import pytest

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD
from tests.scenarios.files.reading import (
    GAMES,
    SEQUENCES,
    TURNS,
    as_csv,
    as_lines,
    decisions,
    expected,
    numbered,
    read_moves,
    read_positions,
)


def padded(moves, filler):
    return [*moves, *[filler] * (9 - len(moves))]


def joined(moves, separator):
    return separator.join(map(str, moves))


FROM_1 = [[move + 1 for move in moves] for moves in SEQUENCES]
PAIRS = [[divmod(move, 3) for move in moves] for moves in SEQUENCES]
GAME_FILES = {
    **{
        f"padded with {filler!r}": as_csv(
            [[*padded(moves, filler), "x"] for moves in SEQUENCES], [*numbered("m"), "winner"]
        )
        for filler in ["", "?", -1]
    },
    "padded with 0": as_csv([padded(moves, 0) for moves in FROM_1], numbered("move"), ";"),
    "numbers as names": as_csv([[*padded(m, ""), 1] for m in FROM_1], [*numbered(""), "Winner"]),
    "named by side": as_csv(
        [["X", *padded([joined(pair, "-") for pair in pairs], "---")] for pairs in PAIRS],
        ["Winner", *(f"Move {n + 1}-{'XO'[n % 2]} (Row-Col)" for n in range(9))],
    ),
    "ragged": as_csv(SEQUENCES),
    "ragged, with results": as_csv([n, *moves, "draw"] for n, moves in enumerate(SEQUENCES)),
    "lines": "\n".join(joined(moves, " ") for moves in FROM_1),
    "digits": "\n".join(joined(moves, "") for moves in SEQUENCES),
    **{
        f"a field with {separator!r}": as_csv(
            [[n, joined(moves, separator)] for n, moves in enumerate(SEQUENCES)], ["id", "moves"]
        )
        for separator in [" ", ",", "-", " -> ", ""]
    },
    "spaces between tabs": as_csv(
        [[1, joined(m, " "), "none"] for m in SEQUENCES], ["id", "moves", "winner"], "\t"
    ),
    "pairs": as_csv([["draw", pairs] for pairs in PAIRS], ["result", "Zugfolge"], "\t"),
    "beside the final board": as_csv(
        [[t[-1][0].play(t[-1][1]), m] for t, m in zip(GAMES, SEQUENCES, strict=True)],
        ["board", "moves"],
    ),
    "json": json.dumps(SEQUENCES),
    "json, wrapped": json.dumps({"games": [{"moves": pairs, "winner": 0} for pairs in PAIRS]}),
    "json, by name": json.dumps({f"game{n}": moves for n, moves in enumerate(SEQUENCES)}),
    "json, by name, wrapped": json.dumps(
        {"games": {n: {"moves": m} for n, m in enumerate(SEQUENCES)}}
    ),
    "json lines": as_lines({"id": n, "history": moves} for n, moves in enumerate(SEQUENCES)),
    "a row for each move": as_csv(
        [[n, b.to_move, m] for n, turns in enumerate(GAMES) for b, m in turns],
        ["game_id", "player", "position"],
    ),
}


class TestGames:
    @pytest.mark.parametrize("text", GAME_FILES.values(), ids=GAME_FILES)
    def test_each_move_is_put_on_its_board(self, text, save):
        assert decisions(save(text)) == expected(TURNS)

    def test_they_give_positions(self, save):
        records = read_positions(save(GAME_FILES["ragged"]), STANDARD).records
        assert [record.board for record in records] == [board for board, _ in TURNS]

    def test_a_bad_move_counts_and_ends_its_game(self, save):
        games = [[4, 0, 4, 8, 2], [0, 3, 1, 4, 2, 8], *SEQUENCES]
        contents = read_moves(save(as_csv(games, numbered("m"))), STANDARD)
        assert [each.moves[0] for each in contents.records[:8]] == [4, 0, 4, 0, 3, 1, 4, 2]
        assert len(contents.records) == 8 + len(TURNS)
        assert "cut 2 games short" in contents.notes[1]

    def test_the_base_is_asked_for_if_both_replay(self, save):
        path = save("moves\n5 1 3 7\n")
        with pytest.raises(InputError, match="--move-base"):
            decisions(path)
        assert decisions(path, move_base=1)[1] == (Board("....x...."), (0,))

    @pytest.mark.parametrize("header", [["row", "col"], ["a", "b"], None], ids=str)
    def test_a_row_and_a_column_are_no_game_of_two_moves(self, header, save):
        rows = [(row + 1, column + 1) for pairs in PAIRS for row, column in pairs]
        with pytest.raises(InputError, match='need a column "game"'):
            decisions(save(as_csv(rows, header)), move_column="1,2", move_base=1)

    @pytest.mark.parametrize("games", [1, 3])
    def test_a_count_of_the_moves_is_no_game(self, games, save):
        rows = [[n, "xo"[turn % 2], turn + 1] for n in range(games) for turn in range(6)]
        with pytest.raises(InputError, match="nor do the rows replay"):
            decisions(save(as_csv(rows, ["game" if games > 1 else "id", "player", "move"])))

    def test_the_moves_beside_unknown_boards_are_no_game(self, save):
        with pytest.raises(InputError, match="found no board"):
            decisions(save("Feld,move\nabab,4\nbaba,0\nbbaa,8\n"), move_base=0)

    def test_the_moves_of_one_side_are_no_game(self, save):
        rows = [[n, "x", m] for n, turns in enumerate(GAMES) for _, m in turns[::2]]
        with pytest.raises(InputError, match="nor do the rows replay"):
            decisions(save(as_csv(rows, ["game", "player", "move"])))
