"""Q-tables, in which the move is the action with the highest value."""

import json

import numpy as np
import pytest

from scenarios.board import Board
from scenarios.game import STANDARD
from tests.scenarios.files.reading import (
    TURNS,
    as_csv,
    as_lines,
    coded,
    decisions,
    expected,
    numbered,
    read_moves,
)

POLICY = dict(TURNS)


def values(board):
    """Every legal move has a negative value, and the policy's has the highest."""
    return {c: -0.25 if c == POLICY[board] else -0.5 - c / 10 for c in board.legal_moves}


def dense(board, filler=0.0):
    return [values(board).get(cell, filler) for cell in range(9)]


TRIPLES = [(str(board), *entry) for board in POLICY for entry in values(board).items()]
Q_TABLES = {
    "map of maps": json.dumps({str(b): values(b) for b in POLICY}),
    "wrapped": json.dumps({"alpha": 0.1, "q": {str(b): values(b) for b in POLICY}}),
    "counted from 1": json.dumps(
        {str(b): {c + 1: q for c, q in values(b).items()} for b in POLICY}
    ),
    "tuples for keys": json.dumps(
        {
            str(tuple(coded(b, (1, -1, 0)))): {str(divmod(c, 3)): q for c, q in values(b).items()}
            for b in POLICY
        }
    ),
    "numbers as text": json.dumps(
        {str(b): {c: str(q) for c, q in values(b).items()} for b in POLICY}
    ),
    "map of lists": json.dumps({str(b): dense(b) for b in POLICY}),
    "map of grids": json.dumps({str(b): np.reshape(dense(b), (3, 3)).tolist() for b in POLICY}),
    "infinities": json.dumps({str(b): dense(b, -np.inf) for b in POLICY}),
    "records": as_lines({"state": str(b), "q_values": values(b)} for b in POLICY),
    "joined keys": json.dumps({str((b, c)): q for b, c, q in TRIPLES}),
    "keys with a bar": json.dumps({f"{b}|{c}": q for b, c, q in TRIPLES}),
    "keys with the mover": json.dumps({str((b, Board(b).to_move, c)): q for b, c, q in TRIPLES}),
    "maps by board and mover": json.dumps({f"{b}|{b.to_move}": values(b) for b in POLICY}),
    "lists by board and number": json.dumps(
        {str((tuple(coded(b, (1, -1, 0))), (-1) ** b.ply)): dense(b) for b in POLICY}
    ),
    "joined keys in rows": as_csv([(b, divmod(c, 3)), q] for b, c, q in TRIPLES),
    "rows": as_csv(TRIPLES, ["State", "Action", "Q-Value"]),
    "rows, no header": as_csv(TRIPLES),
    "rows of pairs": as_csv(
        [(b, divmod(c, 3), q) for b, c, q in TRIPLES], ["state", "action", "value"]
    ),
    "rows with row and column": as_csv(
        [(b, *divmod(c, 3), q) for b, c, q in TRIPLES], ["state", "row", "col", "q"]
    ),
    "decimal commas": as_csv(
        [(b, c, str(q).replace(".", ",")) for b, c, q in TRIPLES], ["state", "action", "q"], ";"
    ),
    "columns": as_csv([[b, *dense(b, "-")] for b in POLICY], ["state", *numbered("q")]),
    "columns, no header": as_csv([*coded(b, (1, 2, 0)), *dense(b)] for b in POLICY),
    "columns named by place": as_csv(
        [[b, *dense(b)] for b in POLICY], ["", *(divmod(cell, 3) for cell in range(9))]
    ),
    "printed dictionaries": as_csv([b, values(b)] for b in POLICY),
}


class TestQTables:
    @pytest.mark.parametrize("text", Q_TABLES.values(), ids=Q_TABLES)
    def test_the_highest_value_is_the_move(self, text, save):
        assert decisions(save(text)) == expected(POLICY.items())

    def test_equal_values_tie_and_a_table_with_no_legal_action_fails(self, save):
        table = {"x........": {0: 9, 4: 1, 8: 1, 2: 0}, ".x.......": {1: 1}, "..x......": {}}
        contents = read_moves(save(json.dumps(table)), STANDARD, 0, unlisted="never")
        assert [record.moves for record in contents.records] == [(4, 8), (1,), ()]

    def test_a_log_with_values_is_not_a_table_unless_the_flag_says_so(self, save):
        rows = [["x........", 4, 0.5], ["x........", 8, 0.7], ["x........", 4, 0.6]]
        path = save(as_csv(rows, ["state", "action", "value"]))
        contents = read_moves(path, STANDARD, 0)
        assert [record.moves for record in contents.records] == [(4,), (8,), (4,)]
        assert decisions(path, move_base=0, move_column="action,value")[0][1] == (8,)

    def test_a_table_is_a_log_if_the_flag_names_its_action_alone(self, save):
        assert len(decisions(save(Q_TABLES["rows"]), move_column="action")) == len(TRIPLES)

    def test_each_player_has_its_own(self, save):
        rows = [(who, *triple) for who in "ab" for triple in TRIPLES]
        path = save(as_csv(rows, ["agent", "state", "action", "q"]))
        records = read_moves(path, STANDARD, 0, player_column="agent").records
        assert [record.player for record in records] == ["a"] * len(POLICY) + ["b"] * len(POLICY)
