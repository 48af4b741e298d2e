"""Raw replies, and data frames in the place of files."""

import numpy as np
import pandas as pd
import pytest

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD
from tests.scenarios.files.reading import read_moves

BOARDS = ["x........", ".x.......", "xo......."]
REPLIES = [
    "# Thinking\r\n\r\nx . .\n. . .\rAnswer: 4\n",
    '```json\n{"move": 4}\n```',
    "",
    '(I say "4", don\'t I;\t[ é',
    " board,move\nx...o....,2\n\n",
    "NaN",
    "Board: xoxoxo...\n" * 10_000,
    "'=\0 4",
    "4",
]
WRITERS = {
    "csv": lambda rows: rows.to_csv(index=False, lineterminator="\r\n"),
    "tsv": lambda rows: rows.to_csv(sep="\t", lineterminator="\r\n"),
    "jsonl": lambda rows: rows.to_json(orient="records", lines=True),
    "parquet": lambda rows: rows.to_parquet(),
}


def replies():
    boards = BOARDS * 3
    prompts = [f"You play.\n\n{b[:3]}\n{b[3:6]}\n{b[6:]}\n\nBoard: {b}\nAnswer: N" for b in boards]
    return pd.DataFrame({"board": boards, "prompt": prompts, "output": REPLIES, "tokens": 7})


@pytest.mark.parametrize("step", [1, -1], ids=["board first", "reply first"])
@pytest.mark.parametrize("form", [*WRITERS, "frame"])
def test_replies_and_prompts_come_unchanged(form, step, save):
    rows = replies()[[*["board", "prompt", "output"][::step], "tokens"]]
    source = rows if form == "frame" else save(WRITERS[form](rows), f"replies.{form}")
    records = read_moves(source, STANDARD, reply_column="output").records
    assert [(str(r.board), r.prompt, r.reply) for r in records] == list(
        replies().iloc[:, :3].itertuples(index=False)
    )


def test_a_file_of_replies_may_be_larger(save, monkeypatch):
    monkeypatch.setattr("scenarios.files.sheets.MAX_BYTES", 100_000)
    monkeypatch.setattr("scenarios.files.sheets.MAX_LINES", 5000)
    path = save(WRITERS["csv"](replies()))
    assert len(read_moves(path, STANDARD, reply_column="output").records) == len(REPLIES)
    with pytest.raises(InputError, match="over the limit"):
        read_moves(path, STANDARD)


@pytest.mark.parametrize("flags", [{"move_column": "tokens"}, {"move_base": 1}], ids=str)
def test_replies_take_no_flag_for_moves(flags):
    with pytest.raises(InputError, match="--reply-column takes neither"):
        read_moves(replies(), STANDARD, reply_column="output", **flags)


def moves_in(frame):
    return [(str(r.board), r.moves) for r in read_moves(frame, STANDARD, 0).records]


@pytest.mark.parametrize(
    "moves",
    [
        [4, 2.0, np.nan],
        pd.array([4, 2, None], "Int64"),
        [np.array([4]), [np.int8(2)], None],
        [{np.int64(4): np.float32(0.5)}, {(0, 2): 1.0, (2, 2): 0.0}, pd.NA],
    ],
    ids=["floats", "nullable", "lists", "values"],
)
@pytest.mark.parametrize(
    "spell",
    [str, Board, list, lambda b: np.array([".xo".index(m) for m in b]).reshape(3, 3)],
    ids=["text", "Board", "list", "array"],
)
def test_a_frames_cells_may_be_of_any_kind(spell, moves):
    frame = pd.DataFrame({"board": pd.Series(map(spell, BOARDS), dtype=object), "move": moves})
    assert moves_in(frame) == list(zip(BOARDS, [(4,), (2,), ()], strict=True))


def test_a_frames_index_may_hold_its_boards():
    table = pd.DataFrame(np.eye(9)[[4, 2, 8]] / 2, BOARDS)
    assert moves_in(table) == list(zip(BOARDS, [(4,), (2,), (8,)], strict=True))


def test_a_frames_fault_is_placed():
    with pytest.raises(InputError, match=r'DataFrame, line 2: "xx......." cannot arise'):
        moves_in(pd.DataFrame({"board": ["x........", "xx......."], "move": 4}))
