"""Prompts out, replies in."""

import csv
import io

import pytest

import noughts
from engines.llm.prompt import standard_prompt
from scenarios.board import Board
from scenarios.game import Game

pytestmark = pytest.mark.usefixtures("write")


@pytest.mark.parametrize("game", ["3,3,3", "3,3,3,misere", "3,4,3,gravity"])
def test_the_command_and_the_function_give_the_same_prompts(cli, game):
    rows = noughts.positions("ladder:1", game=game, prompts=True)
    out = cli("positions", "--suite", "ladder:1", "--game", game, "--prompts").out
    listed = list(csv.DictReader(io.StringIO(out)))
    assert list(listed[0]) == list(rows.columns)
    assert [row["prompt"] for row in listed] == list(rows["prompt"])
    assert rows["prompt"][0] == standard_prompt(Board(rows["board"][0], Game.parse(game)))
    assert listed[0]["optimal_moves"].split() == list(map(str, rows["optimal_moves"][0]))


@pytest.mark.parametrize("form", ["frame", "csv", "jsonl"])
def test_replies_are_read_as_llm_reads_them_and_kept(form):
    rows = noughts.positions("graded:2", prompts=True).head(10)
    right = [f'Let me "see",\n...\nAnswer: {cells[0]}' for cells in rows["optimal_moves"]]
    rows["reply"] = [*right[:6], "", "No idea.", "No idea.", "Answer: 99"]
    rows.to_csv("replies.csv", index=False)
    rows.to_json("replies.jsonl", orient="records", lines=True)
    source = rows if form == "frame" else f"replies.{form}"
    row = noughts.score(source, reply_column="reply", label="model", out="out").loc["model"]
    shares = row[["accuracy", "cost_empty", "cost_unreadable"]].tolist()
    assert (shares, row["illegal"]) == (pytest.approx([0.6, 0.1, 0.2]), 1)
    transcript = noughts.export("out")["transcript"][0]
    assert transcript == f"[prompt]\n{rows['prompt'][0]}\n\n[reply]\n{right[0]}"


@pytest.mark.slow
def test_recorded_replies_are_in_doubt_on_the_whole_game():
    rows = noughts.positions()
    moves = [cells[0] for cells in rows["optimal_moves"]]
    replies = rows[["board"]].assign(reply=[f"Answer: {cell}" for cell in moves])
    assert noughts.score(replies, reply_column="reply").iloc[0]["accuracy_low"] < 1
    assert "accuracy_low" not in noughts.score(rows[["board"]].assign(move=moves), move_base=0)
